"""Two video streams, one from each end of a capsule, side by side in one picture."""

from collections.abc import Iterator
from functools import cached_property

import cv2
import numpy as np

from core.arrays import Array, Pixels
from core.study.file_clip import FileClip
from core.study.released import GONE, Point
from core.study.source import Cursor
from core.study.video.clip import Video

_OFF = -1
"""In place of a camera's index, before it starts or after it ends. Its pane is then black."""


class TwoCameras(FileClip):
    """Every picture of both cameras is shown. Camera 1 is on the left."""

    def __init__(self, left: Video, right: Video) -> None:
        super().__init__(left.stored)
        self._videos = left, right
        self._times, self._pairs = _in_step(left, right)
        self.frame_count = len(self._pairs)
        self.missing_frames = max(left.missing_frames, right.missing_frames)
        (width, height), (other_width, other_height) = (
            video.track.geometry.shown_size for video in self._videos
        )
        self.panes = (0, 0, width, height), (width, 0, width + other_width, other_height)

    def cursor(self) -> Cursor:
        return _SideBySide(self._videos, self._pairs, self.panes)

    def key_frame_before(self, index: int) -> int:
        own = int(self._pairs[index, 0])
        if own == _OFF:
            return 0
        return int(self._left_places[self._videos[0].key_frame_before(own)])

    @cached_property
    def timestamps(self) -> Array | None:
        return self._videos[0].timestamps if self._times is None else self._times - self._times[0]

    def samples(self) -> Iterator[int]:
        return (int(self._left_places[own]) for own in self._videos[0].samples())

    def released_indices(self) -> Array:
        own = self._videos[0].released_indices()
        return np.where(own == GONE, GONE, self._left_places[own])

    def from_released(self, index: int, point: Point) -> Point:
        return self._videos[0].from_released(index, point)

    @cached_property
    def _left_places(self) -> Array:
        """The first frame that shows each of camera 1's pictures."""
        own, places = np.unique(self._pairs[:, 0], return_index=True)
        return places[own != _OFF]


def _in_step(left: Video, right: Video) -> tuple[Array | None, Array]:
    """Each frame's time, where that was needed, and which picture of each camera it shows.

    Cameras with as many pictures took them in pairs. Otherwise each picture stands beside the
    other camera's nearest in time, so camera 1's is repeated only where camera 2 took more.
    """
    counts = left.frame_count, right.frame_count
    if counts[0] == counts[1]:
        return None, np.arange(counts[0]).repeat(2).reshape(-1, 2)
    ours, theirs = left.track.times, right.track.times
    if ours is None or theirs is None:
        indices = np.arange(max(counts))[:, None]
        return None, np.where(indices < counts, indices, _OFF)
    partners = _nearest(ours, theirs)
    alone = np.setdiff1d(np.arange(counts[1]), partners)
    own = np.append(np.arange(counts[0]), _nearest(theirs, ours)[alone])
    times = np.append(ours, theirs[alone])
    order = np.argsort(times, kind="stable")
    return times[order], np.column_stack([own, np.append(partners, alone)])[order]


def _nearest(times: Array, others: Array) -> Array:
    """For each time, the index of the nearest of some others, if it lies within their span."""
    step = np.median(np.diff(others)) if len(others) > 1 else 0
    # A tie goes to the earlier, which a player would still be showing.
    nearest = np.searchsorted((others[1:] + others[:-1]) / 2 + 1e-6, times)
    within = (times >= others[0] - step / 2) & (times < others[-1] + step - 1e-6)
    return np.where(within, nearest, _OFF)


class _SideBySide:
    def __init__(
        self, videos: tuple[Video, Video], pairs: Array, panes: tuple[tuple[int, ...], ...]
    ) -> None:
        self._cursors = [video.cursor() for video in videos]
        self._pairs, self._panes = pairs, panes

    def read(self, index: int, *, remember: bool = False) -> Pixels | None:
        """Both pictures side by side.

        None if either picture is damaged, so that the frame never passes for analysed.
        """
        *_, width, height = np.max(self._panes, axis=0)
        both = np.zeros((height, width, 3), np.uint8)
        for cursor, own, pane in zip(self._cursors, self._pairs[index], self._panes, strict=True):
            if own == _OFF:
                continue
            if (pixels := cursor.read(int(own), remember=remember)) is None:
                return None
            left, top, right, bottom = pane
            both[top:bottom, left:right] = cv2.resize(pixels, (right - left, bottom - top))
        return both

    def close(self) -> None:
        for cursor in self._cursors:
            cursor.close()
