"""Training an RBF support vector machine by grid search, and keeping it as arrays."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from sklearn.svm import SVC

from core.arrays import Array, Mask
from core.methods.paper.synopsis.svm import Svm
from core.roc import auc
from core.training.folds import splits

COSTS = (0.5, 4.0)
GAMMAS = (0.1, 0.4, 1.6)
"""As multiples of 1 / the number of features, which are standardised."""


@dataclass(frozen=True)
class SvmSettings:
    cost: float = 1.0
    gamma: float = 1.0


def grid_search(features: Array, truth: Mask, folds: Array) -> SvmSettings:
    """The settings with the best AUC on held-out folds."""

    def held_out_auc(settings: SvmSettings) -> float:
        decisions = np.zeros(len(truth))
        for seen, unseen in splits(folds, truth):
            decisions[unseen] = fit_svm(features[seen], truth[seen], settings).decide(
                features[unseen]
            )
        return auc(truth, decisions)

    return max((SvmSettings(*point) for point in product(COSTS, GAMMAS)), key=held_out_auc)


def fit_svm(features: Array, truth: Mask, settings: SvmSettings, *, balanced: bool = True) -> Svm:
    mean, spread = features.mean(axis=0), features.std(axis=0)
    scale = np.sqrt(settings.gamma / features.shape[1]) / np.where(spread > 1e-6, spread, np.inf)
    # Rounded before fitting, so that the stored vectors are exactly those that were fitted.
    scaled = ((features - mean) * scale).astype(np.float16)
    machine = SVC(C=settings.cost, gamma=1.0, class_weight="balanced" if balanced else None)
    machine.fit(scaled.astype(float), truth)
    return Svm(
        mean.astype(np.float32),
        scale.astype(np.float32),
        scaled[machine.support_],
        machine.dual_coef_[0].astype(np.float32),
        float(machine.intercept_[0]),
    )
