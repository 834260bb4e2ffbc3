"""Learning stomach, small bowel and colon from readers' landmarks, and proposing landmarks."""

from collections.abc import Generator, Mapping, Sequence
from itertools import pairwise

import numpy as np

from core.analysis import Analysis, Method, Status
from core.learning.cross_fitting import CrossFitted, cross_fit
from core.learning.examples import folds_of
from core.learning.findings import PENALTY, Attempt
from core.learning.labelled_study import LabelledStudy, Step
from core.methods.default.learnt import Head, inputs_of
from core.methods.default.method import DefaultMethod
from core.methods.paper.synopsis.hmm import viterbi
from core.review import Landmark
from core.spans import spread_over

FEWEST_STUDIES = 8
"""A landmark is proposed only once it has been tested on so many."""
LEAST_RIGHT = 0.8
CLOSE = 0.01
"""A proposal is right within this share of the study's frames, or less for an early landmark."""
_ALWAYS_CLOSE = 5
_FRAMES = 8_000
"""About so many are learnt from, shared evenly by the studies and their organs."""
_SUREST = 2.0
_WEIGHT = 0.5
"""What a frame's log odds count for, up to ``_SUREST``. Its neighbours are near copies."""
_USABLE = (Status.OK, Status.OUTSIDE)


def proposed_landmarks(analysis: Analysis, method: Method) -> dict[Landmark, int]:
    """The first frame past each landmark that the model has learnt and finds. Nothing is marked."""
    learnt = method.learnt if isinstance(method, DefaultMethod) else None
    if not (learnt and learnt.landmarks and analysis.complete) or analysis.stills:
        return {}
    return _proposed(analysis, learnt.landmarks)


def learn_landmarks(studies: Sequence[LabelledStudy]) -> Generator[Step, None, list[Attempt]]:
    studies = [study for study in studies if study.landmarks.marked]
    knowing = {mark: [one for one in studies if _knows(one, mark)] for mark in Landmark}
    marked = {mark: sum(mark in one.landmarks.marked for one in studies) for mark in Landmark}
    wanted = [mark for mark in Landmark if marked[mark] >= FEWEST_STUDIES]
    needed = f"and {FEWEST_STUDIES} are needed"
    attempts = [
        Attempt(mark, None, False, f"marked in {count:,} of the studies, {needed}")
        for mark, count in marked.items()
        if 0 < count < FEWEST_STUDIES
    ]
    if not wanted:
        return attempts
    folds = dict(zip(studies, folds_of(studies), strict=True))
    fitted = yield from _fitted(folds, wanted)
    right = dict.fromkeys(wanted, 0)
    for done, (study, fold) in enumerate(folds.items()):
        yield Step("Testing the landmarks", done, len(folds))
        heads = {mark: one.without[fold] for mark, one in fitted.items() if fold in one.without}
        proposed = _proposed(study.analysis(), heads)
        for mark in heads:
            right[mark] += _knows(study, mark) and _is_close(study, mark, proposed.get(mark))
    for mark in fitted:
        tested = len(knowing[mark])
        evidence = f"placed rightly in {right[mark]:,} of {tested:,} studies"
        attempts.append(Attempt(mark, fitted[mark], right[mark] >= LEAST_RIGHT * tested, evidence))
    return attempts


def _proposed[Name: str](analysis: Analysis, heads: Mapping[Name, Head]) -> dict[Landmark, int]:
    """The frame of each landmark, by an HMM that can pass it once and never go back.

    Each is looked for after the one before.
    """
    rows, proposed, start = analysis.rows, {}, 0
    inputs, usable = inputs_of(rows), np.isin(rows["status"], _USABLE)
    one_way = np.array([[1 - 1 / len(rows), 1 / len(rows)], [0, 1]])
    for mark, head in ((m, h) for m in Landmark for name, h in heads.items() if name == m):
        evidence = _WEIGHT * head.logits(inputs).clip(-_SUREST, _SUREST) * usable
        past = viterbi(evidence[start:], one_way, np.array([1, 0]))
        if past.any():
            start = proposed[mark] = start + int(past.argmax())
    return proposed


def _fitted(
    folds: Mapping[LabelledStudy, int], wanted: Sequence[Landmark]
) -> Generator[Step, None, dict[Landmark, CrossFitted]]:
    """A head for each landmark, which tells the frames past it from those before it."""
    parts, sides, in_fold = [], [], []
    for done, (study, fold) in enumerate(folds.items()):
        yield Step("Learning the organs", done, len(folds))
        rows, marked = study.analysis().rows, study.landmarks.marked
        organs = list(pairwise([0, *marked.values(), len(rows)]))
        usable = np.flatnonzero(np.isin(rows["status"], _USABLE))
        most = max(_FRAMES // (len(folds) * len(organs)), 5)
        for start, stop in organs:
            frames = spread_over(usable[(start <= usable) & (usable < stop)], most)
            side = [
                int(start >= marked.get(mark, len(rows))) if _knows(study, mark) else -1
                for mark in wanted
            ]
            parts.append(rows[frames])
            sides += [side] * len(frames)
            in_fold += [fold] * len(frames)
    inputs = inputs_of(np.concatenate(parts))
    return {
        mark: cross_fit(
            inputs, np.array(in_fold), (side == 0, side == 1), np.ones(len(side)), penalty=PENALTY
        )
        for mark, side in zip(wanted, np.reshape(sides, (-1, len(wanted))).T, strict=True)
        if 0 in side and 1 in side
    }


def _knows(study: LabelledStudy, mark: Landmark) -> bool:
    never = mark is Landmark.CAECAL and study.landmarks.caecum_not_reached
    return never or mark in study.landmarks.marked


def _is_close(study: LabelledStudy, mark: Landmark, proposed: int | None) -> bool:
    marked = study.landmarks.marked.get(mark)
    if marked is None or proposed is None:
        return marked == proposed
    close = min(CLOSE * study.clear.shape[1], marked / 4)
    return abs(proposed - marked) <= max(close, _ALWAYS_CLOSE)
