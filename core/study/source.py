"""What every kind of file gives to a study."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Protocol

import numpy as np

from core.arrays import Array, Pixels
from core.spans import spread
from core.study.field import PixelBox
from core.study.rim import SAMPLES
from core.study.stored import digest_of_pieces, file_digest


@dataclass(frozen=True)
class Part:
    """One file of a study."""

    digest: str
    frame_count: int


@dataclass(frozen=True)
class DicomPatient:
    """What a DICOM file says of its patient and study; empty or None where it says nothing."""

    name: str = ""
    """In DICOM's form, ``Family^Given``."""
    id: str = ""
    birth_date: date | None = None
    sex: str = ""
    study_date: date | None = None
    study_uid: str = ""
    accession_number: str = ""
    capsule_model: str = ""


@dataclass(frozen=True, slots=True)
class Listed:
    """A file in a folder. A ``Path`` for each of 100,000 would take too long to make."""

    name: str
    size: int


class Cursor(Protocol):
    """Reads one source for one thread. Indices count from the source's own first frame."""

    def read(self, index: int, *, remember: bool = False) -> Pixels | None:
        """A frame's pixels, or None if it is damaged. ``remember`` makes a step back quick."""

    def close(self) -> None: ...


class Source(ABC):
    """A run of frames: one clip, or one folder's single pictures."""

    frame_count: int
    is_stills = False
    synthetic = False
    missing_frames = 0
    """How many more frames the header promises, if the file was cut short."""
    patient: DicomPatient | None = None
    capture_times: Array | None = None
    """When DICOM says that each frame was taken, in seconds after the first."""
    began: float | None = None
    """When DICOM says that the first was taken, in seconds from a fixed moment."""
    panes: tuple[PixelBox, ...] = ()
    """Where each camera lies in the picture, if the file keeps them apart."""

    @cached_property
    @abstractmethod
    def digest(self) -> str: ...

    @abstractmethod
    def parts(self) -> tuple[Part, ...]: ...

    @abstractmethod
    def file(self, index: int) -> Path: ...

    @abstractmethod
    def cursor(self) -> Cursor: ...

    def samples(self) -> Iterator[int]:
        """The frames in which to look for the field of view, until enough are lit."""
        return scattered(self.frame_count)

    def key_frame_before(self, index: int) -> int:
        return index

    def from_released(self, index: int, point: tuple[float, float]) -> tuple[float, float]:
        """Where a point lies that was marked on a frame in the first release."""
        return point

    @cached_property
    def timestamps(self) -> Array | None:
        """When a player would show each frame, in seconds after the first."""
        return None


class Clip(Source):
    """Frames in one file."""

    def parts(self) -> tuple[Part, ...]:
        return (Part(self.digest, self.frame_count),)


class SinglePictures(Source):
    """Frames with a file each."""

    is_stills = True

    def __init__(self, folder: Path, files: Sequence[Listed]) -> None:
        self._folder, self.files = folder, files
        self.frame_count = len(files)

    @abstractmethod
    def read(self, index: int, *, remember: bool = False) -> Pixels | None: ...

    def close(self) -> None:
        """There is nothing to close: each picture's file is opened as it is read."""

    def cursor(self) -> Cursor:
        return self

    @cached_property
    def digest(self) -> str:
        sizes = np.array([file.size for file in self.files], "<i8")
        sampled = (file_digest(self.file(index)) for index in spread(self.frame_count, 256))
        return digest_of_pieces([sizes.tobytes(), *(digest.encode() for digest in sampled)])

    def parts(self) -> tuple[Part, ...]:
        return tuple(Part(file_digest(self.file(index)), 1) for index in range(self.frame_count))

    def file(self, index: int) -> Path:
        return self._folder / self.files[index].name


def scattered(count: int) -> Iterator[int]:
    """A few of ``range(count)`` from end to end, and then more between them."""
    return iter(dict.fromkeys(spread(count, SAMPLES + 2) + spread(count, 8 * SAMPLES)))


def shortfall(held: int, promised: int) -> int:
    """How many frames a file that was cut short lacks. Real headers are often one or two out."""
    missing = promised - held
    return missing if missing > max(2, promised / 100) else 0
