"""Decodes a video into numbered pictures, and leaves out all that damage may have touched.

Timestamps number nothing, since files have none, or uneven or repeated ones. Each packet is tagged
with its place in the file, and the decoder gives the tags back in the order of display. Reordering
only ever shuffles a few neighbours, so once the tags that came back leave no gap, those pictures
take the same numbers in the order in which they came. A gap that stays open is a lost picture.
"""

from collections.abc import Generator, Iterator
from contextlib import suppress
from itertools import islice

import av
from av.video.codeccontext import VideoCodecContext
from av.video.frame import VideoFrame

from core.study.video.bitstream import is_interlaced_mpeg2, mpeg2_rows
from core.study.video.packets import Packet
from core.study.video.seeking import Seeker
from core.study.video.starts import LOOK_AHEAD, Start, Starts

type Numbered = tuple[int, VideoFrame | None]
"""An index and its picture. None says that damage reaches at least as far as that index."""
type _Times = dict[int, int | None]
"""The timestamp that each tag has replaced."""

_NOT_SHOWN = -1
_LEADING = -2
"""The tag of a packet that the decoder may reject only for want of the group before."""
_BLANK = {
    **dict.fromkeys(("h264", "hevc", "mpeg1video", "mpeg2video"), bytes(96)),
    **dict.fromkeys(("wmv1", "wmv2", "wmv3"), bytes(512)),
}
"""A bad sector is copied as zeros, which these decoders can take for a picture."""


class Decoder:
    def __init__(self, seeker: Seeker, starts: Starts) -> None:
        self._seeker, self._table, self._starts = seeker, seeker.table, starts

    def pictures(self, group: int) -> Iterator[Numbered]:
        """The sound pictures in order, from a group's key frame on.

        Which they are does not depend on the group from which they were asked for.
        """
        table = self._table
        done = 0
        while group < len(table.keys):
            done = max(done, (yield from self._run(group, done)))
            if done >= table.frame_count:
                return
            faulty = table.group_of(done)
            # The fault may lie in the next key frame: where the picture's size changes, some
            # decoders lose the frames that they still hold. Stopping before it saves those.
            if group <= faulty < len(table.keys) - 1 and self._starts.of(group):
                again = max(group, self._starts.group_for(done))
                done = max(done, (yield from self._run(again, done, int(table.keys[faulty + 1]))))
            # Or the fault lies in a frame that depends on the group before. Starting afresh at its
            # own group shows which, and gives the same pictures as a jump to that group.
            group = max(group + 1, table.group_of(done))
            if group < len(table.keys) and table.group_starts[group] > done:
                yield int(table.group_starts[group]) - 1, None

    def _run(
        self, group: int, done: int, stop: int | None = None
    ) -> Generator[Numbered, None, int]:
        """Decodes from a key frame until damage, the position ``stop`` or the end.

        Gives no index below ``done``, and returns the first that it did not reach.
        """
        if (start := self._starts.of(group)) is None:
            return int(self._table.group_starts[group])
        decoder = self._starts.decoder_at(start.key)
        expected = start.index
        times: _Times = {}
        packets = islice(self._tagged(start, times), stop and stop - start.key)
        closed: list[VideoFrame] = []
        for batch in _batches(_decoded(decoder, packets), expected):
            # A batch waits for the next, which shows that no frame was lost from its own end.
            yield from (pair for pair in enumerate(closed, expected) if pair[0] >= done)
            for index in range(expected, expected + len(closed)):
                times.pop(index, None)
            expected += len(closed)
            closed = batch
        tags = range(expected, expected + len(closed))
        if not decoder.has_b_frames or self._is_complete(tags, times):
            yield from (pair for pair in enumerate(closed, expected) if pair[0] >= done)
            expected += len(closed)
        return expected

    def _is_complete(self, tags: range, times: _Times) -> bool:
        """Whether the packet after a last batch is known to be shown after all of it."""
        table = self._table
        if tags.stop in table.group_starts:
            return True
        if tags.stop == table.frame_count:
            return not table.cut_short
        after = times.get(tags.stop)
        if after is None or not table.has_display_times:
            return False
        return all((time := times.get(tag)) is not None and time < after for tag in tags)

    def _tagged(self, start: Start, times: _Times) -> Iterator[Packet]:
        """The packets up to the first that is lost, tagged. Their timestamps go to ``times``."""
        before, lead_in = self._table.shown_before, self._table.lead_in
        blank = _BLANK.get(self._seeker.stream.cctx.name)
        for position, packet in enumerate(self._seeker.packets_from(start.key), start.key):
            if packet is None:
                return
            tag = int(before[position])
            if start.key < position < start.trailing:
                tag = _LEADING
            elif before[position + 1] == tag:
                tag = _LEADING if position < lead_in else _NOT_SHOWN
            elif position == start.key:
                tag = start.index
            times[tag] = packet.pts
            is_broken = packet.is_corrupt and not self._table.may_end_a_recording(position)
            if is_broken or (blank and _is_blanked(packet, blank)):
                return
            packet.pts, packet.dts = tag, None
            yield packet


def _decoded(decoder: VideoCodecContext, packets: Iterator[Packet]) -> Iterator[VideoFrame]:
    """The pictures from the packets before the first that the decoder rejects."""
    rejected = None
    counts_rows = is_interlaced_mpeg2(decoder)
    for packet in packets:
        try:
            pictures = decoder.decode(packet)
            sound = not counts_rows or 16 * mpeg2_rows(bytes(packet)) >= decoder.height
        except av.FFmpegError:
            pictures, sound = [], packet.pts == _LEADING
        if not sound:
            rejected = packet.pts
            break
        yield from pictures
    with suppress(av.FFmpegError):
        yield from (picture for picture in decoder.decode(None) if picture.pts != rejected)


def _batches(pictures: Iterator[VideoFrame], first: int) -> Iterator[list[VideoFrame]]:
    """The shortest runs whose tags leave no gap, until a picture is lost or flagged as damaged."""
    held: list[VideoFrame] = []
    highest = -1
    for picture in pictures:
        if picture.pts in (_NOT_SHOWN, _LEADING):
            continue
        if picture.pts is None or picture.is_corrupt or len(held) > LOOK_AHEAD:
            return
        held.append(picture)
        highest = max(highest, picture.pts)
        if highest == first + len(held) - 1:
            yield held
            first, held = highest + 1, []


def _is_blanked(packet: Packet, blank: bytes) -> bool:
    _, found, rest = bytes(packet).partition(blank)
    after = rest.lstrip(b"\0")[:1]
    # A sound packet may be padded with zeros, at the end or up to a start code.
    return bool(found) and after not in (b"", b"\1")
