"""Running a method over labelled frames."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.analysis import Analysis, Method, summarise
from core.analysis.evidence import blank_evidence
from core.analysis.examine import examine_camera
from core.analysis.results import pack_candidates
from core.arrays import Array, Mask
from core.labels import DISEASES, LESIONS, Label, columns
from core.manifests.frames import read_frames
from core.manifests.manifest import Sample, sequences
from core.progress import OnProgress, each
from core.study import Frame
from core.training.labelled_frames import Labelled
from core.training.metrics import Confusion

_BATCH = 100


@dataclass(frozen=True, eq=False)
class Recording:
    """One group's labelled sequences, played one after another as a study."""

    positions: Array
    """Where each of its frames lies among the trial's samples."""
    analysis: Analysis


@dataclass(frozen=True, eq=False)
class Trial(Labelled):
    """A method's answers, as (frames, labels). A score is NaN where it gave none."""

    scores: Array
    shown: Mask
    stills: Recording | None = None
    """The frames that are in no sequence, where the method's whole evidence was kept."""
    recordings: Sequence[Recording] = ()

    def flagged_for(self, label: Label) -> Mask:
        """A bleed, polyp or lesion is found if it is flagged as any of them."""
        return self.shown[:, columns(LESIONS if label in LESIONS else [label])].any(axis=1)

    def missed(self) -> dict[Label, float]:
        """For each disease that was tried, the share of its frames that were not flagged."""
        shares = {}
        for label in DISEASES:
            scored = ~np.isnan(self.scores[:, label.column])
            counts = Confusion.of(self.showing(label)[scored], self.flagged_for(label)[scored])
            if counts.positives:
                shares[label] = round(1 - counts.sensitivity, 3)
        return shares


def try_method(method: Method, samples: Sequence[Sample], on_progress: OnProgress) -> Trial:
    """Each group's sequences are analysed as one video, and the rest as unrelated stills."""
    by_group = defaultdict[str, list[int]](list)
    for run in sorted(
        sequences(samples), key=lambda run: (samples[run[0]].path, samples[run[0]].index)
    ):
        by_group[samples[run[0]].group] += run
    alone = [position for position, sample in enumerate(samples) if sample.sequence is None]
    order = [position for positions in (*by_group.values(), alone) for position in positions]
    rows, candidates = _examined(method, samples, order, on_progress)

    def recording(positions: list[int], *, stills: bool) -> Recording:
        packed = {at: candidates[one] for at, one in enumerate(positions) if candidates[one]}
        analysis = Analysis(method.name, method.version, stills, rows[positions], (0,), packed)
        return Recording(np.array(positions), analysis)

    videos = [recording(positions, stills=False) for positions in by_group.values()]
    stills = recording(alone, stills=True) if alone else None
    shown = np.zeros((len(samples), len(Label)), bool)
    for one in filter(None, [*videos, stills]):
        shown[one.positions] = summarise(one.analysis, method).lanes
    return Trial(samples, rows["scores"], shown, stills, videos)


def _examined(
    method: Method, samples: Sequence[Sample], order: Sequence[int], on_progress: OnProgress
) -> tuple[Array, dict[int, bytes]]:
    """Each sample's evidence and packed candidates, with frames compared in the order given."""
    rows, candidates = blank_evidence(len(samples)), dict[int, bytes]()

    def examine(start: int) -> None:
        positions = order[start : start + _BATCH]
        before = list(read_frames([samples[order[start - 1]]])) if start else [Frame(0, None)]
        examined = examine_camera(
            method, [*before, *read_frames(samples[one] for one in positions)]
        )
        rows[positions] = examined.rows
        candidates.update(zip(positions, map(pack_candidates, examined.candidates), strict=True))

    list(each(examine, range(0, len(order), _BATCH), "Scoring", on_progress))
    return rows, candidates
