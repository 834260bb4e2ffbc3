"""The spotter: tells lettering over a picture from bubbles, villi and glints."""

from collections import deque
from collections.abc import Sequence
from pathlib import Path
from random import Random
from string import ascii_uppercase

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from core.arrays import Array, Pixels
from core.study.lettering.networks import CELL
from core.training.lettering.drawing import Pen, any_pen, any_word, compressed
from core.training.lettering.fitting import fit_for_seconds, layer, write_onnx

BATCH = 32
PATCH = 72
HARD = 2_000
"""How many of the places that were last mistaken for lettering are shown again."""
_INKS = ((255, 255, 255),) * 4 + ((255, 255, 0), (0, 255, 0), (0, 0, 0), (200, 200, 200))
_LUMINANCE = np.array([0.299, 0.587, 0.114])


class Spotter(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            layer(3, 16, (3, 3), stride=2),
            layer(16, 24, (3, 3), stride=2),
            layer(24, 32, (3, 3)),
            layer(32, 48, (3, 3), stride=2),
            layer(48, 48, (3, 3)),
            layer(48, 48, (3, 3)),
            nn.Conv2d(48, 1, 1),
        )

    def forward(self, pictures: Tensor) -> Tensor:
        return self.layers(pictures.permute(0, 3, 1, 2).float() / 128 - 1)[:, 0]


def train_spotter(
    faces: Sequence[Path], grounds: Sequence[Pixels], path: Path, seconds: float
) -> None:
    random = Random(0)
    pens = (any_pen(faces, random.randint(10, 30), random) for _ in range(1_000))
    words = [_word(pen, random) for pen in pens for _ in range(16)]
    network = Spotter()
    hard = deque([_piece(grounds, random)], HARD)

    def loss() -> Tensor:
        pieces = [
            random.choice(hard) if random.random() < 0.4 else _piece(grounds, random)
            for _ in range(BATCH)
        ]
        drawn = [_patch(piece, words, random) for piece in pieces]
        patches, covers = (torch.from_numpy(np.stack(part)) for part in zip(*drawn, strict=True))
        with torch.autocast("cpu"):
            logits = network(patches).float()
        # A frame is judged by its highest cell, so a patch is too.
        highest, lettered = logits.amax((1, 2)), covers.amax((1, 2)) > 0
        hard.extend(pieces[at] for at in ((highest > -2.5) & ~lettered).nonzero()[:, 0].tolist())
        error = nn.functional.binary_cross_entropy_with_logits
        return 3 * error(logits, covers) + error(highest, lettered.float())

    fit_for_seconds(network, loss, seconds)
    write_onnx(network, torch.zeros((1, PATCH, PATCH, 3), dtype=torch.uint8), path)


def _word(pen: Pen, random: Random) -> Array:
    """How far ink covers each pixel of a word or of initials, 0 to 1, with a narrow border."""
    capitals = "".join(random.choices(ascii_uppercase, k=random.randint(2, 7)))
    ink = pen.write(random.choice((any_word(random), capitals, capitals.title())).ljust(2, "K"))
    if pen.size > 15 and random.random() < 0.3:
        zoom = random.uniform(max(0.5, 9 / pen.size), 1)
        ink = cv2.resize(ink, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    x, y, width, height = cv2.boundingRect(ink)
    return ink[y - 2 : y + height + 2, x - 2 : x + min(width + 2, PATCH - 2), None] / np.float32(
        255
    )


def _piece(grounds: Sequence[Pixels], random: Random) -> Pixels:
    """The busier of two squares of real frames, since smooth mucosa teaches little."""
    pieces = []
    for ground in random.choices(grounds, k=2):
        side = round(PATCH * 2 ** random.uniform(-1.4, 0.9))
        x, y = (random.randrange(length - side) for length in ground.shape[1::-1])
        pieces.append(ground[y : y + side, x : x + side])
    return max(pieces, key=lambda piece: int(piece[..., 2].max()))


def _patch(piece: Pixels, words: Sequence[Array], random: Random) -> tuple[Pixels, Array]:
    """A piece of a real frame with or without a word, and how far the word covers each cell."""
    piece = np.rot90(piece[:: random.choice((1, -1))], random.randrange(4))
    how = random.choice((cv2.INTER_LINEAR, cv2.INTER_CUBIC))
    patch = cv2.resize(np.ascontiguousarray(piece), (PATCH, PATCH), interpolation=how)
    patch = cv2.convertScaleAbs(patch, alpha=random.uniform(0.7, 1.3))
    cover = np.zeros((PATCH, PATCH), np.float32)
    if random.random() < 0.35:
        word = random.choice(words)
        x, y = (random.randint(0, PATCH - length) for length in word.shape[1::-1])
        place = np.s_[y : y + len(word), x : x + word.shape[1]]
        patch[place] = _written_over(patch[place], word, random)
        cover[place] = 1
    if random.random() < 0.7:
        patch = compressed(patch, random.randint(35, 95))
    return patch, cv2.resize(cover, (PATCH // CELL,) * 2, interpolation=cv2.INTER_AREA)


def _written_over(ground: Array, word: Array, random: Random) -> Array:
    """A word in an ink that shows. Some stand on a label, have a shadow or are translucent."""
    kind = random.random()
    if kind < 0.08:
        ground = np.full_like(ground, random.choice((0, 0, 40, 255)))
    elif kind < 0.16:
        ground = ground * (1 - np.roll(word, (1, 1), (0, 1)))
    colour = np.array(random.choice((*_INKS, tuple(random.choices(range(256), k=3)))))
    grey = cv2.mean(ground)[:3] @ _LUMINANCE
    if abs(colour @ _LUMINANCE - grey) < 30:
        colour = np.full(3, 255 * (grey < 160))
    elif kind > 0.85 and abs(colour @ _LUMINANCE - grey) > 70:
        word = word * random.uniform(0.5, 1)
    return ground * (1 - word) + colour * word
