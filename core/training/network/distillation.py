"""Teaching the student: labels, boxes, the teacher's scores and features, and worms."""

from collections.abc import Generator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from core.arrays import Array
from core.methods.default.network.outputs import FINDINGS, PATCHES, VISIBILITY
from core.training.network.batches import Batch, Batches
from core.training.network.fitting import fit, half_precision, known_loss, pooled, tensor
from core.training.network.student import Student, worm_logits

_TEACHER_SHARE = 0.25
"""How much of a frame's target comes from the teacher where there is a label too."""
_FEATURE_WEIGHT = 3.0
_BOX_WEIGHT = 0.7
_SPREAD_WEIGHT = 0.2


def distil(
    student: Student, batches: Batches, lessons: Array, *, steps: int, rate: float, checkpoint: Path
) -> Generator[int]:
    if not len(student.alarms):
        student.alarms = student.alarms.new_zeros(len(lessons))

    def loss_at(step: int, rng: np.random.Generator) -> Tensor:
        batch = batches.draw(rng, student.alarms.cpu().numpy())
        with half_precision():
            answer = student.as_shipped(tensor(batch.views))
        worms = worm_logits(answer.worms)
        worm_free = tensor((batch.worms == 0).all(axis=1) & (batch.frames >= 0))
        student.alarms[tensor(batch.frames)[worm_free]] = (
            worms.detach().amax(1).sigmoid()[worm_free]
        )
        lesson = tensor(lessons[batch.frames.clip(0)]).float()
        return (
            _frame_loss(answer.patches, lesson, batch)
            + _place_loss(answer.patches.float(), batch)
            + _feature_loss(answer.features.float(), lesson, batch)
            + _outline_loss(answer.worms.float(), batch)
            + known_loss(worms, tensor(batch.worms))
        )

    rates = {student.backbone: rate, student.head: 2 * rate}
    return fit(student, rates, loss_at, steps=steps, checkpoint=checkpoint)


def _frame_loss(patches: Tensor, lesson: Tensor, batch: Batch) -> Tensor:
    """Labels blended with the teacher's answer, which also stands in for unjudged contents."""
    labels, answer = tensor(batch.targets), pooled(lesson[:, : VISIBILITY + 1]).sigmoid()
    targets = torch.lerp(labels, answer, _TEACHER_SHARE)
    contents = np.s_[:, len(FINDINGS) :]
    targets[contents] = torch.where(labels.isnan(), answer, targets)[contents]
    targets = torch.where(tensor(batch.frames < 0)[:, None], labels, targets)
    return known_loss(pooled(patches), targets)


def _place_loss(patches: Tensor, batch: Batch) -> Tensor:
    """Lesions are small, and lie in their box where they have one.

    The teacher is no guide here: each of its patches attends to the whole frame.
    """
    found = patches[:, : len(FINDINGS)].flatten(2)
    boxes = tensor(batch.boxes).flatten(1)[:, None]
    astray = found.logsumexp(2) - found.masked_fill(~boxes, -1e4).logsumexp(2)
    boxed = boxes.any(2) & (tensor(batch.targets)[:, : len(FINDINGS)] == 1)
    spread = functional.softplus(found).mean(2)
    return (_BOX_WEIGHT * astray[boxed].sum() + _SPREAD_WEIGHT * spread.sum()) / len(found)


def _feature_loss(features: Tensor, lesson: Tensor, batch: Batch) -> Tensor:
    """The student describes each patch of the changed picture as the teacher did the original."""
    grid = functional.affine_grid(
        tensor(batch.poses), [len(lesson), 1, PATCHES, PATCHES], align_corners=False
    )
    taught = functional.grid_sample(
        lesson[:, VISIBILITY + 1 :], grid, padding_mode="border", align_corners=False
    )
    untouched = tensor(batch.untouched)
    unlike = 1 - functional.cosine_similarity(features, taught)
    return _FEATURE_WEIGHT * (unlike * untouched).sum() / untouched.sum()


def _outline_loss(logits: Tensor, batch: Batch) -> Tensor:
    """Cross-entropy, and Dice over the batch because worms are few of its cells."""
    maps, weights = tensor(batch.maps), tensor(batch.map_weights)
    cells = functional.binary_cross_entropy_with_logits(logits, maps, weights)
    chance = logits.sigmoid() * weights
    overlap, total = (chance * maps).sum((0, 2, 3)), (chance + maps).sum((0, 2, 3))
    dice = 1 - (2 * overlap + 10) / (total + 10)
    return 20 * cells + 1.5 * dice[0] + 0.3 * dice[1]
