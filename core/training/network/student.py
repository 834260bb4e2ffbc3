"""The networks that ship: an EfficientNet under a patch head and a worm-map head."""

from typing import Any, NamedTuple, Self

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from core.labels import WORMS
from core.methods.default.network.outputs import FINDINGS, VISIBILITY, WORM_CELLS, Look
from core.training.network.fitting import DEVICE, normalised
from core.training.network.teacher import FEATURES

EXACT_LAYERS = ("head.patches", "head.worms")
"""They ship in floating point, so that scores are not rounded to 256 levels."""
_WEIGHT_LEVELS = 64
"""To either side of zero, in ONNX Runtime's reduced range."""
_GAIN = 3.0
"""Lets the last layers reach confident logits in few steps."""


class Design(NamedTuple):
    backbone: str
    eight_bit: bool


DESIGNS = {
    # It has no squeeze-and-excite or swish, so it runs well in 8 bits.
    Look.FIRST: Design("efficientnet_lite0.ra_in1k", eight_bit=True),
    # Another backbone with another upbringing makes other mistakes, which the average cancels.
    Look.SECOND: Design("tf_efficientnet_b0.ns_jft_in1k", eight_bit=False),
}


class Answer(NamedTuple):
    patches: Tensor
    worms: Tensor
    features: Tensor


class Student(nn.Module):
    def __init__(self, design: Design) -> None:
        super().__init__()
        torch.manual_seed(0)
        self.eight_bit = design.eight_bit
        self.backbone = timm.create_model(
            design.backbone,
            pretrained=True,
            features_only=True,
            out_indices=(1, 2, 3, 4),
            pad_type="",
        )
        self.head = _Head(*self.backbone.feature_info.channels())
        _spare_the_backward_pass(self.backbone)
        # How worm-like each worm-free frame last looked. It is kept with the weights, so that
        # the hunt for false alarms survives an interruption.
        self.alarms: Tensor
        self.register_buffer("alarms", torch.zeros(0))
        self.to(DEVICE, memory_format=torch.channels_last)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        for layer in _first_layers(self.backbone):
            layer.eval()
        return self

    def forward(self, views: Tensor) -> Answer:
        return Answer(*self.head(*self.backbone(normalised(views))))

    def as_shipped(self, views: Tensor) -> Answer:
        """The answer with kernels rounded as the export rounds them, so that training adapts."""
        kernels = {
            name: _rounded(kernel)
            for name, kernel in self.state_dict(keep_vars=True).items()
            if self.eight_bit and kernel.ndim == 4 and not name.startswith(EXACT_LAYERS)
        }
        return torch.func.functional_call(self, kernels, (views,))


def _rounded(kernel: Tensor) -> Tensor:
    step = kernel.detach().abs().amax((1, 2, 3), keepdim=True).clamp_min(1e-12) / _WEIGHT_LEVELS
    return kernel + ((kernel / step).round() * step - kernel).detach()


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
        self.patches = nn.Conv2d(128, VISIBILITY + 1, 1)
        self.features = nn.Conv2d(128, FEATURES, 1)
        self.worms = nn.Conv2d(16, len(WORMS), 1)
        self.patches.bias.data[: len(FINDINGS)] = -3.0 / _GAIN
        self.worms.bias.data[:] = -5.0 / _GAIN

    def forward(
        self, at_4: Tensor, at_8: Tensor, at_16: Tensor, at_32: Tensor
    ) -> tuple[Tensor, ...]:
        def up(features: Tensor) -> Tensor:
            return functional.interpolate(features, scale_factor=2.0)

        coarse = self.mix_16(up(self.down_16(at_32)) + self.side_16(at_16))
        middle = self.mix_8(up(self.down_8(coarse)) + self.side_8(at_8))
        fine = self.mix_4(up(self.down_4(middle)) + self.side_4(at_4))
        return _GAIN * self.patches(coarse), _GAIN * self.worms(fine), self.features(coarse)


def _mix(channels: int) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(channels, channels, 3, padding=1, bias=False), nn.BatchNorm2d(channels), nn.ReLU()
    )


def _first_layers(backbone: Any) -> list[nn.Module]:
    return [backbone.conv_stem, backbone.bn1, backbone.blocks[0], backbone.blocks[1][0]]


def _spare_the_backward_pass(backbone: Any) -> None:
    """Make training on a CPU about four times as quick.

    The layers at half resolution and the depthwise kernels keep their ImageNet weights. The rest
    take ReLU for ReLU6, whose gradient is slow in bfloat16.
    """
    frozen = {module for layer in _first_layers(backbone) for module in layer.modules()}
    for module in list(backbone.modules()):
        if module in frozen:
            module.requires_grad_(False)
        elif isinstance(getattr(module, "act", None), nn.ReLU6):
            module.act = nn.ReLU(inplace=True)
        elif hasattr(module, "conv_dw"):
            module.conv_dw = _FixedDepthwise(module.conv_dw)


class _FixedDepthwise(nn.Module):
    def __init__(self, convolution: nn.Conv2d) -> None:
        super().__init__()
        self.stride = convolution.stride[0]
        self.register_buffer("kernel", convolution.weight.detach())

    def forward(self, features: Tensor) -> Tensor:
        convolve = _QuickGradient.apply if self.training else _depthwise
        return convolve(features, self.kernel, self.stride)


class _QuickGradient(torch.autograd.Function):
    """A depthwise convolution whose gradient is a forward one, ten times as quick as torch's."""

    @staticmethod
    def forward(context: Any, features: Tensor, kernel: Tensor, stride: int) -> Tensor:
        context.kernel, context.stride, context.shape = kernel, stride, features.shape
        return _depthwise(features, kernel, stride)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        if context.stride > 1:
            count, channels, height, width = context.shape
            spread = gradient.new_zeros(count, height, width, channels).permute(0, 3, 1, 2)
            spread[:, :, :: context.stride, :: context.stride] = gradient
            gradient = spread
        return _depthwise(gradient, context.kernel.flip(2, 3).to(gradient.dtype), 1), None, None


def _depthwise(features: Tensor, kernel: Tensor, stride: int) -> Tensor:
    return functional.conv2d(features, kernel, None, stride, kernel.shape[-1] // 2, 1, len(kernel))
