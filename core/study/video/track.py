"""What is learnt of one video stream when its file is opened."""

import struct
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Self

import numpy as np
from av.video.stream import VideoStream

from core.arrays import Array
from core.study.errors import check_count, check_size
from core.study.geometry import Geometry
from core.study.source import shortfall
from core.study.video.codec import DecoderTrial, new_decoder
from core.study.video.file import VideoFile
from core.study.video.length import promised_frames
from core.study.video.packets import PacketTable, demux
from core.study.video.pictureless import without_pictureless
from core.study.video.seeking import Seeker
from core.study.video.starts import Start

_MATRIX = struct.Struct("=9i")


@dataclass(frozen=True, eq=False)
class VideoTrack:
    file: VideoFile
    number: int
    """Which of the file's video streams it is."""
    table: PacketTable
    geometry: Geometry
    missing_frames: int
    listed: Array
    """Which packets the container means to be shown, whether or not they give a picture."""
    starts: dict[int, Start | None] = field(default_factory=dict)

    @classmethod
    def read(cls, file: VideoFile, stream: VideoStream) -> Self:
        path = file.stored.path
        number = stream.container.streams.video.index(stream)
        check_size(path, stream.cctx.width, stream.cctx.height)
        check_count(path, len(stream.index_entries))
        listed = PacketTable.from_index(stream, file.stored.size)
        if listed is None or not Seeker(file, stream, listed).table_is_whole():
            with file.stream(number) as again:
                listed = PacketTable.from_reading(again)
        check_count(path, len(listed.rows))
        if stream.cctx.pix_fmt == "pal8":
            with file.stream(number) as again:
                listed = _with_palettes(again, listed)
        missing = shortfall(listed.frame_count, promised_frames(file, stream, listed))
        seeker = Seeker(file, stream, listed)
        table = replace(without_pictureless(seeker), cut_short=missing > 0)
        return cls(file, number, table, _geometry(seeker), missing, listed.rows["shown"])

    @cached_property
    def times(self) -> Array | None:
        """When a player would show each frame, in seconds on the file's own clock."""
        table = self.table
        with self.file.stream(self.number) as stream:
            stamps = [
                None if p is None else p.pts if table.has_display_times else p.dts
                for p in table.in_step(demux(stream), 0)
            ]
            tick = float(stream.time_base or 0)
        self.file.stored.check()
        ticks = np.array(stamps, float)[table.rows["shown"]]
        known = np.flatnonzero(~np.isnan(ticks))
        if not len(known):
            return None
        return np.interp(np.arange(len(ticks)), known, np.sort(ticks[known])) * tick

    def released_indices(self) -> Array:
        """Today's index for each frame of the first release, which numbered every packet.

        A packet with no picture gets the index of the frame before it.
        """
        return (self.table.shown_before[1:] - 1).clip(0)[self.listed]


def _with_palettes(stream: VideoStream, table: PacketTable) -> PacketTable:
    palettes = (
        (position, packet.get_sidedata("palette"))
        for position, packet in enumerate(table.in_step(demux(stream), 0))
        if packet and packet.has_sidedata("palette")
    )
    return replace(table, side_data=tuple(palettes))


def _geometry(seeker: Seeker) -> Geometry:
    """How to turn and stretch the pictures, as the container or else the first one says."""
    stream, codec = seeker.stream, seeker.stream.cctx
    geometry = Geometry((codec.width, codec.height), float(stream.sample_aspect_ratio or 1))
    matrix = codec.coded_side_data.get("display_matrix")
    if matrix is None and len(seeker.table.rows):
        key = int(seeker.table.rows["key"].argmax())
        packets = filter(None, islice(seeker.packets_from(key), 1))
        for picture in DecoderTrial(new_decoder(stream)).pictures(enumerate(packets)):
            matrix = bytes(picture.side_data.get("DISPLAYMATRIX") or b"")
    if matrix and len(matrix) == _MATRIX.size:
        return geometry.turned_by(_MATRIX.unpack(matrix))
    return geometry
