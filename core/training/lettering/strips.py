"""Draws the strips from which the reader learns: lines of text, worn as exports wear them."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

import cv2
import numpy as np

from core.arrays import Array
from core.study.lettering.lines import STRIP_HEIGHT, Line
from core.study.lettering.networks import ALPHABET, STEP
from core.training.lettering.drawing import Pen, any_pen, any_word, as_video, clock_of, compressed

WIDTH = 144
"""Of a strip in training. Lines that would be longer are not used."""
MOST_CLASSES = WIDTH // STEP // 2
LINES_A_PEN = 40
CUTS = 3
"""How many strips are cut from each line."""


def drawn_strips(faces: Sequence[Path], grounds: Sequence[Array], seed: int) -> tuple[Array, Array]:
    """Strips by one pen, and the classes that each spells, padded with 0. Grounds are grey."""
    random = Random(seed)
    size = random.choice((random.randint(10, 18), random.randint(14, 36), random.randint(20, 36)))
    pen = any_pen(faces, size, random)
    strips: list[Array] = []
    spellings = []
    while len(strips) < CUTS * LINES_A_PEN:
        grey, line, text = _draw(pen, random.choice(grounds), random)
        spelt = "".join(word + " " for word in text.split())
        if (line.box[2] - line.box[0]) * line.scale < 1.2 * WIDTH and len(spelt) <= MOST_CLASSES:
            classes = [ALPHABET.index(c if c in ALPHABET else "?") for c in spelt]
            strips += [_cut(grey, line, random) for _ in range(CUTS)]
            spellings += [classes + [0] * (MOST_CLASSES - len(classes))] * CUTS
    return np.stack(strips), np.array(spellings, np.uint8)


def _draw(pen: Pen, ground: Array, random: Random) -> tuple[Array, Line, str]:
    """A grey picture of a line, where the line lies, and what it says."""
    texts = _texts(random)
    level = random.choice((255, 226, 150, random.randint(70, 255)))
    cover = _ink(pen, texts, random).astype(np.float32) / 255
    under = _ground(ground, cover.shape[:2], pen, level, random)[..., None]
    frames, zoom = _resized((under + (level - under) * cover).astype(np.uint8), pen, random)
    grey = frames[-1]
    if len(texts) > 1:
        # No coarser than leaves the lettering legible.
        coarsest = min(36, (pen.foot - pen.top) * zoom * level / 42)
        offset = (random.randrange(8), random.randrange(8))
        *_, before, grey = as_video(frames, random.uniform(3, coarsest), offset)
        if np.array_equal(before, grey):
            grey = frames[-1]
    if len(texts) == 1 or random.random() < 0.2:
        grey = compressed(grey, random.randint(15, 95))
    room = round((pen.size - (pen.foot - pen.top)) * zoom)
    top, foot = (round((row - pen.size // 2) * zoom) for row in (pen.top, pen.foot))
    return grey, Line((room, top, grey.shape[1] - room, foot)), texts[-1]


def _texts(random: Random) -> list[str]:
    """What a line says, last of all, and before that what it said on earlier frames."""
    kind = random.random()
    if kind < 0.02:
        return [""]
    if kind < 0.65:
        return [" ".join(any_word(random) for _ in range(random.choice((1, 1, 2))))]
    steps = [random.choice((1,) * 8 + (2, random.randint(2, 99))) for _ in range(3)]
    times = random.randrange(20 * 3600) + np.cumsum([0, *steps[: random.randint(1, 3)]])
    colon = ":" if kind < 0.95 else random.choice("./-")
    return [clock_of(seconds).replace(":", colon) for seconds in times.tolist()]


def _ink(pen: Pen, texts: Sequence[str], random: Random) -> Array:
    """The texts as (height, width, count), a little bent so that no two faces are alike."""
    spacing = random.choice((0, 0, 0, random.uniform(-0.04, 0.12)))
    inks = [pen.write(text, spacing) for text in texts]
    width = max(ink.shape[1] for ink in inks)
    ink = np.zeros((len(inks[0]), width, len(inks)), np.uint8)
    for at, one in enumerate(inks):
        ink[:, : one.shape[1], at] = one
    if random.random() < 0.3:  # Another line, close above or below.
        shift = random.choice((-1, 1)) * round((pen.foot - pen.top) * random.uniform(1.15, 1.5))
        ink = np.maximum(ink, np.roll(ink[:, ::-1, :1], shift, axis=0))
    ink = ink[pen.size // 2 : -pen.size // 2]
    if random.random() < 0.5:
        knots = np.random.default_rng(random.getrandbits(32)).normal(
            0, 0.022 * pen.size, (6, 3 * width // pen.size, 2)
        )
        places: Array = cv2.resize(knots.astype(np.float32), (width, len(ink)))
        places[..., 0] += np.arange(width, dtype=np.float32)
        places[..., 1] += np.arange(len(ink), dtype=np.float32)[:, None]
        ink = cv2.remap(ink, places[..., 0], places[..., 1], cv2.INTER_LINEAR)
    return np.atleast_3d(ink)


def _resized(frames: Array, pen: Pen, random: Random) -> tuple[Array, float]:
    """(height, width, count) as (count, height, width), perhaps smaller or blurred; the zoom."""
    zoom, tall = 1.0, pen.foot - pen.top
    if random.random() < 0.6 and tall > 8:
        if frames.shape[2] == 1 and random.random() < 0.5:
            frames = compressed(frames[..., 0], random.randint(40, 90))
        zoom = random.uniform(max(0.35, 6.5 / tall), 1)
        how = random.choice((cv2.INTER_AREA, cv2.INTER_AREA, cv2.INTER_LINEAR, cv2.INTER_CUBIC))
        frames = cv2.resize(frames, None, fx=zoom, fy=zoom, interpolation=how)
    if random.random() < 0.2:
        frames = cv2.GaussianBlur(frames, (5, 5), random.uniform(0.03, 0.075) * tall * zoom)
    return np.moveaxis(np.atleast_3d(frames), 2, 0), zoom


def _cut(grey: Array, line: Line, random: Random) -> Array:
    """A strip that is cut out as inexactly as a line that was found in a frame."""
    left, top, right, bottom = line.box
    top -= round(random.triangular(-0.14, 0.25, 0) * line.height)
    bottom += round(random.triangular(-0.14, 0.3, 0) * line.height)
    strip = Line((left + random.randint(-2, 3), top, right, bottom)).strip(grey)
    if strip.shape[1] > WIDTH or random.random() < 0.6:
        width = min(WIDTH, round(strip.shape[1] * random.uniform(0.82, 1.18)))
        strip = cv2.resize(strip, (width, STRIP_HEIGHT))
    spare = WIDTH - strip.shape[1]
    before = random.randint(0, spare)
    return cv2.copyMakeBorder(strip, 0, 0, before, spare - before, cv2.BORDER_REPLICATE)


def _ground(picture: Array, shape: tuple[int, ...], pen: Pen, ink: int, random: Random) -> Array:
    """Mostly a flat margin, else mucosa, or a margin that the field's rim passes or cuts into."""
    height, width = shape
    flat = np.full(shape, random.choice((0, 0, 16, random.randint(0, ink // 2))), np.float32)
    kind = random.random()
    if kind < 0.62:
        return flat
    y = random.randrange(len(picture) - 32)
    mucosa = cv2.resize(picture[y : y + 32], (width, height)).astype(np.float32)
    rows, columns = np.indices(shape)
    slope = random.choice((-1, 1)) * random.uniform(0.2, 1.5)
    beyond = (rows - height / 2) - slope * (columns - width * random.random())
    side = random.choice((-1, 1))
    if kind < 0.76:  # The rim passes close by the line, and may be brighter than it.
        edge = (pen.foot if side > 0 else pen.top) - pen.size // 2
        clear = side * (rows - edge) >= random.uniform(-0.05, 0.15) * pen.size
        return np.where(clear & (beyond * side > 0), mucosa, flat)
    mucosa *= min(1, random.uniform(0.4, 0.8) * ink / (float(mucosa.max()) + 1))
    return mucosa if kind < 0.84 else np.where(beyond * side > 0, mucosa, flat)
