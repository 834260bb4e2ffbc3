"""Where decoding can start. A file's word that a packet is a key frame is checked first."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import dropwhile, islice, takewhile

import av
import numpy as np
from av.video.codeccontext import VideoCodecContext
from av.video.frame import PictureType, VideoFrame

from core.study.video.codec import DecoderTrial, new_decoder
from core.study.video.lost_packets import DEEPEST_REORDERING
from core.study.video.packets import Packet
from core.study.video.seeking import Seeker

LOOK_AHEAD = 2 * DEEPEST_REORDERING
MANY_REFERENCES = ("h264", "hevc", "vvc")
"""In these codecs a picture may depend on one from before a whole picture, unless that is marked.
Their decoders show nothing until the picture is right."""


@dataclass(frozen=True)
class Start:
    """A key frame from which decoding gives the same pictures as from the start of the file.

    In an open group, *leading* frames are stored after the key frame but shown before it, and
    cannot be decoded without the group before.
    """

    key: int
    trailing: int
    """The position after the key frame and its leading frames."""
    index: int
    """The key frame's own."""


class Starts:
    def __init__(self, seeker: Seeker, known: dict[int, Start | None]) -> None:
        """``known`` keeps the answer for each group, and is shared by all who read the stream."""
        self._seeker, self._table, self._known = seeker, seeker.table, known
        self._primers: dict[int, list[Packet]] = {}

    def group_for(self, index: int) -> int:
        """The last group from which decoding reaches a frame."""
        group = self._table.group_of(index)
        while group and not ((start := self.of(group)) and start.index <= index):
            group -= 1
        return group

    def of(self, group: int) -> Start | None:
        """Where decoding can start in a group; None if its first packet is no true key frame."""
        if group in self._known:
            return self._known[group]
        key = int(self._table.keys[group])
        start: Start | None = self._start(key, key + 1)
        if self._seeker.stream.cctx.codec.intra_only:
            return start
        ahead = list(islice(self._seeker.packets_from(key), LOOK_AHEAD))
        whole = [packet for packet in takewhile(bool, ahead) if packet]
        # A blank key frame is plain damage, which starting earlier would not get past.
        if whole and any(bytes(whole[0])):
            start = self._examined(key, whole)
        if len(whole) == len(ahead):  # Else the drive may have gone, and may come back.
            self._known[group] = start
        return start

    def decoder_at(self, position: int) -> VideoCodecContext:
        self._primers = {
            primer: self._primers.get(primer) or self._packet_at(primer)
            for primer in self._table.primers(position)
        }
        return new_decoder(self._seeker.stream, (p for ps in self._primers.values() for p in ps))

    def _packet_at(self, position: int) -> list[Packet]:
        packet = next(self._seeker.packets_from(position))
        return [packet] if packet else []

    def _examined(self, key: int, packets: list[Packet]) -> Start | None:
        codec = self._seeker.stream.cctx
        if key == 0 and codec.name in MANY_REFERENCES:
            return self._start(0, 1)
        decoder = self.decoder_at(key)
        if not _stands_alone(decoder, packets, first=key == 0):
            return None
        # Whatever leading frames the file's first group still shows need no group before.
        if not codec.has_b_frames or key < max(1, self._table.lead_in):
            return self._start(key, key + 1)
        if trailing := self._trailing_by_time(key, packets):
            return self._start(key, trailing)
        trial = DecoderTrial(decoder)
        # The file's last group may have none but leading frames.
        trailing = first_trailing(key, trial.pictures(enumerate(packets, key))) or key + len(
            packets
        )
        # A rejected frame may be leading or damaged. Starting earlier tells which.
        rejected = any(position < trailing for position in trial.rejected)
        return None if rejected else self._start(key, trailing)

    def _trailing_by_time(self, key: int, packets: list[Packet]) -> int | None:
        """The position after the last frame that is shown before the key frame, by packets' times.

        None if the times are not those of display, as in a video that was copied from AVI.
        """
        # Xvid packs two pictures into a packet, so a packet's time is not always its picture's.
        if self._seeker.stream.cctx.name == "mpeg4":
            return None
        times = [packet.pts for packet in packets if packet.pts is not None]
        if not self._table.has_display_times or len(times) < len(packets) or times == sorted(times):
            return None
        trailing = key + 1
        for position, time in enumerate(times[1:], key + 1):
            if time < times[0]:
                trailing = position + 1
            elif self._table.rows["shown"][position]:
                break
        return trailing

    def _start(self, key: int, trailing: int) -> Start:
        before = self._table.shown_before
        return Start(key, trailing, int(before[key] + before[trailing] - before[key + 1]))


def first_trailing(key: int, pictures: Iterable[VideoFrame]) -> int | None:
    """The position of the first packet that is both stored and shown after a key frame."""
    found = None
    positions = (picture.pts or 0 for picture in pictures)
    for position in dropwhile(lambda position: position != key, positions):
        if position > key:
            found = min(position, found or position)
        if found == key + 1:
            break
    return found


def is_whole_picture(picture: VideoFrame, codec: str) -> bool:
    """Whether the decoder says that neither it nor those after it depend on an earlier one."""
    return picture.key_frame or (
        picture.pict_type == PictureType.I and codec not in MANY_REFERENCES
    )


def _stands_alone(decoder: VideoCodecContext, packets: list[Packet], *, first: bool) -> bool:
    """Whether the first packet decodes to a whole picture by itself.

    Some programs call every frame a key frame, and starting at a false one gives a smear.
    """
    trial = DecoderTrial(decoder)
    # The second packet may be the other half of an interlaced frame.
    picture = next((p for p in list(trial.pictures(enumerate(packets[:2]))) if p.pts == 0), None)
    if picture is None or 0 in trial.rejected:
        return False
    if picture.pict_type != PictureType.NONE:
        return is_whole_picture(picture, decoder.name)
    return (first and packets[0].is_keyframe) or _paints_every_pixel(trial, packets[0])


def _paints_every_pixel(trial: DecoderTrial, packet: Packet) -> bool:
    """Whether a packet gives the same picture after the decoder's last one is spoilt.

    Old decoders do not say what kind a frame is, and paint each over the last. Only a key frame
    covers it all.
    """
    painted = []
    for _ in range(2):
        for picture in trial.decode(0, packet):
            with suppress(av.FFmpegError):
                painted.append(picture.to_ndarray(format="rgb24", copy=True, threads=1))
            canvas = np.frombuffer(picture.planes[0], np.uint8)
            np.invert(canvas, out=canvas)
    return len(painted) == 2 and np.array_equal(painted[0], painted[1])
