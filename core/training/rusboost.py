"""Training RUSBoost on any features, and keeping it as arrays."""

import numpy as np
from imblearn.ensemble import RUSBoostClassifier
from sklearn.tree import DecisionTreeClassifier

from core.arrays import Array, Mask
from core.errors import VillusError
from core.methods.paper.hookworm.rusboost import LEAF, Trees

ROUNDS = 100
LEARNING_RATE = 0.1
"""At the library's 1.0 a deep tree's error soon passes a half, and boosting stops."""


class NothingLearnt(VillusError):
    """Not even the first tree did better than chance."""


def fit_rusboost(features: Array, truth: Mask, *, rounds: int = ROUNDS) -> Trees:
    """Boost deep trees, each on all of the rarer class and as many of the other."""
    try:
        return as_arrays(rusboost(rounds).fit(features, truth))
    except ValueError as error:
        if "worse than random" not in str(error):
            raise
        raise NothingLearnt("The worms are too few to learn from. Add frames of them.") from error


def rusboost(rounds: int) -> RUSBoostClassifier:
    tree = DecisionTreeClassifier(min_samples_leaf=2, max_features="sqrt")
    return RUSBoostClassifier(
        tree, n_estimators=rounds, learning_rate=LEARNING_RATE, random_state=0
    )


def as_arrays(ensemble: RUSBoostClassifier) -> Trees:
    trees = [estimator.tree_ for estimator in ensemble.estimators_]
    weights = ensemble.estimator_weights_[: len(trees)]
    roots = np.cumsum([0] + [tree.node_count for tree in trees[:-1]])
    features, values, children = [], [], []
    for tree, share, root in zip(trees, weights / weights.sum(), roots, strict=True):
        leaf = tree.children_left < 0
        features.append(np.where(leaf, LEAF, tree.feature))
        values.append(np.where(leaf, share * tree.value[:, 0].argmax(axis=1), tree.threshold))
        children.append(np.column_stack([tree.children_left, tree.children_right]) + root)
    return Trees(
        roots.astype(np.int32),
        np.concatenate(features).astype(np.int16),
        np.concatenate(values),
        np.concatenate(children).astype(np.int32),
    )
