"""The two small networks for lettering, which ``core.training.lettering`` makes."""

from functools import cache
from typing import Any

import cv2
import numpy as np

from core.arrays import Array, Pixels
from core.inference import inference_session
from resources import FOLDER

ALPHABET = "_0123456789:? "
"""The reader's classes: nothing, the characters of a clock, any other one, and a word's end."""
STEP = 4
"""The reader gives one answer for every so many columns of a strip."""
CELL = 8
"""The spotter gives one answer for each square of so many pixels a side."""


def read_strip(strip: Array) -> Array:
    """The chance of each of ``ALPHABET`` at each step along a strip, (steps, classes)."""
    return _run("reader", strip)


def spot_lettering(pixels: Pixels) -> Array:
    """The logit that lettering lies in each cell of a picture."""
    # It learnt from whole cells, and takes the edge of a part of one for a stroke.
    height, width = (side + -side % CELL for side in pixels.shape[:2])
    return _run("spotter", cv2.resize(pixels, (width, height)))


def _run(name: str, picture: Array) -> Array:
    return _session(name).run(None, {"picture": np.ascontiguousarray(picture[None])})[0][0]


@cache
def _session(name: str) -> Any:
    return inference_session((FOLDER / "lettering" / f"{name}.onnx").read_bytes())
