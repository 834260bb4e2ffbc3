"""Batches on the training device, drawn ahead on the other cores when that is a GPU."""

import multiprocessing
import os
from collections.abc import Iterator

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from core.training.network.batches import Batches, TrainingBatch
from core.training.network.fitting import DEVICE, ON_GPU
from core.training.network.scenes import drawn_guts

BATCH = 128 if ON_GPU else 16
_SHARE_EVERY = 25
"""Steps between copies of the alarms from the device, each of which makes a GPU wait."""


class Feed(Dataset[TrainingBatch[np.ndarray]]):
    """Each step's batch, whose randomness comes from the step's number."""

    def __init__(self, batches: Batches, seed: int) -> None:
        self._batches, self._seed = batches, seed
        self._shared = torch.from_numpy(batches.alarms).share_memory_()
        batches.alarms = self._shared.numpy()
        # The last entry takes what is said of pictures that were made from no frame.
        self._alarms = torch.cat([self._shared, torch.zeros(1)]).to(DEVICE)

    def __getitem__(self, step: int) -> TrainingBatch[np.ndarray]:
        return self._batches.draw(np.random.default_rng([self._seed, step]), BATCH)

    def __call__(self, steps: range) -> Iterator[TrainingBatch[Tensor]]:
        ahead = ON_GPU and "fork" in multiprocessing.get_all_start_methods()
        if ahead:
            drawn_guts()  # Once, and not in each process.
        loader = DataLoader(
            self,
            batch_size=None,
            sampler=steps,
            pin_memory=ON_GPU,
            num_workers=max((os.cpu_count() or 1) - 2, 1) if ahead else 0,
            multiprocessing_context="fork" if ahead else None,
            worker_init_fn=lambda _: cv2.setNumThreads(0),
        )
        for step, batch in zip(steps, loader, strict=True):
            yield TrainingBatch(*(part.to(DEVICE, non_blocking=True) for part in batch))
            if step % _SHARE_EVERY == 0:
                self._shared.copy_(self._alarms[:-1])

    def note(self, frames: Tensor, alarms: Tensor) -> None:
        """Keep how much these frames looked like a finding, so that the worst are drawn again."""
        self._alarms[frames] = alarms
