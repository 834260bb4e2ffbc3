"""The table of a video's packets, from which its frames are numbered."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, starmap
from operator import itemgetter
from typing import Any, Self

import av
import numpy as np
from av.container import InputContainer
from av.packet import PacketSideData
from av.video.stream import VideoStream

from core.arrays import Array
from core.study.errors import MOST_FRAMES
from core.study.video.bitstream import Units
from core.study.video.lost_packets import lost_positions

type Packet = av.Packet[Any]

NO_STAMP = -(2**62)
_ROW = np.dtype(
    [("pos", "i8"), ("size", "i8"), ("stamp", "i8"), ("key", "?"), ("shown", "?"), ("header", "?")]
)
_LOST = np.array((-1, 0, NO_STAMP, False, True, False), _ROW)
_STRAY_BYTES_MEAN_LOSS = ("asf", "avi", "matroska", "mov", "mpeg", "mpegts")
_AVI_CHUNK_HEADER = 8

type _Row = tuple[int, int, int, bool, bool, bool]


def container_of(stream: VideoStream) -> InputContainer:
    assert isinstance(stream.container, InputContainer)
    return stream.container


def format_of(stream: VideoStream) -> str:
    """FFmpeg's name for the file's format: mov (MP4 too), avi, matroska, asf, mpeg and so on."""
    return stream.container.format.name.split(",")[0]


def demux(stream: VideoStream) -> Iterator[Packet]:
    """The packets from here on, until the file ends or makes no more sense."""
    try:
        yield from (packet for packet in container_of(stream).demux(stream) if packet.size)
    # OSError: a seek past what the drive allows. IndexError: damage has made up a new stream.
    except av.FFmpegError, OSError, IndexError:
        return


def pos_of(packet: Packet) -> int:
    return -1 if packet.pos is None else packet.pos


def stamp_of(packet: Packet, kind: str) -> int:
    """The time by which this kind of file seeks."""
    stamp = packet.pts if kind in ("matroska", "nut") else packet.dts
    return NO_STAMP if stamp is None else stamp


@dataclass(frozen=True, eq=False)
class PacketTable:
    """One row a packet, in the order of decoding. A packet's *position* is its row.

    A row holds where the packet lies in the file (-1 if unknown), its size (0 if it is lost), its
    time, whether the file calls it a key frame, whether it gives a frame of the study, and whether
    it is known to carry a sequence header.
    """

    kind: str
    rows: Array
    side_data: tuple[tuple[int, PacketSideData], ...] = ()
    """Each palette or new header that the container hands over, and the position from which it
    holds. FFmpeg hands each over once, so a seek would lose it."""
    lead_in: int = 0
    """How many packets at the start may depend on frames that were cut off."""
    cut_short: bool = False

    @classmethod
    def from_index(cls, stream: VideoStream, file_size: int) -> Self | None:
        """The table from the file's own index, which spares reading it all; None without one."""
        kind = format_of(stream)
        if kind not in ("mov", "avi"):
            return None
        skip = _AVI_CHUNK_HEADER if kind == "avi" else 0
        rows = _rows(
            (e.pos + skip, e.size, e.timestamp, e.is_keyframe, not e.is_discard, False)
            for e in stream.index_entries
        )
        rows = rows[(rows["size"] > 0) & (rows["pos"] < file_size)]
        return cls(kind, rows) if len(rows) else None

    @classmethod
    def from_reading(cls, stream: VideoStream) -> Self:
        kind, units = format_of(stream), Units(stream.cctx)
        side_data = []

        def row(position: int, packet: Packet) -> _Row:
            key = packet.is_keyframe
            if key and packet.has_sidedata("new_extradata"):
                side_data.append((position, packet.get_sidedata("new_extradata")))
            header = key and units.has_sequence_header(bytes(packet))
            stamp = stamp_of(packet, kind)
            return pos_of(packet), packet.size, stamp, key, not packet.is_discard, header

        rows = _rows(starmap(row, enumerate(demux(stream))))
        # Sound between the pictures would pass for the remains of lost ones.
        if stream.container.streams.audio or kind not in _STRAY_BYTES_MEAN_LOSS or side_data:
            return cls(kind, rows, tuple(side_data))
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
        """Whether the file says when each picture is shown.

        AVI and WMV do not, and MPG only for some, so FFmpeg guesses their times.
        """
        return self.kind in ("flv", "matroska", "mov", "nut")

    def primers(self, position: int) -> list[int]:
        """The earlier packets whose headers a decoder needs, to start at a position.

        The first key frame names the encoder, whose faults the decoder then allows for. A later
        one may change the picture's size, say, and not every key frame says so again.
        """
        found = [int(self.rows["key"].argmax())]
        headers = self._headers[: np.searchsorted(self._headers, position, side="right")]
        found += headers[-1:].tolist()
        return sorted({primer for primer in found if primer < position})

    @cached_property
    def _headers(self) -> Array:
        return np.flatnonzero(self.rows["header"])

    def may_end_a_recording(self, position: int) -> bool:
        """Whether a packet of a transport stream lies just before a key frame.

        Where two recordings were joined end to end, FFmpeg calls such a packet corrupt though it is
        sound.
        """
        return self.kind == "mpegts" and bool(self.rows["key"][position + 1 : position + 3].any())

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
                if self.side_data and packet is not None:
                    self._restore_side_data(packet, row)
                yield packet
                packet = None

    def _restore_side_data(self, packet: Packet, position: int) -> None:
        if handed_over := bisect_right(self.side_data, position, key=itemgetter(0)):
            packet.set_sidedata(self.side_data[handed_over - 1][1])


def _rows(listed: Iterable[_Row]) -> Array:
    return np.fromiter(islice(listed, MOST_FRAMES + 1), _ROW)
