"""The networks that ship: an EfficientNet under a patch head and a worm-map head.

They are trained without batch normalisation, which is folded into the kernels. That is quicker on
a CPU, and lets training carry on from the exported files alone.
"""

from itertools import pairwise
from typing import Any, NamedTuple

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from core.labels import WORMS
from core.methods.default.network.outputs import CHANNELS, LOCAL_CHANNELS, WORM_CELLS, Look
from core.training.network.convolution import Convolution
from core.training.network.fitting import DEVICE, ON_GPU, normalised
from core.training.network.teacher import FEATURES

EXACT_LAYERS = ("head.patches", "head.worms")
"""They ship in floating point, so that scores are not rounded to 256 levels."""
_LEAST_CHANNEL_SIZE = 0.3
"""A new channel's kernel must grow to about twice this, which takes too long from its own size."""


class Design(NamedTuple):
    backbone: str
    eight_bit: bool
    widths: tuple[int, ...]
    """How many channels pruning leaves in the middle of each block.

    Each block is cut until its next channel would cost the same accuracy for the time saved.
    Multiples of 16 fill the processor's vectors.
    """


_LATER_WIDTHS = (224, 224, 320, 224, 224, 432, 352, 352, 352, 352)
DESIGNS = {
    # It has no squeeze-and-excite or swish, so it runs well in 8 bits.
    Look.FIRST: Design(
        "efficientnet_lite0.ra_in1k",
        eight_bit=True,
        widths=(32, 80, 64, 128, 144, 224, *_LATER_WIDTHS),
    ),
    # Another backbone with another upbringing makes other mistakes, which the average cancels.
    Look.SECOND: Design(
        "tf_efficientnet_b0.ns_jft_in1k",
        eight_bit=False,
        widths=(32, 64, 64, 112, 128, 208, *_LATER_WIDTHS),
    ),
}


class Answer(NamedTuple):
    patches: Tensor
    worms: Tensor
    features: Tensor
    """What the head makes of each patch, from which the patches' logits are drawn."""
    textures: Tensor
    """What the backbone makes of each patch. It tells two lesions of one kind apart."""


class Student(nn.Module):
    def __init__(self, design: Design, *, from_imagenet: bool) -> None:
        super().__init__()
        torch.manual_seed(0)
        self.design = design
        self.backbone = timm.create_model(
            design.backbone,
            pretrained=from_imagenet,
            features_only=True,
            out_indices=(1, 2, 3, 4),
            pad_type="",
        )
        self.head = _Head(*self.backbone.feature_info.channels())
        _fold_normalisation(self.backbone)
        _replace_convolutions(self)
        last: Any = self.head.patches
        last.least_size = _LEAST_CHANNEL_SIZE
        last.assign(last.kernel, last.bias)
        _lift_ceilings(self.backbone)
        if not ON_GPU:
            _freeze_first_layers(self.backbone)
        self.to(DEVICE, memory_format=torch.channels_last)

    def forward(self, views: Tensor) -> Answer:
        levels = self.backbone(normalised(views))
        patches, worms, features = self.head(*levels)
        return Answer(patches, worms, features, levels[2])

    def rates(self, rate: float) -> dict[nn.Module, float]:
        """How fast each part learns."""
        last = (self.head.patches, self.head.imitation)
        return {self.backbone: rate, self.head: 1.5 * rate} | dict.fromkeys(last, 3 * rate)


def worm_logits(maps: Tensor) -> Tensor:
    """(n, worms): the mean of each map's highest logits."""
    flat = maps.float().flatten(2)
    return torch.stack(
        [flat[:, kind].topk(cells).values.mean(1) for kind, cells in enumerate(WORM_CELLS)], dim=1
    )


class _Head(nn.Module):
    """A light top-down path over the features at strides 4, 8, 16 and 32."""

    def __init__(self, at_4: int, at_8: int, at_16: int, at_32: int) -> None:
        super().__init__()
        self.down_16, self.side_16 = nn.Conv2d(at_32, 128, 1), nn.Conv2d(at_16, 128, 1)
        self.down_8, self.side_8 = nn.Conv2d(128, 32, 1), nn.Conv2d(at_8, 32, 1)
        self.down_4, self.side_4 = nn.Conv2d(32, 16, 1), nn.Conv2d(at_4, 16, 1)
        self.mix_16, self.mix_8, self.mix_4 = _mix(128), _mix(32), _mix(16)
        self.patches = nn.Conv2d(128, len(CHANNELS), 1)
        self.worms = nn.Conv2d(16, len(WORMS), 1)
        self.imitation = nn.Conv2d(128, FEATURES, 1)
        """Turns the features into the teacher's. It is not exported."""
        for layer, unlikely in ((self.patches, len(LOCAL_CHANNELS)), (self.worms, len(WORMS))):
            layer.get_parameter("bias").data[:unlikely] = -5.0

    def forward(
        self, at_4: Tensor, at_8: Tensor, at_16: Tensor, at_32: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        def up(features: Tensor) -> Tensor:
            return functional.interpolate(features, scale_factor=2.0)

        coarse = self.mix_16(up(self.down_16(at_32)) + self.side_16(at_16))
        middle = self.mix_8(up(self.down_8(coarse)) + self.side_8(at_8))
        fine = self.mix_4(up(self.down_4(middle)) + self.side_4(at_4))
        return self.patches(coarse), self.worms(fine), coarse


def _mix(channels: int) -> nn.Module:
    return nn.Sequential(nn.Conv2d(channels, channels, 3, padding=1), nn.ReLU(inplace=True))


def _fold_normalisation(backbone: nn.Module) -> None:
    """Merge each batch normalisation into the convolution before it, and keep its activation."""
    for block in list(backbone.eval().modules()):
        for (name, layer), (next_name, norm) in pairwise(list(block.named_children())):
            if isinstance(layer, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
                setattr(block, name, nn.utils.fuse_conv_bn_eval(layer, norm))
                setattr(block, next_name, nn.Sequential(norm.get_submodule("act")))


def _replace_convolutions(network: nn.Module) -> None:
    for name, layer in list(network.named_modules()):
        if isinstance(layer, nn.Conv2d):
            network.set_submodule(name, Convolution(layer))


def _first_layers(backbone: Any) -> set[nn.Module]:
    """The layers that work at half the view's resolution."""
    first = (backbone.conv_stem, backbone.bn1, backbone.blocks[0], backbone.blocks[1][0])
    return {module for layer in first for module in layer.modules()}


def _lift_ceilings(backbone: nn.Module) -> None:
    """After the first layers, take ReLU for ReLU6, whose gradient is slow on a CPU."""
    first = _first_layers(backbone)
    for name, module in list(backbone.named_modules()):
        if isinstance(module, nn.ReLU6) and module not in first:
            backbone.set_submodule(name, nn.ReLU(inplace=True))


def _freeze_first_layers(backbone: nn.Module) -> None:
    """Keep the first layers from learning, which would take half of a CPU's time."""
    for module in _first_layers(backbone):
        module.requires_grad_(False)
