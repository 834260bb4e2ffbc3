"""A video as a source of frames."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from core.arrays import Array
from core.study.errors import Foreign, check_count, check_size
from core.study.source import Clip, Cursor, scattered, shortfall
from core.study.stored import spread
from core.study.video.cursor import VideoCursor
from core.study.video.file import VideoFile
from core.study.video.length import promised_frames
from core.study.video.packets import PacketTable, demux
from core.study.video.seeking import is_whole

SUFFIXES = (".avi", ".mp4", ".m4v", ".mov", ".mkv", ".mpg", ".mpeg", ".wmv", ".asf")
SYNTHETIC = "Synthetic study drawn by Villus"
"""The comment in a video's metadata that marks it as showing no patient."""


class Video(Clip):
    def __init__(self, file: VideoFile) -> None:
        super().__init__()
        self._file = file
        path = file.stored.path
        with file.opened() as stream:
            check_size(path, stream.cctx.width, stream.cctx.height)
            check_count(path, len(stream.index_entries))
            table = PacketTable.from_index(stream, file.stored.size)
            if table is None or not is_whole(stream, table):
                with file.opened() as again:
                    table = PacketTable.from_reading(again)
            promised = promised_frames(path, stream, table)
            self.frame_count = table.frame_count
            self.missing_frames = shortfall(table.frame_count, promised)
            self.synthetic = SYNTHETIC in stream.container.metadata.values()
        self._table = replace(table, cut_short=self.missing_frames > 0)
        file.stored.check()
        check_count(path, self.frame_count)
        if not self.frame_count:
            raise Foreign(path)

    @cached_property
    def digest(self) -> str:
        """Of the bytes alone: another release of FFmpeg may cut them into other packets."""
        return self._file.stored.digest

    def file(self, index: int) -> Path:
        return self._file.stored.path

    def cursor(self) -> Cursor:
        return VideoCursor(self._file, self._table)

    def key_frame_before(self, index: int) -> int:
        return int(self._table.group_starts[self._table.group_of(index)])

    @cached_property
    def timestamps(self) -> Array | None:
        table = self._table
        with self._file.opened() as stream:
            stamps = [
                None if p is None else p.pts if table.has_display_times else p.dts
                for p in table.in_step(demux(stream), 0)
            ]
            tick = float(stream.time_base or 0)
        self._file.stored.check()
        ticks = np.array(stamps, float)[table.rows["shown"]]
        known = np.flatnonzero(~np.isnan(ticks))
        if not len(known):
            return None
        ticks = np.interp(np.arange(len(ticks)), known, np.sort(ticks[known]))
        return (ticks - ticks[0]) * tick

    def samples(self) -> Iterator[int]:
        """Key frames first, which are quick to reach. A video may have only one, though."""
        starts = self._table.group_starts
        yield from (int(starts[group]) for group in scattered(len(starts)) if group)
        if len(starts) < 64:
            yield from (2**power - 1 for power in range(self.frame_count.bit_length()))
            yield from spread(self.frame_count, 8)[1:]
