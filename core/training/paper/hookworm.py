"""Training Wu's detector."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.arrays import Array, Mask
from core.labels import Label
from core.methods.paper.hookworm.detector import Detector
from core.methods.paper.hookworm.rusboost import Trees
from core.training.calibration import fit_calibration
from core.training.folds import can_hold_out, splits
from core.training.metrics import threshold_flagging
from core.training.paper.measurements import Measurements, Searched
from core.training.rusboost import NothingLearnt, fit_rusboost

FLAGGED = 0.1
"""The share of frames without a disease that its threshold lets through. Wu's was 0.217."""
NEGATIVES = 1500
"""How many frames without hookworms the trees learn from: each round takes only a few tubes."""


def fit_detector(measured: Measurements, folds: Array) -> Detector | None:
    """Trees, with a calibration and threshold from out-of-fold votes. None if worms are too few."""
    rows = np.array([searched is not None for searched in measured.searched])
    frames = np.array([searched for searched in measured.searched if searched], object)
    truth, folds = measured.showing(Label.HOOKWORM)[rows], folds[rows]
    teaching = np.array([(frame.on_worm | frame.clear).any() for frame in frames], bool)
    on_worm = np.array([frame.on_worm.any() for frame in frames], bool)
    teaching &= on_worm | ~truth
    if not can_hold_out(folds[teaching], truth[teaching]):
        return None
    votes = np.zeros((len(frames), 1))
    try:
        final = _fit_trees(list(frames[teaching]))
        for seen, unseen in splits(folds, truth):
            trees = _fit_trees(list(frames[seen & teaching]))
            votes[unseen, 0] = [trees.vote(one.features).max(initial=0) for one in frames[unseen]]
    except NothingLearnt:
        return None
    calibration = fit_calibration(votes, truth)
    threshold = threshold_flagging(calibration.score(votes[~truth]), FLAGGED)
    return Detector(final, replace(calibration, threshold=threshold))


def judged_tubes(frames: Sequence[Searched]) -> tuple[Mask, Mask]:
    """Which of the frames' tubes can be learnt from, and which of those lie on a worm."""
    judged = np.concatenate([frame.on_worm | frame.clear for frame in frames])
    return judged, np.concatenate([frame.on_worm for frame in frames])[judged]


def _fit_trees(frames: Sequence[Searched]) -> Trees:
    # The folds in the worm frames stay among the negatives, so the hospital alone is no clue.
    others = [frame for frame in frames if not frame.on_worm.any()]
    frames = [frame for frame in frames if frame.on_worm.any()]
    frames += others[:: -(-len(others) // NEGATIVES)]
    judged, truth = judged_tubes(frames)
    return fit_rusboost(np.concatenate([frame.features for frame in frames])[judged], truth)
