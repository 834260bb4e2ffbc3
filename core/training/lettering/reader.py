"""The reader: turns a strip into digits, colons and other characters. Trained with CTC."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from core.arrays import Array, Pixels
from core.study.lettering.lines import STRIP_HEIGHT, Line
from core.study.lettering.networks import ALPHABET, STEP
from core.training.lettering.drawing import any_word, compressed, ink_of
from core.training.lettering.fitting import export, fit, layer

LINES = 80_000
STEPS = 12_000
BATCH = 48
WIDTH = 144
"""Of a strip in training. Lines that would be longer are not used."""


class Reader(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            layer(1, 16, (5, 5), stride=2),
            layer(16, 48, (3, 3), stride=2),
            layer(48, 64, (STRIP_HEIGHT // STEP, 3), padding=(0, 1)),
            layer(64, 64, (1, 3)),
            layer(64, 64, (1, 3)),
            nn.Conv2d(64, len(ALPHABET), 1),
        )

    def forward(self, strips: Tensor) -> Tensor:
        """(strips, steps, classes): logarithms of chances in training, and chances after it."""
        grey = strips[:, None].float()
        grey = grey - grey.amin((2, 3), keepdim=True)
        logits = self.layers(grey / (grey.amax((2, 3), keepdim=True) + 8))[:, :, 0].transpose(1, 2)
        return logits.log_softmax(2) if self.training else logits.softmax(2)


@dataclass(frozen=True)
class _Drawn:
    grey: Array
    line: Line
    classes: list[int]

    def strip(self, random: Random) -> Array:
        """Cut out as inexactly as a line that was found in a frame."""
        left, top, right, bottom = self.line.box
        tall = self.line.height
        top -= round(random.triangular(-0.14, 0.2, 0) * tall)
        bottom += round(random.triangular(-0.14, 0.3, 0) * tall)
        strip = Line((left + random.randint(-2, 3), top, right, bottom)).strip(self.grey)
        width = min(WIDTH, round(strip.shape[1] * random.uniform(0.85, 1.15)))
        strip = cv2.resize(strip, (width, STRIP_HEIGHT))
        before = random.randint(0, WIDTH - width)
        return cv2.copyMakeBorder(strip, 0, 0, before, WIDTH - width - before, cv2.BORDER_REPLICATE)


def train_reader(faces: Sequence[Path], grounds: Sequence[Pixels], path: Path) -> None:
    random = Random(0)
    greys = [cv2.cvtColor(ground, cv2.COLOR_RGB2GRAY) for ground in grounds]
    lines: list[_Drawn] = []
    while len(lines) < LINES:
        drawn = _draw(random.choice(faces), random.choice(greys), random)
        if (drawn.line.box[2] - drawn.line.box[0]) * drawn.line.scale < 1.15 * WIDTH:
            lines.append(drawn)
    network = Reader()

    def loss() -> Tensor:
        batch = random.choices(lines, k=BATCH)
        answers = network(torch.from_numpy(np.stack([drawn.strip(random) for drawn in batch])))
        return nn.functional.ctc_loss(
            answers.transpose(0, 1),
            torch.tensor([one for drawn in batch for one in drawn.classes]),
            (WIDTH // STEP,) * BATCH,
            tuple(len(drawn.classes) for drawn in batch),
            zero_infinity=True,
        )

    fit(network, loss, STEPS)
    export(network, torch.zeros((1, STRIP_HEIGHT, WIDTH), dtype=torch.uint8), path)


def _draw(face: Path, ground: Array, random: Random) -> _Drawn:
    text = " ".join(any_word(random) for _ in range(random.choice((1, 1, 1, 2))))
    size = random.choice((random.randint(10, 18), random.randint(14, 36)))
    ink, top, foot = ink_of(text, face, size, random)
    if random.random() < 0.3:  # Another line, close above or below.
        shift = random.choice((-1, 1)) * round((foot - top) * random.uniform(1.15, 1.4))
        ink = np.maximum(ink, np.roll(ink[:, ::-1], shift, axis=0))
    if random.random() < 0.03:
        ink, text = np.zeros_like(ink), ""
    level = random.choice((255, 226, 150, random.randint(70, 255)))
    cover = ink.astype(np.float32) / 255
    grey = (_ground(ground, ink.shape, level, random) * (1 - cover) + level * cover).astype(
        np.uint8
    )
    zoom = 1.0
    if random.random() < 0.5 and foot - top > 8:  # Exported at a smaller size.
        if random.random() < 0.5:
            grey = compressed(grey, random.randint(40, 90))
        zoom = random.uniform(max(0.4, 7 / (foot - top)), 1)
        how = random.choice((cv2.INTER_AREA, cv2.INTER_LINEAR, cv2.INTER_CUBIC))
        grey = cv2.resize(grey, None, fx=zoom, fy=zoom, interpolation=how)
    if random.random() < 0.25:
        grey = cv2.GaussianBlur(grey, (5, 5), random.uniform(0.03, 0.075) * (foot - top) * zoom)
    grey = compressed(grey, random.randint(15, 95))
    room = round((size - (foot - top)) * zoom)
    line = Line((room, round(top * zoom), grey.shape[1] - room, round(foot * zoom)))
    spelt = "".join(word + " " for word in text.split())
    return _Drawn(grey, line, [ALPHABET.index(c if c in ALPHABET else "?") for c in spelt])


def _ground(picture: Array, shape: tuple[int, ...], ink: int, random: Random) -> Array:
    """Mostly a flat margin, else mucosa, or a margin into which the field's rim cuts."""
    height, width = shape
    flat = np.full(shape, random.choice((0, 0, 16, random.randint(0, ink // 2))), np.float32)
    kind = random.random()
    if kind < 0.7:
        return flat
    y = random.randrange(len(picture) - 32)
    mucosa = cv2.resize(picture[y : y + 32], (width, height)).astype(np.float32)
    mucosa *= min(1, random.uniform(0.4, 0.8) * ink / (mucosa.max() + 1))
    if kind < 0.8:
        return mucosa
    rows, columns = np.indices(shape)
    slope = random.choice((-1, 1)) * random.uniform(0.2, 1.5)
    beyond = (rows - height / 2) - slope * (columns - width * random.random())
    return np.where(beyond * random.choice((-1, 1)) > 0, mucosa, flat)
