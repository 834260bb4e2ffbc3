"""A video as a source of frames."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from core.arrays import Array
from core.spans import spread
from core.study.file_clip import FileClip
from core.study.released import GONE, Point
from core.study.source import Cursor, scattered
from core.study.video.cursor import VideoCursor
from core.study.video.track import VideoTrack

SYNTHETIC = "Synthetic study drawn by Villus"
"""The comment in a video's metadata that marks it as showing no patient."""


class Video(FileClip):
    """One stream of a file. ``first`` is the file's first, which the first release always read."""

    def __init__(self, track: VideoTrack, first: VideoTrack) -> None:
        super().__init__(track.file.stored)
        self.track, self._first = track, first
        self.frame_count = track.table.frame_count
        self.missing_frames = track.missing_frames

    def cursor(self) -> Cursor:
        return VideoCursor(self.track)

    def key_frame_before(self, index: int) -> int:
        table = self.track.table
        return int(table.group_starts[table.group_of(index)])

    @cached_property
    def timestamps(self) -> Array | None:
        times = self.track.times
        return None if times is None else times - times[0]

    def samples(self) -> Iterator[int]:
        """The frames in which to look for the field: key frames first, being quick to reach."""
        starts = self.track.table.group_starts
        starts = starts[starts < self.frame_count]
        yield from (int(starts[group]) for group in scattered(len(starts)) if group)
        if len(starts) < 64:
            yield from (2**power - 1 for power in range(self.frame_count.bit_length()))
            yield from spread(self.frame_count, 8)[1:]

    def released_indices(self) -> Array:
        indices = self._first.released_indices()
        # A small copy of the study has the same pictures, and a thumbnail has not.
        same = self._first.table.frame_count == self.frame_count
        return indices if same else np.full(len(indices), GONE)

    def from_released(self, index: int, point: Point) -> Point:
        x, y = self._first.geometry.from_released(point)
        then, now = self._first.geometry.shown_size, self.track.geometry.shown_size
        if then == now:
            return x, y
        return x * now[0] / max(1, then[0]), y * now[1] / max(1, then[1])
