"""DICOM files as sources of frames."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from pathlib import Path

import numpy as np
from pydicom.uid import MPEGTransferSyntaxes

from core.arrays import Array, Pixels
from core.errors import VillusError
from core.study.dicom.header import Header, read_header
from core.study.dicom.pixels import PixelData, check_decodable
from core.study.errors import Foreign, check_count, check_size
from core.study.source import Clip, Cursor, Listed, SinglePictures, Source, shortfall
from core.study.stored import StoredFile
from core.study.video.file import VideoFile
from core.study.video.streams import open_video


@dataclass(frozen=True)
class _Instance:
    """The little that is kept of each of a folder's files."""

    file: Listed
    order: tuple[int, int] = (0, 0)
    began: float | None = None
    clip: Header | None = None


def dicom_sources(folder: Path, files: Sequence[Listed]) -> list[Source]:
    """The sources in some DICOM files of one study, by series and instance number."""
    first: Header | None = None
    instances: list[_Instance] = []
    for file, header in _with_headers(folder, files):
        if header is None:
            # A damaged file keeps its place after the one whose name comes before.
            instances.append(_Instance(file, instances[-1].order if instances else (0, 0)))
            continue
        first = first or header
        if header.study != first.study:
            raise VillusError(
                f"{folder} holds DICOM files of different studies, such as {first.path.name} and "
                f"{file.name}, and these are never joined. Put each study in a folder of its own."
            )
        instances.append(_instance(file, header))
    if first is None:
        raise Foreign(folder if len(files) > 1 else folder / files[0].name)
    instances.sort(key=lambda instance: (instance.order, instance.began or 0))
    sources: list[Source] = []
    for clip, run in groupby(instances, lambda instance: instance.clip):
        sources.append(_clip(clip) if clip else _SingleFrames(folder, list(run), first.study))
    for source in sources:
        source.patient = first.patient
    return sources


def are_a_study_each(folder: Path, files: Sequence[Listed]) -> list[Path] | None:
    """The files that hold pictures, if no two of them are of the same study."""
    studies: dict[tuple[str, ...], Path] = {}
    for file, header in _with_headers(folder, files):
        if header is None or header.study in studies:
            return None
        studies[header.study] = folder / file.name
    return list(studies.values())


def _with_headers(folder: Path, files: Sequence[Listed]) -> Iterator[tuple[Listed, Header | None]]:
    """Leaves out reports and the like. A damaged file has no header."""
    for file in files:
        header = read_header(folder / file.name)
        if header is not None and header.has_pictures:
            yield file, header
        elif header is None or not header.is_document:
            yield file, None


def _instance(file: Listed, header: Header) -> _Instance:
    check_size(header.path, *header.size)
    check_count(header.path, header.frame_count)
    is_video = header.syntax in MPEGTransferSyntaxes
    if not is_video:
        check_decodable(header)
    order = (header.value("SeriesNumber", int) or 0, header.value("InstanceNumber", int) or 0)
    single = _Instance(file, order, header.began)
    return replace(single, clip=header) if is_video or header.frame_count > 1 else single


def _clip(header: Header) -> Source:
    stored = StoredFile.at(header.path)
    source: Source
    if header.syntax in MPEGTransferSyntaxes:
        source = open_video(VideoFile(stored, PixelData(header).open_stream))
    else:
        source = _MultiFrame(stored, header)
    source.missing_frames = shortfall(source.frame_count, header.frame_count)
    source.capture_times = header.capture_times(source.frame_count)
    source.began = header.began
    return source


class _MultiFrame(Clip):
    def __init__(self, stored: StoredFile, header: Header) -> None:
        super().__init__()
        self._stored, self._header = stored, header
        self._pixels = PixelData(header)
        self.frame_count = self._pixels.frames_held
        if not self.frame_count:
            raise Foreign(stored.path)

    @cached_property
    def digest(self) -> str:
        return self._stored.digest

    @cached_property
    def timestamps(self) -> Array | None:
        return self._header.frame_times(self.frame_count)

    def file(self, index: int) -> Path:
        return self._stored.path

    def cursor(self) -> Cursor:
        return self

    def read(self, index: int, *, remember: bool = False) -> Pixels | None:
        self._stored.check()
        return self._pixels.read(index)

    def close(self) -> None:
        """No file stays open, so the source is its own cursor."""


class _SingleFrames(SinglePictures):
    def __init__(self, folder: Path, instances: list[_Instance], study: tuple[str, ...]) -> None:
        super().__init__(folder, [instance.file for instance in instances])
        self._study = study
        times = np.array([instance.began for instance in instances], float)
        known = times[~np.isnan(times)]
        # Times that stand still or run backwards are those of an export.
        if len(known) and (np.diff(known) >= 0).all() and (len(known) == 1 or np.ptp(known)):
            self.began, self.capture_times = float(known[0]), times - known[0]

    def read(self, index: int, *, remember: bool = False) -> Pixels | None:
        header = read_header(self.file(index))
        return PixelData(header).read(0) if header and header.study == self._study else None
