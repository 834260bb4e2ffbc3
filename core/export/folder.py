"""An export folder, which holds one version of one study.

Each exported picture, clip and DICOM file carries a tag that says which export it belongs to. So a
folder needs no index, and a file without a tag is never replaced or removed.
"""

import hashlib
import re
import secrets
from collections.abc import Callable, Collection, Generator, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from core.errors import VillusError
from core.files import atomic_write
from core.study.output_guard import check_output_folder, head_of, holds_pictures

_TAG = re.compile(rb"Villus export ([0-9a-f]*)/([0-9a-f]{16})/([0-9a-f]{16})")


@dataclass(frozen=True)
class Origin:
    """What an export is made from."""

    fingerprint: str
    version: str
    """Any text that differs whenever the report does."""
    anonymous: bool

    @cached_property
    def tag(self) -> str:
        """The text by which an exported file names its study and version.

        It is salted if anonymous, so that two such exports cannot be matched by it.
        """
        salt = secrets.token_hex(8) if self.anonymous else ""
        return "Villus export {}/{}/{}".format(salt, *self._digests(salt))

    def compare(self, file: Path) -> tuple[bool, bool]:
        """Whether a file was exported from this study, and whether from this very version."""
        tag = _TAG.search(head_of(file))
        if tag is None:
            return False, False
        salt, study, version = (part.decode() for part in tag.groups())
        own_study, own_version = self._digests(salt)
        return study == own_study, version == own_version

    def _digests(self, salt: str) -> tuple[str, str]:
        study = f"{salt} {self.fingerprint} {self.anonymous}"
        return _digest(study), _digest(f"{study} {self.version}")


def check_folder(
    folder: Path, origin: Origin, suffixes: Collection[str], *, inputs: Iterable[Path] = ()
) -> None:
    """Refuse a folder in which files with these suffixes would mix with another export."""
    check_output_folder(folder, inputs=inputs)
    for file in _picture_files(folder):
        same_study, same_version = origin.compare(file)
        if not same_study:
            raise VillusError(
                f"{folder} holds {file.name}, which is not from "
                f"{'an anonymous' if origin.anonymous else 'a named'} export of this study. "
                "Choose a new folder."
            )
        if not same_version and file.suffix not in suffixes:
            raise VillusError(
                f"{folder} holds {file.name}, from another version of this report. "
                "Choose a new folder."
            )


def fill_folder(
    folder: Path, origin: Origin, suffix: str, files: Iterable[tuple[str, Callable[[Path], object]]]
) -> Generator[Path]:
    """Write the named files, yielding each path, in place of this study's earlier export.

    No file takes its place until all are written, so a failure or a cancellation leaves the folder
    as it was.
    """
    replaced = set()
    for file in _picture_files(folder):
        same_study, same_version = origin.compare(file)
        if same_study and (file.suffix == suffix or not same_version):
            replaced.add(file)
    written = set()
    with ExitStack() as drafts:
        for name, write in files:
            path = folder / f"{name}{suffix}"
            write(drafts.enter_context(atomic_write(path)))
            written.add(path)
            yield path
    for file in replaced - written:
        try:
            file.unlink(missing_ok=True)
        except OSError as error:
            raise VillusError(
                f"Cannot remove {file}, which is left from an earlier export: {error.strerror}. "
                "Close it and export again."
            ) from error


def _picture_files(folder: Path) -> list[Path]:
    files = sorted(folder.glob("[!.]*"))
    return [file for file in files if file.is_file() and holds_pictures(file)]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
