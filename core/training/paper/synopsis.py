"""Training one class of Zhao's synopsis."""

from dataclasses import replace

import numpy as np

from core.arrays import Array, Mask
from core.labels import DISEASES, Label
from core.methods.paper.synopsis.classifier import SYMBOLS, Classifier, svm_decisions
from core.methods.paper.synopsis.descriptors import DESCRIPTORS
from core.methods.paper.synopsis.hmm import encode
from core.methods.paper.synopsis.svm import Svm
from core.training.calibration import fit_calibration
from core.training.folds import balanced_weights, can_hold_out, draw, splits
from core.training.hmm import TRANSITIONS, Observed, counted_hmm, refined_hmm
from core.training.metrics import threshold_flagging
from core.training.paper.hookworm import FLAGGED
from core.training.paper.measurements import Measurements
from core.training.svm import fit_svm, grid_search

TRAINING_FRAMES = 900
SEARCH_FRAMES = 350
"""The most frames of each class that an SVM is trained on, and that its grid search uses."""


def fit_classifier(measured: Measurements, folds: Array, label: Label) -> Classifier | None:
    """Three SVMs, and what their out-of-fold answers teach. None if the label is too rare."""
    truth, known = measured.truth(label)
    if not can_hold_out(folds[known], truth[known]):
        return None
    descriptors = measured.descriptors
    weights = np.zeros(len(truth))
    weights[known] = balanced_weights(truth[known], measured.sources[known], measured.groups[known])

    def some(rows: Mask, most: int) -> Array:
        return np.flatnonzero(rows)[draw(truth[rows], weights[rows], most)]

    tried = some(known, SEARCH_FRAMES)
    searches = [
        (values, grid_search(descriptors[tried, values], truth[tried], folds[tried]))
        for values in DESCRIPTORS.values()
    ]

    def svms(rows: Mask) -> tuple[Svm, ...]:
        drawn = some(rows & known, TRAINING_FRAMES)
        return tuple(
            fit_svm(descriptors[drawn, values], truth[drawn], best) for values, best in searches
        )

    decisions = np.zeros((len(truth), len(DESCRIPTORS)))
    for seen, unseen in splits(folds, truth):
        decisions[unseen] = svm_decisions(svms(seen), descriptors[unseen])
    calibration = fit_calibration(decisions[known], truth[known], weights[known])
    threshold = _threshold(label, truth[known], calibration.score(decisions[known]))
    symbols = encode(decisions > 0)
    anchor = counted_hmm(TRANSITIONS[label], symbols[known], truth[known], SYMBOLS, weights[known])
    observed = [
        Observed(symbols[run], truth[run], known[run], folds[run[0]])
        for run in measured.sequences
        if known[run].any()
    ]
    return Classifier(
        svms(known), replace(calibration, threshold=threshold), refined_hmm(anchor, observed)
    )


def _threshold(label: Label, truth: Mask, scores: Array) -> float:
    """The score at which an unrelated still is given the label."""
    if label in DISEASES:
        return threshold_flagging(scores[~truth], FLAGGED)
    if label is Label.NORMAL:
        return float(np.quantile(scores[truth], FLAGGED))
    return 0.5
