"""One stage of training: a teacher is tuned, if there is to be one, and then the students."""

from collections.abc import Generator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from torch import nn

from core.methods.default.network.outputs import Look
from core.training.network.batches import Batches, Mixture
from core.training.network.feeding import Feed
from core.training.network.fitting import fit
from core.training.network.losses import students_loss, teacher_loss
from core.training.network.student import Student
from core.training.network.teacher import Teacher

TEACHER_STEPS = 1_400


@dataclass(frozen=True)
class TrainingStage:
    name: str
    steps: int
    rate: float
    mixture: Mixture


HELD_OUT = TrainingStage("held-out", 6_000, 2.5e-3, Mixture())
SHIPPED = TrainingStage(
    "shipped", 6_000, 2e-3, Mixture(real_worm=5, transplanted_worm=6, outside=8)
)
"""Carries on from the held-out stage."""


def tune_teacher(teacher: Teacher, batches: Batches, steps: int, folder: Path) -> Generator[int]:
    """Train the teacher on the labels, yielding the steps done."""
    loss = partial(teacher_loss, teacher)
    feed, checkpoint = Feed(batches, seed=0), folder / "teacher.pt"
    return fit(teacher, teacher.rates(), feed, loss, steps=steps, checkpoint=checkpoint)


def train_students(
    students: Mapping[Look, Student],
    teacher: Teacher | None,
    batches: Batches,
    stage: TrainingStage,
    folder: Path,
) -> Generator[int]:
    """Train both networks on the labels and the teacher's answers, yielding the steps done."""
    feed = Feed(batches, seed=int.from_bytes(stage.name.encode()))
    rates = {
        part: rate for one in students.values() for part, rate in one.rates(stage.rate).items()
    }
    return fit(
        nn.ModuleDict({look.value: student for look, student in students.items()}),
        rates,
        feed,
        partial(students_loss, list(students.values()), teacher, feed),
        steps=stage.steps,
        checkpoint=folder / "students.pt",
    )
