"""DICOM files as sources of frames."""

from functools import cached_property
from itertools import groupby
from pathlib import Path

import numpy as np
from pydicom.uid import MPEGTransferSyntaxes

from core.arrays import Array, Pixels
from core.study.dicom import times
from core.study.dicom.decoding import check_decodable
from core.study.dicom.header import Header, read_header
from core.study.dicom.instances import Instance, Instances
from core.study.dicom.patient import Identity, patient_of
from core.study.dicom.pixels import PixelData
from core.study.errors import Foreign, check_count, check_size
from core.study.file_clip import FileClip
from core.study.group import FileGroup
from core.study.released import Point
from core.study.source import Cursor, DicomPatient, SinglePictures, Source, shortfall
from core.study.stored import StoredFile
from core.study.video.file import VideoFile
from core.study.video.streams import open_video


def dicom_sources(instances: Instances, group: FileGroup) -> list[Source]:
    """A source for each run of single frames, and one for each file of several."""
    root = instances.root
    ordered = instances.of_one_study(group.files, group.nearby)
    if not ordered:
        raise Foreign(root if len(group.files) > 1 else root / group.files[0].name)
    _check_formats(root, ordered)
    sources: list[Source] = []
    for clip, run in groupby(ordered, lambda instance: instance.clip):
        sources.append(_clip(clip) if clip else _SingleFrames(root, list(run)))
    patient = _patient(root, ordered)
    for source in sources:
        source.patient = patient
    sources[-1].missing_frames += group.missing
    return sources


def _check_formats(root: Path, instances: list[Instance]) -> None:
    """Refuses a study that is past the limits or cannot be decoded, going by one file a format."""
    for instance in {each.format: each for each in reversed(instances) if each.format}.values():
        if header := instance.clip or read_header(root / instance.file.name):
            check_size(header.path, *header.size)
            if header.syntax not in MPEGTransferSyntaxes:
                check_decodable(header)


def _patient(root: Path, instances: list[Instance]) -> DicomPatient | None:
    """The patient's details, from the first of the files that say most about them."""
    fullest = max(instances, key=lambda i: sum(map(bool, i.identity.details)) if i.identity else -1)
    header = fullest.clip or read_header(root / fullest.file.name)
    return patient_of(header) if header else None


def _clip(header: Header) -> Source:
    check_count(header.path, header.frame_count)
    stored = StoredFile.at(header.path)
    source: Source
    if header.syntax in MPEGTransferSyntaxes:
        source = open_video(VideoFile(stored, PixelData(header).open_video))
    else:
        source = _MultiFrame(stored, header)
    source.missing_frames = shortfall(source.frame_count, header.frame_count)
    source.capture_times = times.capture_times(header, source.frame_count)
    source.began = times.began(header)
    return source


class _MultiFrame(FileClip):
    def __init__(self, stored: StoredFile, header: Header) -> None:
        super().__init__(stored)
        self._header, self._pixels = header, PixelData(header)
        self.frame_count = self._pixels.frames_held
        if not self.frame_count:
            raise Foreign(stored.path)

    @cached_property
    def timestamps(self) -> Array | None:
        return times.frame_times(self._header, self.frame_count)

    def cursor(self) -> Cursor:
        return self

    def read(self, index: int, *, remember: bool = False) -> Pixels | None:
        self.stored.check()
        return self._pixels.read(index)

    def close(self) -> None:
        """No file stays open, so the source is its own cursor."""

    def released_indices(self) -> Array:
        """Today's index for each frame of the first release, which kept to the header's count."""
        return np.arange(min(self.frame_count, self._header.frame_count))

    def from_released(self, index: int, point: Point) -> Point:
        return self._header.geometry.from_released(point)


class _SingleFrames(SinglePictures):
    def __init__(self, root: Path, instances: list[Instance]) -> None:
        super().__init__(root, [instance.file for instance in instances])
        self._identities = {instance.identity for instance in instances}
        moments = np.array([each.began if each.identity else None for each in instances], float)
        known = moments[~np.isnan(moments)]
        # Times that stand still or run backwards are those of an export.
        if len(known) and (np.diff(known) >= 0).all() and (len(known) == 1 or np.ptp(known)):
            self.began, self.capture_times = float(known[0]), moments - known[0]

    def read(self, index: int, *, remember: bool = False) -> Pixels | None:
        header = read_header(self.file(index))
        # Another patient's file may have been put in its place since the study was opened.
        if header is None or Identity.of(header) not in self._identities:
            return None
        return PixelData(header).read(0)

    def from_released(self, index: int, point: Point) -> Point:
        header = read_header(self.file(index))
        return header.geometry.from_released(point) if header else point
