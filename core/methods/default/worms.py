"""Worms: the regions that the networks' maps propose, as candidates in the frame."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from core.analysis.evidence import Candidate
from core.calibration import SENSITIVITY_REACH, logistic
from core.labels import WORMS, Label
from core.methods.default.network.outputs import WORM_CELLS
from core.methods.default.network.regions import Region, propose
from core.methods.default.network.runtime import Reading
from core.methods.paper.hookworm import SIZE
from core.study import Frame

_CLEAR = 0.0
"""A frame's second region must be likelier than not, or every speck would count as a worm."""


@dataclass(frozen=True, eq=False)
class WormProposal:
    region: Region
    """In pixels of a view of Wu's size."""
    logit: float


def proposals(reading: Reading, label: Label, lowest: float) -> list[WormProposal]:
    """The regions that may be this worm, best first; none if the frame's logit is too low.

    The best one gets the frame's logit, and any other its own.
    """
    kind = WORMS.index(label)
    logit = float(reading.worms[kind])
    if logit < lowest:
        return []
    best, *others = propose(reading.maps[kind], SIZE, cells=WORM_CELLS[kind])
    return [
        WormProposal(best, logit),
        *(
            WormProposal(region, min(region.logit, logit))
            for region in others
            if region.logit >= _CLEAR
        ),
    ]


def candidates(
    frame: Frame, proposed: Mapping[Label, list[WormProposal]], thresholds: Mapping[Label, float]
) -> tuple[Candidate, ...]:
    """The proposals that some sensitivity would flag, best first."""
    found = [
        Candidate(
            label,
            float(logistic(np.array(one.logit - thresholds[label]))),
            frame.field.to_frame(one.region.outline, SIZE),
            frame.field.to_frame(one.region.centre_line, SIZE),
        )
        for label, regions in proposed.items()
        for one in regions
        if one.logit >= thresholds[label] - SENSITIVITY_REACH
    ]
    return tuple(sorted(found, key=lambda candidate: -candidate.score))
