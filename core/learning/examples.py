"""The frames that are learnt from: some of each lesion, and a sample of the clear ones."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from core.analysis import Analysis
from core.analysis.selections import suspicion
from core.arrays import Array, Mask
from core.learning.labelled_study import LabelledStudy, Step
from core.methods.default.learnt import inputs_of, margins_of
from core.spans import spread_over

FOLDS = 5
CLEAR_FRAMES = 8_000
"""About so many are taken from all the studies together, half of them suspicious ones."""
FRAMES_A_LESION = 40
SUSPICIOUS = 0.25
_FEWEST_A_STUDY = 20


class Example(NamedTuple):
    camera: int
    frame: int
    lesion: int | None
    """Its place among the study's lesions; None for a clear frame."""
    weight: float
    """What it counts for in learning. The frames of one lesion are near copies."""
    stands_for: float = 1
    """How many of the study's clear frames it was drawn from."""


@dataclass(frozen=True, eq=False)
class Examples:
    rows: Array
    """Each one's evidence."""
    folds: Array
    lesions: Array
    """Each one's place in ``types``, or -1 for a clear frame."""
    weights: Array
    stands_for: Array
    studies: Array
    types: Sequence[frozenset[str]]
    """Those of each lesion."""

    @cached_property
    def inputs(self) -> Array:
        return inputs_of(self.rows)

    @cached_property
    def margins(self) -> Array:
        return margins_of(self.rows)

    @property
    def clear(self) -> Mask:
        return self.lesions < 0

    def showing(self, *types: str) -> Mask:
        """The frames of the lesions that have any of these types."""
        return np.array([*(not own.isdisjoint(types) for own in self.types), False])[self.lesions]

    def count(self, chosen: Mask) -> int:
        """How many lesions some frames show."""
        return len(np.unique(self.lesions[chosen & ~self.clear]))

    def peaks(self, scores: Array, chosen: Mask) -> Array:
        """The highest score of each lesion that some frames show."""
        highest = np.full(len(self.types), -np.inf)
        np.maximum.at(highest, self.lesions[chosen], scores[chosen])
        return highest[np.unique(self.lesions[chosen])]


def folds_of(studies: Sequence[LabelledStudy]) -> list[int]:
    """Each study's fold. A patient lies in one, and those with like lesions are spread evenly."""
    types: dict[str, set[str]] = {study.patient: set() for study in studies}
    for study in studies:
        types[study.patient].update(*(lesion.types for lesion in study.lesions))
    in_turn = sorted(types, key=lambda patient: sorted(types[patient]))
    folds = {patient: turn % FOLDS for turn, patient in enumerate(in_turn)}
    return [folds[study.patient] for study in studies]


def gather_examples(studies: Sequence[LabelledStudy]) -> Generator[Step, None, Examples | None]:
    """Pick the examples from every study. None if no labelled frame can be assessed."""
    rows, facts, types = [], [], list[frozenset[str]]()
    for number, (study, fold) in enumerate(zip(studies, folds_of(studies), strict=True)):
        yield Step("Gathering the labels", number, len(studies))
        analysis = study.analysis()
        for one in examples_in(study, analysis, CLEAR_FRAMES // len(studies)):
            rows.append(analysis.camera_rows[one.camera][[one.frame]])
            lesion = -1 if one.lesion is None else len(types) + one.lesion
            facts.append((fold, lesion, one.weight, one.stands_for, number))
        types += (lesion.types for lesion in study.lesions)
    if not rows:
        return None
    folds, lesions, weights, stands_for, numbers = map(np.array, zip(*facts, strict=True))
    return Examples(np.concatenate(rows), folds, lesions, weights, stands_for, numbers, types)


def examples_in(
    study: LabelledStudy, analysis: Analysis, most_clear: int, most_a_lesion: int = FRAMES_A_LESION
) -> Iterator[Example]:
    usable = np.array([analysis.assessable(camera) for camera in range(len(study.clear))])
    for number, lesion in enumerate(study.lesions):
        frames = spread_over(lesion.frames[usable[lesion.camera, lesion.frames]], most_a_lesion)
        yield from (Example(lesion.camera, at, number, len(frames) ** -0.5) for at in frames)
    suspicious = study.dismissed | [suspicion(rows) >= SUSPICIOUS for rows in analysis.camera_rows]
    for part in (suspicious, ~suspicious):
        among = np.flatnonzero(study.clear & usable & part)
        chosen = spread_over(among, max(most_clear // 2, _FEWEST_A_STUDY))
        for place in chosen:
            camera, frame = divmod(place, usable.shape[1])
            yield Example(camera, frame, None, 1, len(among) / len(chosen))
