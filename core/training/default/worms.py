"""Training the RUSBoost that weighs the network's proposals, and deciding how far to heed it."""

import numpy as np

from core.arrays import Array, Mask
from core.labels import Label
from core.methods.default.network.outputs import MAP_SIZE
from core.methods.default.network.runtime import Network
from core.methods.default.worms import Proposal, proposals, region_features
from core.methods.paper.hookworm import SIZE as WU_SIZE
from core.methods.paper.hookworm.rusboost import Trees
from core.study import Frame
from core.training.metrics import auc, threshold_flagging
from core.training.network.batches import Batches, Mixture
from core.training.progress import OnProgress, each
from core.training.rusboost import NothingLearnt, fit_rusboost

MIXTURE = Mixture(
    plain=30, alarming=20, drawn=2, drawn_large=0, real=5, transplanted=3, seams=0, drawn_guts=0
)
GATE = -5.0
"""In training, regions are measured above this logit, which is well below any threshold."""
WEIGHTS = (0.5, 1.0)
"""A greater one gains under 0.001 of AUC, and has Wu's stages run on several times the frames."""
_ROUNDS = 60


def fit_trees(
    network: Network,
    batches: Batches,
    alarms: Array,
    *,
    steps: int,
    on_progress: OnProgress,
) -> Trees | None:
    """Learn from the proposals in training pictures. None if nearly all are right, or wrong."""

    def judged(step: int) -> list[tuple[Array, bool]]:
        batch = batches.draw(np.random.default_rng(step), alarms)
        rows = []
        for view, maps, worms in zip(batch.views, batch.maps, batch.worms, strict=True):
            found = proposals(network.read(view), Label.HOOKWORM, GATE)
            # In a worm frame, a proposal off the traced bodies may be a worm that was not traced.
            found = [one for one in found if worms[0] == 0 or _lies_on(one, maps[0])]
            rows += [(row, worms[0] != 0) for row in region_features(Frame.of(view), found)]
        return rows

    rows = [
        row for some in each(judged, range(steps), "Measuring worms", on_progress) for row in some
    ]
    truth = np.array([on_worm for _, on_worm in rows], bool)
    if truth.all() or not truth.any():
        return None
    try:
        return fit_rusboost(np.array([features for features, _ in rows]), truth, rounds=_ROUNDS)
    except NothingLearnt:
        return None


def best_weight(weighed: dict[float, Array], worms: Mask, normal: Mask) -> float:
    """The weight that does best on held-out frames, given their logits under each and under 0.

    A weight must find as many worms as the map alone does, and rank them as well.
    """
    if not worms.any():
        return 0.0
    rows = worms | normal

    def figures(weight: float) -> tuple[float, float]:
        logits = weighed[weight]
        found = logits[worms] >= threshold_flagging(logits[normal], 0.01)
        return float(found.mean()), auc(worms[rows], logits[rows])

    no_worse = [weight for weight in weighed if np.greater_equal(figures(weight), figures(0)).all()]
    return max(no_worse, key=figures)


def _lies_on(proposal: Proposal, worm_map: Array) -> bool:
    cells = (proposal.region.centre_line + 0.5) * MAP_SIZE / WU_SIZE
    x, y = cells.astype(int).clip(0, MAP_SIZE - 1).T
    return bool(worm_map[y, x].mean() > 0.4)
