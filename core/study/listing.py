"""Which of the files in a folder and below it make up studies, and in what order."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from core.study.errors import check_count, reaching
from core.study.group import FileGroup
from core.study.kinds import FileKind, by_kind
from core.study.names import natural, with_decimals_in_order
from core.study.source import Listed

DIRECTORY = "DICOMDIR"
_DEEPEST = 8
"""The most levels of sub-folders that a DICOM disc may have."""
_LOGOS = 4
"""No more pictures than this, above folders of DICOM files, are a disc's logo and cover."""
_VIEWER_PICTURES = 100
"""A folder of no more pictures than this, beside a study, holds snapshots or a viewer's icons."""
_MADE_BY_VILLUS = re.compile(rb"\x08\0\x70\0(LO\x06\0|\x06\0\0\0)Villus|Villus export \w*/")
"""DICOM's Manufacturer element, or the tag, in a file that Villus exported."""


@dataclass(frozen=True)
class Folder:
    """A folder's entries in natural order, named from ``root``. Hidden ones are left out."""

    root: Path
    prefix: str
    files: list[Listed]
    folders: list[str]

    @classmethod
    def read(cls, root: Path, prefix: str = "") -> Self:
        files, folders = [], []
        with os.scandir(root / prefix) as entries:
            for entry in entries:
                if entry.name.startswith("."):
                    continue
                if entry.is_file():
                    files.append(Listed(prefix + entry.name, entry.stat().st_size))
                    check_count(root, len(files) - 1)
                elif entry.is_dir(follow_symlinks=False):
                    folders.append(prefix + entry.name)
        files.sort(key=lambda file: natural(file.name))
        return cls(root, prefix, files, sorted(folders, key=natural))

    def sub_folders(self) -> Iterator[Folder]:
        for name in self.folders if self.prefix.count("/") < _DEEPEST else ():
            folder = None
            with suppress(PermissionError):  # Such as the system's own folders on a drive.
                folder = Folder.read(self.root, f"{name}/")
            if folder:
                yield folder

    def files_below(self) -> Iterator[Listed]:
        for folder in self.sub_folders():
            yield from folder.files
            yield from folder.files_below()


def read_folder(path: Path) -> Folder:
    with reaching(path):
        return Folder.read(path)


def file_groups_in(folder: Folder, *, archive: bool = False) -> list[FileGroup]:
    """A folder's own files if they are a study, or else what the folders below it hold.

    In an ``archive``, videos or a few pictures do not hide the studies in the folders beside them.
    """
    with reaching(folder.root):
        if disc := _disc(folder):
            return [disc]
        kind, files = chosen_kind(_without_strays(by_kind(folder.root, folder.files)))
        few = kind is FileKind.STILL and len(files) <= _LOGOS
        if not files or (few and _dicom_below(folder)):
            return _groups_below(folder, archive)
        if kind is FileKind.DICOM:
            return [FileGroup(kind, files, _dicom_below(folder))]
        files = with_decimals_in_order(files)
        is_video = kind is FileKind.VIDEO
        own = [FileGroup(kind, [file]) for file in files] if is_video else [FileGroup(kind, files)]
        if archive and (is_video or len(files) <= _VIEWER_PICTURES):
            own += (one for one in _groups_below(folder, archive) if _is_study(folder.root, one))
        return own


def chosen_kind(found: dict[FileKind, list[Listed]]) -> tuple[FileKind, list[Listed]]:
    """The kind of a folder's study, and its files. Those of the other kinds are strays.

    Videos come first, then DICOM, then stills, unless a later kind has both more files and more
    bytes: a video's snapshots are not the study, and nor is one clip among 50,000 stills.
    """
    chosen = FileKind.VIDEO
    for kind, files in found.items():
        held = found[chosen]
        if not held or (len(files) > len(held) and _bytes(files) > _bytes(held)):
            chosen = kind
    return chosen, found[chosen]


def _without_strays(found: dict[FileKind, list[Listed]]) -> dict[FileKind, list[Listed]]:
    """Leaves out a DICOMDIR that was of no use, and the GIF icons among other pictures."""
    stills = found[FileKind.STILL]
    return found | {
        FileKind.DICOM: [file for file in found[FileKind.DICOM] if not _is_directory(file)],
        FileKind.STILL: [file for file in stills if file.name[-4:].lower() != ".gif"] or stills,
    }


def _is_study(root: Path, group: FileGroup) -> bool:
    """Whether a group is more than a few snapshots, and was not exported by Villus."""
    if group.kind is FileKind.STILL and len(group.files) <= _VIEWER_PICTURES:
        return False
    return not all(_is_export(root / file.name) for file in group.files)


def _groups_below(folder: Folder, archive: bool) -> list[FileGroup]:
    below = folder.sub_folders()
    groups = [group for one in below for group in file_groups_in(one, archive=archive)]
    check_count(folder.root, sum(len(group.files) for group in groups))
    dicom = [group for group in groups if group.kind is FileKind.DICOM]
    if not dicom:
        return groups
    merged = FileGroup(
        FileKind.DICOM,
        [file for group in dicom for file in group.files],
        [file for group in dicom for file in group.nearby],
        sum(group.missing for group in dicom),
    )
    videos = [group for group in groups if group.kind is FileKind.VIDEO]
    stills = [g for g in groups if g.kind is FileKind.STILL and len(g.files) > _VIEWER_PICTURES]
    return [merged, *videos, *stills]


def _disc(folder: Folder) -> FileGroup | None:
    """The files that the folder's DICOMDIR lists. None if it has none that is of use."""
    if (directory := next(filter(_is_directory, folder.files), None)) is None:
        return None
    from core.study.dicom.directory import listed_pictures, plain_path

    listed = {plain_path(folder.prefix + n) for n in listed_pictures(folder.root / directory.name)}
    files: list[Listed] = []
    others: list[Listed] = []
    for file in (*folder.files, *folder.files_below()):
        (files if plain_path(file.name) in listed else others).append(file)
    if not files:
        return None
    missing = listed - {plain_path(file.name) for file in files}
    return FileGroup(FileKind.DICOM, files, _dicom_among(folder.root, others), len(missing))


def _dicom_below(folder: Folder) -> list[Listed]:
    return _dicom_among(folder.root, list(folder.files_below()))


def _dicom_among(root: Path, files: list[Listed]) -> list[Listed]:
    """The DICOM files among these, less those that Villus exported.

    An export has the study's UID, but is no part of the recording.
    """
    found = _without_strays(by_kind(root, files, try_ffmpeg=False))[FileKind.DICOM]
    return [file for file in found if not _is_export(root / file.name)]


def _is_export(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(_MADE_BY_VILLUS.search(file.read(4096)))


def _is_directory(file: Listed) -> bool:
    return file.name.rpartition("/")[2].upper().rstrip(".;1") == DIRECTORY


def _bytes(files: list[Listed]) -> int:
    return sum(file.size for file in files)
