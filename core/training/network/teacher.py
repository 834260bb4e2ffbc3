"""The teacher: DINOv2 with its last blocks tuned. Too slow to ship, but it travels well.

The frozen blocks run once over every frame and their output is kept on disk.
"""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import timm
import torch
from torch import Tensor, nn

from core.arrays import Array
from core.methods.default.network.outputs import FINDINGS, SIZE, VISIBILITY
from core.training.network.fitting import (
    DEVICE,
    fit,
    half_precision,
    known_loss,
    normalised,
    pooled,
    tensor,
)

BACKBONE = "vit_small_patch14_dinov2.lvd142m"
SIDE = 16
TOKENS = (SIDE * SIDE + 1, 384)
FEATURES = 96
"""How many principal components of the teacher's patch features the student copies."""
LESSON = (VISIBILITY + 1 + FEATURES, SIDE, SIDE)
"""What the teacher says of one frame: each patch's logits, then its features."""
_FROZEN_BLOCKS = 10
_BATCH = 16
_JUDGED_A_BATCH = 2


class Teacher(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        torch.manual_seed(0)
        self.backbone = timm.create_model(BACKBONE, pretrained=True, img_size=SIZE)
        self.tuned = nn.Sequential(*self.backbone.blocks[_FROZEN_BLOCKS:], self.backbone.norm)
        self.head = nn.Sequential(
            nn.Linear(2 * TOKENS[1], 192), nn.GELU(), nn.Linear(192, VISIBILITY + 1)
        )
        self.head[-1].bias.data[: len(FINDINGS)] = -3.0
        self.to(DEVICE)

    def tokens(self, views: Array) -> Array:
        """What the frozen blocks make of these views."""
        with torch.no_grad(), half_precision():
            patches = self.backbone.patch_embed(normalised(tensor(views)))
            tokens = self.backbone.blocks[:_FROZEN_BLOCKS](self.backbone._pos_embed(patches))
        return tokens.half().cpu().numpy()

    def forward(self, tokens: Array) -> tuple[Tensor, Tensor]:
        """Patch logits and patch features, both (n, channels, side, side)."""
        with half_precision():
            features = self.tuned(tensor(tokens).bfloat16())
            patches = features[:, 1:]
            logits = self.head(torch.cat([patches, features[:, :1].expand_as(patches)], dim=2))
        return _as_grid(logits), _as_grid(patches)


@dataclass(frozen=True, eq=False)
class Components:
    """The principal components of patch features, with what position alone explains removed."""

    mean: Tensor
    axes: Tensor

    @classmethod
    def of(cls, features: Tensor) -> Components:
        mean = features.mean(0)
        rows = (features - mean).permute(0, 2, 3, 1).flatten(0, 2)
        variances, axes = torch.linalg.eigh(rows.T @ rows / len(rows))
        # Half whitened, so that the faint components that tell lesions apart count too.
        return cls(mean, axes[:, -FEATURES:] / variances[-FEATURES:] ** 0.25)


def tune(
    teacher: Teacher, tokens: Array, targets: Array, chances: Array, *, steps: int, checkpoint: Path
) -> Generator[int]:
    """Fit the last blocks and the head, with some frames of judged contents in every batch."""
    judged = chances * ~np.isnan(targets[:, VISIBILITY])
    judged = judged / judged.sum() if judged.any() else chances

    def loss_at(step: int, rng: np.random.Generator) -> Tensor:
        drawn = np.concatenate(
            [
                rng.choice(len(chances), _BATCH - _JUDGED_A_BATCH, p=chances),
                rng.choice(len(chances), _JUDGED_A_BATCH, p=judged),
            ]
        )
        return known_loss(pooled(teacher(tokens[drawn])[0]), tensor(targets[drawn]))

    rates = {teacher.tuned: 1.2e-4, teacher.head: 6e-4}
    return fit(teacher, rates, loss_at, steps=steps, checkpoint=checkpoint)


def lessons(teacher: Teacher, tokens: Array) -> Iterator[Array]:
    """Each frame's ``LESSON``, a batch at a time."""
    with torch.no_grad():
        components = Components.of(teacher(tokens[:: max(len(tokens) // 300, 1)])[1])
    for start in range(0, len(tokens), _BATCH):
        with torch.no_grad():
            logits, features = teacher(tokens[start : start + _BATCH])
            features = torch.einsum("nchw,cf->nfhw", features - components.mean, components.axes)
        yield torch.cat([logits, features], dim=1).half().cpu().numpy()


def _as_grid(tokens: Tensor) -> Tensor:
    return tokens.float().transpose(1, 2).unflatten(2, (SIDE, SIDE))
