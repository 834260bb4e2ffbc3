"""What floats in the lumen: bubbles, debris, bile and blood."""

import cv2
import numpy as np

from core.arrays import Array
from core.synthetic.sprites import Sprite, clouds, noise, offsets, ramp, tinted

SIDE = 512


def paint_bubbles(rng: np.random.Generator) -> Sprite:
    """A raft of froth: large bubbles first, then ever smaller ones in the gaps."""
    ys, xs = 3 * np.array(np.nonzero(_blob(rng, 165)[::3, ::3] > 0))
    room = np.minimum.reduce([xs, ys, SIDE - xs, SIDE - ys]) * 0.8 - 5
    shine = np.zeros((SIDE, SIDE), np.float32)
    for radius in 3 + 27 * np.linspace(1, 0, 520) ** 1.5 / (1 + np.arange(520) / 22):
        free = np.flatnonzero(room > 0.8 * radius)
        if len(free):
            chosen = rng.choice(free)
            x, y = xs[chosen], ys[chosen]
            _add_bubble(rng, shine, x, y, radius)
            room = np.minimum(room, np.hypot(xs - x, ys - y) - radius)
    film = cv2.GaussianBlur((shine > 0.02).astype(np.float32), (0, 0), 6)
    shine *= 1 + 0.22 * noise(rng, SIDE, 90)
    light = tinted(shine, (165, 140, 66)) + tinted(shine**2, (20, 36, 70))
    return Sprite.of(light + tinted(film, (30, 23, 2)), (0.5 * film + 0.25 * shine).clip(0, 1))


def paint_debris(rng: np.random.Generator) -> Sprite:
    """Lumps and flecks of food, in a haze of mucus."""
    near = ramp(_blob(rng, 170), -0.3, 0.7)
    thickness = clouds(rng, SIDE, 48) + 0.22 * noise(rng, SIDE, 4) + 2.6 * near - 2.3
    lumps = ramp(thickness, -0.35, 0.7)
    flecks = ramp(noise(rng, SIDE, 5) + 0.4 * noise(rng, SIDE, 30), 2.0, 2.9) * near
    haze = 0.3 * near * ramp(thickness, -2, 0.3)
    relief = 0.8 + 0.1 * clouds(rng, SIDE, 16) + 0.12 * thickness.clip(0, 2)
    relief += 0.5 * cv2.Scharr(cv2.GaussianBlur(thickness, (0, 0), 1.5), -1, 0, 1, scale=1 / 32)
    cover = np.maximum.reduce([0.92 * lumps, 0.8 * flecks, haze])
    pale = ramp(noise(rng, SIDE, 70), -1, 1.5)
    colour = tinted(pale, (200, 166, 92)) + tinted(1 - pale, (146, 110, 30))
    return Sprite.of(colour * (relief * cover)[..., None], cover)


def paint_bile(rng: np.random.Generator) -> Sprite:
    depth = ramp(_blob(rng, 215), -0.15, 0.75)
    specks = ramp(noise(rng, SIDE, 4), 2.1, 3.2)
    colour = tinted(1 - depth, (146, 104, 16)) + tinted(depth, (88, 72, 12))
    colour *= (1 + 0.07 * clouds(rng, SIDE, 50) + 0.5 * specks)[..., None]
    return Sprite.of(colour * 0.8 * depth[..., None], 0.8 * depth)


def paint_blood(rng: np.random.Generator) -> Sprite:
    """Bright where it is thin and swirls into the fluid, dark where it pools."""
    depth = ramp(_blob(rng, 175) + 0.1 * clouds(rng, SIDE, 60), -0.25, 0.9)
    colour = tinted(1 - depth, (168, 52, 22)) + tinted(depth, (84, 17, 9))
    colour *= (1 + 0.09 * clouds(rng, SIDE, 70))[..., None]
    cover = 0.92 * depth**0.7
    return Sprite.of(colour * cover[..., None], cover)


def _blob(rng: np.random.Generator, radius: float) -> Array:
    """About 1 in the middle and 0 at an uneven edge, and well below it at the sprite's sides."""
    distance = np.hypot(*offsets(SIDE))
    return 1 - distance / radius + 0.13 * clouds(rng, SIDE, 110) - 2 * ramp(distance, 215, 256)


def _add_bubble(
    rng: np.random.Generator, shine: Array, x: np.int64, y: np.int64, radius: float
) -> None:
    """A thin wall, and inside it the capsule's ring of lamps, mirrored in broken arcs."""
    half = int(radius) + 4
    dx, dy = offsets(2 * half)
    distance, angle = np.hypot(dx, dy), np.arctan2(dy, dx)
    wall = np.exp(-(((distance - radius + 1) / (0.75 + 0.025 * radius)) ** 2))
    wall *= 0.75 + 0.25 * np.cos(angle + rng.uniform(0, 7)) + 0.15 * np.cos(5 * angle + x)
    wall += 0.25 * ramp(distance, 0.6 * radius, radius) * (distance < radius)
    # The mirror image leans towards the lens.
    lean = (SIDE / 2 - np.array([x, y])) / SIDE * 0.7 * radius
    from_image = np.hypot(dx - lean[0], dy - lean[1])
    ring = np.exp(-(((from_image - 0.3 * radius) / (0.6 + 0.03 * radius)) ** 2))
    ring *= ramp(noise(rng, 2 * half, 1.5 + radius / 5), -0.6, 1.3)
    gloss = rng.uniform(0.35, 1.0)
    shine[y - half : y + half, x - half : x + half] += gloss * (wall + 1.5 * ring)
