"""The few facts that are read from a packet's own headers, since FFmpeg does not pass them on."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby

from av.video.codeccontext import VideoCodecContext

_START_CODE = re.compile(b"\0\0\1")
_MPEG2_SEQUENCE_EXTENSION = re.compile(b"\0\0\1\xb5[\x10-\x1f](.)", re.DOTALL)
_MPEG2_SLICE = re.compile(b"\0\0\1([\0-\xaf])")
_HEADER_BYTES = 512
_SLICE, _KEY_SLICE, _SEQUENCE = 1, 5, 7
_HIGH_PROFILES = (44, 83, 86, 100, 110, 118, 122, 128, 134, 135, 138, 139, 244)
_SEQUENCE_HEADER = {
    "h264": lambda code: code & 0x1F == _SEQUENCE,
    "hevc": lambda code: code >> 1 == 33,
    "mpeg1video": lambda code: code == 0xB3,
    "mpeg2video": lambda code: code == 0xB3,
    "mpeg4": lambda code: code >> 4 == 2,
}


class Units:
    """Cuts the packets of an MPEG codec into units, such as headers and slices."""

    def __init__(self, codec: VideoCodecContext) -> None:
        self._is_sequence_header = _SEQUENCE_HEADER.get(codec.name)
        self._extradata = codec.extradata or b""
        # In MP4 and MKV each unit follows its length, and elsewhere a start code.
        self._length_bytes = 0
        place = {"h264": 4, "hevc": 21}.get(codec.name)
        if place and self._extradata[:1] == b"\1" and len(self._extradata) > place:
            self._length_bytes = (self._extradata[place] & 3) + 1

    @property
    def has_lengths(self) -> bool:
        return self._length_bytes > 0

    def of(self, data: bytes) -> Iterator[bytes]:
        """The first bytes of each unit."""
        if not self._length_bytes:
            starts = (code.end() for code in _START_CODE.finditer(data))
            yield from (data[at : at + _HEADER_BYTES] for at in starts if at < len(data))
            return
        at = 0
        while (start := at + self._length_bytes) < len(data):
            length = int.from_bytes(data[at:start])
            if not length:
                return
            yield data[start : start + min(length, _HEADER_BYTES)]
            at = start + length

    def of_h264_extradata(self) -> Iterator[bytes]:
        return iter([self._extradata[8:]]) if self._length_bytes else self.of(self._extradata)

    def has_sequence_header(self, data: bytes) -> bool:
        """Whether a packet begins by saying how the pictures from there on are coded."""
        matches = self._is_sequence_header
        return matches is not None and any(matches(unit[0]) for unit in self.of(data[:4096]))

    def has_predicted_h264_slice(self, data: bytes) -> bool:
        return any(unit[0] & 0x1F == _SLICE for unit in self.of(data))


class H264Fields:
    """Pairs the halves of interlaced H.264 frames, which may be stored as a packet each.

    The syntax is that of ITU-T H.264, 7.3.2.1.1 and 7.3.3.
    """

    def __init__(self, codec: VideoCodecContext) -> None:
        self._units = Units(codec)
        self.possible = False
        """Whether the latest sequence header allows a half to be coded by itself."""
        self._skipped_bits = self._number_bits = 0
        self._awaited: tuple[int, bool] | None = None
        self._read(self._units.of_h264_extradata())

    def only_completes_a_frame(self, data: bytes) -> bool:
        """Whether a packet holds a second half and begins no frame. Give it each packet in turn."""
        second_halves = self._read(self._units.of(data))
        return bool(second_halves) and all(second_halves)

    def _read(self, units: Iterator[bytes]) -> list[bool]:
        """For each picture that begins in some units, whether it is a second half."""
        second_halves = []
        for unit in filter(None, units):
            kind = unit[0] & 0x1F
            with suppress(ValueError):  # A header that is cut short.
                if kind == _SEQUENCE:
                    self._read_sequence(_Bits(unit))
                elif kind in (_SLICE, _KEY_SLICE) and self.possible:
                    bits = _Bits(unit[:24])
                    if bits.golomb() == 0:  # The picture's first slice.
                        second_halves.append(self._is_second_half(bits))
        return second_halves

    def _is_second_half(self, bits: _Bits) -> bool:
        bits.skip_golombs(2)
        bits.take(self._skipped_bits)
        number, is_half, is_bottom = bits.take(self._number_bits), bits.take(1), bool(bits.take(1))
        is_second = bool(is_half) and self._awaited == (number, is_bottom)
        self._awaited = (number, not is_bottom) if is_half and not is_second else None
        return is_second

    def _read_sequence(self, bits: _Bits) -> None:
        profile = bits.take(24) >> 16
        bits.skip_golombs(1)
        self._skipped_bits = 0
        if profile in _HIGH_PROFILES:
            full_chroma = bits.golomb() == 3
            self._skipped_bits = 2 * bits.take(1) if full_chroma else 0
            bits.skip_golombs(2)
            if bits.take(2) & 1:
                _skip_scaling_lists(bits, 12 if full_chroma else 8)
        self._number_bits = bits.golomb() + 4
        ordering = bits.golomb()
        if ordering == 0:
            bits.skip_golombs(1)
        elif ordering == 1:
            bits.take(1)
            bits.skip_golombs(2)
            bits.skip_golombs(bits.golomb())
        bits.skip_golombs(1)
        bits.take(1)
        bits.skip_golombs(2)
        self.possible = not bits.take(1)


def _skip_scaling_lists(bits: _Bits, count: int) -> None:
    for place in range(count):
        if not bits.take(1):
            continue
        scale = 8
        for _ in range(16 if place < 6 else 64):
            step = bits.golomb()
            scale = (scale + ((step + 1) // 2 if step % 2 else -step // 2)) % 256
            if not scale:
                break


class _Bits:
    """Reads an H.264 unit bit by bit. Raises ValueError at its end."""

    def __init__(self, unit: bytes) -> None:
        data = unit[1:].replace(b"\0\0\3", b"\0\0")
        self._bits = f"{int.from_bytes(data):0{8 * len(data)}b}"
        self._at = 0

    def take(self, count: int) -> int:
        self._at += count
        return int(self._bits[self._at - count : self._at], 2) if count else 0

    def golomb(self) -> int:
        zeros = self._bits.index("1", self._at) - self._at
        return self.take(2 * zeros + 1) - 1

    def skip_golombs(self, count: int) -> None:
        for _ in range(count):
            self.golomb()


def is_interlaced_mpeg2(codec: VideoCodecContext) -> bool:
    """Whether its sequence header allows the two halves of a frame to be coded one by one."""
    if codec.name != "mpeg2video":
        return False
    extension = _MPEG2_SEQUENCE_EXTENSION.search(codec.extradata or b"")
    return not (extension and extension[1][0] & 8)


def mpeg2_rows(data: bytes) -> int:
    """How many rows of 16 pixels a packet has slices for."""
    return sum(row != b"\0" for row, _ in groupby(_MPEG2_SLICE.findall(data)))


def is_hidden_vp8_frame(data: bytes) -> bool:
    """Whether a VP8 frame is stored only for others to be predicted from, and never shown."""
    return not data[0] & 0x10


def mpeg4_picture_types(data: bytes) -> list[str]:
    """I, P, B or S for each picture in a packet. DivX and Xvid pack two into some."""
    return ["IPBS"[rest[0] >> 6] for rest in data.split(b"\0\0\1\xb6")[1:] if rest]
