"""What earlier networks say of the training frames, which steadies training from them."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch

from core.arrays import Array, Points
from core.calibration import logistic
from core.labels import CONTENTS
from core.methods.default.network.outputs import CHANNELS, DEEP, DISEASE, SIZE, VISIBILITY
from core.methods.default.network.reading import lesion_patches
from core.training.network.bank import Bank
from core.training.network.fitting import DEVICE, half_precision, pooled
from core.training.network.student import Student, worm_logits
from core.training.network.targets import channel_targets

ANSWER = len(CHANNELS) + 5
"""One frame's answer is its channels' logits, its highest worm logit, and a lesion's box."""
_EARLIER_SHARE = 0.1
"""How much of a target comes from the earlier networks. It softens labels that look wrong."""
_FILLED_IN = [CHANNELS.index(name) for name in (*CONTENTS, VISIBILITY)]
"""The earlier networks' answer stands in for these where nobody judged them."""
_DISEASE = CHANNELS.index(DISEASE)
_BATCH = 64


@dataclass(frozen=True, eq=False)
class Guidance:
    targets: Array
    """(frames, channels), NaN where unknown."""
    boxes: dict[int, Points]
    """For each frame whose lesion has a box, two opposite corners of it in the view."""
    alarms: Array
    """How much each frame looks like a finding, 0 to 1."""

    @classmethod
    def from_labels(cls, bank: Bank) -> Self:
        return cls(channel_targets(bank.samples), bank.boxes, np.zeros(len(bank.samples)))

    @classmethod
    def from_answers(cls, bank: Bank, answers: Array, trained: Collection[str]) -> Self:
        """From the labels, and the `answers` of networks that have learnt the channels named."""
        labels = channel_targets(bank.samples)
        logits, worms, corners = np.split(answers, [len(CHANNELS), len(CHANNELS) + 1], axis=1)
        # An earlier network may never have seen an ulcer.
        usable = [name in trained and name != DEEP for name in CHANNELS]
        earlier = np.where(usable, logistic(logits), labels)
        targets = labels + _EARLIER_SHARE * (earlier - labels)
        targets[:, _FILLED_IN] = np.where(np.isnan(labels), earlier, targets)[:, _FILLED_IN]
        located = np.flatnonzero((labels[:, _DISEASE] == 1) & ~np.isnan(corners[:, 0]))
        boxes = {int(frame): corners[frame].reshape(2, 2) for frame in located}
        alarms = np.maximum(earlier[:, _DISEASE], logistic(worms[:, 0]))
        return cls(targets.astype(np.float32), boxes | bank.boxes, alarms)


def answers(students: Sequence[Student], views: Array) -> Iterator[Array]:
    """A batch at a time, each view's ``ANSWER`` from the mean of the students' logits."""
    for start in range(0, len(views), _BATCH):
        with torch.no_grad(), half_precision():
            batch = torch.tensor(views[start : start + _BATCH], device=DEVICE)
            given = [student(batch) for student in students]
        patches = torch.stack([one.patches.float() for one in given]).mean(0)
        worms = torch.stack([worm_logits(one.worms) for one in given]).mean(0).amax(1)
        logits = pooled(patches).cpu().numpy()
        boxes = [_box(grid) for grid in patches[:, _DISEASE].cpu().numpy()]
        boxes_if_sure = np.where(logits[:, [_DISEASE]] > 1, boxes, np.nan)
        yield np.column_stack([logits, worms.cpu().numpy(), boxes_if_sure]).astype(np.float32)


def _box(disease: Array) -> Array:
    """The lesion's box in a grid of logits, or NaN unless nearly all the evidence lies in it."""
    corners, share = lesion_patches(disease)
    return corners.ravel() * SIZE if share >= 0.75 else np.full(4, np.nan)
