"""Folds of the gut's wall, each seen from the front with the lumen as a hole in it."""

from dataclasses import dataclass

import cv2
import numpy as np

from core.arrays import Array
from core.synthetic.sprites import Colour, Sprite, clouds, noise, offsets, ramp, tinted

SIDE = 640
_SCATTER = (0.9, 1.2, 1.6)
"""Red light spreads furthest in tissue, so shadows are redder than what is lit."""


@dataclass(frozen=True)
class Lining:
    colour: Colour
    villi: float
    vessels: float
    wet: float = 0.0
    """How much it glistens, as it does in air and not under water."""


@dataclass(frozen=True, eq=False)
class Fold:
    sprite: Sprite
    opening: float
    """How far the hole reaches from the sprite's middle, in its pixels."""


def paint_fold(rng: np.random.Generator, lining: Lining, *, contracted: bool) -> Fold:
    radius, angle = _wavering_polar(rng, rng.uniform(1.0, 1.3) + 0.5 * contracted)
    creases = int(rng.integers(2, 5)) + contracted
    edge, pillow = (np.take(curve, angle) for curve in _outline(rng, creases, contracted))
    inward = radius - edge
    villi = _villi(rng) * lining.villi

    lip = np.clip(inward / rng.uniform(34, 60), 0, 1)
    height = 30 * np.sqrt(lip * (2 - lip) + 0.02)
    height += pillow * (0.1 * radius + 6) * np.exp(-np.maximum(inward, 0) / 95)
    height += 4.5 * noise(rng, SIDE, 75) + (0.8 + lining.wet) * noise(rng, SIDE, 24)
    shade = _headlamp(height, rng) * (1 - 0.15 * (1 - pillow) ** 2 * np.exp(-np.abs(inward) / 90))
    shade *= 1 - (0.25 if contracted else 0.06) * np.exp(-np.maximum(inward, 0) / 55)
    shade *= 1 + 0.011 * noise(rng, SIDE, 5) + 0.012 * noise(rng, SIDE, 14)
    # Villi stand out where the light grazes them, and lie flat against the dome elsewhere.
    shade *= 1 + villi * (0.03 + 0.06 * (1 - shade).clip(0, 1) + 0.03 * (1 - lip))

    light = np.dstack([cv2.pow(shade.clip(0), power) for power in _SCATTER])
    light *= _pigment(rng, lining)
    # The tips of villi on a fold's crest catch the light.
    light += tinted(
        (1 - lip) * ramp(villi, 0, 2) * ramp(noise(rng, SIDE, 90), -0.5, 1), (44, 44, 40)
    )
    if lining.wet:
        light += lining.wet * _glints(rng, shade)
    solid = ramp(inward + 1.2 * villi, -1.5, 2.5)
    shadow = 0.42 * np.exp(np.minimum(inward, 0) / 20) * ramp(radius, 0, 25)
    sprite = Sprite.of(light * solid[..., None], solid + (1 - solid) * shadow)
    return Fold(sprite, float(np.hypot(*offsets(SIDE))[solid < 0.99].max()))


def _wavering_polar(rng: np.random.Generator, squash: float) -> tuple[Array, Array]:
    """Radius and angle (0 to 2047) about the middle, bent so that no line is straight."""
    x, y = (axis + 9 * noise(rng, SIDE, 100) + noise(rng, SIDE, 22) for axis in offsets(SIDE))
    radius, angle = cv2.cartToPolar(x, y * squash)
    return radius, (angle * (2047 / (2 * np.pi))).astype(np.intp)


def _outline(rng: np.random.Generator, creases: int, contracted: bool) -> tuple[Array, Array]:
    """Round the hole: its radius, and how far the wall bulges between creases (0 to 1)."""
    turn = np.linspace(0, 1, 2048)
    widths = rng.uniform(0.5, 1.6, creases)
    lobe = np.interp(turn, np.append(0, widths.cumsum()) / widths.sum(), np.arange(creases + 1))
    depths = rng.uniform(0.3, 1, creases) if contracted else rng.uniform(0, 0.5, creases)
    nearest = depths[np.rint(lobe).astype(int) % creases]
    crease = nearest * (1 - np.sqrt(np.sin(np.pi * lobe) ** 2 + 0.002)).clip(0) ** 2.2
    lopsided = 1 + 0.12 * np.sin(4 * np.pi * turn + rng.uniform(0, 7))
    edge = 46 + 58 * crease if contracted else 108 + 36 * crease
    return (edge * lopsided).astype(np.float32), (1 - crease).astype(np.float32)


def _villi(rng: np.random.Generator) -> Array:
    """Rounded tips with dark gaps between, of about unit spread."""
    grain = rng.standard_normal((SIDE, SIDE), np.float32)
    size = rng.uniform(0.75, 1.0)
    tips = cv2.GaussianBlur(grain, (0, 0), size) - cv2.GaussianBlur(grain, (0, 0), 1.5 * size)
    tips = tips / tips.std()
    return (tips - 0.18 * (tips**2 - 1)) * (1 + 0.25 * noise(rng, SIDE, 60))


def _headlamp(height: Array, rng: np.random.Generator) -> Array:
    """How much of the light from lamps beside the lens a surface sends back."""
    dx, dy = (cv2.Scharr(height, -1, *order, scale=1 / 32) for order in ((1, 0), (0, 1)))
    lean_x, lean_y = rng.normal(0, 0.15, 2).tolist()
    facing = (1 + lean_x * dx + lean_y * dy) / np.sqrt(1 + dx * dx + dy * dy)
    return cv2.GaussianBlur(0.4 + 0.6 * facing.clip(0), (0, 0), 1.6)


def _glints(rng: np.random.Generator, shade: Array) -> Array:
    """A few highlights where the wall faces the lamps. Cream clusters would be white villi."""
    chance = noise(rng, SIDE, 2.5) + 0.8 * noise(rng, SIDE, 36) + 9 * (shade - 1)
    return tinted(ramp(chance, 3.3, 4.2), (90, 160, 200))


def _pigment(rng: np.random.Generator, lining: Lining) -> Array:
    """The wall's own colour: pinker here, yellower there, with vessels showing through."""
    pink = clouds(rng, SIDE, 130)
    threads = np.exp(-((clouds(rng, SIDE, 60) / 0.09) ** 2)) * ramp(noise(rng, SIDE, 90), 0, 1.5)
    threads = cv2.GaussianBlur(threads, (0, 0), 1.0) * lining.vessels
    change = tinted(pink, (0.015, 0.012, 0.085)) - tinted(threads, (0.04, 0.3, 0.22))
    return (1 + change) * np.array(lining.colour, np.float32)
