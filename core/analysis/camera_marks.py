"""What stays in one place while the mucosa moves: the dome's edge, scratches, lamps, lettering."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from core.arrays import Array, Mask, Pixels, Points
from core.study import Frame, Study

SAMPLES = 32
FEWEST_PLACES = 16
"""With fewer views of different places, what stays may be a lesion that the capsule rests on."""
_ALIKE = 0.5
"""Two views show one place if their coarse patterns correlate by more than this."""
_FAINTEST = 0.025
"""The least contrast of a mark, as a natural logarithm of brightness."""
_OPAQUE = 0.4
"""A mark of more contrast hides the mucosa, which is then filled in from round about."""
_AGREEING = 0.85
"""The share of the views in which a mark must be lighter, or else darker, than what is near."""
_DARK = 20
"""Added to levels, so that noise in the dark lumen is no contrast."""
_NEAR = 17
"""The side, in pixels of a view, of the square that counts as near a pixel."""


@dataclass(frozen=True, eq=False)
class CameraMarks:
    contrast: Array
    """(size, size): how much lighter each pixel always is than those near it; 0 off a mark."""

    @classmethod
    def in_views(cls, views: Sequence[Pixels], field: Mask) -> Self:
        """Find the marks in views that one camera took all through a study."""
        contrasts = np.array(_different_places([local_contrast(view, field) for view in views]))
        if len(contrasts) < FEWEST_PLACES:
            return cls(np.zeros(field.shape, np.float32))
        usual = np.median(contrasts, axis=0)
        marked = (np.abs(usual) >= _FAINTEST) & ((contrasts * usual > 0).mean(axis=0) >= _AGREEING)
        # Lone pixels agree by chance. A mark's fainter edge belongs to it.
        lasting = cv2.blur(marked.astype(np.float32), (5, 5)) * marked > 0.19
        return cls(usual * cv2.dilate(lasting.view(np.uint8), np.ones((5, 5), np.uint8)))

    def lie_near(self, point: Points) -> bool:
        x, y = np.rint(point).astype(int)
        reach = _NEAR // 2
        return bool(
            self.contrast[max(y - reach, 0) : y + reach, max(x - reach, 0) : x + reach].any()
        )

    def removed_from(self, view: Pixels, field: Mask) -> Pixels:
        """The view without the marks, each taken out as strongly as it shows in this view."""
        evened, total = view, 0.0
        # A wide mark shifts the median that it is measured against, so some of it is left at first.
        for _ in range(2):
            shown = (local_contrast(evened, field) * self.contrast).sum()
            total = float(np.clip(total + shown / ((self.contrast**2).sum() + 1e-6), 0, 3))
            evened = without_contrast(view, total * self.contrast)
        opaque = (total * np.abs(self.contrast) > _OPAQUE).view(np.uint8)
        hidden = cv2.dilate(opaque, np.ones((3, 3), np.uint8))
        return cv2.inpaint(evened, hidden, 3, cv2.INPAINT_TELEA) * field[..., None]


def camera_marks(study: Study, camera: int, frame: Frame, size: int) -> CameraMarks:
    """The marks of the camera that took a frame, for views of this size.

    They are found once for each clip.
    """
    assert frame.pixels is not None
    survey, shape = study.survey(study.locate(frame.index)[0]), frame.pixels.shape

    def find() -> CameraMarks:
        samples = [study.frame_of(frame.index, one) for one in survey.pictures(shape, SAMPLES)]
        own = [sample.cameras()[camera] for sample in samples]
        # Each still has a field of its own, so only what lies in nearly all of them is judged.
        masks = [one.field.mask(size) for one in own] or [np.zeros((size, size), bool)]
        return CameraMarks.in_views([one.view(size) for one in own], np.mean(masks, axis=0) > 0.9)

    return survey.once((CameraMarks, study.drawn, camera, shape, size), find)


def without_contrast(view: Pixels, contrast: Array) -> Pixels:
    """The view with some of its ``local_contrast`` taken out."""
    level = (view + np.float32(_DARK)) * np.exp(-contrast)[..., None] - _DARK
    return np.asarray(np.rint(level).clip(0, 255), np.uint8)


def local_contrast(view: Pixels, field: Mask) -> Array:
    """How much lighter each pixel is than the median of those near it, as a logarithm."""
    grey, inside = cv2.cvtColor(view, cv2.COLOR_RGB2GRAY), field.astype(np.float32)
    near = cv2.blur(grey * inside, (_NEAR, _NEAR)) / np.maximum(
        cv2.blur(inside, (_NEAR, _NEAR)), 1e-3
    )
    # The black margin is filled from the picture, or it would pull down the median at the rim.
    usual = cv2.medianBlur(np.where(field, grey, near.astype(np.uint8)), _NEAR)
    return np.log((grey + np.float32(_DARK)) / (usual + np.float32(_DARK))) * inside


def _different_places(contrasts: Sequence[Array]) -> list[Array]:
    """The contrasts that are not blank and are unlike every earlier one."""
    kept: list[Array] = []
    patterns: list[Array] = []
    for contrast in contrasts:
        pattern = cv2.resize(contrast, (28, 28), interpolation=cv2.INTER_AREA).ravel()
        length = np.linalg.norm(pattern)
        if length and all(pattern @ other < _ALIKE * length for other in patterns):
            kept.append(contrast)
            patterns.append(pattern / length)
    return kept
