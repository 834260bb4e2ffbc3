"""The optimisation loop, with its checkpoints."""

import math
import time
from collections.abc import Callable, Generator, Iterable
from functools import cache
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from core.files import atomic_write
from core.methods.default.network.outputs import LOCAL_CHANNELS, SIZE

ON_GPU = torch.cuda.is_available()
DEVICE = torch.device("cuda" if ON_GPU else "cpu")
_CHECKPOINT_SECONDS = 120
_LONGEST_GRADIENT = 5.0
_WARM_UP = 150
_MEAN, _DEVIATION = (123.7, 116.3, 103.5), (58.4, 57.1, 57.4)


def half_precision() -> Any:
    """A context that computes in bfloat16 where the processor has it, and so is quicker."""
    quick = ON_GPU or any(
        has for name, has in torch.cpu.get_capabilities().items() if "bf16" in name
    )
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=quick)


def normalised(views: Tensor) -> Tensor:
    """8-bit (n, height, width, 3) as the channels-last floats that ImageNet models expect."""
    mean, deviation = _statistics(views.device)
    return ((views.float() - mean) / deviation).permute(0, 3, 1, 2)


def pooled(patches: Tensor) -> Tensor:
    """A frame's logits from its patches' (n, channels, side, side).

    Lesions are small, so findings pool by log-mean-exp, which one patch can carry.
    """
    flat = patches.float().flatten(2)
    findings = log_mean_exp(flat[:, : len(LOCAL_CHANNELS)])
    return torch.cat([findings, flat[:, len(LOCAL_CHANNELS) :].mean(2)], dim=1)


def log_mean_exp(patches: Tensor) -> Tensor:
    """A soft maximum over the patches of (n, channels, patches)."""
    return patches.logsumexp(2) - math.log(patches.shape[2])


def fit[Batch](
    model: nn.Module,
    rates: dict[nn.Module, float],
    batches: Callable[[range], Iterable[Batch]],
    loss_of: Callable[[Batch], Tensor],
    *,
    steps: int,
    checkpoint: Path,
) -> Generator[int]:
    """Minimise a loss, yielding the steps done. It carries on from the checkpoint, if any."""
    peaks = {weight: rate for part, rate in rates.items() for weight in part.parameters()}
    groups = [
        {"params": [one for one in peaks if one.requires_grad and peaks[one] == peak], "peak": peak}
        for peak in sorted(set(peaks.values()))
    ]
    optimiser = torch.optim.Adam(groups, betas=(0.9, 0.99), fused=True)
    torch.backends.cudnn.benchmark = True
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=DEVICE, weights_only=True)
        model.load_state_dict(saved["model"])
        optimiser.load_state_dict(saved["optimiser"])
        done = saved["done"]
    saved_at = time.monotonic()
    model.train()
    for step, batch in enumerate(batches(range(done, steps)), done):
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * _rate(step, steps)
        model.zero_grad()
        loss_of(batch).backward()
        nn.utils.clip_grad_norm_(peaks, _LONGEST_GRADIENT)
        optimiser.step()
        if step + 1 == steps or time.monotonic() - saved_at > _CHECKPOINT_SECONDS:
            state = {"model": model.state_dict(), "optimiser": optimiser.state_dict()}
            with atomic_write(checkpoint) as partial:
                torch.save({**state, "done": step + 1}, partial)
            saved_at = time.monotonic()
        yield step + 1
    model.eval()


def _rate(step: int, steps: int) -> float:
    """A short warm-up, a plateau, then a straight fall to zero over the last 70%."""
    return min((step + 1) / _WARM_UP, 1.0, (steps - step) / (0.7 * steps))


@cache
def _statistics(device: torch.device) -> tuple[Tensor, ...]:
    """ImageNet's mean and deviation of each colour, repeated for a row of pixels.

    ONNX Runtime is slow to broadcast three values.
    """
    return tuple(torch.tensor([values] * SIZE, device=device) for values in (_MEAN, _DEVIATION))
