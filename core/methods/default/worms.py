"""Worms: the network's map proposes, Wu's stages measure, and RUSBoost weighs both."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Array
from core.labels import WORMS, Label
from core.methods.default.network.outputs import WORM_CELLS
from core.methods.default.network.regions import Region, propose
from core.methods.default.network.runtime import Reading
from core.methods.paper.hookworm import SIZE
from core.study import Frame

_CLEAR = 0.0
"""A frame's second region must be likelier than not, or every speck would count as a worm."""


@dataclass(frozen=True, eq=False)
class Proposal:
    region: Region
    """In pixels of a view of Wu's size."""
    logit: float


def proposals(reading: Reading, label: Label, gate: float) -> list[Proposal]:
    """None below the gate. The best has the frame's logit, and any other its own."""
    kind = WORMS.index(label)
    logit = float(reading.worms[kind])
    if logit < gate:
        return []
    best, *others = propose(reading.maps[kind], SIZE, cells=WORM_CELLS[kind])
    return [
        Proposal(best, logit),
        *(
            Proposal(region, min(region.logit, logit))
            for region in others
            if region.logit >= _CLEAR
        ),
    ]


def region_features(frame: Frame, proposed: Sequence[Proposal]) -> Array:
    """Both kinds of evidence, one row a proposal."""
    from core.methods.paper.hookworm.measures import measure_region

    view, field = frame.view(SIZE), frame.field.mask(SIZE)
    return np.array(
        [
            [
                one.logit,
                one.region.mean,
                one.region.area,
                *measure_region(view, field, one.region.centre_line, one.region.area),
            ]
            for one in proposed
        ]
    )


def weighed(proposed: Sequence[Proposal], votes: Array) -> list[Proposal]:
    """The proposals with RUSBoost's weighted votes in their logits, best first.

    A vote only raises, so that no measured region falls below those that the gate kept out.
    """
    moved = [
        Proposal(one.region, one.logit + vote) for one, vote in zip(proposed, votes, strict=True)
    ]
    return sorted(moved, key=lambda one: -one.logit)
