"""Exact seeks. FFmpeg's seek says where to look, and a packet is known by its place."""

from collections.abc import Iterator
from itertools import chain, islice

import av
import numpy as np
from av.packet import PacketSideData
from av.video.stream import VideoStream

from core.study.video.file import VideoFile
from core.study.video.packets import Packet, PacketTable, container_of, demux, pos_of, stamp_of

_SEEK_BY_BYTE = ("h264", "hevc", "jpeg_pipe", "m4v", "mjpeg", "mpeg", "mpegts", "mpegvideo")
"""In these kinds, timestamps may be missing or start again."""


class Seeker:
    """Gives an open stream's packets from any position. Several runs may be read by turns."""

    def __init__(self, file: VideoFile, stream: VideoStream, table: PacketTable) -> None:
        self._file, self.stream, self.table = file, stream, table
        self._seeks = 0
        self._extradata: PacketSideData | None = None

    def packets_from(self, position: int) -> Iterator[Packet | None]:
        """One for each row of the table from a position on, and None for any that is lost."""
        while position < len(self.table.rows):
            packets = self._sought(position) or self._counted_to(position)
            seeks = self._seeks
            for packet in packets:
                yield packet
                position += 1
                if self._seeks != seeks:
                    break

    def table_is_whole(self) -> bool:
        """Whether nothing follows the table's last packet. An index may cover only the start."""
        last = len(self.table.rows) - 1
        found = self._find(last)
        pos = self.table.rows["pos"][last]
        return found is not None and all(packet.pos == pos for packet in islice(found, 2))

    def _sought(self, position: int) -> Iterator[Packet | None] | None:
        anchor = position
        while anchor and self.table.rows["pos"][anchor] < 0:
            anchor -= 1
        found = self._find(anchor)
        return found and islice(self.table.in_step(found, anchor), position - anchor, None)

    def _counted_to(self, position: int) -> Iterator[Packet | None]:
        """The packets from a position on, found by counting from the start where seeking fails."""
        number = self.stream.container.streams.video.index(self.stream)
        with self._file.stream(number) as stream:
            yield from islice(self.table.in_step(demux(stream), 0), position, None)

    def _find(self, position: int) -> Iterator[Packet] | None:
        pos = self.table.rows["pos"][position]
        if pos < 0:
            return None
        for back in (0, 1, 8):
            packets = self._seek(position, back)
            for packet in packets:
                if self._is_at(packet, position):
                    return chain([packet], packets)
                if pos_of(packet) > pos and self.table.kind != "mov":
                    break
        return None

    def _seek(self, position: int, back: int) -> Iterator[Packet]:
        """Goes to somewhere before a position, and further for a greater ``back``."""
        table, container = self.table, container_of(self.stream)
        self._seeks += 1
        try:
            if table.kind in _SEEK_BY_BYTE:
                before = max(0, int(table.rows["pos"][position]) - 2 ** (15 + back))
                container.seek(before, unsupported_byte_offset=True)
            else:
                group = max(0, int(np.searchsorted(table.keys, position, side="right")) - 1 - back)
                container.seek(int(table.rows["stamp"][table.keys[group]]), stream=self.stream)
        except av.FFmpegError, OSError:
            return iter(())
        packets = demux(self.stream)
        return map(self._with_extradata, packets) if table.kind == "mov" else packets

    def _with_extradata(self, packet: Packet) -> Packet:
        """The packet with the codec header that applies to it, if it is a key frame.

        Joined MP4s have a header each, which FFmpeg hands over only when it meets another.
        """
        if packet.has_sidedata("new_extradata"):
            self._extradata = packet.get_sidedata("new_extradata")
        elif self._extradata is not None and packet.is_keyframe:
            packet.set_sidedata(self._extradata)
        return packet

    def _is_at(self, packet: Packet, position: int) -> bool:
        kind = self.table.kind
        pos, size, stamp, *_ = self.table.rows[position].item()
        if kind == "avi":  # Its seeks are exact, so a later chunk means that this one is spoilt.
            return bool(pos_of(packet) >= pos)
        if pos_of(packet) != pos:
            return False
        if kind in _SEEK_BY_BYTE:
            return bool(packet.size == size)
        # An edit list can show a packet twice, and WMV stores several at one place.
        return bool(stamp_of(packet, kind) == stamp)
