"""Learning what is a finding here: better scores for the model's labels, and further types."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from core.arrays import Array, Mask
from core.labels import LESION_KINDS, WORMS, Label
from core.learning.cross_fitting import CrossFitted, cross_fit
from core.learning.examples import Examples
from core.learning.labelled_study import LABELS, OTHER_TYPES
from core.methods.default.learnt import BENEFIT_OF_DOUBT, NAMES, SHIFTED
from core.methods.default.method import DefaultMethod
from core.methods.default.network.outputs import DISEASE
from core.methods.default.network.reading import BREAKS
from core.roc import auc

PENALTY = 80.0
"""A weaker prior suits further frames of the same patients, and a stronger one new patients."""
FEWEST_LESIONS = 10
"""A label or a type is taught by no fewer lesions than this."""
FEWEST_PATIENTS = 3
LEAST_GAIN = 0.1
"""The share by which the error must fall on left-out patients to count as having fallen."""
FALSE_FRAMES = 0.002
"""The share of clear frames that a further type may flag."""
MISNAMED_FRAMES = 0.02
"""The share of other lesions' frames that it may claim."""
LEAST_FOUND = 0.5
"""The share of left-out patients' lesions that it must then find."""


@dataclass(frozen=True)
class Attempt:
    """A fitted head, and whether it did well enough on left-out patients to be used."""

    name: str
    fitted: CrossFitted | None
    supported: bool
    evidence: str


def learn_shifts(examples: Examples) -> Iterator[Attempt]:
    """Fit a correction to the score for any disease, and to each worm's.

    One is fitted only where some examples show that finding and some do not.
    """
    worms = [worm.caption for worm in WORMS]
    for at, name in enumerate(SHIFTED):
        if name == DISEASE:
            true = examples.showing(*{*LABELS, *OTHER_TYPES}.difference(worms))
            false = examples.clear
        else:
            true = examples.showing(Label(name).caption)
            false = ~examples.showing(*worms)
        if not (true.any() and false.any()):
            continue
        before = examples.margins[:, at]
        fitted = cross_fit(
            examples.inputs,
            examples.folds,
            (false, true),
            examples.weights,
            penalty=PENALTY,
            offset=before,
            place=partial(_between, examples, before, false, true),
        )
        used = false | true
        old, new = (
            1 - auc(true[used], scores[used], examples.stands_for[used])
            for scores in (before, fitted.margins)
        )
        plainly = examples.count(true) >= FEWEST_LESIONS and new < (1 - LEAST_GAIN) * old
        supported = new < old if name == DISEASE else plainly
        yield Attempt(name, fitted, supported, f"error {old:.3f} before and {new:.3f} after")


def learn_types(examples: Examples, method: DefaultMethod) -> Iterator[Attempt]:
    """Fit a head for each type of finding in the examples that the method has no label for."""
    unknown = [type for type, label in LABELS.items() if label not in method.thresholds]
    for type in (*unknown, *OTHER_TYPES):
        true = examples.showing(type)
        count, patients = examples.count(true), len(np.unique(examples.folds[true]))
        if count < FEWEST_LESIONS or patients < FEWEST_PATIENTS or not examples.clear.any():
            if count:
                needed = f"{FEWEST_LESIONS} from {FEWEST_PATIENTS} patients are needed"
                yield Attempt(type, None, False, f"{count:,} labelled, and {needed}")
            continue
        place = partial(_above_the_rest, examples, true)
        classes = ~true, true
        fitted = cross_fit(
            examples.inputs, examples.folds, classes, examples.weights, penalty=PENALTY, place=place
        )
        found = int((examples.peaks(fitted.margins, true) >= 0).sum())
        evidence = f"{found:,} of {count:,} found and named"
        yield Attempt(type, fitted, found >= LEAST_FOUND * count, evidence)


def lacking_labels(examples: Examples) -> tuple[Label, ...]:
    """The labels with too few lesions among the examples for learning to unflag them."""

    def taught(label: Label) -> bool:
        alike = BREAKS if label in BREAKS else [label]
        alike = [label, *LESION_KINDS] if label is Label.LESION else alike
        return examples.count(examples.showing(*(one.caption for one in alike))) >= FEWEST_LESIONS

    return tuple(label for label in NAMES if not taught(label))


def _between(
    examples: Examples, before: Array, false: Mask, true: Mask, logits: Array, heeded: Mask
) -> float:
    """The threshold for a corrected score.

    It lies halfway from finding as many lesions as before to flagging as many clear frames.

    Both then improve. Where no threshold does both, the lesions come first.
    """
    false, true = false & heeded, true & heeded
    logits = logits + BENEFIT_OF_DOUBT * (before >= 0)
    flagged = np.average(before[false] >= 0, weights=examples.stands_for[false])
    as_many_flagged = _flagging(examples, logits, false, float(flagged))
    found = int((examples.peaks(before, true) >= 0).sum())
    as_many_found = float(np.sort(examples.peaks(logits, true))[-max(found, 1)])
    return min(as_many_found, (as_many_found + as_many_flagged) / 2)


def _above_the_rest(examples: Examples, true: Mask, logits: Array, heeded: Mask) -> float:
    shares = (examples.clear, FALSE_FRAMES), (~examples.clear & ~true, MISNAMED_FRAMES)
    limits = [
        _flagging(examples, logits, part & heeded, share)
        for part, share in shares
        if (part & heeded).any()
    ]
    return max(0.0, *limits)


def _flagging(examples: Examples, logits: Array, among: Mask, share: float) -> float:
    """The threshold that this share of some frames pass."""
    weights = examples.stands_for[among]
    return float(np.quantile(logits[among], 1 - share, weights=weights, method="inverted_cdf"))
