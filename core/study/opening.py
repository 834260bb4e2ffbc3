"""Decides what a path holds, and opens it."""

import os
from pathlib import Path

from core.errors import VillusError
from core.study.errors import Foreign, SeveralClips, reaching
from core.study.first_release import DicomRuns, as_released, released_files
from core.study.group import FileGroup
from core.study.kinds import FileKind, kind_of
from core.study.listing import DIRECTORY, Folder, file_groups_in, read_folder
from core.study.source import Listed, Source
from core.study.stills.sources import still_sources
from core.study.stored import StoredFile
from core.study.study import Study
from core.study.video.file import VideoFile
from core.study.video.streams import open_video


def find_studies(path: Path, *, join: bool = False) -> list[Path]:
    """The studies at a path: itself, or the files and sub-folders that are a study each."""
    path = Path(path)
    with reaching(path):
        if join or not path.is_dir():
            return [path]
    groups = file_groups_in(read_folder(path), archive=True)
    found = []
    for group in groups:
        if group.kind is FileKind.DICOM:
            from core.study.dicom.instances import study_paths

            found += study_paths(path, group.files) or [group.path(path)]
        else:
            found.append(group.path(path))
    is_video = bool(groups) and groups[0].kind is FileKind.VIDEO
    return found if len(found) > 1 or is_video else [path]


def open_study(path: Path, *, join: bool = False) -> Study:
    """Opens a file or a folder. Several videos or folders of stills need ``join``."""
    path = Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps the name that the user knows)
    with reaching(path):
        if path.is_file() and path.name.upper() == DIRECTORY:
            path = path.parent
        if path.is_dir():
            folder = read_folder(path)
            return _study(path, folder, _groups(folder, join))
        if path.is_file():
            files = [Listed(path.name, path.stat().st_size)]
            # FFmpeg has the last word on a file that is not recognised.
            group = FileGroup(kind_of(path) or FileKind.VIDEO, files)
            return _study(path, Folder(path.parent, "", files, []), [group])
        if path.exists():
            raise Foreign(path)
    raise VillusError(f"{path} does not exist. Check the name, and that its drive is connected.")


def open_own_files(path: Path) -> Study:
    """Opens the files of a folder, without searching the folders below it."""
    with reaching(path):
        folder = Folder(path, "", read_folder(path).files, [])
        return _study(path, folder, _groups(folder, join=False))


def _groups(folder: Folder, join: bool) -> list[FileGroup]:
    groups = file_groups_in(folder)
    if not groups:
        raise VillusError(
            f"{folder.root} holds no video, picture or DICOM file. Choose the folder that does, or "
            "if this is a vendor's own format, export video from the vendor's program."
        )
    paths = tuple(group.path(folder.root) for group in groups)
    if len(groups) > 1 and groups[0].kind is FileKind.DICOM:
        raise VillusError(
            f"{folder.root} holds DICOM files in {paths[0].name} and other pictures in "
            f"{paths[1].name}, and these are never joined. Open one of the two."
        )
    if len(groups) > 1 and not join:
        raise SeveralClips(folder.root, paths)
    return groups


def _study(path: Path, folder: Folder, groups: list[FileGroup]) -> Study:
    root = folder.root
    for group in groups:
        if len(group.files) == 1 and not group.files[0].size:
            raise VillusError(
                f"{root / group.files[0].name} is empty. Export or copy the study again."
            )
    dicom_runs: DicomRuns | None = None
    if groups[0].kind is FileKind.DICOM:
        from core.study.dicom.instances import Instances
        from core.study.dicom.sources import dicom_sources

        instances = Instances(root)
        sources, dicom_runs = dicom_sources(instances, groups[0]), instances.released_runs
    else:
        sources = [source for group in groups for source in _sources(root, group)]
    fingerprint, released = as_released(root, released_files(folder, dicom_runs), sources)
    return Study(path, sources, fingerprint=fingerprint, released=released)


def _sources(root: Path, group: FileGroup) -> list[Source]:
    if group.kind is FileKind.VIDEO:
        return [open_video(VideoFile(StoredFile.at(group.path(root))))]
    return still_sources(root, group.files)
