"""Finds the packets of which FFmpeg makes no picture, without decoding the whole video.

They are the second halves of interlaced frames, VP8's hidden frames, packets that only say "the
same again", and the lead-in of a video that was cut out of a longer one.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np
from av.video.frame import PictureType, VideoFrame

from core.arrays import Array
from core.study.video.bitstream import H264Fields, Units, is_hidden_vp8_frame, mpeg4_picture_types
from core.study.video.codec import DecoderTrial, new_decoder
from core.study.video.packets import Packet, PacketTable
from core.study.video.seeking import Seeker
from core.study.video.starts import LOOK_AHEAD, MANY_REFERENCES, first_trailing, is_whole_picture

_LONGEST_REPEAT = 64
"""No codec takes more bytes than this to say "the same again"."""
_NEVER_REPEAT = (*MANY_REFERENCES, "libdav1d", "mpeg1video", "mpeg2video", "vp8", "vp9")
_LONGEST_LEAD_IN = 1000


def without_pictureless(seeker: Seeker) -> PacketTable:
    """The table with those packets no longer shown."""
    rows = seeker.table.rows.copy()
    lead_in, dropped = (0, []) if seeker.stream.cctx.codec.intra_only else _lead_in(seeker)
    for positions in (dropped, _by_header(seeker), _repeats(seeker)):
        rows["shown"][positions] = rows["key"][positions] = False
    return replace(seeker.table, rows=rows, lead_in=lead_in)


def _numbered(seeker: Seeker) -> Iterator[tuple[int, Packet]]:
    return ((at, packet) for at, packet in enumerate(seeker.packets_from(0)) if packet)


def _by_header(seeker: Seeker) -> list[int]:
    codec = seeker.stream.cctx
    if codec.name == "vp8":
        is_pictureless = is_hidden_vp8_frame
    elif codec.name == "h264" and (fields := H264Fields(codec)).possible:
        is_pictureless = fields.only_completes_a_frame
    else:
        return []
    return [
        position
        for position, packet in _numbered(seeker)
        if any(data := bytes(packet)) and is_pictureless(data)
    ]


def _repeats(seeker: Seeker) -> list[int]:
    """The positions of the packets that only say "the same again".

    Only tiny packets are tried, after one key frame: a repeat is one whatever it follows.
    """
    rows, codec = seeker.table.rows, seeker.stream.cctx
    tiny = (rows["size"] > 0) & (rows["size"] <= _LONGEST_REPEAT)
    keys = np.flatnonzero(rows["key"] & ~tiny)
    if codec.name in _NEVER_REPEAT or not tiny.any():
        return []
    key = next(seeker.packets_from(int(keys[0]) if len(keys) else 0))
    if key is None:
        return []
    trial = DecoderTrial(new_decoder(seeker.stream))
    # Twice, since a B-frame is passed over unless it has two frames to depend on.
    if not trial.decode(-1, key) + trial.decode(-1, key):
        return []
    silent: set[int | None] = set()
    position = 0
    for position, packet in _possible_repeats(seeker, tiny):
        silent.add(position)
        silent.difference_update(picture.pts for picture in trial.decode(position, packet))
    # FFmpeg does show a repeat that ends the file.
    ending = () if position == len(rows) - 1 else (key,)
    silent.difference_update(picture.pts for picture in trial.finish(*ending))
    return [position for position in silent - trial.rejected if position is not None]


def _possible_repeats(seeker: Seeker, tiny: Array) -> Iterator[tuple[int, Packet]]:
    is_mpeg4 = seeker.stream.cctx.name == "mpeg4"
    packed = False
    for position, packet in _numbered(seeker):
        types = mpeg4_picture_types(bytes(packet)) if is_mpeg4 else []
        if len(types) > 1:
            packed = True
        elif types == ["B"]:  # Out of its place in time, it would be passed over.
            continue
        elif packed and tiny[position]:  # It stands in for the second of a packed pair.
            packed = False
        elif tiny[position] and any(bytes(packet)):
            yield position, packet


def _lead_in(seeker: Seeker) -> tuple[int, list[int]]:
    """Where the packets end that depend on what was cut off, and which of them give no picture."""
    codec, rows = seeker.stream.cctx, seeker.table.rows
    trial = DecoderTrial(new_decoder(seeker.stream))
    packets: dict[int, Packet] = {}
    shown: set[int | None] = set()
    stop = _LONGEST_LEAD_IN

    def fed() -> Iterator[tuple[int, Packet]]:
        for position, packet in enumerate(seeker.packets_from(0)):
            if packet is None or position >= stop:
                return
            if rows["key"][position] or len(packets) < LOOK_AHEAD:
                packets[position] = packet
            yield position, packet

    def noted(picture: VideoFrame) -> VideoFrame:
        shown.add(picture.pts)
        return picture

    pictures = map(noted, trial.pictures(fed()))
    first = next((picture for picture in pictures if _is_right(picture, codec.name)), None)
    if first is None or (key := first.pts) is None:
        return 0, []
    stop = key + LOOK_AHEAD
    trailing = codec.has_b_frames and first_trailing(key, chain([first], pictures))
    end = trailing or key + 1
    dropped = [position for position in range(end) if position not in shown]
    # After packets that depend on what was cut off, a decoder may reject sound leading frames.
    rejected = {position for position in trial.rejected if not 0 < key < position}
    if any(
        _is_damaged(seeker, position, packets[position], position in rejected, key)
        for position in dropped
        if position in packets
    ):
        return 0, []
    return (end if dropped else 0), dropped


def _is_right(picture: VideoFrame, codec: str) -> bool:
    typed = picture.pict_type != PictureType.NONE and codec not in MANY_REFERENCES
    return is_whole_picture(picture, codec) or not typed


def _is_damaged(seeker: Seeker, position: int, packet: Packet, rejected: bool, key: int) -> bool:
    """Whether a packet that gave no picture should have given one.

    ``key`` is the position of the first packet whose picture is right.
    """
    data, is_key = bytes(packet), seeker.table.rows["key"][position]
    if position > key:
        return rejected or not any(data)
    codec = seeker.stream.cctx
    # Given its headers by the container, H.264 passes over a sound lead-in without complaint.
    if rejected and codec.name == "h264" and Units(codec).has_lengths:
        return True
    if not (is_key or packet.is_keyframe) or packet.size <= _LONGEST_REPEAT:
        return False
    # H.264 may refresh its picture a strip at a time, and shows none until all are done.
    return rejected or codec.name != "h264" or not Units(codec).has_predicted_h264_slice(data)
