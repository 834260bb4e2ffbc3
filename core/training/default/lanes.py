"""Setting each label's threshold, and whether its HMM heeds the SVMs, on the tuning groups."""

from dataclasses import replace

import numpy as np

from core.arrays import Array
from core.labels import CONTENTS, LESION_KINDS, WORMS, Label
from core.methods.default.lane import Lane, Threshold
from core.methods.paper.synopsis.classifier import Classifier
from core.methods.paper.synopsis.hmm import Hmm
from core.training.calibration import fit_calibration
from core.training.hmm import TRANSITIONS
from core.training.labelled import Labelled
from core.training.metrics import auc, estimate
from core.training.paper.measurements import Measurements
from core.training.tables import Cell

FALSE_FRAMES = {
    Label.HOOKWORM: 0.004,
    Label.LARGE_WORM: 0.001,
    Label.BLEEDING: 0.005,
    Label.POLYP: 0.005,
    Label.LESION: 0.045,
    Label.FOREIGN_BODY: 0.01,
    Label.NORMAL: 0.05,
}
"""The share of normal frames that each label may flag, with each hospital counting alike."""
LEAST_GAIN = 0.005
"""The AUC that the SVMs must add to the network's, or they are dropped from that label.

It must hold at the low end of its interval, since a gain in a few groups seldom holds in others.
"""
_TRUST = (0.25, 0.5, 1.0, 2.0, 4.0)


def plain_lane(label: Label, tuning: Labelled, logits: Array) -> Lane:
    """A lane that heeds the network alone. ``logits`` are the tuning frames', for every label."""
    enter, stay = TRANSITIONS.get(label, TRANSITIONS[Label.LESION])
    hmm = Hmm(np.array([[1 - enter, enter], [1 - stay, stay]]), np.ones((2, 1)))
    # The kinds of lesion share a threshold, so that the highest of their scores names the kind.
    owner = Label.LESION if label in LESION_KINDS else label
    return Lane(hmm, Threshold(_threshold(owner, tuning, logits[:, owner.column])))


def with_svms(
    lane: Lane, label: Label, classifier: Classifier, tuning: Measurements, logits: Array
) -> tuple[Lane, list[Cell]]:
    """The lane, heeding the SVMs if that helps, with the SVMs' and network's AUC, and the gain."""
    truth, known = tuning.truth(label)
    scores, symbols = classifier.examine(tuning.descriptors)

    frames = np.flatnonzero(known)

    def area(values: Array, rows: Array = frames) -> float:
        """Within each hospital, since colour tells hospitals apart and they differ in disease."""
        parts = [rows[tuning.sources[rows] == source] for source in np.unique(tuning.sources)]
        sizes = [min(truth[part].sum(), (~truth[part]).sum()) for part in parts]
        areas = np.nan_to_num([auc(truth[part], values[part]) for part in parts])
        return float(areas @ sizes / sum(sizes)) if any(sizes) else np.nan

    def joined(hmm: Hmm) -> Array:
        return logits[:, label.column] + hmm.evidence(symbols)

    tempered = [classifier.hmm.emissions**trust for trust in _TRUST]
    hmm = max(
        (replace(lane.hmm, emissions=rows / rows.sum(axis=1, keepdims=True)) for rows in tempered),
        key=lambda hmm: area(joined(hmm)),
    )
    alone, both = logits[:, label.column], joined(hmm)
    gain = estimate(
        lambda _, rows: area(both, rows) - area(alone, rows),
        truth[frames],
        frames,
        tuning.groups[frames],
    )
    if gain.low >= LEAST_GAIN:
        lane = Lane(hmm, Threshold(_threshold(label, tuning, both)), classifier.svms)
    return lane, [area(scores), area(alone), gain]


def _threshold(label: Label, tuning: Labelled, logits: Array) -> float:
    truth, known = tuning.truth(label)
    if label in CONTENTS:
        if truth[known].all() or not truth[known].any():
            return 0.0
        curve = fit_calibration(logits[known, None], truth[known])
        return float(-curve.bias / curve.weights[0])
    clear = tuning.showing(Label.NORMAL)
    if label in WORMS:
        # So few frames may pass that every worm-free one is needed to place the threshold.
        clear = ~np.any([tuning.showing(worm) for worm in WORMS], axis=0)
    elif label is not Label.NORMAL:
        clear &= ~truth
    _, source, sizes = np.unique(tuning.sources[clear], return_inverse=True, return_counts=True)
    share = FALSE_FRAMES[label] if label is Label.NORMAL else 1 - FALSE_FRAMES[label]
    return float(
        np.quantile(logits[clear], share, weights=1 / sizes[source], method="inverted_cdf")
    )
