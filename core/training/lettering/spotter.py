"""The spotter: tells lettering over a picture from bubbles, villi and glints."""

from collections.abc import Sequence
from pathlib import Path
from random import Random
from string import ascii_uppercase

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from core.arrays import Array, Pixels
from core.training.lettering.drawing import any_word, compressed, ink_of
from core.training.lettering.fitting import export, fit, layer

STEPS = 4_000
BATCH = 32
PATCH = 80
CELL = 8
_INKS = ((255, 255, 255),) * 4 + ((255, 255, 0), (0, 255, 0), (0, 0, 0), (200, 200, 200))


class Spotter(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            layer(3, 16, (3, 3), stride=2),
            layer(16, 24, (3, 3), stride=2),
            layer(24, 32, (3, 3)),
            layer(32, 48, (3, 3), stride=2),
            layer(48, 48, (3, 3)),
            nn.Conv2d(48, 1, 1),
        )

    def forward(self, pictures: Tensor) -> Tensor:
        return self.layers(pictures.permute(0, 3, 1, 2).float() / 128 - 1)[:, 0]


def train_spotter(faces: Sequence[Path], grounds: Sequence[Pixels], path: Path) -> None:
    random = Random(0)
    words = [_word(random.choice(faces), random) for _ in range(8_000)]
    network = Spotter()

    def loss() -> Tensor:
        drawn = [_patch(random.choice(grounds), words, random) for _ in range(BATCH)]
        patches, covers = (torch.from_numpy(np.stack(part)) for part in zip(*drawn, strict=True))
        logits = network(patches)
        # A frame is judged by its highest cell, so a patch is too.
        lettered = (covers.amax((1, 2)) > 0).float()
        error = nn.functional.binary_cross_entropy_with_logits
        return 3 * error(logits, covers) + error(logits.amax((1, 2)), lettered)

    fit(network, loss, STEPS)
    export(network, torch.zeros((1, PATCH, PATCH, 3), dtype=torch.uint8), path)


def _word(face: Path, random: Random) -> Array:
    """How far ink covers each pixel of a word or of initials, 0 to 1, with no border."""
    capitals = "".join(random.choices(ascii_uppercase, k=random.randint(2, 6)))
    text = random.choice((any_word(random), capitals, capitals.title())).ljust(2, "K")
    ink, _, _ = ink_of(text, face, random.randint(10, 28), random)
    x, y, width, height = cv2.boundingRect(ink)
    return ink[y : y + height, x : x + min(width, PATCH - 8), None].astype(np.float32) / 255


def _patch(ground: Pixels, words: Sequence[Array], random: Random) -> tuple[Pixels, Array]:
    """A piece of a real frame with or without a word, and how far the word covers each cell."""
    side = random.randint(PATCH // 3, PATCH * 3 // 2)
    x, y = (random.randrange(length - side) for length in ground.shape[1::-1])
    patch = cv2.resize(ground[y : y + side, x : x + side], (PATCH, PATCH))
    patch = cv2.convertScaleAbs(patch, alpha=random.uniform(0.7, 1.3))
    cover = np.zeros((PATCH, PATCH), np.float32)
    if random.random() < 0.35:
        word = random.choice(words)
        x, y = (random.randint(0, PATCH - length) for length in word.shape[1::-1])
        place = np.s_[y : y + len(word), x : x + word.shape[1]]
        colour = np.array(random.choice((*_INKS, tuple(random.choices(range(256), k=3)))))
        if np.abs(patch[place].mean(axis=(0, 1)) - colour).max() < 50:
            colour = 255 - colour
        patch[place] = patch[place] * (1 - word) + colour * word
        cover[place] = 1
    if random.random() < 0.7:
        patch = compressed(patch, random.randint(35, 95))
    return patch, cv2.resize(cover, (PATCH // CELL,) * 2, interpolation=cv2.INTER_AREA)
