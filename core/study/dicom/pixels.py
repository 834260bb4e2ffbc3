"""Finds the bytes of one frame of a DICOM file without reading the others."""

import struct
from functools import cached_property
from typing import BinaryIO

from pydicom import uid

from core.arrays import Pixels
from core.study.dicom.decoding import FrameDecoder
from core.study.dicom.header import Header
from core.study.dicom.storage import ByteRange
from core.study.errors import LONGEST_SIDE, MOST_FRAMES, reaching

_OPENINGS = (b"\xff\xd8\xff", b"\xff\x4f\xff", b"\0\0\0\x0cjP")
"""The first bytes of JPEG, and of JPEG 2000 without and with its file header."""
_ITEM = struct.Struct("<4sI")
_ITEM_TAG = b"\xfe\xff\x00\xe0"
_LARGEST_FRAME = 8 * LONGEST_SIDE**2


class PixelData:
    def __init__(self, header: Header) -> None:
        self._header, self._storage = header, header.storage
        self._decoder = FrameDecoder(header)
        self._is_compressed = header.syntax not in uid.UncompressedTransferSyntaxes

    @cached_property
    def frames_held(self) -> int:
        """How many frames the file holds: fewer than the header says, if it was cut short."""
        if self._is_compressed:
            return len(self._frames)
        element, size = self._header.pixels, self._storage.size()
        length = element.length or 0
        # Over 4 GB the length cannot be stated, though some programs write such files.
        if self._frame_bytes * self._header.frame_count >= 2**32 and size:
            length = size
        held = length if size is None else min(length, size - element.start)
        return max(0, min(held // max(1, self._frame_bytes), self._header.frame_count))

    def read(self, index: int) -> Pixels | None:
        if index >= self.frames_held or max(self._header.size) > LONGEST_SIDE:
            return None
        if self._is_compressed:
            spans = self._frames[index]
        else:
            # Big-endian files may swap bytes in pairs, so a picture of odd length needs one more.
            padding = self._frame_bytes % 2 if self._header.frame_count == 1 else 0
            start = self._header.pixels.start + index * self._frame_bytes
            spans = [(start, self._frame_bytes + padding)]
        if sum(length for _, length in spans) > _LARGEST_FRAME:
            return None
        return self._decoder.decode(b"".join(self._storage.read(*span) for span in spans))

    def open_video(self) -> BinaryIO:
        """Encapsulated video, as a file of its own."""
        return self._storage.open_joined(self._fragments)

    @cached_property
    def _frame_bytes(self) -> int:
        header = self._header
        halved = header.text("PhotometricInterpretation") == "YBR_FULL_422"
        samples = 2 if halved else header.value("SamplesPerPixel", int) or 1
        width, height = header.size
        return width * height * samples * (header.value("BitsAllocated", int) or 8) // 8

    @cached_property
    def _fragments(self) -> list[ByteRange]:
        """Where each compressed fragment lies, up to any damage. pydicom would give none then."""
        found: list[ByteRange] = []
        path, start, size = self._header.path, self._header.pixels.start, self._storage.size() or 0
        with reaching(path), path.open("rb", buffering=0) as file:
            while start + _ITEM.size < size and len(found) <= 4 * MOST_FRAMES:
                file.seek(start)
                tag, length = _ITEM.unpack(file.read(_ITEM.size).ljust(_ITEM.size))
                if tag != _ITEM_TAG:
                    break
                start += _ITEM.size
                found.append((start, min(length, size - start)))
                start += length
        return found[1:]  # The first is the table of offsets.

    @cached_property
    def _frames(self) -> list[list[ByteRange]]:
        """Each frame's fragments. Where it has several, its first opens with JPEG's marker."""
        header = self._header
        if header.frame_count == len(self._fragments) or header.syntax == uid.RLELossless:
            return [[fragment] for fragment in self._fragments]
        frames: list[list[ByteRange]] = []
        with reaching(header.path), header.path.open("rb", buffering=0) as file:
            for fragment in self._fragments:
                file.seek(fragment[0])
                if file.read(6).startswith(_OPENINGS) or not frames:
                    frames.append([])
                frames[-1].append(fragment)
        return frames
