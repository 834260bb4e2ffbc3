"""Who has a study open. Each window renews a small file in the unit's folder while it does."""

import secrets
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from core.records.folders import Unit, files_in
from core.review import Reader, Role

RENEWED_EVERY = 20
GONE_AFTER = 90
"""Seconds without renewal, after which a window is taken to have crashed or lost the network."""
_FOLDER = "open"
_SWEPT_AFTER = 24 * 3600


class Presence:
    def __init__(self, unit: Unit, fingerprint: str, reader: Reader) -> None:
        self._unit, self._reader = unit, reader
        self.path = unit.folder / _FOLDER / f"{fingerprint}-{secrets.token_hex(4)}"
        self._renewed: float | None = None

    def renew(self) -> None:
        if self._renewed is None or time.monotonic() - self._renewed > RENEWED_EVERY:
            self._unit.write(self.path, f"{self._reader.role}\n{self._reader.name}".encode())
            self._renewed = time.monotonic()

    def leave(self) -> None:
        self.path.unlink(missing_ok=True)


def open_studies(unit: Unit, *, apart_from: Path | None = None) -> dict[str, tuple[Reader, ...]]:
    """The readers who have each study open, by fingerprint."""
    folder = unit.folder / _FOLDER
    files = [each for each in files_in(folder).values() if Path(each.path) != apart_from]
    present = _time_there(folder) if files else 0
    readers = defaultdict(list)
    for file in files:
        with suppress(OSError, ValueError):
            age = present - file.stat().st_mtime
            if age > _SWEPT_AFTER:
                Path(file.path).unlink()
            elif age < GONE_AFTER:
                role, name = Path(file.path).read_bytes().decode().split("\n")
                readers[file.name.partition("-")[0]].append(Reader(name, Role(role)))
    return {study: tuple(dict.fromkeys(each)) for study, each in readers.items()}


def _time_there(folder: Path) -> float:
    """The time by the clock that dates the folder's files, which need not be this computer's."""
    probe = folder / f".{secrets.token_hex(4)}"
    try:
        probe.touch()
        present = probe.stat().st_mtime
        probe.unlink()
    except OSError:
        return time.time()
    return present
