"""Marks that belong to the camera and are never findings, drawn over a square picture."""

import string
from functools import cache

import cv2
import numpy as np

from core.arrays import Array, Pixels
from core.synthetic.sprites import noise, offsets, ramp

_STEPS = 1024
"""How finely a ring's profile is tabulated, along the radius and round the circle."""
_FURTHEST = 1.6
"""The radius at the end of that table, in halves of the picture's side."""


def dome_rings(picture: Pixels, rng: np.random.Generator) -> Pixels:
    """The edge of the dome: thin dark and light rings near the rim, fading round the circle."""
    side = len(picture)
    radii = np.linspace(0, _FURTHEST, _STEPS, dtype=np.float32)
    middle, profile = rng.uniform(0.84, 1.1), np.zeros(_STEPS, np.float32)
    for _ in range(rng.integers(1, 5)):
        away = (radii - middle - rng.normal(0, 0.025)) / rng.uniform(0.006, 0.03)
        profile += rng.uniform(0.08, 0.45) * rng.choice([-1, 1]) * np.exp(-(away**2))
    profile += rng.normal(0, 0.18) * ramp(radii, middle, middle + 0.04)
    turn = np.linspace(0, 2 * np.pi, _STEPS)
    waves = sum(rng.normal(0, 0.35) * np.cos(n * turn + rng.uniform(0, 7)) for n in (1, 2, 3))
    left, top = np.rint(rng.normal(8, 2.5, 2)).clip(0, 16).astype(int)
    radius, angle = (part[top : top + side, left : left + side] for part in _polar(side))
    strength = profile[radius] * np.clip(0.7 + waves, 0, 1.3).astype(np.float32)[angle]
    # Where the mucosa behind it is dark, a ring shows by the lamps' stray light.
    tint, glow = rng.normal(1, 0.15, 3).tolist(), rng.uniform(0, 70)
    gain = cv2.merge([strength * part for part in tint])
    lit = picture.astype(np.float32)
    return np.asarray(np.clip(lit + gain * (lit + glow), 0, 255), np.uint8)


def scratches(picture: Pixels, rng: np.random.Generator) -> Pixels:
    """Hairlines, straight or gently bowed."""
    side = len(picture)
    marks = np.zeros((side, side), np.uint8)
    along = np.linspace(-1, 1, 16)[:, None]
    for _ in range(rng.integers(1, 4)):
        reach = rng.normal(0, 35, 2)
        bow = reach[::-1] * (1, -1) * rng.normal(0, 0.1)
        line = rng.uniform(0.1, 0.9, 2) * side + along * reach + along**2 * bow
        points = np.rint(line * 16).astype(np.int32)
        cv2.polylines(marks, [points], False, (255,), int(rng.choice([1, 1, 2])), cv2.LINE_AA, 4)
    cover = cv2.GaussianBlur(marks, (0, 0), rng.uniform(0.4, 1.1)) / np.float32(255)
    level = rng.uniform(190, 255) if rng.random() < 0.7 else rng.uniform(0, 50)
    return _covered(picture, cover * rng.uniform(0.25, 0.85), level * rng.uniform(0.9, 1, 3))


def smear(picture: Pixels, rng: np.random.Generator) -> Pixels:
    """A greasy patch that blurs and greys what lies behind it."""
    side = len(picture)
    cover = ramp(noise(rng, side, rng.uniform(40, 90)), 0.7, 1.7)
    blurred = cv2.blendLinear(cv2.blur(picture, (7, 7)), picture, cover, 1 - cover)
    return _covered(blurred, cover * rng.uniform(0.05, 0.35), np.full(3, rng.uniform(60, 220)))


def lamp_reflections(picture: Pixels, rng: np.random.Generator) -> Pixels:
    """The lamps mirrored in the dome, as spots or short arcs spaced evenly about the middle."""
    side = len(picture)
    marks = np.zeros((side, side), np.uint8)
    middle = np.rint(side / 2 + rng.normal(0, 5, 2)).astype(int).tolist()
    radius, count = int(side / 2 * rng.uniform(0.25, 1.02)), int(rng.choice([1, 2, 4, 4, 6]))
    first, sweep, width = rng.uniform(0, 360), rng.exponential(8) + 1, int(rng.integers(2, 8))
    for start in first + 360 * np.arange(count) / count:
        cv2.ellipse(marks, middle, (radius, radius), 0, start, start + sweep, (255,), width)
    cover = cv2.GaussianBlur(marks, (0, 0), rng.uniform(0.6, 2.5)) / np.float32(255)
    return _covered(picture, cover * rng.uniform(0.3, 1.0), rng.uniform(225, 255, 3))


def lettering(picture: Pixels, rng: np.random.Generator) -> Pixels:
    """A clock, a name or a date that lies over the picture, mostly near its top or bottom."""
    side, lettered = len(picture), picture.copy()
    colour = ((255, 255, 255), (255, 255, 0), (0, 255, 0), (190, 190, 190))[rng.integers(4)]
    for _ in range(rng.integers(1, 4)):
        text = "".join(rng.choice(list(string.ascii_letters + 4 * string.digits + ":::/  "), 9))
        place = int(rng.uniform(-0.1, 0.8) * side), int(rng.beta(0.5, 0.5) * (side - 10) + 10)
        size, weight = rng.uniform(0.28, 0.6), int(rng.integers(1, 3))
        cv2.putText(
            lettered, text, place, cv2.FONT_HERSHEY_SIMPLEX, size, colour, weight, cv2.LINE_AA
        )
    return lettered


def _covered(picture: Pixels, cover: Array, colour: Array) -> Pixels:
    cover = cover.astype(np.float32)
    return cv2.blendLinear(np.full_like(picture, colour), picture, cover, 1 - cover)


@cache
def _polar(side: int) -> tuple[Array, Array]:
    """Each pixel's place in the tables of radius and angle, with 8 pixels to spare all round."""
    radius, angle = cv2.cartToPolar(*offsets(side + 16))
    steps = radius / (side / 2) / _FURTHEST, angle / (2 * np.pi)
    radius, angle = (np.rint(part * (_STEPS - 1)).astype(np.intp) for part in steps)
    return radius, angle
