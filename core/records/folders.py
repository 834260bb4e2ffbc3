"""Where records lie: on this computer, and in the folder that a unit's computers share."""

import hashlib
import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from core.errors import VillusError
from core.files import write_file
from core.home import OWNER_ONLY_FILE, UNIT_FILE, home, private_folder, unit_folder

JOURNAL = "journal"
BLOBS = "blobs"
_EVERYONES = 0o666


class NotSaved(VillusError):
    """The disk did not take an edit. Nothing has changed, and it may be tried again."""


class UnitAway(VillusError):
    """The unit's folder cannot be reached."""


@dataclass(frozen=True)
class Unit:
    """A folder that several computers use at once. No two of them write the same journal file."""

    folder: Path

    @property
    def studies(self) -> Path:
        return self.folder / "studies"

    def study(self, fingerprint: str) -> Path:
        return self.studies / fingerprint

    def reach(self) -> None:
        """Raise ``UnitAway`` unless the folder is there. It is set up the first time only.

        A drive that is not mounted can leave an empty folder behind, which must not be taken for
        a unit without reviews.
        """
        if not self._used_before.exists():
            self.set_up()
        with self.in_plain_words():
            self.studies.stat()

    def set_up(self) -> None:
        with self.in_plain_words():
            self.folder.mkdir(exist_ok=True)
            self.make_folder(self.studies)
        write_file(self._used_before, b"")

    @property
    def _used_before(self) -> Path:
        return home() / "units" / hashlib.sha256(os.fsencode(self.folder)).hexdigest()[:16]

    def make_folder(self, folder: Path) -> None:
        """Make a folder inside, for the same people who may use the unit's own."""
        if not folder.is_dir():
            if folder.parent not in (self.folder, self.studies):
                self.make_folder(folder.parent)
            folder.mkdir(exist_ok=True)
            with suppress(OSError):  # Some network drives keep no rights.
                folder.chmod(stat.S_IMODE(self.folder.stat().st_mode))

    def write(self, path: Path, data: bytes) -> None:
        self.make_folder(path.parent)
        write_whole(path, data, self.folder.stat().st_mode & _EVERYONES)

    @contextmanager
    def in_plain_words(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise UnitAway(
                f"Cannot use the unit’s folder {self.folder}: {error.strerror or error}. "
                "Check the network, the free space and your right to write there."
            ) from error


def current_unit() -> Unit | None:
    """The folder that ``VILLUS_UNIT`` names, or else the one chosen in Settings, if any."""
    folder = unit_folder()
    if folder and os.path.normcase(folder) == os.path.normcase(home().absolute()):
        raise VillusError(f"{folder} holds this computer’s own records. Name another for the unit.")
    return Unit(folder) if folder else None


def choose_unit(folder: Path | None) -> None:
    """Keep reviews in this folder from now on; with None, on this computer again."""
    if folder is not None:
        folder = folder.expanduser().absolute()
        if folder.resolve().is_relative_to(home().resolve()):
            raise VillusError(f"{folder} is in this computer’s own records. Choose another folder.")
        if not folder.is_dir():
            raise UnitAway(f"There is no folder {folder}. Check the name and the network.")
        Unit(folder).set_up()
    write_file(home() / UNIT_FILE, os.fsencode(folder or ""))


def write_whole(path: Path, data: bytes, mode: int = OWNER_ONLY_FILE) -> None:
    """Write a file that appears whole or not at all, and survives a power cut once this returns."""
    draft = path.with_name(f".{secrets.token_hex(6)}.draft")
    try:
        draft.touch(mode, exist_ok=False)
        with suppress(OSError):
            draft.chmod(mode)
        with draft.open("r+b") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()
    with suppress(OSError):  # Windows cannot open a folder, and has no need to.
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def files_in(folder: Path | str) -> dict[str, os.DirEntry[str]]:
    """What a folder holds, by name, without drafts and hidden files. It need not exist."""
    try:
        with os.scandir(folder) as listing:
            return {entry.name: entry for entry in listing if not entry.name.startswith(".")}
    except FileNotFoundError, NotADirectoryError:
        return {}


@contextmanager
def saving_in(folder: Path) -> Iterator[Path]:
    """Make a folder on this computer, and say in plain words why writing there failed."""
    try:
        yield private_folder(folder)
    except OSError as error:
        raise NotSaved(
            f"Cannot keep the review in {folder}: {error.strerror or error}. "
            "Check the free space and your right to write there."
        ) from error
