"""Decides what a path holds, and opens it."""

import os
from pathlib import Path

from core.errors import VillusError
from core.study.errors import Foreign, SeveralClips, reaching
from core.study.listing import Kind, kind_of, list_folder
from core.study.source import Listed, Source
from core.study.stills import Stills
from core.study.stored import StoredFile
from core.study.study import Study
from core.study.video.file import VideoFile
from core.study.video.streams import open_video


def find_studies(path: Path, *, join: bool = False) -> list[Path]:
    """The studies at a path: itself, or the files of a folder that are a study each."""
    path = Path(path)
    with reaching(path):
        if join or not path.is_dir():
            return [path]
    kind, files = list_folder(path)
    if kind is Kind.VIDEO:
        return [path / file.name for file in files]
    if kind is Kind.DICOM and len(files) > 1:
        from core.study.dicom.sources import are_a_study_each

        return are_a_study_each(path, files) or [path]
    return [path]


def open_study(path: Path, *, join: bool = False) -> Study:
    """Opens a file, or a folder of stills, DICOM files or (with ``join``) clips."""
    path = Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps the name that the user knows)
    with reaching(path):
        if path.is_dir():
            return Study(path, _folder_sources(path, join))
        if path.is_file():
            return Study(path, _file_sources(path))
        if path.exists():
            raise Foreign(path)
    raise VillusError(f"{path} does not exist. Check the name, and that its drive is connected.")


def _file_sources(path: Path) -> list[Source]:
    file = Listed(path.name, path.stat().st_size)
    return _sources(kind_of(file.name, path.parent) or Kind.VIDEO, path.parent, [file])


def _folder_sources(folder: Path, join: bool) -> list[Source]:
    kind, files = list_folder(folder)
    if not files:
        raise VillusError(
            f"{folder} holds no video, picture or DICOM file. Choose the folder that does, or if "
            "this is a vendor's own format, export video from the vendor's program."
        )
    if kind is Kind.VIDEO and len(files) > 1 and not join:
        raise SeveralClips(folder, tuple(folder / file.name for file in files))
    return _sources(kind, folder, files)


def _sources(kind: Kind, folder: Path, files: list[Listed]) -> list[Source]:
    empty = next((file for file in files if not file.size), None)
    if empty and (kind is Kind.VIDEO or len(files) == 1):
        raise VillusError(f"{folder / empty.name} is empty. Export or copy the study again.")
    if kind is Kind.VIDEO:
        return [open_video(VideoFile(StoredFile.at(folder / file.name))) for file in files]
    if kind is Kind.DICOM:
        from core.study.dicom.sources import dicom_sources

        return dicom_sources(folder, files)
    stills = Stills(folder, files)
    stills.check_headers()
    return [stills]
