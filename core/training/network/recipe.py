"""The networks' training from start to end. Each step keeps its result, and is not done twice."""

import math
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from core.arrays import Mask, Pixels
from core.files import atomic_write
from core.home import private_folder
from core.manifests.manifest import Sample
from core.methods.default.network.outputs import Look
from core.methods.default.network.runtime import Network
from core.progress import OnProgress
from core.training.network.bank import Bank, fill_bank, kept_on_disk
from core.training.network.batches import Batches
from core.training.network.depth import fit_depth
from core.training.network.fitting import ON_GPU
from core.training.network.guidance import ANSWER, Guidance, answers
from core.training.network.onnx_export import export_student
from core.training.network.pruning import is_pruned, prune
from core.training.network.restoring import restore_weights
from core.training.network.stages import TEACHER_STEPS, TrainingStage, train_students, tune_teacher
from core.training.network.student import DESIGNS, Student
from core.training.network.teacher import Teacher

FULL_SET = 13_000
"""With fewer frames than this, each stage is shortened in proportion."""
_SAMPLE_VIEWS = 640
"""How many pictures show which channels to prune, and fix the ranges of the 8-bit activations."""


@dataclass(frozen=True, eq=False)
class Recipe:
    bank: Bank
    guidance: Guidance
    photographs: Sequence[Pixels]
    students: Mapping[Look, Student]
    work: Path
    effort: float
    on_progress: OnProgress

    @classmethod
    def begin(
        cls,
        samples: Sequence[Sample],
        photographs: Sequence[Pixels],
        start: Network | None,
        work: Path,
        effort: float,
        on_progress: OnProgress,
    ) -> Self:
        """The students start as an earlier model's networks, or else from ImageNet."""
        students = {look: Student(DESIGNS[look], from_imagenet=not start) for look in Look}
        bank = _follow(fill_bank(samples, work / "views.npy"), "Reading", len(samples), on_progress)
        guidance = Guidance.from_labels(bank)
        if start:
            for look, student in students.items():
                restore_weights(student, start.folder / look.file, start.layout.channels)
            asking = answers(list(students.values()), bank.views)
            kept = kept_on_disk(work / "answers.npy", (len(samples), ANSWER), np.float32, asking)
            given = _follow(kept, "Asking the earlier model", len(samples), on_progress)
            guidance = Guidance.from_answers(bank, given, start.layout.channels)
        return cls(bank, guidance, photographs, students, work, effort, on_progress)

    def networks(self, stage: TrainingStage, frames: Mask) -> Path:
        """Take the students through a stage on these frames, and export them to a folder."""
        batches = Batches(self.bank, self.guidance, frames, self.photographs, stage.mixture)
        folder = private_folder(self.work / stage.name)
        # A CPU would need days for the teacher.
        teacher = Teacher() if ON_GPU else None
        if teacher:
            steps = self._scaled(TEACHER_STEPS)
            tuning = tune_teacher(teacher, batches, steps, folder)
            _follow(tuning, f"Tuning the teacher ({stage.name})", steps, self.on_progress)
        stage = replace(stage, steps=self._scaled(stage.steps))
        training = train_students(self.students, teacher, batches, stage, folder)
        _follow(training, f"Training the networks ({stage.name})", stage.steps, self.on_progress)
        views = batches.draw(np.random.default_rng(0), self._scaled(_SAMPLE_VIEWS)).views
        for done, (look, student) in enumerate(self.students.items()):
            if not is_pruned(student):
                self.on_progress("Pruning the networks", done, len(self.students))
                prune(student, views)
            fit_depth(student, self.bank, frames)
            with atomic_write(folder / look.file) as draft:
                export_student(student, look, views, draft)
        return folder

    def _scaled(self, steps: int) -> int:
        return math.ceil(steps * self.effort * min(len(self.bank.samples) / FULL_SET, 1))


def _follow[Result](
    work: Generator[int, None, Result], task: str, total: int, on_progress: OnProgress
) -> Result:
    while True:
        try:
            on_progress(task, next(work), total)
        except StopIteration as finished:
            return finished.value
