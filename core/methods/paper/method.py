"""The method of the two papers: Wu's hookworm detector beside Zhao's synopsis."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from core.analysis.evidence import Candidate, Examined, blank_evidence
from core.analysis.method import FindMarks, MethodName
from core.arrays import Array, Mask
from core.calibration import Calibration
from core.labels import DISEASES, Label, columns
from core.methods.model_files import Seen, open_model, write_model
from core.methods.paper.hookworm.detector import Detector
from core.methods.paper.hookworm.rusboost import Trees
from core.methods.paper.synopsis.classifier import CLASSES, Classifier
from core.methods.paper.synopsis.descriptors import describe
from core.study import Frame


@dataclass(frozen=True, eq=False)
class PaperMethod:
    """A label that the training frames lacked has no detector or classifier, and no score."""

    detector: Detector | None
    classifiers: Mapping[Label, Classifier]
    seen: Seen = field(default_factory=Seen)
    missed: Mapping[Label, float] = field(default_factory=dict)
    version: str = ""

    @property
    def name(self) -> MethodName:
        return MethodName.PAPER

    @property
    def labels(self) -> list[Label]:
        """The labels that it scores."""
        return [*([Label.HOOKWORM] if self.detector else []), *self.classifiers]

    def examine(self, frames: Sequence[Frame], marks: FindMarks | None = None) -> Examined:
        if not frames:
            return Examined(blank_evidence(0), ())
        rows = self.classify(np.array([describe(frame) for frame in frames]))
        candidates = []
        for row, frame in zip(rows, frames, strict=True):
            score, regions = self.detector.detect(frame) if self.detector else (np.nan, [])
            row["scores"][Label.HOOKWORM.column] = score
            if regions:
                line = regions[0].centre_line
                row["places"][Label.HOOKWORM.column] = line[len(line) // 2]
            candidates.append(
                tuple(
                    Candidate(Label.HOOKWORM, region.score, region.outline, region.centre_line)
                    for region in regions
                )
            )
        return Examined(rows, tuple(candidates))

    def classify(self, descriptors: Array) -> Array:
        """Evidence rows that hold the synopsis's scores and symbols for these descriptors."""
        rows = blank_evidence(len(descriptors))
        for label, classifier in self.classifiers.items():
            scores, symbols = classifier.examine(descriptors)
            rows["scores"][:, label.column], rows["symbols"][:, label.column] = scores, symbols
        return rows

    def track(self, rows: Array, *, ordered: bool, sensitivity: float = 0.0) -> Mask:
        shown = np.zeros((len(rows), len(Label)), bool)
        for label, classifier in self.classifiers.items():
            shown[:, label.column] = classifier.track(
                rows["scores"][:, label.column],
                rows["symbols"][:, label.column],
                ordered=ordered,
                sensitivity=sensitivity if label in DISEASES else 0.0,
            )
        if self.detector:
            scores = rows["scores"][:, Label.HOOKWORM.column]
            shown[:, Label.HOOKWORM.column] = self.detector.calibration.flags(scores, sensitivity)
        shown[shown[:, columns(DISEASES)].any(axis=1), Label.NORMAL.column] = False
        return shown

    def save(self, folder: Path) -> None:
        parts: dict[str, Any] = {}
        if self.detector:
            parts["hookworm.trees"] = self.detector.trees
            parts["hookworm.calibration"] = self.detector.calibration
        for label, classifier in self.classifiers.items():
            parts |= classifier.parts(label)
        description = {"labels": self.labels, "missed": self.missed}
        write_model(folder / MethodName.PAPER, parts, description, self.seen)

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Load from a model folder, which holds this method's files under ``paper``."""
        with open_model(folder / MethodName.PAPER) as files:
            labels = files.description["labels"]
            detector = None
            if Label.HOOKWORM in labels:
                detector = Detector(
                    files.part("hookworm.trees", Trees),
                    files.part("hookworm.calibration", Calibration),
                )
            return cls(
                detector,
                {label: Classifier.load(files, label) for label in CLASSES if label in labels},
                files.seen,
                files.missed,
                files.digest,
            )
