"""Lesions drawn onto real mucosa, for kinds that the labelled frames hardly show.

Each function gives the changed picture, and how far the drawing covers each pixel, 0 to 1. Lengths
are in pixels of a picture about 224 wide.
"""

from collections.abc import Callable

import cv2
import numpy as np

from core.arrays import Array, Pixels, Points
from core.synthetic.sprites import clouds, noise, ramp
from core.synthetic.worms import wandering_line

Drawing = tuple[Pixels, Array]
ShapeDrawer = Callable[[np.random.Generator, int, Points], Array]
"""Gives the cover of something drawn about a point, in a square of some side."""

_DECOY_DYES = ((1.0, 0.45, 0.9), (0.8, 0.8, 0.8), (0.15, 0.25, 1.0), (0.5, 0.62, 1.0))
"""How much red, green and blue each absorbs. They look green, grey, yellow and brown."""


def red_spot(picture: Pixels, rng: np.random.Generator, at: Points) -> Drawing:
    """An angioectasia: from faint pink to cherry red."""
    dye = (rng.uniform(-0.12, 0.22), 1.0, rng.uniform(0.1, 1.0))
    density = _log_uniform(rng, 0.28, 1.3)
    return _dyed(picture, _spot(rng, len(picture), at), density * np.array(dye))


def blood(picture: Pixels, rng: np.random.Generator, at: Points) -> Drawing:
    """Fresh or clotted blood, as streaks, clots or a cloud."""
    shape = (_streaks, _streaks, _clots, _clots, _cloud)[rng.integers(5)]
    dye = (rng.uniform(0.02, 0.42), 1.0, rng.uniform(0.55, 1.0))
    density = _log_uniform(rng, 0.7, 2.4)
    return _dyed(picture, shape(rng, len(picture), at), density * np.array(dye))


def decoy(picture: Pixels, rng: np.random.Generator, at: Points) -> Drawing:
    """The shapes of red lesions in other colours, which are no disease."""
    shapes: tuple[ShapeDrawer, ...] = (_spot, _spot, _streaks, _clots, _cloud)
    dye = rng.dirichlet(np.full(len(_DECOY_DYES), 0.4)) @ _DECOY_DYES
    density = _log_uniform(rng, 0.25, 1.3)
    return _dyed(picture, shapes[rng.integers(5)](rng, len(picture), at), density * dye)


def white_villi(picture: Pixels, rng: np.random.Generator, at: Points) -> Drawing:
    """Diffuse lymphangiectasia: the tips of the villi are white over a wide region."""
    side = len(picture)
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY).astype(np.float32)
    light = cv2.blur(grey, (15, 15))
    size = _log_uniform(rng, 0.55, 1.25)
    own, made = _tips(grey, size), _tips(rng.standard_normal((side, side), np.float32), size)
    share = rng.uniform(0.15, 0.9)
    tips = (own.clip(-2.5, 2.5) * share + made * (1 - share)) / np.hypot(share, 1 - share)
    # Bile and the dark lumen have no villi.
    mucosa = ramp(light, 35, 80) * ramp(picture[..., 0] / (picture[..., 1] + 1.0), 1.08, 1.25)
    reach = 1 - _distance(side, at) / rng.uniform(60, 300) + 0.2 * noise(rng, side, 45)
    region = (ramp(reach, 0, 0.4) * mucosa).astype(np.float32)
    sparse = rng.uniform(-0.4, 0.9) + 0.3 * noise(rng, side, 25) + 0.8 * (1 - region)
    whitened = ramp(tips - sparse, 0, rng.uniform(1.0, 2.0)) * region * rng.uniform(0.6, 1.0)
    cover = whitened.astype(np.float32)
    level = light * rng.uniform(1.3, 1.75) + rng.uniform(10, 35)
    tint = (1.06, rng.uniform(0.9, 1.02), rng.uniform(0.7, 0.98))
    white = cv2.convertScaleAbs(cv2.merge([level * part for part in tint]))
    return cv2.blendLinear(white, picture, cover, 1 - cover), region


def _dyed(picture: Pixels, cover: Array, absorbed: Array) -> Drawing:
    """Tint the picture by multiplying, so that the mucosa's texture shows through."""
    gain = cv2.exp(cv2.merge([cover * float(-part) for part in absorbed]))
    return np.asarray(cv2.multiply(picture, gain, dtype=cv2.CV_8U)), cover


def _spot(rng: np.random.Generator, side: int, at: Points) -> Array:
    """A ragged blot, often with tendrils and broken up by villi."""
    radius = _log_uniform(rng, 3.3, 20)
    blot = _blot(rng, side, at, radius, softness=rng.uniform(0.25, 1.0))
    tendrils = np.zeros((side, side), np.uint8)
    for _ in range(rng.integers(3, 10) * (rng.random() < 0.6)):
        line = wandering_line(rng, side, radius * rng.uniform(0.9, 1.9), 0.7)
        _stroke(tendrils, line - line[0] + at, 1)
    cover = np.maximum(blot, cv2.GaussianBlur(tendrils, (5, 5), 0.7) / np.float32(220))
    broken = rng.uniform(0, 0.6) * ramp(noise(rng, side, rng.uniform(2, 4)), -0.5, 1)
    return cover.clip(0, 1) * (1 - broken)


def _streaks(rng: np.random.Generator, side: int, at: Points) -> Array:
    strokes = np.zeros((side, side), np.uint8)
    for turn in range(rng.integers(1, 4)):
        line = wandering_line(rng, side, rng.uniform(25, 130), rng.uniform(0.2, 0.8))
        line = line - line[len(line) // 2] + at + rng.normal(0, 14, 2) * (turn > 0)
        _stroke(strokes, line, int(rng.integers(2, 8)))
    body = cv2.GaussianBlur(strokes, (0, 0), rng.uniform(0.8, 2.0)) / np.float32(255)
    frayed = body * (0.85 + 0.45 * noise(rng, side, 16) + 0.25 * noise(rng, side, 4))
    return 0.85 * ramp(frayed, 0.05, 1.1) + 0.6 * cv2.blur(body, (13, 13)) * rng.random()


def _clots(rng: np.random.Generator, side: int, at: Points) -> Array:
    cover = _blot(rng, side, at, _log_uniform(rng, 4, 26), softness=rng.uniform(0.1, 0.5))
    for _ in range(rng.integers(3)):
        speck = _blot(rng, side, at + rng.normal(0, 22, 2), _log_uniform(rng, 2, 10), softness=0.3)
        cover = np.maximum(cover, speck)
    stain = cv2.blur(cover, (21, 21)) * rng.uniform(0, 0.7)
    return np.maximum(cover * (1 + 0.15 * noise(rng, side, 7)), stain)


def _cloud(rng: np.random.Generator, side: int, at: Points) -> Array:
    depth = 1 - _distance(side, at) / rng.uniform(30, 120) + 0.25 * clouds(rng, side, 50)
    return (ramp(depth, 0, rng.uniform(0.4, 1.0)) * rng.uniform(0.6, 1.0)).astype(np.float32)


def _blot(
    rng: np.random.Generator, side: int, at: Points, radius: float, *, softness: float
) -> Array:
    """An uneven oval, worked out only in the square that can hold it."""
    half = int(2.6 * radius) + 3
    y, x = np.indices((2 * half, 2 * half), np.float32) - half
    angle, stretch = rng.uniform(0, np.pi), rng.uniform(1, 1.6)
    along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    depth = 1 - np.hypot(along / stretch, across * stretch) / radius
    depth += rng.uniform(0.05, 0.25) * clouds(rng, 2 * half, max(radius * 0.8, 3))
    blot = ramp(depth, -softness / 2, softness / 2).astype(np.float32)
    return cv2.warpAffine(blot, np.column_stack([np.eye(2), at - half]), (side, side))


def _stroke(canvas: Array, line: Points, width: int) -> None:
    cv2.polylines(
        canvas, [np.rint(line * 16).astype(np.int32)], False, (255,), width, cv2.LINE_AA, 4
    )


def _tips(grey: Array, size: float) -> Array:
    """Detail of about this size, scaled to unit spread wherever it is."""
    detail = cv2.GaussianBlur(grey, (0, 0), size) - cv2.GaussianBlur(grey, (0, 0), 2 * size)
    return detail / (1.25 * cv2.blur(np.abs(detail), (21, 21)) + 1e-3)


def _distance(side: int, at: Points) -> Array:
    steps = np.arange(side, dtype=np.float32)
    return np.hypot(steps[None] - np.float32(at[0]), steps[:, None] - np.float32(at[1]))


def _log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))
