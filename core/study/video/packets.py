"""The table of a video's packets, from which its frames are numbered."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, Self

import av
import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream

from core.arrays import Array
from core.study.errors import MOST_FRAMES
from core.study.video.losses import lost_positions

Packet = Any
"""``av.Packet``, which is generic in some releases of PyAV and not in others."""

NO_STAMP = -(2**62)
_ROW = np.dtype([("pos", "i8"), ("size", "i8"), ("stamp", "i8"), ("key", "?"), ("shown", "?")])
_LOST = np.array((-1, 0, NO_STAMP, False, True), _ROW)
_AVI_CHUNK_HEADER = 8


def container_of(stream: VideoStream) -> InputContainer:
    assert isinstance(stream.container, InputContainer)
    return stream.container


def kind_of(stream: VideoStream) -> str:
    """FFmpeg's name for the file's format: mov (MP4 too), avi, matroska, asf, mpeg and so on."""
    return stream.container.format.name.split(",")[0]


def demux(stream: VideoStream) -> Iterator[Packet]:
    """The packets from here on, until the file ends or makes no more sense."""
    try:
        yield from (packet for packet in container_of(stream).demux(stream) if packet.size)
    except av.FFmpegError, IndexError:  # IndexError: damage has made up a new stream.
        return


def pos_of(packet: Packet) -> int:
    return -1 if packet.pos is None else packet.pos


def stamp_of(packet: Packet, kind: str) -> int:
    """The time by which this kind of file seeks."""
    stamp = packet.pts if kind == "matroska" else packet.dts
    return NO_STAMP if stamp is None else stamp


@dataclass(frozen=True, eq=False)
class PacketTable:
    """One row a packet, in the order of decoding. A packet's *position* is its row.

    A row holds where the packet lies in the file (-1 if unknown), its size (0 if it is lost), its
    time, whether it is a key frame, and whether the edit list shows it.
    """

    kind: str
    rows: Array
    cut_short: bool = False

    @classmethod
    def from_index(cls, stream: VideoStream, file_size: int) -> Self | None:
        """From the file's own index, if it has one. That spares reading the whole file."""
        kind = kind_of(stream)
        if kind not in ("mov", "avi"):
            return None
        skip = _AVI_CHUNK_HEADER if kind == "avi" else 0
        rows = _rows(
            (e.pos + skip, e.size, e.timestamp, e.is_keyframe, not e.is_discard)
            for e in stream.index_entries
        )
        rows = rows[(rows["size"] > 0) & (rows["pos"] < file_size)]
        return cls(kind, rows) if len(rows) else None

    @classmethod
    def from_reading(cls, stream: VideoStream) -> Self:
        kind = kind_of(stream)
        rows = _rows(
            (pos_of(p), p.size, stamp_of(p, kind), p.is_keyframe, not p.is_discard)
            for p in demux(stream)
        )
        # Sound between the pictures would pass for the remains of lost ones.
        if stream.container.streams.audio:
            return cls(kind, rows)
        stamps = rows["stamp"][rows["stamp"] != NO_STAMP]
        lost = lost_positions(stamps, rows["pos"], rows["size"], in_blocks=kind == "asf")
        return cls(kind, np.insert(rows, lost, _LOST))

    @cached_property
    def shown_before(self) -> Array:
        """For each position, and the end, how many earlier packets are shown."""
        return np.concatenate([[0], np.cumsum(self.rows["shown"])])

    @cached_property
    def keys(self) -> Array:
        """Where each *group* starts: at a key frame, or at the start of the file."""
        return np.append(0, np.flatnonzero(self.rows["key"][1:]) + 1)

    @cached_property
    def group_starts(self) -> Array:
        """The index of each group's first frame. Frames are reordered only within a group."""
        return self.shown_before[self.keys]

    @property
    def frame_count(self) -> int:
        return int(self.shown_before[-1])

    @property
    def has_display_times(self) -> bool:
        """AVI and WMV store none, and MPG only some, so FFmpeg guesses theirs."""
        return self.kind in ("mov", "matroska")

    def group_of(self, index: int) -> int:
        return int(np.searchsorted(self.group_starts, index, side="right")) - 1

    def in_step(self, packets: Iterator[Packet], position: int) -> Iterator[Packet | None]:
        """Packets that start at a position, one for each row, and None for any that is lost."""
        packet = None
        for row in range(position, len(self.rows)):
            pos, size, *_ = self.rows[row].item()
            if packet is None:
                packet = next(packets, None)
            # AVI's index still lists a chunk whose header is spoilt, but FFmpeg passes over it.
            while self.kind == "avi" and packet is not None and packet.pos < pos:
                packet = next(packets, None)
            if not size or (self.kind == "avi" and packet is not None and packet.pos > pos):
                yield None
            else:
                yield packet
                packet = None


def _rows(listed: Iterable[tuple[int, int, int, bool, bool]]) -> Array:
    return np.fromiter(islice(listed, MOST_FRAMES + 1), _ROW)
