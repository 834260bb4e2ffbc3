"""The default method as model files of format 1 describe it, so that they give what they gave.

Each label has its own threshold and HMM, which may heed Zhao's SVMs. RUSBoost may vote on Wu's
measures of each proposed hookworm.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from core.analysis.evidence import Examined, blank_evidence
from core.analysis.method import FindMarks, MethodName
from core.arrays import Array, Mask
from core.calibration import SENSITIVITY_REACH, logistic
from core.labels import DISEASES, WORMS, Label, columns
from core.methods.default.implied_scores import settle_scores
from core.methods.default.lanes import smoothed_lane
from core.methods.default.network.outputs import FORMAT_1, VISIBILITY
from core.methods.default.network.reading import channel, label_logits, label_places
from core.methods.default.network.runtime import Network, Reading
from core.methods.default.worms import WormProposal, candidates, proposals
from core.methods.model_files import ModelFiles, Seen
from core.methods.paper.hookworm import SIZE as WU_SIZE
from core.methods.paper.hookworm.measures import measure_region
from core.methods.paper.hookworm.rusboost import Trees
from core.methods.paper.synopsis.classifier import svm_decisions
from core.methods.paper.synopsis.descriptors import DESCRIPTORS, describe
from core.methods.paper.synopsis.hmm import Hmm, encode
from core.methods.paper.synopsis.svm import Svm
from core.study import Frame

_BREAK_TRUST = 0.5


@dataclass(frozen=True, eq=False)
class Format1Method:
    network: Network
    thresholds: Mapping[Label, float]
    hmms: Mapping[Label, Hmm]
    svms: Mapping[Label, tuple[Svm, ...]]
    trees: Trees | None
    trees_weight: float
    """How far RUSBoost's vote, from none to all, raises a hookworm's logit."""
    seen: Seen
    missed: Mapping[Label, float]
    version: str

    name = MethodName.DEFAULT

    @classmethod
    def of(cls, files: ModelFiles) -> Self:
        said = files.description
        labels = [Label(name) for name in said["labels"]]
        return cls(
            Network(files.folder, FORMAT_1),
            {label: float(files.arrays[f"{label}.threshold.logit"]) for label in labels},
            {label: files.part(f"{label}.hmm", Hmm) for label in labels},
            {
                Label(label): tuple(files.part(f"{label}.{name}", Svm) for name in DESCRIPTORS)
                for label in said["with_svms"]
            },
            files.part("trees", Trees) if said["trees_weight"] else None,
            said["trees_weight"],
            files.seen,
            files.missed,
            files.digest,
        )

    def examine(self, frames: Sequence[Frame], marks: FindMarks | None = None) -> Examined:
        rows, worms = blank_evidence(len(frames)), []
        for frame, row in zip(frames, rows, strict=True):
            reading = self.network.read(frame.view(FORMAT_1.size))
            logits = label_logits(FORMAT_1, reading, break_trust=_BREAK_TRUST)
            row["places"] = frame.field.to_frame(label_places(FORMAT_1, reading), FORMAT_1.size)
            row["visibility"] = logistic(np.array(channel(FORMAT_1, reading, VISIBILITY)))
            found = {worm: self._proposals(frame, reading, worm) for worm in WORMS}
            for best in found[Label.HOOKWORM][:1]:
                logits[Label.HOOKWORM.column] = best.logit
            worms.append(candidates(frame, found, self.thresholds))
            symbols = self._symbols(frame)
            for label, threshold in self.thresholds.items():
                evidence = self.hmms[label].evidence(np.array(symbols.get(label, 0)))
                row["scores"][label.column] = logistic(logits[label.column] + evidence - threshold)
        settle_scores(rows["scores"], faintest_worm=-np.inf)
        return Examined(rows, tuple(worms))

    def track(self, rows: Array, *, ordered: bool, sensitivity: float = 0.0) -> Mask:
        shown = np.zeros((len(rows), len(Label)), bool)
        for label, hmm in self.hmms.items():
            if label is label.lane and label is not Label.NORMAL:
                shown[:, label.column] = smoothed_lane(
                    rows["scores"][:, label.column],
                    hmm,
                    ordered=ordered,
                    sensitivity=sensitivity if label in DISEASES else 0.0,
                )
        shown[:, Label.NORMAL.column] = ~shown[:, columns(DISEASES)].any(axis=1)
        return shown

    def _proposals(self, frame: Frame, reading: Reading, worm: Label) -> list[WormProposal]:
        """A worm's proposals, best first. RUSBoost's vote can only raise a hookworm's logit."""
        trees = self.trees if worm is Label.HOOKWORM else None
        lowest = self.thresholds[worm] - SENSITIVITY_REACH - (self.trees_weight if trees else 0)
        found = proposals(reading, worm, lowest)
        if not (found and trees):
            return found
        view, field = frame.view(WU_SIZE), frame.field.mask(WU_SIZE)
        features = [
            [
                *(one.logit, one.region.mean, one.region.area),
                *measure_region(view, field, one.region.centre_line, one.region.area),
            ]
            for one in found
        ]
        votes = self.trees_weight * trees.vote(np.array(features))
        voted = (
            WormProposal(one.region, one.logit + vote)
            for one, vote in zip(found, votes, strict=True)
        )
        return sorted(voted, key=lambda one: -one.logit)

    def _symbols(self, frame: Frame) -> dict[Label, int]:
        if not self.svms:
            return {}
        described = describe(frame)[None]
        return {
            label: encode(svm_decisions(svms, described) > 0)[0]
            for label, svms in self.svms.items()
        }
