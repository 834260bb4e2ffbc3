"""The current model against the new one, on patients that the new one left out."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass

import numpy as np

from core.analysis import Analysis, summarise
from core.arrays import Array
from core.labels import DISEASES, Label, columns
from core.learning.examples import Examples, folds_of
from core.learning.labelled_study import LabelledStudy, Step
from core.methods.default.learnt import Learnt
from core.methods.default.method import DefaultMethod
from core.roc import auc


@dataclass(frozen=True)
class Result:
    found: int
    """The lesions with an event on any of their frames."""
    false_events: int
    """The events on no lesion."""
    error: float
    """1 − AUC of the frames, for any disease; NaN without both kinds of frame."""


@dataclass(frozen=True)
class SelfTest:
    old: Result
    new: Result
    lesions: int
    studies: int
    patients: int
    frames: int
    flatters_old: bool
    """The current model has learnt from these very patients."""


def self_test(
    studies: Sequence[LabelledStudy],
    examples: Examples,
    current: DefaultMethod,
    without: Callable[[int], Learnt],
) -> Generator[Step, None, SelfTest]:
    """Compare the current model with the new one, each patient under a head that left them out.

    ``without`` gives what is learnt without one fold.

    Patients whom the current model has learnt from are left out, unless that leaves no lesion.
    """
    met = {one.patient for one in studies if np.isin(one.seen.keys, current.seen.keys).any()}
    fair = any(study.lesions for study in studies if study.patient not in met)
    tested = [at for at, study in enumerate(studies) if not fair or study.patient not in met]
    folds, counts = folds_of(studies), np.zeros((2, 2), int)
    suspicion = np.zeros((2, len(examples.rows)))
    for done, at in enumerate(tested):
        yield Step("Testing on left-out patients", done, len(tested))
        analysis, own = studies[at].analysis(), examples.studies == at
        for side, learnt in enumerate((current.learnt or Learnt(), without(folds[at]))):
            counts[side] += _read(studies[at], analysis.with_rows(learnt.applied), current)
            suspicion[side, own] = _suspicion(learnt.applied(examples.rows[own]))
    used = np.isin(examples.studies, tested)
    old, new = (
        Result(found, false, 1 - auc(~examples.clear[used], side[used], examples.stands_for[used]))
        for (found, false), side in zip(counts.tolist(), suspicion, strict=True)
    )
    chosen = [studies[at] for at in tested]
    return SelfTest(
        old,
        new,
        lesions=sum(len(study.lesions) for study in chosen),
        studies=len(chosen),
        patients=len({study.patient for study in chosen}),
        frames=sum(study.clear.shape[1] for study in chosen),
        flatters_old=bool(met) and not fair,
    )


def _read(study: LabelledStudy, analysis: Analysis, method: DefaultMethod) -> tuple[int, int]:
    """The lesions found and the false events.

    An event on frames that nobody saw is false too, or a model could hide its mistakes there.
    """
    synopsis = summarise(analysis, method, first_gastric=study.landmarks.gastric)
    flagged = synopsis.camera_lanes[..., columns(DISEASES)].any(axis=2)
    diseased = np.zeros(flagged.shape[1], bool)
    for lesion in study.lesions:
        diseased[lesion.frames] = True
    return (
        sum(bool(flagged[lesion.camera, lesion.frames].any()) for lesion in study.lesions),
        sum(not diseased[event.frames].any() for event in synopsis.events),
    )


def _suspicion(rows: Array) -> Array:
    return -rows["scores"][:, Label.NORMAL.column]
