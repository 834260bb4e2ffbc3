"""Knows a file by its content, wherever it is moved and whatever takes its place."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from core.spans import spread
from core.study.errors import StudyUnavailable, reaching

CHANGED = "it has changed since the study was opened"
_BLOCK = 1 << 16
_BLOCKS = 128


@dataclass(frozen=True)
class StoredFile:
    """A file as it was when its study was opened."""

    path: Path
    size: int
    modified: int
    digest: str

    @classmethod
    def at(cls, path: Path) -> Self:
        with reaching(path):
            status = path.stat()
        return cls(path, status.st_size, status.st_mtime_ns, file_digest(path))

    def check(self) -> None:
        """Raises ``StudyUnavailable`` if it has gone, or another file has taken its name."""
        with reaching(self.path), self.path.open("rb"):
            status = self.path.stat()
        touched = (status.st_size, status.st_mtime_ns) != (self.size, self.modified)
        if touched and file_digest(self.path) != self.digest:
            raise StudyUnavailable(self.path, CHANGED)


def digest_of_pieces(pieces: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for piece in pieces:
        digest.update(piece)
    return digest.hexdigest()[:32]


def file_digest(path: Path) -> str:
    """Digests a small file whole, and of a large one its size and blocks from end to end.

    Reading gigabytes from a USB stick would hold up the first picture for a minute.
    """
    with reaching(path), path.open("rb") as file:
        size = file.seek(0, 2)
        pieces = [str(size).encode()]
        for start in spread(-(-size // _BLOCK), _BLOCKS):
            file.seek(start * _BLOCK)
            pieces.append(file.read(_BLOCK))
    return digest_of_pieces(pieces)
