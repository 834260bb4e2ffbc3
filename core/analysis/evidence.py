"""What analysis learns from one frame alone."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from core.arrays import Array, Points
from core.labels import Label


class Status(IntEnum):
    PENDING = 0
    """Not analysed yet."""
    OK = 1
    NOT_ASSESSABLE = 2
    """Black, washed out or outside the body: it keeps its scores but shows no label."""
    UNREADABLE = 3
    OUTSIDE = 4
    """Filmed outside the body, by a learnt model's judgement. It shows no label either."""


EVIDENCE = np.dtype(
    [
        ("status", "u1"),
        # 0 to 1 for each label; NaN where the method gives none.
        ("scores", "<f4", len(Label)),
        # What each label's HMM observes besides the score: the SVMs' answers as one symbol.
        ("symbols", "u1", len(Label)),
        # Where each score comes from, as x and y in the frame's own pixels; NaN where unknown.
        ("places", "<f2", (len(Label), 2)),
        # The share of the mucosa that can be judged, 0 to 1; NaN where the method gives none.
        ("visibility", "<f4"),
        # The mucosa's own colour, RGB.
        ("colour", "u1", 3),
        # How far the region that changed most differs from the frame before, 0 to 1.
        ("change", "<f4"),
        # The chance that it was filmed outside the body; NaN where the model has not learnt that.
        ("outside", "<f2"),
        # The clock that is burnt into the frame, in seconds; NaN where none was read.
        ("clock", "<f4"),
    ]
)


def blank_evidence(frames: int) -> Array:
    """One ``EVIDENCE`` row for each frame, all pending."""
    rows = np.zeros(frames, EVIDENCE)
    for field in ("scores", "places", "visibility", "change", "outside", "clock"):
        rows[field] = np.nan
    return rows


@dataclass(frozen=True, eq=False)
class Candidate:
    """A region that may be a worm, in the frame's own pixels."""

    label: Label
    score: float
    outline: Points
    centre_line: Points


@dataclass(frozen=True, eq=False)
class Examined:
    """The evidence from a run of frames."""

    rows: Array
    """One ``EVIDENCE`` row a frame."""
    candidates: tuple[tuple[Candidate, ...], ...]
    """For each frame, the candidates worth drawing, best first."""
