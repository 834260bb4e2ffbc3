"""Training the two-state HMMs by Baum–Welch, anchored to what is already known.

Labelled sequences hold almost no change of label, so left to itself Baum–Welch turns the states
into "whatever the classifiers tend to say", and flags more false frames.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from core.arrays import Array, Mask
from core.errors import VillusError
from core.labels import CONTENTS, Label
from core.methods.paper.synopsis.hmm import Hmm
from core.training.metrics import Confusion

TRANSITIONS = {
    # Counted in the label timelines of 80 whole studies (Galar, Le Floch et al. 2025).
    Label.BLEEDING: (0.0022, 0.983),
    Label.POLYP: (0.00032, 0.939),
    # Its five kinds: their chances of entering added, those of staying averaged by entry.
    Label.LESION: (0.00126, 0.950),
    # Left when any of those three is entered, and entered again as soon as they are left.
    Label.NORMAL: (0.03, 0.9962),
    # Stated, not counted: a stretch of twenty frames in every hundred or so.
    **dict.fromkeys(CONTENTS, (0.01, 0.95)),
}
"""A frame's chance of entering each label, and of staying in it."""

ANCHORS = (100.0, 10.0, 1.0)
"""The weights of the prior that are tried, as multiples of the number of frames."""
ROUNDS = 3


@dataclass(frozen=True, eq=False)
class Observed:
    """One sequence's symbols, from classifiers that were not trained on its fold."""

    symbols: Array
    truth: Mask
    known: Mask
    fold: int


def counted_hmm(
    chances: tuple[float, float],
    symbols: Array,
    truth: Mask,
    alphabet: int,
    weights: Array | None = None,
) -> Hmm:
    """The anchor: emissions counted from out-of-fold symbols, with stated transitions."""
    weights = np.ones(len(truth)) if weights is None else weights
    counts = np.array(
        [np.bincount(symbols[rows], weights[rows], alphabet) + 1.0 for rows in (~truth, truth)]
    )
    enter, stay = chances
    return Hmm(
        np.array([[1 - enter, enter], [1 - stay, stay]]), counts / counts.sum(axis=1, keepdims=True)
    )


def baum_welch(anchor: Hmm, sequences: Sequence[Array], weight: float) -> Hmm:
    """Re-estimate a model under Dirichlet priors worth ``weight`` times the sequences' frames."""
    lengths = [len(sequence) for sequence in sequences]
    frames = weight * sum(lengths)
    model = as_hmmlearn(anchor)
    model.transmat_prior = 1 + frames * anchor.transitions
    model.emissionprob_prior = 1 + frames * anchor.emissions
    # One round at a time: hmmlearn warns when the likelihood falls, as it may under a prior.
    for _ in range(ROUNDS):
        model.monitor_.history.clear()
        model.fit(np.concatenate(sequences).astype(int)[:, None], lengths)
    return Hmm(model.transmat_, model.emissionprob_)


def refined_hmm(anchor: Hmm, sequences: Sequence[Observed]) -> Hmm:
    """Loosen the anchor for as long as held-out sequences fare no worse under Baum–Welch."""
    folds = sorted({sequence.fold for sequence in sequences})
    if len(folds) < 2:
        return anchor
    before = _confusion(dict.fromkeys(folds, anchor), sequences)
    kept = None
    for weight in ANCHORS:
        models = {
            fold: baum_welch(anchor, [one.symbols for one in sequences if one.fold != fold], weight)
            for fold in folds
        }
        after = _confusion(models, sequences)
        if after.found < before.found or after.false_alarms > before.false_alarms:
            break
        kept = weight
    return anchor if kept is None else baum_welch(anchor, [one.symbols for one in sequences], kept)


def as_hmmlearn(hmm: Hmm) -> Any:
    """The same model as a ``CategoricalHMM``, set to learn for one round at a time."""
    try:
        from hmmlearn.hmm import CategoricalHMM
    except ImportError:
        raise VillusError(
            "Fitting the HMMs needs hmmlearn. Install Villus with its 'fit' extra."
        ) from None
    model = CategoricalHMM(
        2,
        n_features=hmm.emissions.shape[1],
        n_iter=1,
        params="te",
        init_params="",
        implementation="scaling",
    )
    model.startprob_, model.transmat_, model.emissionprob_ = (
        hmm.start,
        hmm.transitions,
        hmm.emissions,
    )
    return model


def _confusion(models: dict[int, Hmm], sequences: Sequence[Observed]) -> Confusion:
    return Confusion.of(
        np.concatenate([one.truth[one.known] for one in sequences]),
        np.concatenate([models[one.fold].decode(one.symbols)[one.known] for one in sequences]),
    )
