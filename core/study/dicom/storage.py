"""Reads any range of a DICOM file's bytes, deflated or not, without holding the rest."""

import io
import zlib
from bisect import bisect_right
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any, BinaryIO

from core.study.errors import reaching

type ByteRange = tuple[int, int]
"""Where some bytes start, and how many they are."""

_BOOKMARK_EVERY = 4 << 20
_CHUNK = 1 << 16


class Storage:
    """A file's bytes as they lie on the drive."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def size(self) -> int | None:
        """The number of bytes; None if only reading all of them would tell."""
        with reaching(self.path):
            return self.path.stat().st_size

    def read(self, start: int, length: int) -> bytes:
        """A range of bytes, which is shorter than asked for if the file ends."""
        with reaching(self.path), self.path.open("rb") as file:
            file.seek(start)
            return file.read(length)

    def open_joined(self, spans: list[ByteRange]) -> BinaryIO:
        """Some ranges of it, as a file of their own."""
        return io.BufferedReader(_Joined(self.path.open("rb", buffering=0), spans))


@dataclass(frozen=True)
class _Bookmark:
    """A place from which inflating can go on."""

    inflated: int
    in_file: int
    inflater: Any


class Deflated(Storage):
    """The inflated bytes of a file that is deflated from ``start`` on. Safe to share by threads."""

    def __init__(self, path: Path, start: int) -> None:
        super().__init__(path)
        self._latest = _Bookmark(0, start, zlib.decompressobj(-zlib.MAX_WBITS))
        self._bookmarks = {0: self._latest}

    def size(self) -> None:
        return None

    def read(self, start: int, length: int) -> bytes:
        marks = [self._latest, *self._bookmarks.copy().values()]
        mark = max((m for m in marks if m.inflated <= start), key=lambda m: m.inflated)
        place, in_file, inflater = mark.inflated, mark.in_file, mark.inflater.copy()
        stop, pieces = start + length, []
        with reaching(self.path), self.path.open("rb") as file, suppress(zlib.error):
            while place < stop and not inflater.eof:
                file.seek(in_file)
                chunk = file.read(_CHUNK)
                piece = inflater.decompress(chunk, min(stop - place, _BOOKMARK_EVERY))
                if not (piece or chunk):
                    break
                pieces.append(piece[max(0, start - place) :])
                place += len(piece)
                in_file += len(chunk) - len(inflater.unconsumed_tail)
                self._latest = reached = _Bookmark(place, in_file, inflater.copy())
                self._bookmarks.setdefault(place // _BOOKMARK_EVERY, reached)
        return b"".join(pieces)


class _Joined(io.RawIOBase):
    def __init__(self, file: BinaryIO, spans: list[ByteRange]) -> None:
        self._file, self._spans = file, spans
        self._starts = list(accumulate((length for _, length in spans), initial=0))
        self._place = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._place = max(0, offset + (0, self._place, self._starts[-1])[whence])
        return self._place

    def readinto(self, buffer: Any) -> int:
        piece = bisect_right(self._starts, self._place) - 1
        if piece == len(self._spans):
            return 0
        self._file.seek(self._spans[piece][0] + self._place - self._starts[piece])
        data = self._file.read(min(len(buffer), self._starts[piece + 1] - self._place))
        buffer[: len(data)] = data
        self._place += len(data)
        return len(data)

    def close(self) -> None:
        self._file.close()
        super().close()
