"""What a pass over a study has found so far."""

import struct
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from core.analysis.evidence import Candidate, Status
from core.analysis.method import MethodName
from core.arrays import Array, Mask
from core.labels import Label
from core.spans import spans_of
from core.study import trusted_times

SURELY_INSIDE = 0.02
"""The chance of being outside the body below which a frame may be shown anonymously."""
BRIEFLY_INSIDE = 10
"""No more frames than this, between two runs outside the body, were filmed outside it too."""
_LABELS = tuple(Label)
_HEADER = struct.Struct("<BBfII")  # Label, camera, score, points in the outline and centre line.
_POINT = np.dtype(("<f4", 2))


@dataclass(frozen=True, eq=False)
class Batch:
    """The evidence from a few consecutive frames: what a worker returns and the store keeps."""

    start: int
    rows: Array
    """(frames, cameras)"""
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
    """One ``EVIDENCE`` row a frame, from the first camera."""
    clip_starts: tuple[int, ...] = (0,)
    packed_candidates: Mapping[int, bytes] = field(default_factory=dict, repr=False)
    """Packed, since a study's candidates would take several times the memory as objects."""
    second_rows: Array | None = None
    """The second camera's, in a study of two."""

    @property
    def camera_rows(self) -> tuple[Array, ...]:
        return (self.rows,) if self.second_rows is None else (self.rows, self.second_rows)

    @property
    def complete(self) -> bool:
        return not self.frames_that_are(Status.PENDING).any()

    @property
    def inside_body(self) -> Mask:
        """The frames that a learnt model is sure were filmed inside the body."""
        inside = [
            (self.assessable(camera) & (rows["outside"] < SURELY_INSIDE))
            | (rows["status"] == Status.UNREADABLE)
            for camera, rows in enumerate(self.camera_rows)
        ]
        return np.all(inside, axis=0) & self.frames_that_are(Status.OK)

    @property
    def clock(self) -> Array:
        """The clock that is burnt into each frame, in seconds; NaN where it is unknown."""
        read = self.rows["clock"]
        return read.astype(float) if self.stills else trusted_times(read, self.clip_starts)

    def with_rows(self, changed: Callable[[Array], Array]) -> Analysis:
        """The same analysis, with each camera's evidence put through a function."""
        second = None if self.second_rows is None else changed(self.second_rows)
        return replace(self, rows=changed(self.rows), second_rows=second)

    def frames_that_are(self, status: Status) -> Mask:
        """Which frames have a status.

        With two cameras a frame is ``OK`` if either picture is, and otherwise has the first
        camera's status.
        """
        first, last = self.rows["status"], self.camera_rows[-1]["status"]
        return np.where(last == Status.OK, last, first) == status

    def assessable(self, camera: int) -> Mask:
        """The frames on which a camera's labels may be shown."""
        status = self.camera_rows[camera]["status"]
        usable: Mask = status == Status.OK
        lasting = [(one, end) for one, end in spans_of(status == Status.OUTSIDE) if end - one > 2]
        for (_, start), (stop, _) in () if self.stills else pairwise(lasting):
            usable[start:stop] &= stop - start > BRIEFLY_INSIDE
        return usable

    def candidates(self, index: int) -> tuple[Candidate, ...]:
        """The worm candidates on a frame, each camera's best first."""
        if self.rows["status"][index] == Status.PENDING:
            return ()
        return unpack_candidates(self.packed_candidates.get(index, b""))


def pack_candidates(candidates: Iterable[Candidate], camera: int = 0) -> bytes:
    return b"".join(
        _HEADER.pack(
            each.label.column, camera, each.score, len(each.outline), len(each.centre_line)
        )
        + np.asarray(each.outline, _POINT.base).tobytes()
        + np.asarray(each.centre_line, _POINT.base).tobytes()
        for each in candidates
    )


def unpack_candidates(packed: bytes) -> tuple[Candidate, ...]:
    candidates = []
    offset = 0
    while offset < len(packed):
        column, camera, score, outline, centre_line = _HEADER.unpack_from(packed, offset)
        points = np.frombuffer(packed, _POINT, outline + centre_line, offset + _HEADER.size)
        candidates.append(
            Candidate(_LABELS[column], score, points[:outline], points[outline:], camera)
        )
        offset += _HEADER.size + points.nbytes
    return tuple(candidates)
