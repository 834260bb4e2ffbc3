"""The stages of training in order. Each keeps its result, and is skipped if it has one."""

import math
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from core.arrays import Array, Mask, Pixels
from core.files import atomic_write
from core.home import private_folder
from core.methods.default.network.outputs import Look
from core.training.manifest import Sample
from core.training.network import teacher
from core.training.network.bank import Bank, fill_bank, kept_on_disk
from core.training.network.batches import Batches, Mixture
from core.training.network.distillation import distil
from core.training.network.export import export
from core.training.network.split import Role
from core.training.network.student import DESIGNS, Student
from core.training.network.targets import channel_targets, drawing_chances
from core.training.progress import OnProgress

TEACHER_STEPS = 2_000
FULL_SET = 13_000
"""With fewer training frames than this, each stage is shortened in proportion."""
_RANGE_BATCHES = 12
"""How many batches fix the ranges of the 8-bit activations."""


@dataclass(frozen=True)
class Stage:
    name: str
    steps: Mapping[Look, int]
    rate: float
    mixture: Mixture


HELD_OUT = Stage("held-out", {Look.FIRST: 12_000, Look.SECOND: 6_000}, 1e-3, Mixture())
SHIPPED = Stage(
    "shipped",
    {Look.FIRST: 3_000, Look.SECOND: 3_000},
    5e-4,
    Mixture(plain=19, drawn=3, real=2, transplanted=3, drawn_guts=1),
)
"""Carries on from the held-out stage."""


@dataclass(frozen=True, eq=False)
class Recipe:
    bank: Bank
    training: Mask
    """The frames of the teacher and of the held-out stage."""
    work: Path
    effort: float
    on_progress: OnProgress
    students: Mapping[Look, Student]

    @classmethod
    def begin(
        cls,
        samples: Sequence[Sample],
        roles: Mapping[str, Role],
        work: Path,
        effort: float,
        on_progress: OnProgress,
    ) -> Self:
        students = {look: Student(DESIGNS[look]) for look in Look}
        bank = _follow(fill_bank(samples, work / "views.npy"), "Reading", len(samples), on_progress)
        training = np.array([roles[sample.group] is Role.TRAINING for sample in samples])
        return cls(bank, training, work, effort, on_progress, students)

    @property
    def alarms(self) -> Array:
        return self.students[Look.FIRST].alarms.cpu().numpy()

    def scaled(self, steps: int) -> int:
        return math.ceil(steps * self.effort * min(self.training.sum() / FULL_SET, 1))

    def networks(self, stage: Stage, frames: Mask) -> Path:
        """Take both students through a stage on these frames, and export them to a folder."""
        batches = Batches(self.bank, frames, stage.mixture)
        folder = private_folder(self.work / stage.name)
        for look, student in self.students.items():
            steps, checkpoint = self.scaled(stage.steps[look]), folder / f"{look}.pt"
            taught = distil(
                student,
                batches,
                self._lessons(),
                steps=steps,
                rate=stage.rate,
                checkpoint=checkpoint,
            )
            _follow(taught, f"Training the {look} look ({stage.name})", steps, self.on_progress)
            with atomic_write(folder / look.file) as draft:
                export(student, self._typical_views(batches), draft)
        return folder

    def _typical_views(self, batches: Batches) -> Iterator[Pixels]:
        rng = np.random.default_rng(0)
        for _ in range(self.scaled(_RANGE_BATCHES)):
            yield from batches.draw(rng, self.alarms).views

    def _lessons(self) -> Array:
        shape = (len(self.bank.samples), *teacher.LESSON)
        lessons = kept_on_disk(self.work / "lessons.npy", shape, np.float16, self._teach())
        return _follow(lessons, "Asking the teacher", shape[0], self.on_progress)

    def _teach(self) -> Iterator[Array]:
        samples, views = self.bank.samples, self.bank.views
        model = teacher.Teacher()
        made = (model.tokens(views[start : start + 8]) for start in range(0, len(views), 8))
        kept = kept_on_disk(
            self.work / "tokens.npy", (len(views), *teacher.TOKENS), np.float16, made
        )
        tokens = _follow(kept, "Running DINOv2", len(views), self.on_progress)
        steps = self.scaled(TEACHER_STEPS)
        tuned = teacher.tune(
            model,
            tokens,
            channel_targets(samples),
            drawing_chances(samples, self.training),
            steps=steps,
            checkpoint=self.work / "teacher.pt",
        )
        _follow(tuned, "Tuning the teacher", steps, self.on_progress)
        yield from teacher.lessons(model, tokens)


def _follow[Result](
    work: Generator[int, None, Result], task: str, total: int, on_progress: OnProgress
) -> Result:
    while True:
        try:
            on_progress(task, next(work), total)
        except StopIteration as finished:
            return finished.value
