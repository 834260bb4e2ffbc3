"""What a network is marked on: labels, where lesions lie, worms, and the teacher's answers."""

from collections.abc import Iterable
from functools import cache

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from core.methods.default.network.outputs import CHANNELS, DISEASE, LOCAL_CHANNELS
from core.training.network.batches import NO_FRAME, TrainingBatch
from core.training.network.feeding import Feed
from core.training.network.fitting import DEVICE, half_precision, pooled
from core.training.network.student import Answer, Student, worm_logits
from core.training.network.teacher import Lesson, Teacher

_DISEASE = CHANNELS.index(DISEASE)
_LOCAL = len(LOCAL_CHANNELS)
_BOX_WEIGHT = 0.4
_SPREAD_WEIGHT = 0.2
_TAUGHT_SHARE = 0.6
"""With a teacher, this much of the loss on findings is from its answers, the rest from labels."""
_TEMPERATURE = 2.0
"""Logits are divided by this, so that the order of the unlikely ones is learnt too."""
_FEATURE_WEIGHT = 4.0


def teacher_loss(teacher: Teacher, batch: TrainingBatch[Tensor]) -> Tensor:
    with half_precision():
        lesson = teacher(batch.views)
    return _findings_loss(lesson.patches.float(), batch)


def students_loss(
    students: Iterable[Student], teacher: Teacher | None, feed: Feed, batch: TrainingBatch[Tensor]
) -> Tensor:
    """The students' summed loss on a batch, which they share since drawing it is slow."""
    with torch.no_grad(), half_precision():
        lesson = teacher(batch.views) if teacher else None
    losses, alarms = [], []
    for student in students:
        with half_precision():
            answer = student(batch.views)
        patches, maps = answer.patches.float(), answer.worms.float()
        findings, worms = _findings_loss(patches, batch), worm_logits(maps)
        if lesson is not None:
            findings = findings.lerp(_taught_loss(patches, lesson), _TAUGHT_SHARE)
            findings += _feature_loss(student, answer, lesson)
        losses.append(
            findings + _known_losses(worms, batch.worms).sum() + _outline_loss(maps, batch)
        )
        alarms.append(torch.maximum(pooled(patches)[:, _DISEASE], worms.amax(1)).detach().sigmoid())
    clear = (batch.worms == 0).all(1) & (batch.targets[:, _DISEASE] < 0.5)
    feed.note(batch.frames.where(clear, NO_FRAME), torch.stack(alarms).mean(0))
    return torch.stack(losses).sum()


def _findings_loss(patches: Tensor, batch: TrainingBatch[Tensor]) -> Tensor:
    labels = _known_losses(pooled(patches), batch.targets) @ _channel_weights()
    return labels + _place_loss(patches, batch)


def _known_losses(logits: Tensor, targets: Tensor) -> Tensor:
    """Each column's cross-entropy, averaged over pictures. A target that is NaN adds nothing."""
    losses = cross_entropy(logits, targets.nan_to_num(), reduction="none")
    return (losses * ~targets.isnan()).mean(0)


def _place_loss(patches: Tensor, batch: TrainingBatch[Tensor]) -> Tensor:
    """A penalty on evidence that is spread wide, or that lies outside the lesion's box."""
    found = patches[:, :_LOCAL].flatten(2)
    boxes = batch.boxes.flatten(1)[:, None]
    astray = found.logsumexp(2) - found.masked_fill(~boxes, -1e4).logsumexp(2)
    boxed = boxes.any(2) & (batch.targets[:, :_LOCAL] > 0.5)
    spread = functional.softplus(found).mean(2)
    return (_BOX_WEIGHT * (astray * boxed).sum() + _SPREAD_WEIGHT * spread.sum()) / len(found)


def _outline_loss(logits: Tensor, batch: TrainingBatch[Tensor]) -> Tensor:
    """Cross-entropy, and Dice over the batch because worms are few of its cells."""
    cells = cross_entropy(logits, batch.maps, batch.map_weights)
    chance = logits.sigmoid() * batch.map_weights
    overlap, total = (chance * batch.maps).sum((0, 2, 3)), (chance + batch.maps).sum((0, 2, 3))
    dice = 1 - (2 * overlap + 10) / (total + 10)
    return 20 * cells + 1.5 * dice[0] + 0.3 * dice[1]


def _taught_loss(patches: Tensor, lesson: Lesson) -> Tensor:
    """How far the student's logits are from the teacher's, for the view and for each patch."""

    def apart(own: Tensor, taught: Tensor) -> Tensor:
        chances = (taught / _TEMPERATURE).sigmoid()
        least = cross_entropy(taught / _TEMPERATURE, chances, reduction="none")
        return (
            cross_entropy(own / _TEMPERATURE, chances, reduction="none") - least
        ) * _TEMPERATURE**2

    taught = lesson.patches.float()
    views = apart(pooled(patches), pooled(taught)).mean(0) @ _channel_weights()
    return views + apart(patches[:, :_LOCAL], taught[:, :_LOCAL]).mean((0, 2, 3)).sum()


def _feature_loss(student: Student, answer: Answer, lesson: Lesson) -> Tensor:
    """How unlike the teacher's the student's description of each patch is.

    What all patches share is taken out first.
    """
    with half_precision():
        own = student.head.imitation(answer.features)
    taught = lesson.features - lesson.features.mean((0, 2, 3), keepdim=True)
    return _FEATURE_WEIGHT * (1 - functional.cosine_similarity(own.float(), taught.float())).mean()


@cache
def _channel_weights() -> Tensor:
    """The weight of each channel. Any disease counts double, since it flags the frame."""
    return torch.tensor([2.0 if name == DISEASE else 1.0 for name in CHANNELS], device=DEVICE)
