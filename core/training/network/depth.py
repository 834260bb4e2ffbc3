"""Fits the channel that tells an ulcer from an erosion, once all else is trained.

So few frames are labelled either way that ordinary training hardly moves it.
"""

import numpy as np
import torch
from torch.nn import functional

from core.arrays import Mask
from core.methods.default.network.outputs import CHANNELS, DEEP
from core.training.network.bank import Bank
from core.training.network.fitting import DEVICE, log_mean_exp
from core.training.network.student import Student
from core.training.network.targets import channel_targets, drawing_chances

MOST_FRAMES = 800
_PENALTY = 0.01
"""On the kernel's squared length. It keeps the channel from learning each hospital's look."""
_DEEP = CHANNELS.index(DEEP)


def fit_depth(student: Student, bank: Bank, allowed: Mask) -> None:
    """Fit the channel by logistic regression, with ulcers and erosions counting alike.

    Without frames of both, it gives even odds.
    """
    targets = channel_targets(bank.samples)[:, _DEEP]
    known = allowed & ~np.isnan(targets)
    layer = student.head.patches
    kernels, biases = layer.kernel.detach().clone(), layer.bias.detach().clone()
    kernel = torch.zeros_like(kernels[[_DEEP]], requires_grad=True)
    bias = torch.zeros(1, device=DEVICE, requires_grad=True)
    if len(set(targets[known])) == 2:
        chances = drawing_chances(bank.samples, known)
        count = min(MOST_FRAMES, int(known.sum()))
        frames = np.sort(np.random.default_rng(0).choice(len(known), count, False, chances))
        with torch.no_grad():
            parts = torch.tensor(bank.views[frames], device=DEVICE).split(16)
            features = torch.cat([student(views).features for views in parts])
        ulcers = torch.tensor(targets[frames], device=DEVICE)
        even = 0.5 / torch.where(ulcers == 1, ulcers.mean(), 1 - ulcers.mean())
        optimiser = torch.optim.LBFGS([kernel, bias], max_iter=50, line_search_fn="strong_wolfe")

        def loss() -> torch.Tensor:
            optimiser.zero_grad()
            logits = log_mean_exp(functional.conv2d(features, kernel, bias).flatten(2))[:, 0]
            total = functional.binary_cross_entropy_with_logits(logits, ulcers, even)
            total += _PENALTY * kernel.square().sum()
            total.backward()
            return total

        optimiser.step(loss)
    kernels[_DEEP], biases[_DEEP] = kernel.detach()[0], bias.detach()[0]
    layer.assign(kernels, biases)
