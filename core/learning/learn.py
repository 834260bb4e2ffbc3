"""From labels to a new model, and to the advice on whether to adopt it."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from core.errors import VillusError
from core.labels import WORMS, Label
from core.learning.examples import Examples, gather_examples
from core.learning.findings import Attempt, lacking_labels, learn_shifts, learn_types
from core.learning.from_manifests import FURTHER_FINDINGS, studies_of_samples
from core.learning.from_reviews import unit_labels
from core.learning.labelled_study import LabelledStudy, Step
from core.learning.landmarks import learn_landmarks
from core.learning.models import before_learning, learnt_from
from core.learning.outcome import Advice, Labels, Outcome
from core.learning.self_test import self_test
from core.manifests.manifest import read_manifests
from core.methods.default.learnt import Head, Learnt
from core.methods.default.method import DefaultMethod
from core.methods.default.network.outputs import DISEASE
from core.methods.model_files import Seen
from core.review import Landmark
from core.words import listed


@dataclass(frozen=True)
class NewModel:
    method: DefaultMethod
    """It is not written anywhere yet."""
    outcome: Outcome


def learn(current: DefaultMethod, manifests: Sequence[Path] = ()) -> Generator[Step | NewModel]:
    """Learn from the manifests, or with none from the unit's signed reviews. The model comes last.

    It starts afresh from the model as it was trained, so what ``current`` had learnt is not kept.
    """
    start, notes = before_learning(current), []
    if manifests:
        studies = yield from studies_of_samples(read_manifests(manifests, FURTHER_FINDINGS), start)
    else:
        unit = yield from unit_labels(start, [current, *learnt_from(start)])
        studies, notes = [labelled for _, labelled in unit.studies], unit.notes
    if not studies:
        few = "The labels are too few: there is no signed study to learn from."
        raise VillusError(" ".join([few, *notes, "Keep the current model."]))
    learnt, outcome = yield from learn_from(studies, current)
    seen = Seen(np.unique(np.concatenate([start.seen.keys, *(one.seen.keys for one in studies)])))
    outcome = replace(outcome, notes=(*notes, *outcome.notes))
    yield NewModel(replace(start, learnt=learnt, seen=seen), outcome)


def learn_from(
    studies: Sequence[LabelledStudy], current: DefaultMethod
) -> Generator[Step, None, tuple[Learnt, Outcome]]:
    nothing = Learnt(before_learning(current).version)
    examples = yield from gather_examples(studies)
    if examples is None:
        return nothing, Outcome(Labels(), None, False, ())
    labels = _counted(studies, examples)
    if labels.shortfall is Advice.ONE_CLASS:
        return nothing, Outcome(labels, None, False, ())
    yield Step("Learning", 0, 2)
    shifts = list(learn_shifts(examples))
    yield Step("Learning", 1, 2)
    types = list(learn_types(examples, current))
    landmarks = yield from learn_landmarks(studies)
    # With nothing else to offer, the score for any disease goes to the test even if it looks poor.
    if not any(each.supported for each in (*shifts, *types, *landmarks)):
        shifts = [replace(each, supported=each.name == DISEASE) for each in shifts]
    nothing = replace(nothing, lacking=lacking_labels(examples))
    assembled = partial(_assembled, nothing, shifts, types, landmarks)
    learnt, test = assembled(None), None
    if labels.patients > 1:
        test = yield from self_test(studies, examples, current, assembled)
    known = current.learnt or nothing
    knows_more = bool({*learnt.types, *learnt.landmarks} - {*known.types, *known.landmarks})
    notes = [*_notes(learnt, shifts, types, landmarks)]
    if test and test.flatters_old:
        notes.append("The current model has learnt from these patients, which flatters it.")
    return learnt, Outcome(labels, test, knows_more, tuple(notes))


def _assembled(
    learnt: Learnt,
    shifts: Sequence[Attempt],
    types: Sequence[Attempt],
    landmarks: Sequence[Attempt],
    without: int | None,
) -> Learnt:
    """``learnt`` with the heads that passed their test.

    They are those fitted to all the examples, or else those fitted ``without`` one fold.
    """

    def heads(attempts: Sequence[Attempt]) -> dict[str, Head]:
        fitted = {each.name: each.fitted for each in attempts if each.fitted and each.supported}
        if without is None:
            return {name: each.whole for name, each in fitted.items()}
        return {name: e.without[without] for name, e in fitted.items() if without in e.without}

    return replace(learnt, shifts=heads(shifts), types=heads(types), landmarks=heads(landmarks))


def _counted(studies: Sequence[LabelledStudy], examples: Examples) -> Labels:
    return Labels(
        patients=len({studies[at].patient for at in np.unique(examples.studies)}),
        lesions=examples.count(~examples.clear),
        lesion_frames=int((~examples.clear).sum()),
        clear_frames=int(examples.clear.sum()),
    )


def _notes(
    learnt: Learnt,
    shifts: Sequence[Attempt],
    types: Sequence[Attempt],
    landmarks: Sequence[Attempt],
) -> Iterator[str]:
    named = [
        *((Label(each.name).caption, each) for each in shifts if each.name != DISEASE),
        *((each.name, each) for each in types),
        *((Landmark(each.name).caption, each) for each in landmarks),
    ]
    for caption, each in named:
        yield f"{caption} is {'learnt' if each.supported else 'not learnt'}: {each.evidence}."
    if kept := [*(worm for worm in WORMS if worm not in learnt.shifts), *learnt.lacking]:
        names = listed([label.caption.lower() for label in kept], "or")
        yield f"What the model flagged as {names} stays flagged: the labels teach too little there."
