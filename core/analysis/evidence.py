"""What analysis learns from one frame alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from core.analysis.features import FEATURES
from core.analysis.likeness import LIKENESS
from core.arrays import Array, Points
from core.labels import Label

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, in the frame's own pixels."""


class Status(IntEnum):
    PENDING = 0
    """Not analysed yet."""
    OK = 1
    NOT_ASSESSABLE = 2
    """Black, washed out, or in no colour of the gut: it keeps its scores but shows no label."""
    UNREADABLE = 3
    OUTSIDE = 4
    """Filmed outside the body, by a learnt model's judgement. It shows no label either."""


EVIDENCE = np.dtype(
    [
        ("status", "u1"),
        # 0 to 1 for each label; NaN where the method gives none.
        ("scores", "<f4", len(Label)),
        # The score for any bleeding, polyp or lesion, and where that lies; NaN if there is none.
        ("disease", "<f4"),
        ("box", "<f2", 4),
        ("likeness", LIKENESS),
        ("features", FEATURES),
        # What a unit's labels added to the log odds of any disease and of each worm.
        ("shifts", "<f4", 3),
        # A further type of finding that the unit taught, as its caption; empty if it shows none.
        ("type", "S16"),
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
        # Whether it is the frame before over again, as exports and screen recorders make them.
        ("repeat", "?"),
        # The chance that it was filmed outside the body; NaN where the model has not learnt that.
        ("outside", "<f2"),
        # The clock that is burnt into the frame, in seconds; NaN where none was read.
        ("clock", "<f4"),
    ]
)


ALL_EVIDENCE = EVIDENCE.names or ()
_NOT_FOR_EVENTS = ("features", "shifts", "visibility", "colour", "change", "outside")
FOR_EVENTS = tuple(name for name in ALL_EVIDENCE if name not in _NOT_FOR_EVENTS)
"""The evidence that lanes, events and tables are drawn from, which takes half the memory."""
_NAN_AT_FIRST = {"scores", "disease", "box", "places", "visibility", "change", "outside", "clock"}


def blank_evidence(*shape: int, kept: Sequence[str] = ALL_EVIDENCE) -> Array:
    """One ``EVIDENCE`` row for each frame, or for each frame and camera, all pending."""
    rows = np.zeros(shape, [(name, EVIDENCE[name]) for name in kept])
    for name in _NAN_AT_FIRST.intersection(kept):
        rows[name] = np.nan
    return rows


@dataclass(frozen=True, eq=False)
class Candidate:
    """A region that may be a worm, in the frame's own pixels."""

    label: Label
    score: float
    outline: Points
    centre_line: Points
    camera: int = 0


@dataclass(frozen=True, eq=False)
class Examined:
    """The evidence from a run of frames."""

    rows: Array
    """One ``EVIDENCE`` row a frame."""
    candidates: tuple[tuple[Candidate, ...], ...]
    """For each frame, the candidates worth drawing, best first."""
