"""The ways in which one scene differs between capsules, hospitals and exports."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from core.arrays import Array, Pixels
from core.methods.default.network.outputs import SIZE

_MIDDLE = (SIZE - 1) / 2


@dataclass(frozen=True, eq=False)
class Pose:
    """A turn, mirror, zoom and shift of a view."""

    matrix: Array
    """(2, 3): from a place in the result to its place in the view, both running from -1 to 1."""

    @classmethod
    def random(cls, rng: np.random.Generator, *, zoom: float = 1.3) -> Pose:
        # Quarter turns move pixels without blurring them, as most frames arrive in use.
        exact = rng.random() < 0.3
        angle = rng.integers(4) * np.pi / 2 if exact else rng.uniform(0, 2 * np.pi)
        scale = 1.0 if exact else np.exp(rng.uniform(np.log(0.92), np.log(zoom)))
        cos, sin = np.cos(angle), np.sin(angle)
        turn = np.array([[cos, -sin], [sin, cos]]) * [rng.choice([-1, 1]), 1] / scale
        return cls(np.column_stack([turn, rng.uniform(-1, 1, 2) * abs(1 - 1 / scale)]))

    @classmethod
    def filling(cls, rng: np.random.Generator) -> Pose:
        """Zoomed until a round field fills the whole square, as some makes' pictures do."""
        return cls(cls.random(rng, zoom=1).matrix * [1, 1, 0] / 1.55)

    def of(self, picture: Array) -> Array:
        turn, shift = self.matrix[:, :2], self.matrix[:, 2]
        matrix = np.column_stack([turn, _MIDDLE * (1 - turn.sum(axis=1)) + shift * SIZE / 2])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(picture, matrix, (SIZE, SIZE), flags=flags)


def field_of(view: Pixels) -> Array:
    """1 inside a view's field and 0 in its blanked corners."""
    return np.minimum(cv2.cvtColor(view, cv2.COLOR_RGB2GRAY), 1)


def random_field(rng: np.random.Generator) -> Array:
    """Some make's outline, so that the outline says nothing about the hospital."""
    return _field(bool(rng.random() < 0.4), int(rng.integers(8)))


def recoloured(view: Pixels, rng: np.random.Generator) -> Pixels:
    """Another lamp, white balance and tone curve."""
    saturation = np.exp(rng.normal(0, 0.2))
    mixing = saturation * np.eye(3) + (1 - saturation) * np.array([0.3, 0.59, 0.11])
    gains = np.exp(rng.normal(0, 0.15) + rng.normal(0, [0.05, 0.06, 0.14]))
    gamma = np.exp(rng.normal(0, 0.15))
    curve = 120 * (np.arange(256)[:, None] / 120) ** gamma * gains
    return cv2.LUT(cv2.transform(view, mixing), np.clip(curve, 0, 255).astype(np.uint8)[None])


def reprocessed(view: Pixels, rng: np.random.Generator) -> Pixels:
    """Another lens, sharpening filter, sensor and codec."""
    chance = rng.random()
    if chance < 0.22:
        view = cv2.GaussianBlur(view, (5, 5), rng.uniform(0.4, 0.9))
    elif chance < 0.65:
        amount = rng.uniform(0.2, 1.3)
        soft = cv2.GaussianBlur(view, (7, 7), rng.uniform(0.7, 1.6))
        view = cv2.addWeighted(view, 1 + amount, soft, -amount, 0)
    if rng.random() < 0.25:
        top, left = rng.integers(SIZE, size=2)
        grain = _grain()[top : top + SIZE, left : left + SIZE]
        view = cv2.addWeighted(view, 1, grain, rng.uniform(1, 4), 0, dtype=cv2.CV_8U)
    return recompressed(view, int(rng.integers(45, 96))) if rng.random() < 0.6 else view


def recompressed(picture: Pixels, quality: int) -> Pixels:
    _, jpeg = cv2.imencode(
        ".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, quality]
    )
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR_RGB))


@cache
def _field(octagon: bool, step: int) -> Array:
    y, x = np.abs(np.mgrid[:SIZE, :SIZE] - _MIDDLE) / (SIZE / 2)
    inside = x + y < 1.45 + 0.05 * step if octagon else np.hypot(x, y) < 1.0 + 0.03 * step
    return inside.astype(np.uint8)


@cache
def _grain() -> Array:
    return np.random.default_rng(0).standard_normal((2 * SIZE, 2 * SIZE, 3), np.float32)
