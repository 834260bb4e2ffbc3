"""Wu's tables II and III: RUSBoost against an SVM, and the histogram against LBP and HOG."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from skimage.feature import hog, local_binary_pattern

from core.arrays import Array, Mask, Pixels
from core.methods.paper.hookworm.enhancement import intensity
from core.methods.paper.hookworm.uncurling import average_intensity
from core.progress import OnProgress, each, quietly
from core.roc import auc
from core.training.figure_tables import Cell, Table
from core.training.folds import can_hold_out, splits
from core.training.metrics import Confusion
from core.training.paper.hookworm import judged_tubes
from core.training.paper.measurements import Measurements
from core.training.rusboost import NothingLearnt, fit_rusboost
from core.training.svm import SvmSettings, fit_svm

SVM_NEGATIVES = 10
"""As in the paper, the SVM is trained on ten negatives for each positive."""
_SVM = SvmSettings(cost=4.0, gamma=1.0)
_UNIFORM_PATTERNS = 59
SHIPPED = "HAI as shipped"


def _lbp(picture: Array) -> Array:
    planes = np.moveaxis(np.atleast_3d(picture), -1, 0)
    codes = [local_binary_pattern(plane, 8, 1, "nri_uniform").astype(int) for plane in planes]
    return np.concatenate([np.bincount(one.ravel(), minlength=_UNIFORM_PATTERNS) for one in codes])


FEATURES: dict[str, Callable[[Pixels], Array]] = {
    "LBP grey": lambda strip: _lbp(cv2.cvtColor(strip, cv2.COLOR_RGB2GRAY)),
    "LBP RGB": _lbp,
    "LBP HSV": lambda strip: _lbp(cv2.cvtColor(strip, cv2.COLOR_RGB2HSV)),
    "HOG": lambda strip: hog(intensity(strip), pixels_per_cell=(8, 25), cells_per_block=(2, 2)),
    "HAI HSV": lambda strip: cv2.cvtColor(strip, cv2.COLOR_RGB2HSV).mean(axis=1).ravel(),
    "HAI": lambda strip: average_intensity(strip[None])[0],
}


@dataclass(frozen=True, eq=False)
class _Regions:
    strips: Array
    features: Array
    truth: Mask
    folds: Array
    groups: Array


def comparison_tables(measured: Measurements, on_progress: OnProgress = quietly) -> list[Table]:
    """Train each classifier on each feature, and try it on the uncurled regions of other folds."""
    title = "Hookworm regions: RUSBoost against an SVM"
    regions = _regions(measured)
    if regions is None:
        return [Table(title, (), (), "Not measured: it needs hookworms in two folds or more.")]
    names = [*FEATURES, SHIPPED]
    tried = each(lambda name: _margins(regions, name), names, "Comparing features", on_progress)
    try:
        margins = dict(zip(names, tried, strict=True))
    except NothingLearnt as problem:
        return [Table(title, (), (), f"Not measured. {problem}")]
    truth = regions.truth
    columns = [
        f"{machine} {measure}"
        for machine in ("SVM", "RUSBoost")
        for measure in ("AC", "SE", "SP", "AUC")
    ]
    parts = {str(group): regions.groups == group for group in np.unique(regions.groups[truth])}
    parts["All groups"] = np.ones_like(truth)
    by_group: list[list[Cell]] = [
        [
            name,
            int(truth[rows].sum()),
            int((~truth[rows]).sum()),
            *_figures(truth[rows], margins["HAI"][rows]),
        ]
        for name, rows in parts.items()
    ]
    return [
        Table(
            title,
            ["Held out", "On a worm", "Others", *columns],
            by_group,
            "Both were trained here on the other folds, on the paper's plain histogram of average "
            "intensity (HAI). AC is accuracy, SE sensitivity and SP specificity.",
        ),
        Table(
            "Hookworm regions: the histogram against LBP and HOG",
            ["Features", *columns],
            [[name, *_figures(truth, margins[name])] for name in names],
        ),
    ]


def _regions(measured: Measurements) -> _Regions | None:
    rows, frames, strips = [], [], []
    for row, frame in enumerate(measured.searched):
        if frame and frame.strips is not None:
            rows += [row] * len(frame.strips)
            frames.append(frame)
            strips.append(frame.strips)
    if not rows:
        return None
    judged, truth = judged_tubes(frames)
    folds, groups = measured.folds[rows][judged], measured.groups[rows][judged]
    if not can_hold_out(folds, truth):
        return None
    features = np.concatenate([frame.features for frame in frames])
    return _Regions(np.concatenate(strips)[judged], features[judged], truth, folds, groups)


def _margins(regions: _Regions, name: str) -> Array:
    """The SVM's and RUSBoost's held-out answers, as (regions, 2), above 0 for a worm."""
    features, truth = regions.features, regions.truth
    if name != SHIPPED:
        features = np.array([FEATURES[name](strip) for strip in regions.strips], np.float32)
    rng = np.random.default_rng(0)
    margins = np.zeros((len(truth), 2))
    for seen, unseen in splits(regions.folds, truth):
        worms, others = np.flatnonzero(seen & truth), np.flatnonzero(seen & ~truth)
        drawn = np.concatenate([worms, rng.permutation(others)[: SVM_NEGATIVES * len(worms)]])
        svm = fit_svm(features[drawn], truth[drawn], _SVM, balanced=False)
        margins[unseen, 0] = svm.decide(features[unseen])
        margins[unseen, 1] = fit_rusboost(features[seen], truth[seen]).vote(features[unseen]) - 0.5
    return margins


def _figures(truth: Mask, margins: Array) -> list[float]:
    figures = []
    for margin in margins.T:
        counts = Confusion.of(truth, margin > 0)
        figures += [counts.accuracy, counts.sensitivity, counts.specificity, auc(truth, margin)]
    return figures
