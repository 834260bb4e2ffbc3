"""Reads a video at any frame, decoding no more than it must."""

from collections import OrderedDict
from collections.abc import Iterator
from contextlib import ExitStack

import av
import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import VideoReformatter

from core.arrays import Pixels
from core.study.errors import LONGEST_SIDE
from core.study.video.decoding import Decoder, Numbered
from core.study.video.seeking import Seeker
from core.study.video.starts import Starts
from core.study.video.track import VideoTrack

_REMEMBERED_PIXELS = 40_000_000
"""A group of 250 frames from most capsules, in 60 MB."""
_SEEK_COST = 8
"""A seek takes about as long as decoding this many frames."""


class VideoCursor:
    def __init__(self, track: VideoTrack) -> None:
        self._track, self._table = track, track.table
        self._open = ExitStack()
        self._opened: tuple[Seeker, Starts] | None = None
        self._reformatter = VideoReformatter()
        self._pictures: Iterator[Numbered] | None = None
        self._asked = 0
        self._ahead: Numbered = (-1, None)
        self._remembered: OrderedDict[int, VideoFrame] = OrderedDict()
        self._remembered_group = 0

    def read(self, index: int, *, remember: bool = False) -> Pixels | None:
        try:
            picture = self._remembered.get(index) or self._decode_to(index, remember)
            pixels = self._shown(picture) if picture else None
            if pixels is None:
                # FFmpeg meets a drive that has gone as it meets damage: as an early end.
                self._track.file.stored.check()
        except BaseException:
            self.close()  # The next read starts afresh, and works if the drive is back.
            raise
        return pixels

    def close(self) -> None:
        self._pictures = self._opened = None
        self._open.close()

    def _decode_to(self, index: int, remember: bool) -> VideoFrame | None:
        if self._opened is None:
            track = self._track
            stream = self._open.enter_context(track.file.stream(track.number))
            seeker = Seeker(track.file, stream, track.table)
            self._opened = seeker, Starts(seeker, track.starts)
        seeker, starts = self._opened
        if self._pictures is None or index < self._asked or self._is_worth_a_seek(index, starts):
            self._pictures = Decoder(seeker, starts).pictures(starts.group_for(index))
            self._ahead = (-1, None)
        self._asked = index
        while self._ahead[0] < index:
            self._ahead = next(self._pictures, (self._table.frame_count, None))
            if remember and self._ahead[1]:
                self._remember(self._ahead[0], self._ahead[1])
        return self._ahead[1] if self._ahead[0] == index else None

    def _remember(self, index: int, picture: VideoFrame) -> None:
        """Keep the frames of one group, so that stepping back need not decode it again."""
        group = self._table.group_of(index)
        if group != self._remembered_group:
            self._remembered.clear()
            self._remembered_group = group
        self._remembered[index] = picture
        while len(self._remembered) * picture.width * picture.height > _REMEMBERED_PIXELS:
            self._remembered.popitem(last=False)

    def _is_worth_a_seek(self, index: int, starts: Starts) -> bool:
        reach, firsts = self._ahead[0] + _SEEK_COST, self._table.group_starts
        return bool(
            index > reach
            and firsts[self._table.group_of(index)] > reach
            and firsts[starts.group_for(index)] > reach
        )

    def _shown(self, picture: VideoFrame) -> Pixels | None:
        if max(picture.width, picture.height) > LONGEST_SIDE:
            return None
        try:
            rgb = self._reformatter.reformat(picture, format="rgb24", threads=1)
        except av.FFmpegError:
            return None
        # A picture that was RGB already is still the decoder's, which paints the next over it.
        return self._track.geometry.show(
            np.asarray(rgb.to_ndarray(copy=rgb is picture or None), np.uint8)
        )
