"""Journal files: a header, then one checksummed line of JSON for each action."""

import json
import os
import secrets
import sys
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout

from core.errors import VillusError
from core.home import OWNER_ONLY_FILE
from core.records.folders import saving_in, write_whole
from core.review.journal import Entry, adapter

FORMAT = 2
SUFFIX = ".jsonl"
_OPENING = b'{"crc32":"%08x","entries":'
_ENTRIES_AT = len(_OPENING % 0)


class NewerFormat(VillusError):
    """A later Villus wrote this, and reading only a part of it would mislead."""


def header(fingerprint: str) -> bytes:
    return (
        json.dumps({"villus": "journal", "format": FORMAT, "study": fingerprint}).encode() + b"\n"
    )


def line_of(entries: Sequence[Entry], length: int = 0) -> bytes:
    """The journal line for one action, padded with spaces to ``length`` bytes and a break."""
    text = adapter(list[Entry]).dump_json(list(entries), exclude_defaults=True)
    text = text.ljust(length - _ENTRIES_AT - 1)
    return _OPENING % zlib.crc32(text) + text + b"}\n"


def entries_in(line: bytes) -> list[Entry] | None:
    """The entries of a line without its line break; None if it is damaged, or is the header."""
    text = line[_ENTRIES_AT:-1]
    if line.startswith(_OPENING % zlib.crc32(text)):
        with suppress(ValueError):
            entries: list[Entry] = adapter(list[Entry]).validate_json(text)
            return entries
    return None


def whole_lines(data: bytes) -> bytes:
    """The data without a last line that was torn by a crash, or is still being written."""
    return data[: data.rfind(b"\n") + 1]


@dataclass
class Parser:
    """Reads one file, in as many pieces as it grows by."""

    fingerprint: str
    offset: int = 0
    """How many bytes have been read."""
    lines: int = 0
    bad_lines: list[int] = field(default_factory=list)

    def feed(self, data: bytes) -> list[Entry]:
        """The entries in the bytes that follow ``offset``. A damaged line costs only itself."""
        whole = whole_lines(data)
        self.offset += len(whole)
        entries: list[Entry] = []
        for line in whole.split(b"\n")[:-1]:
            self.lines += 1
            try:
                if (sound := entries_in(line.removesuffix(b"\r"))) is not None:
                    entries += sound
                elif self.lines > 1 or not self._is_header(line):
                    self.bad_lines.append(self.lines)
            except ValueError, KeyError, TypeError, RecursionError:
                self.bad_lines.append(self.lines)
            except OtherStudy:
                self.bad_lines, self.offset = [1], sys.maxsize
                return []
        return entries

    @property
    def fault(self) -> str:
        """What is wrong with the file; empty if nothing is."""
        if self.offset == sys.maxsize:
            return "it belongs to another study"
        if not self.lines:
            return "it is empty or cut short"
        if len(self.bad_lines) > 1:
            return f"{len(self.bad_lines):,} of its lines cannot be read"
        return f"line {self.bad_lines[0]:,} cannot be read" if self.bad_lines else ""

    def _is_header(self, line: bytes) -> bool:
        said = json.loads(line)
        if said["villus"] == "journal" and said["format"] > FORMAT:
            raise NewerFormat(
                "This review was saved by a newer version of Villus. Update Villus to open it."
            )
        if said["study"] != self.fingerprint:
            raise OtherStudy
        return bool(said["villus"] == "journal")


class OtherStudy(Exception):
    pass


class Writer:
    """Appends to a file of its own on this computer, which it makes at the first action.

    It holds a lock beside the file, which tells other windows that the file may still grow.
    """

    def __init__(self, folder: Path, fingerprint: str) -> None:
        self._folder, self._fingerprint = folder, fingerprint
        self._path: Path | None = None
        self._lock: FileLock | None = None

    def append(self, entries: Sequence[Entry]) -> None:
        """The entries are on the disk when this returns. Raises ``NotSaved`` if they are not."""
        line = line_of(entries)
        with saving_in(self._folder):
            try:
                if self._path is None:
                    self._begin(line)
                else:
                    with self._path.open("r+b", buffering=0) as file:
                        file.seek(0, os.SEEK_END)
                        while line:
                            line = line[file.write(line) :]
                        _flush_to_disk(file.fileno())
            except OSError:
                # A torn line must stay the last of its file, so the next action begins another.
                self.close()
                raise

    def close(self) -> None:
        if self._lock is not None:
            self._lock.release()
            with suppress(OSError):
                Path(self._lock.lock_file).unlink()
        self._path = self._lock = None

    def _begin(self, line: bytes) -> None:
        path = self._folder / new_file_name()
        self._lock = _lock_of(path)
        self._lock.acquire()
        write_whole(path, header(self._fingerprint) + line)
        self._path = path


def new_file_name() -> str:
    return secrets.token_hex(8) + SUFFIX


def is_being_written(path: Path) -> bool:
    """Whether a window or command on this computer still appends to a journal file."""
    lock = _lock_of(path)
    if not Path(lock.lock_file).exists():
        return False
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return True
    lock.release()
    with suppress(OSError):
        Path(lock.lock_file).unlink()
    return False


def _lock_of(path: Path) -> FileLock:
    return FileLock(path.with_name(f".{path.stem}.lock"), mode=OWNER_ONLY_FILE, thread_local=False)


def _flush_to_disk(descriptor: int) -> None:
    if sys.platform == "darwin":
        import fcntl

        # There, fsync alone leaves the bytes in the drive's own cache.
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)
