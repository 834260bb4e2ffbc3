"""The optimisation loop that teacher and student share, with its checkpoints."""

import math
import time
from collections.abc import Callable, Generator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from core.arrays import Array
from core.files import atomic_write
from core.methods.default.network.outputs import FINDINGS, SIZE

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
_CHECKPOINT_SECONDS = 120
_MEAN, _DEVIATION = (123.7, 116.3, 103.5), (58.4, 57.1, 57.4)


def half_precision() -> Any:
    return torch.autocast(DEVICE.type, torch.bfloat16)


def tensor(array: Array) -> Tensor:
    return torch.tensor(array, device=DEVICE)


def normalised(views: Tensor) -> Tensor:
    """8-bit (n, height, width, 3) as the channels-last floats that ImageNet models expect."""
    # Whole rows of constants, because ONNX Runtime is slow to broadcast three values.
    mean, deviation = (
        torch.tensor([values] * SIZE, device=views.device) for values in (_MEAN, _DEVIATION)
    )
    return ((views.float() - mean) / deviation).permute(0, 3, 1, 2)


def pooled(patches: Tensor) -> Tensor:
    """A frame's logits from its patches' (n, channels, side, side).

    Lesions are small, so findings pool by log-mean-exp, which one patch can carry.
    """
    flat = patches.float().flatten(2)
    findings = flat[:, : len(FINDINGS)].logsumexp(2) - math.log(flat.shape[2])
    return torch.cat([findings, flat[:, len(FINDINGS) :].mean(2)], dim=1)


def known_loss(logits: Tensor, targets: Tensor) -> Tensor:
    """Cross-entropy summed over the targets that are not NaN, and averaged over frames."""
    losses = functional.binary_cross_entropy_with_logits(
        logits, targets.nan_to_num(), reduction="none"
    )
    return (losses * ~targets.isnan()).sum() / len(logits)


def fit(
    model: nn.Module,
    rates: dict[nn.Module, float],
    loss_at: Callable[[int, np.random.Generator], Tensor],
    *,
    steps: int,
    checkpoint: Path,
) -> Generator[int]:
    """Minimise a loss, yielding the steps done, and carry on from the checkpoint if there is one.

    Each step's randomness comes from its number, so an interruption changes nothing.
    """
    groups = [
        {
            "params": [weight for weight in part.parameters() if weight.requires_grad],
            "peak": rate,
        }
        for part, rate in rates.items()
    ]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.03, betas=(0.9, 0.99), fused=True)
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=DEVICE, weights_only=True)
        model.load_state_dict(saved["model"])
        optimiser.load_state_dict(saved["optimiser"])
        done = saved["done"]
    saved_at = time.monotonic()
    model.train()
    for step in range(done, steps):
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * _rate(step, steps)
        optimiser.zero_grad()
        loss_at(step, np.random.default_rng([steps, step])).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 5.0)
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
    return min((step + 1) / 60, 1.0, (steps - step) / (0.7 * steps))
