"""Makes decoders that report damage, and that remember nothing of earlier jumps."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import av
from av.video.codeccontext import VideoCodecContext
from av.video.frame import VideoFrame
from av.video.stream import VideoStream

from core.study.video.bitstream import is_interlaced_mpeg2
from core.study.video.file import SIZE_GUARD
from core.study.video.packets import Packet

_FROM_THE_CONTAINER = (
    "extradata",
    "width",
    "height",
    "bits_per_coded_sample",
    "bits_per_raw_sample",
    "field_order",
    "reorder_depth",
    "color_range",
    "colorspace",
    "color_primaries",
    "color_trc",
    "chroma_sample_location",
)


def new_decoder(stream: VideoStream, primers: Iterable[Packet] = ()) -> VideoCodecContext:
    """A decoder for a stream, which has taken what headers there are in the ``primers``."""
    described = stream.cctx
    decoder = av.CodecContext.create(described.codec)
    assert isinstance(decoder, VideoCodecContext)
    for name in _FROM_THE_CONTAINER:
        setattr(decoder, name, getattr(described, name))
    if described.pix_fmt:
        decoder.pix_fmt = described.pix_fmt
    with suppress(ValueError):  # PyAV gives only tags that are text. Decoders heed no others.
        decoder.codec_tag = described.codec_tag
    # Without "explode", decoders conceal damage and report no error.
    decoder.options = {"err_detect": "crccheck+explode", **SIZE_GUARD}
    if decoder.name == "h264":
        # This one flags the pictures that it concealed. It would reject a sound open group
        # after a seek if told to explode. Unless strict, it guesses how deep the reordering is,
        # and drops a frame when it has guessed too low.
        decoder.options |= {"err_detect": "crccheck", "strict": "strict"}
    if is_interlaced_mpeg2(described):
        # Its count of the blocks that are missing goes wrong at frames that are coded in halves.
        decoder.options |= {"ec": "0"}
    # Threads would report an error some packets late. Callers run one reader a core.
    decoder.thread_count = 1
    for primer in primers:
        DecoderTrial(decoder).finish(primer)
    return decoder


@dataclass
class DecoderTrial:
    """Tries a decoder on copies of packets. A picture's ``pts`` is its packet's position."""

    decoder: VideoCodecContext
    rejected: set[int] = field(default_factory=set)
    """The positions of the packets at which the decoder reported an error."""

    def pictures(self, packets: Iterable[tuple[int, Packet]]) -> Iterator[VideoFrame]:
        for position, packet in packets:
            yield from self.decode(position, packet)
        yield from self.finish()

    def decode(self, position: int, packet: Packet) -> list[VideoFrame]:
        copy = av.Packet(bytes(packet))
        copy.pts, copy.is_keyframe = position, packet.is_keyframe
        for side_data in packet.iter_sidedata():
            copy.set_sidedata(side_data)
        try:
            return self.decoder.decode(copy)
        except av.FFmpegError:
            self.rejected.add(position)
            return []

    def finish(self, *last: Packet) -> list[VideoFrame]:
        """The pictures that the decoder still holds. It is then ready for a jump."""
        pictures = [picture for packet in last for picture in self.decode(-1, packet)]
        with suppress(av.FFmpegError):
            pictures += self.decoder.decode(None)
        self.decoder.flush_buffers()
        return pictures
