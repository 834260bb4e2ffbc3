"""A convolution that trains steadily without batch normalisation, and quickly on a CPU."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from core.training.network.fitting import ON_GPU


class Convolution(nn.Module):
    """Each kernel is a fixed size times a learnt direction, so one rate suits every layer.

    On a CPU a depthwise one learns nothing, since the gradient of its kernels is very slow.
    """

    def __init__(self, layer: nn.Conv2d) -> None:
        super().__init__()
        self.stride, self.fixed = layer.stride[0], layer.groups > 1 and not ON_GPU
        self.direction = nn.Parameter(torch.empty(0), not self.fixed)
        self.bias = nn.Parameter(torch.empty(0), not self.fixed)
        self.least_size = 1e-12
        self.size: Tensor
        self.register_buffer("size", torch.empty(0))
        self.assign(layer.weight, layer.get_parameter("bias"))

    @property
    def kernel(self) -> Tensor:
        return self.direction * self.size

    @torch.no_grad()
    def assign(self, kernel: Tensor, bias: Tensor) -> None:
        """Take these weights, which may have another number of channels."""
        kernel = kernel.to(self.size.device, torch.float32)
        self.size = kernel.square().mean((1, 2, 3), keepdim=True).sqrt().clamp_min(self.least_size)
        self.direction.data = (kernel / self.size).contiguous(memory_format=torch.channels_last)
        self.bias.data = bias.to(self.size.device, torch.float32, copy=True)

    def forward(self, features: Tensor) -> Tensor:
        quick = self.fixed and features.requires_grad
        convolve = _QuickGradient.apply if quick else _convolve
        return convolve(features, self.kernel, self.bias, self.stride)


class _QuickGradient(torch.autograd.Function):
    """A depthwise convolution whose gradient is a forward one, ten times as quick as torch's."""

    @staticmethod
    def forward(
        context: Any, features: Tensor, kernel: Tensor, bias: Tensor, stride: int
    ) -> Tensor:
        context.kernel, context.stride, context.shape = kernel, stride, features.shape
        return _convolve(features, kernel, bias, stride)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None, None]:
        if context.stride > 1:
            count, channels, height, width = context.shape
            spread = gradient.new_zeros(count, height, width, channels).permute(0, 3, 1, 2)
            spread[:, :, :: context.stride, :: context.stride] = gradient
            gradient = spread
        flipped = context.kernel.flip(2, 3).to(gradient.dtype)
        return _convolve(gradient, flipped, None, 1), None, None, None


def _convolve(features: Tensor, kernel: Tensor, bias: Tensor | None, stride: int) -> Tensor:
    groups = int(features.shape[1]) // int(kernel.shape[1])
    return functional.conv2d(features, kernel, bias, stride, int(kernel.shape[-1]) // 2, 1, groups)
