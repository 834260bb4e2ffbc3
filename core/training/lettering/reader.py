"""The reader: turns a strip into digits, colons and other characters. Trained with CTC."""

import time
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from core.arrays import Array, Pixels
from core.study.lettering.lines import STRIP_HEIGHT
from core.study.lettering.networks import ALPHABET, STEP
from core.training.lettering.fitting import fit_for_seconds, layer, write_onnx
from core.training.lettering.strips import WIDTH, drawn_strips

BATCH = 64
DRAWING = 0.2
"""The share of the time that is spent on drawing strips."""
MOST_PENS = 16_000
"""Their strips take 4.4 GB."""


class ClockNetwork(nn.Module):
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


def train_reader(
    faces: Sequence[Path], grounds: Sequence[Pixels], path: Path, seconds: float
) -> None:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    strips, spellings = (part.to(device) for part in _drawn(faces, grounds, DRAWING * seconds))
    network = ClockNetwork().to(device)

    def loss() -> Tensor:
        batch = torch.randint(len(strips), (BATCH,))
        classes = spellings[batch].long()
        return nn.functional.ctc_loss(
            network(strips[batch]).transpose(0, 1),
            classes,
            torch.full((BATCH,), WIDTH // STEP),
            classes.count_nonzero(1),
            zero_infinity=True,
        )

    fit_for_seconds(network, loss, (1 - DRAWING) * seconds)
    write_onnx(network, torch.zeros((1, STRIP_HEIGHT, WIDTH), dtype=torch.uint8), path)


def _drawn(faces: Sequence[Path], grounds: Sequence[Pixels], seconds: float) -> list[Tensor]:
    """As many strips as can be drawn in the time, and their spellings."""
    end = time.monotonic() + seconds
    greys = [
        cv2.cvtColor(ground, cv2.COLOR_RGB2GRAY) for ground in grounds[:: len(grounds) // 200 + 1]
    ]
    drawn: list[tuple[Array, Array]] = []
    for seed in range(MOST_PENS):
        drawn.append(drawn_strips(faces, greys, seed))
        if time.monotonic() > end:
            break
    print(f"{len(drawn):,} pens")
    return [torch.from_numpy(np.concatenate(part)) for part in zip(*drawn, strict=True)]
