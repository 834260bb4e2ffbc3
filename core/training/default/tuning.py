"""Building the default method around a trained network."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Array
from core.labels import WORMS, Label
from core.methods.default.method import DefaultMethod
from core.methods.default.network.outputs import SIZE
from core.methods.default.network.reading import BREAKS, label_logits
from core.methods.default.network.runtime import Network
from core.methods.default.worms import proposals, region_features, weighed
from core.methods.paper.hookworm.rusboost import Trees
from core.methods.paper.synopsis.classifier import Classifier
from core.methods.paper.synopsis.descriptors import describe
from core.study import Frame
from core.training.default.lanes import LEAST_GAIN, plain_lane, with_svms
from core.training.default.worms import GATE, WEIGHTS, best_weight
from core.training.frames import over_frames
from core.training.labelled import Labelled
from core.training.manifest import Sample
from core.training.paper.measurements import Measurements
from core.training.progress import OnProgress
from core.training.tables import Cell, Table

_HOOKWORM = Label.HOOKWORM.column


def described(samples: Sequence[Sample], on_progress: OnProgress) -> Measurements:
    descriptors = over_frames(lambda _, frame: describe(frame), samples, "Describing", on_progress)
    return Measurements(samples, np.array(descriptors), [None] * len(samples))


@dataclass(frozen=True, eq=False)
class Tuner:
    """All that the method is built from, besides its network."""

    training: Labelled
    tuning: Measurements
    classifiers: Mapping[Label, Classifier]
    trees: Trees | None

    def tune(
        self, network: Network, on_progress: OnProgress, weight: float | None = None
    ) -> tuple[DefaultMethod, Table]:
        """The method, and what its parts were worth. RUSBoost's weight is chosen unless given."""
        weights = (0.0, *WEIGHTS) if weight is None else (weight,)
        answers = over_frames(
            lambda _, frame: self._logits(network, frame, weights),
            self.tuning.samples,
            "Setting thresholds",
            on_progress,
        )
        logits = np.array([labels for labels, _ in answers])
        hookworm = dict(zip(weights, np.array([worms for _, worms in answers]).T, strict=True))
        if weight is None:
            worms, normal = map(self.tuning.showing, (Label.HOOKWORM, Label.NORMAL))
            weight = best_weight(hookworm, worms, normal)
        logits[:, _HOOKWORM] = hookworm[weight]

        lanes = {label: plain_lane(label, self.tuning, logits) for label in self._learnt()}
        worth: list[list[Cell]] = []
        for label, classifier in self.classifiers.items():
            lanes[label], areas = with_svms(lanes[label], label, classifier, self.tuning, logits)
            worth.append([label, *areas, "kept" if lanes[label].svms else "dropped"])
        groups = frozenset(self.training.groups.tolist() + self.tuning.groups.tolist())
        trees = self.trees if weight else None
        return DefaultMethod(network, lanes, trees, weight, groups), Table(
            "The parts of the synopsis, as AUC on the tuning groups",
            ["Label", "SVMs", "Network", "Gain from both", "The SVMs are"],
            worth,
            f"The SVMs are kept where they surely add {LEAST_GAIN}. "
            f"RUSBoost's weight is {weight:g}.",
        )

    def _learnt(self) -> list[Label]:
        """Worms are drawn where there are none, and an ulcer and an erosion are both a break."""
        learnt = {*WORMS, *(label for label in Label if self.training.showing(label).any())}
        if learnt & set(BREAKS):
            learnt.update(BREAKS)
        return [label for label in Label if label in learnt]

    def _logits(
        self, network: Network, frame: Frame, weights: Sequence[float]
    ) -> tuple[Array, list[float]]:
        """A frame's logits, and its hookworm logit under each of RUSBoost's weights."""
        reading = network.read(frame.view(SIZE))
        logits = label_logits(reading)
        found = proposals(reading, Label.HOOKWORM, GATE)
        if not (found and self.trees):
            return logits, [logits[_HOOKWORM]] * len(weights)
        votes = self.trees.vote(region_features(frame, found))
        return logits, [weighed(found, weight * votes)[0].logit for weight in weights]
