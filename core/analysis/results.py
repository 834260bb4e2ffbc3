"""What a pass over a study has found so far."""

import struct
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from core.analysis.evidence import Candidate, Status
from core.analysis.method import MethodName
from core.arrays import Array, Mask
from core.labels import Label

SURELY_INSIDE = 0.1
"""The chance of being outside the body below which a frame may be shown anonymously."""
_LABELS = tuple(Label)
_HEADER = struct.Struct("<BfII")  # Label, score, points in the outline, points in the centre line.
_POINT = np.dtype(("<f4", 2))


@dataclass(frozen=True, eq=False)
class Batch:
    """The evidence from a few consecutive frames: what a worker returns and the store keeps."""

    start: int
    rows: Array
    packed_candidates: Mapping[int, bytes]
    """By frame index, for the frames that have any."""

    @property
    def stop(self) -> int:
        return self.start + len(self.rows)


@dataclass(frozen=True, eq=False)
class Analysis:
    """The evidence from a study, of which some frames may still be pending."""

    method: MethodName
    version: str
    stills: bool
    """The pictures are unrelated, so nothing is inferred from their order."""
    rows: Array
    """One ``EVIDENCE`` row a frame."""
    clip_starts: tuple[int, ...] = (0,)
    packed_candidates: Mapping[int, bytes] = field(default_factory=dict, repr=False)
    """Packed, since a study's candidates would take several times the memory as objects."""

    @property
    def complete(self) -> bool:
        return not self.frames_that_are(Status.PENDING).any()

    @property
    def inside_body(self) -> Mask:
        """The frames that a learnt model is sure were filmed inside the body."""
        return self.frames_that_are(Status.OK) & (self.rows["outside"] < SURELY_INSIDE)

    @property
    def clock(self) -> Array:
        """The clock that is burnt into each frame, in seconds; NaN where it is unknown."""
        return self.rows["clock"]

    def frames_that_are(self, status: Status) -> Mask:
        return self.rows["status"] == status

    def candidates(self, index: int) -> tuple[Candidate, ...]:
        """The worm candidates on a frame, best first."""
        if self.rows["status"][index] == Status.PENDING:
            return ()
        return unpack_candidates(self.packed_candidates.get(index, b""))


def pack_candidates(candidates: Iterable[Candidate]) -> bytes:
    return b"".join(
        _HEADER.pack(each.label.column, each.score, len(each.outline), len(each.centre_line))
        + np.asarray(each.outline, _POINT.base).tobytes()
        + np.asarray(each.centre_line, _POINT.base).tobytes()
        for each in candidates
    )


def unpack_candidates(packed: bytes) -> tuple[Candidate, ...]:
    candidates = []
    offset = 0
    while offset < len(packed):
        column, score, outline, centre_line = _HEADER.unpack_from(packed, offset)
        points = np.frombuffer(packed, _POINT, outline + centre_line, offset + _HEADER.size)
        candidates.append(Candidate(_LABELS[column], score, points[:outline], points[outline:]))
        offset += _HEADER.size + points.nbytes
    return tuple(candidates)
