"""Which of a folder's files make up its study, and in what order."""

import os
import re
from collections.abc import Iterator
from enum import Enum, auto
from pathlib import Path

from core.study import stills
from core.study.errors import check_count, reaching
from core.study.source import Listed

_NUMBERS = re.compile(r"([0-9]+)")


class Kind(Enum):
    VIDEO = auto()
    DICOM = auto()
    STILL = auto()


def kind_of(name: str, folder: Path) -> Kind | None:
    """By its suffix, except that DICOM files often have none."""
    lowered = name.lower()
    if lowered.endswith(stills.SUFFIXES):
        return Kind.STILL
    if lowered.endswith((".avi", ".mp4", ".m4v", ".mov", ".mkv", ".mpg", ".mpeg", ".wmv", ".asf")):
        return Kind.VIDEO
    if lowered.endswith(".dcm"):
        return Kind.DICOM
    try:
        with (folder / name).open("rb") as file:
            return Kind.DICOM if file.read(132)[128:] == b"DICM" else None
    except PermissionError:  # Such as the system's own files on a drive.
        return None


def list_folder(folder: Path) -> tuple[Kind, list[Listed]]:
    """The files of one kind, in natural order. Those of the other kinds are strays.

    Videos come first, then DICOM, then stills, unless a later kind has both more files and more
    bytes: a video's snapshots are not the study, and nor is one clip among 50,000 stills.
    """
    found: dict[Kind, list[Listed]] = {kind: [] for kind in Kind}
    with reaching(folder):
        # On a DICOM disc the pictures lie in folders below its directory file.
        for count, file in enumerate(_files(folder, deep=(folder / "DICOMDIR").is_file())):
            check_count(folder, count)
            if kind := kind_of(file.name, folder):
                found[kind].append(file)
    chosen = Kind.VIDEO
    for kind, files in found.items():
        held = found[chosen]
        if not held or (len(files) > len(held) and _bytes(files) > _bytes(held)):
            chosen = kind
    return chosen, sorted(found[chosen], key=_natural)


def _files(folder: Path, *, deep: bool, prefix: str = "") -> Iterator[Listed]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith("."):
                continue
            if entry.is_file():
                yield Listed(prefix + entry.name, entry.stat().st_size)
            elif deep and entry.is_dir(follow_symlinks=False):
                yield from _files(Path(entry), deep=True, prefix=f"{prefix}{entry.name}/")


def _bytes(files: list[Listed]) -> int:
    return sum(file.size for file in files)


def _natural(file: Listed) -> tuple[str, str]:
    """999 before 1004, and clip.avi before clip 2.avi. natsort takes a second on 100,000 names."""
    pieces = _NUMBERS.split(file.name.casefold().replace(".", "\0"))
    pieces[1::2] = [number.zfill(24) for number in pieces[1::2]]
    return "".join(pieces), file.name
