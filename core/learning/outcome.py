"""What came of learning, in a reader's terms, and whether the new model should be adopted."""

from dataclasses import dataclass
from enum import Enum
from math import isnan, sqrt

from core.learning.findings import FEWEST_LESIONS, FEWEST_PATIENTS, LEAST_GAIN
from core.learning.self_test import SelfTest
from core.words import counted

FEWEST_FRAMES = 100
MOST_LOST = 0.02
"""The share of the lesions that the new model may find fewer, by the luck of a small test."""


class Advice(Enum):
    ONE_CLASS = "The labels are all of one class, and learning needs both lesions and clear frames."
    TOO_FEW = (
        f"The labels are too few to trust: it takes {FEWEST_FRAMES} frames, with {FEWEST_LESIONS} "
        f"lesions and as many clear frames, from {FEWEST_PATIENTS} patients."
    )
    WORSE = "The new model makes things worse."
    NO_BETTER = "The new model is no better."
    BETTER = "The new model is better."


@dataclass(frozen=True)
class Labels:
    """How much there was to learn from."""

    patients: int = 0
    lesions: int = 0
    lesion_frames: int = 0
    clear_frames: int = 0

    @property
    def shortfall(self) -> Advice | None:
        if bool(self.lesions) != bool(self.clear_frames):
            return Advice.ONE_CLASS
        enough = (
            min(self.lesions, self.clear_frames) >= FEWEST_LESIONS
            and self.lesion_frames + self.clear_frames >= FEWEST_FRAMES
            and self.patients >= FEWEST_PATIENTS
        )
        return None if enough else Advice.TOO_FEW


@dataclass(frozen=True)
class Outcome:
    labels: Labels
    test: SelfTest | None
    """None where the labels allow none."""
    knows_more: bool
    """It has learnt a type of finding or a landmark that the current model lacks."""
    notes: tuple[str, ...]

    @property
    def advice(self) -> Advice:
        if self.labels.shortfall or self.test is None:
            return self.labels.shortfall or Advice.TOO_FEW
        old, new = self.test.old, self.test.new
        gained = new.found - old.found
        # False events may rise by chance, and by one for each further lesion that is found.
        if (
            -gained > MOST_LOST * self.test.lesions
            or new.false_events > old.false_events + sqrt(old.false_events) + max(gained, 0)
            or new.error > (1 + LEAST_GAIN) * old.error
        ):
            return Advice.WORSE
        shows = gained > 0 or new.false_events < old.false_events
        better = self.knows_more or (shows and new.error <= (1 - LEAST_GAIN) * old.error)
        return Advice.BETTER if better else Advice.NO_BETTER

    @property
    def recommended(self) -> bool:
        return self.advice is Advice.BETTER

    @property
    def recommendation(self) -> str:
        action = "Adopting it is recommended." if self.recommended else "Keep the current model."
        return f"{self.advice.value} {action}"

    @property
    def basis(self) -> str:
        labels, test = self.labels, self.test
        said = (
            f"Learnt from {counted(labels.patients, 'patient')}: "
            f"{counted(labels.lesions, 'lesion')} on {counted(labels.lesion_frames, 'frame')}, "
            f"and {counted(labels.clear_frames, 'clear frame')}."
        )
        if test is None:
            return said
        return (
            f"{said} Tested on {counted(test.patients, 'patient')}, each left out of the learning "
            f"in turn, with {counted(round(test.frames / test.studies), 'frame')} a study."
        )

    @property
    def table(self) -> list[tuple[str, str, str]]:
        """A heading and then the measures: each with the current model's figure and the new's."""
        if (test := self.test) is None:
            return []
        old, new = (
            (
                caption,
                f"{result.found:,} of {test.lesions:,}",
                f"{result.false_events / test.studies:,.1f}",
                "not measured" if isnan(result.error) else f"{result.error:.3f}",
            )
            for caption, result in (("Current model", test.old), ("New model", test.new))
        )
        captions = "", "Lesions found", "False events a study", "Error on frames (1 − AUC)"
        return list(zip(captions, old, new, strict=True))
