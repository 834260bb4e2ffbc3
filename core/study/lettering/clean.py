"""Whether a frame's fields can be given to others without a name or a date in them."""

import cv2
import numpy as np

from core.arrays import Pixels
from core.study.field import FieldOfView, crop
from core.study.frame import Frame
from core.study.lettering.networks import spot_lettering

LETTERED = -1.0
"""The spotter's logit from which a picture is taken to hold lettering. A miss costs the most."""
SMALLEST_SIDE = 128
"""A picture is halved down to this size, so that large letters are found too."""


def is_clean(frame: Frame) -> bool:
    """Whether every field was really found or drawn, and no lettering was seen inside it."""
    return all(
        camera.pixels is not None
        and camera.field.found
        and lettering_in(camera.pixels, camera.field) < LETTERED
        for camera in frame.cameras()
    )


def lettering_in(pixels: Pixels, field: FieldOfView) -> float:
    """The highest logit of lettering anywhere in a field."""
    picture = crop(field.blank_margin(pixels), field.box)
    highest = float(np.max(spot_lettering(picture)))
    while min(picture.shape[:2]) >= 2 * SMALLEST_SIDE:
        picture = cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        highest = max(highest, float(np.max(spot_lettering(picture))))
    return highest
