"""The default method, from a frame to its evidence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from core.analysis.evidence import Candidate, Examined, blank_evidence
from core.analysis.method import MethodName
from core.arrays import Array, Mask
from core.calibration import SENSITIVITY_REACH, log_odds_of, logistic
from core.labels import DISEASES, WORMS, Label, columns
from core.methods.default.lane import Lane
from core.methods.default.network.outputs import SIZE, VISIBILITY
from core.methods.default.network.reading import label_logits, label_places
from core.methods.default.network.runtime import Network, Reading
from core.methods.default.worms import Proposal, proposals, region_features, weighed
from core.methods.files import open_model, write_model
from core.methods.paper.hookworm import SIZE as WU_SIZE
from core.methods.paper.hookworm.rusboost import Trees
from core.methods.paper.synopsis.classifier import decide
from core.methods.paper.synopsis.descriptors import describe
from core.methods.paper.synopsis.hmm import encode
from core.study import Frame

_DISEASES = columns(DISEASES)
_VETO = 4.0
"""How steeply a worm's score lowers ``normal``. Far below its threshold it is only noise."""


@dataclass(frozen=True, eq=False)
class DefaultMethod:
    """Scores are shifted so that 0.5 is each label's threshold, and so compare across labels."""

    network: Network
    lanes: Mapping[Label, Lane]
    """A label that the training frames lacked has no lane, and no score."""
    trees: Trees | None
    trees_weight: float
    """How far RUSBoost's vote, from none to all, raises a hookworm's logit."""
    groups: frozenset[str]
    """The groups that it was trained or tuned on."""
    missed: Mapping[Label, float] = field(default_factory=dict)
    version: str = ""

    @property
    def name(self) -> MethodName:
        return MethodName.DEFAULT

    def examine(self, frames: Sequence[Frame]) -> Examined:
        rows = blank_evidence(len(frames))
        logits = np.zeros((len(frames), len(Label)), np.float32)
        proposed = []
        for frame, row, row_logits in zip(frames, rows, logits, strict=True):
            reading = self.network.read(frame.view(SIZE))
            row_logits[:] = label_logits(reading)
            row["places"] = frame.field.to_frame(label_places(reading), SIZE)
            row["visibility"] = logistic(reading.channels[VISIBILITY])
            proposed.append(self._worms(frame, reading, row_logits))
        rows["symbols"] = self._symbols(frames)
        rows["scores"] = self.scores(logits, rows["symbols"])
        return Examined(rows, tuple(map(self._candidates, frames, proposed, strict=True)))

    def scores(self, logits: Array, symbols: Array) -> Array:
        """Every label's score, from (frames, labels) of the network's logits and SVMs' symbols."""
        scores = np.full(logits.shape, np.nan, np.float32)
        for label, lane in self.lanes.items():
            scores[:, label.column] = lane.score(logits[:, label.column], symbols[:, label.column])
        debris = scores[:, Label.EXTRANEOUS.column]
        np.fmax(debris, scores[:, Label.FOREIGN_BODY.column], out=debris)
        # The network's `normal` knows nothing of worms.
        worms = np.nan_to_num(scores[:, columns(WORMS)])
        scores[:, Label.NORMAL.column] *= logistic(-_VETO * log_odds_of(worms)).prod(axis=1)
        return scores

    def track(self, rows: Array, *, ordered: bool, sensitivity: float = 0.0) -> Mask:
        shown = np.zeros((len(rows), len(Label)), bool)
        for label, lane in self.lanes.items():
            if label is label.lane and label is not Label.NORMAL:
                shown[:, label.column] = lane.track(
                    rows["scores"][:, label.column],
                    ordered=ordered,
                    sensitivity=sensitivity if label in DISEASES else 0.0,
                )
        shown[:, Label.NORMAL.column] = ~shown[:, _DISEASES].any(axis=1)
        return shown

    def save(self, folder: Path) -> None:
        """Write all but the networks, which training has exported to the same place."""
        parts: dict[str, Any] = {"trees": self.trees} if self.trees else {}
        for label, lane in self.lanes.items():
            parts |= lane.parts(label)
        description = {
            "labels": list(self.lanes),
            "with_svms": [label for label, lane in self.lanes.items() if lane.svms],
            "trees_weight": self.trees_weight,
            "missed": self.missed,
            "groups": sorted(self.groups),
        }
        write_model(folder / MethodName.DEFAULT, parts, description)

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Load from a model folder, which holds this method's files under ``default``."""
        with open_model(folder / MethodName.DEFAULT) as files:
            said = files.description
            return cls(
                Network(folder / MethodName.DEFAULT),
                {
                    label: Lane.load(files, label, with_svms=label in said["with_svms"])
                    for label in map(Label, said["labels"])
                },
                files.part("trees", Trees) if said["trees_weight"] else None,
                said["trees_weight"],
                frozenset(said["groups"]),
                {Label(name): share for name, share in said["missed"].items()},
                files.digest,
            )

    def _worms(self, frame: Frame, reading: Reading, logits: Array) -> dict[Label, list[Proposal]]:
        """Each kind of worm's proposals. RUSBoost's verdict on hookworms goes into ``logits``."""
        hookworm, large = WORMS
        found = proposals(reading, hookworm, self._lowest_flagged(hookworm) - self.trees_weight)
        if found and self.trees:
            votes = self.trees.vote(region_features(frame, found))
            found = weighed(found, self.trees_weight * votes)
            logits[hookworm.column] = found[0].logit
        return {hookworm: found, large: proposals(reading, large, self._lowest_flagged(large))}

    def _lowest_flagged(self, label: Label) -> float:
        """The lowest logit that any sensitivity flags."""
        return self.lanes[label].threshold.logit - SENSITIVITY_REACH

    def _candidates(
        self, frame: Frame, proposed: Mapping[Label, list[Proposal]]
    ) -> tuple[Candidate, ...]:
        """The proposals that some sensitivity would flag, best first."""
        candidates = [
            Candidate(
                label,
                float(logistic(np.array(one.logit - self.lanes[label].threshold.logit))),
                frame.field.to_frame(one.region.outline, WU_SIZE),
                frame.field.to_frame(one.region.centre_line, WU_SIZE),
            )
            for label, found in proposed.items()
            for one in found
            if one.logit >= self._lowest_flagged(label)
        ]
        return tuple(sorted(candidates, key=lambda candidate: -candidate.score))

    def _symbols(self, frames: Sequence[Frame]) -> Array:
        symbols = np.zeros((len(frames), len(Label)), np.uint8)
        listening = {label: lane.svms for label, lane in self.lanes.items() if lane.svms}
        if listening and frames:
            descriptors = np.array([describe(frame) for frame in frames])
            for label, svms in listening.items():
                symbols[:, label.column] = encode(decide(svms, descriptors) > 0)
        return symbols
