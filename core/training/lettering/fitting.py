"""The training loop and the export that both networks share."""

import math
import time
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor, nn

FASTEST_RATE = 5e-3
WARMING = 0.05
"""The share of training over which the rate rises."""


def layer(
    inputs: int,
    outputs: int,
    kernel: tuple[int, int],
    stride: int = 1,
    padding: tuple[int, int] | None = None,
) -> nn.Module:
    padding = padding or (kernel[0] // 2, kernel[1] // 2)
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())


def fit_for_seconds(
    network: nn.Module, loss_of_a_batch: Callable[[], Tensor], seconds: float
) -> None:
    """Trains for so many seconds, and says how far the loss has fallen."""
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.03, fused=True)
    start, losses = time.monotonic(), []
    while (done := (time.monotonic() - start) / seconds) < 1:
        optimiser.param_groups[0]["lr"] = (
            FASTEST_RATE * min(1, done / WARMING) * math.cos(done * math.pi / 2) ** 2
        )
        optimiser.zero_grad()
        loss = loss_of_a_batch()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2)
        optimiser.step()
        losses.append(loss.detach())
    print(f"{len(losses):,} steps, with a loss of {torch.stack(losses[-200:]).mean():.4f}")


def write_onnx(network: nn.Module, example: Tensor, path: Path) -> None:
    """Writes a network that takes one 8-bit picture of any size."""
    torch.onnx.export(
        network.cpu().eval(),
        (example,),
        path,
        input_names=["picture"],
        dynamic_axes={"picture": {1: "height", 2: "width"}},
        opset_version=17,
        dynamo=False,
    )
