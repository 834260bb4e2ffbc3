"""Lists the studies that appear in a chosen folder, once their copying has ended."""

import json
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from app.jobs import plain_words
from app.settings import settings
from app.workstation.analysis.queue import StudyAddress
from app.workstation.worklist.study_opening import enlist
from core.errors import VillusError
from core.files import write_file
from core.home import home, unit_folder
from core.records import UnitAway, delete_records, open_by_id
from core.records.folders import files_in
from core.study import open_study
from core.study.kinds import FileKind, kind_of

QUIET_SECONDS = 60
"""A file or folder that has not changed for this long is taken to be whole."""
_KEY = "inbox"
_FILE = "inbox.json"
_UNFINISHED = (".part", ".partial", ".filepart", ".crdownload", ".tmp")
_SYSTEM_FILES = ("thumbs.db", "desktop.ini", "$recycle.bin", "system volume information")


def inbox_folder() -> Path | None:
    name = str(settings().value(_KEY, ""))
    return Path(name) if name else None


def set_inbox_folder(folder: Path | None) -> None:
    settings().setValue(_KEY, str(folder or ""))


def record_folders() -> list[Path]:
    return [folder.resolve() for folder in (home(), unit_folder()) if folder]


@dataclass(frozen=True)
class Taken:
    """What came of a file or folder. It is remembered, so that a deleted study stays deleted."""

    stamp: str
    fingerprints: list[str]
    problem: str


class Inbox:
    """A folder whose new studies go on the worklist. Nothing in it is moved or changed.

    Its methods are slow, so call them off the window's thread.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._taken = _remembered(folder)
        self._unchanged_since: dict[str, tuple[str, float]] = {}

    @property
    def problems(self) -> dict[str, str]:
        """By name, why a file or folder could not be listed."""
        return {name: each.problem for name, each in sorted(self._taken.items()) if each.problem}

    def collect(self) -> Iterator[StudyAddress]:
        """Put on the worklist what has become whole since the last call."""
        if not self.folder.is_dir():
            raise VillusError(f"The inbox {self.folder} cannot be reached. Check the network.")
        names = self._names()
        before = dict(self._taken)
        # A drive that is not mounted can look like an empty folder.
        if names:
            self._taken = {name: before[name] for name in names if name in before}
        try:
            for name in names:
                try:
                    if self._is_new(name) and self._is_whole(name):
                        yield from self._take(name)
                except FileNotFoundError:
                    continue  # it was renamed while it was looked at
                except OSError as error:
                    self._taken[name] = Taken("", [], f"{error.strerror}.")
        finally:
            if self._taken != before:
                taken = {name: asdict(each) for name, each in self._taken.items()}
                write_file(home() / _FILE, json.dumps({str(self.folder): taken}).encode())

    def forget_problems(self) -> None:
        self._taken = {name: each for name, each in self._taken.items() if not each.problem}

    def _names(self) -> list[str]:
        """The names in the inbox that may be studies.

        Villus's own records are left out, since their pictures would pass for a folder of stills.
        """
        root, records = self.folder.resolve(), record_folders()
        return [
            name
            for name in sorted(files_in(root))
            if not (name.lower().endswith(_UNFINISHED) or name.lower() in _SYSTEM_FILES)
            and not any(folder.is_relative_to(root / name) for folder in records)
        ]

    def _is_new(self, name: str) -> bool:
        taken = self._taken.get(name)
        return not taken or taken.stamp != _stamp(self.folder / name, deep=bool(taken.problem))

    def _is_whole(self, name: str) -> bool:
        """Whether a file or folder has stopped changing for long enough to count as fully copied.

        The file's own date cannot tell, since a copy keeps that of its source.
        """
        stamp, now = _stamp(self.folder / name, deep=True), time.monotonic()
        was, since = self._unchanged_since.get(name, ("", now))
        if stamp != was:
            self._unchanged_since[name] = stamp, now
        return stamp == was and now - since >= QUIET_SECONDS

    def _take(self, name: str) -> list[StudyAddress]:
        path = self.folder / name
        shallow, (deep, _) = _stamp(path, deep=False), self._unchanged_since.pop(name)
        results = _listed(path)
        if away := next((each for each in results if isinstance(each, UnitAway)), None):
            raise away  # no fault of the file's, so it is tried again
        sources = [each for each in results if isinstance(each, StudyAddress)]
        problem = " ".join(str(each) for each in results if isinstance(each, VillusError))
        fingerprints = [each.fingerprint for each in sources]
        if earlier := self._taken.get(name):
            _drop_unread(set(earlier.fingerprints) - set(fingerprints))
        self._taken[name] = Taken(deep if problem else shallow, fingerprints, problem)
        return sources


def _stamp(path: Path, *, deep: bool) -> str:
    """Text that changes when a file does. If ``deep``, also when a file inside a folder does."""
    stats = [path.stat()]
    if deep:
        stats += ((folder / name).lstat() for folder, _, names in path.walk() for name in names)
    return f"{len(stats)} {sum(s.st_size for s in stats)} {sum(s.st_mtime_ns for s in stats)}"


def _listed(path: Path) -> list[StudyAddress | VillusError]:
    try:
        kind = kind_of(path, try_ffmpeg=False) if path.is_file() else None
        if kind is FileKind.STILL or (kind is FileKind.DICOM and open_study(path).frame_count == 1):
            return [VillusError("It is one picture. Put a study’s pictures in a folder.")]
        return list(enlist([path]))
    except VillusError as error:
        return [error]
    except Exception as error:
        return [VillusError(plain_words(error))]


def _drop_unread(fingerprints: set[str]) -> None:
    """Delete the records of these studies, unless someone has opened them.

    A copy that stalled and then went on has listed a shorter study, which no longer exists.
    """
    for fingerprint in fingerprints:
        with suppress(VillusError):
            with open_by_id(fingerprint) as record:
                opened = record.review.journal.entries or record.damage
            if not opened:
                delete_records(fingerprint)


def _remembered(folder: Path) -> dict[str, Taken]:
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        stored = json.loads((home() / _FILE).read_bytes())[str(folder)]
        return {name: Taken(**each) for name, each in stored.items()}
    return {}
