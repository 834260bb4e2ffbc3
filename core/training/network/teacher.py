"""The teacher: DINOv2, tuned on the same pictures as the students and far too slow to ship.

What it makes of a patch changes little from one hospital to the next, and the students learn to
give the same.
"""

from typing import NamedTuple

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from core.methods.default.network.outputs import CHANNELS, LOCAL_CHANNELS, PATCHES, SIZE
from core.training.network.fitting import DEVICE, normalised

BACKBONE = "vit_base_patch14_dinov2.lvd142m"
FEATURES = 768
_HEAD_RATE = 1e-3
_TOP_RATE = 7e-5
_RATE_DECAY = 0.8
"""Each block learns this much more slowly than the one above, and so keeps what it knew."""


class Lesson(NamedTuple):
    patches: Tensor
    features: Tensor


class Teacher(nn.Module):
    def __init__(self, *, pretrained: bool = True) -> None:
        super().__init__()
        torch.manual_seed(0)
        self.backbone = timm.create_model(
            BACKBONE, pretrained=pretrained, img_size=SIZE, drop_path_rate=0.1
        )
        self.patches = nn.Conv2d(FEATURES, len(CHANNELS), 1)
        nn.init.zeros_(self.patches.weight)
        self.patches.get_parameter("bias").data[: len(LOCAL_CHANNELS)] = -3.0
        self.to(DEVICE)

    def forward(self, views: Tensor) -> Lesson:
        tokens = self.backbone.forward_features(normalised(views))[:, 1:]
        grid = tokens.unflatten(1, self.backbone.patch_embed.grid_size).permute(0, 3, 1, 2)
        features = functional.interpolate(grid, (PATCHES, PATCHES), mode="bilinear")
        return Lesson(self.patches(features), features)

    def rates(self) -> dict[nn.Module, float]:
        """How fast each part learns."""
        blocks = self.backbone.blocks[::-1]
        return {block: _TOP_RATE * _RATE_DECAY**depth for depth, block in enumerate(blocks)} | {
            self.backbone.norm: _TOP_RATE,
            self.patches: _HEAD_RATE,
        }
