"""The training loop and the export that both networks share."""

from collections.abc import Callable
from pathlib import Path

import torch
from rich.progress import track
from torch import Tensor, nn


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


def fit(network: nn.Module, loss_of_a_batch: Callable[[], Tensor], steps: int) -> None:
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.02)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, steps, pct_start=0.15)
    for _ in track(range(steps), type(network).__name__):
        optimiser.zero_grad()
        loss_of_a_batch().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2)
        optimiser.step()
        schedule.step()


def export(network: nn.Module, example: Tensor, path: Path) -> None:
    """Writes a network that takes one 8-bit picture of any size."""
    torch.onnx.export(
        network.eval(),
        (example,),
        path,
        input_names=["picture"],
        dynamic_axes={"picture": {1: "height", 2: "width"}},
        opset_version=17,
        dynamo=False,
    )
