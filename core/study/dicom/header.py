"""What a DICOM file says before its pixels."""

import io
import struct
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import pydicom
from pydicom import filereader, uid
from pydicom.dataset import FileMetaDataset
from pydicom.multival import MultiValue
from pydicom.uid import UID

from core.study.dicom.storage import Deflated, Storage
from core.study.errors import reaching
from core.study.geometry import Geometry

_PIXEL_DATA = 0x7FE00010
_LONGEST_DEFLATED_HEADER = 16 << 20
_SYNTAX_BY_ENCODING = {
    (False, True): uid.ExplicitVRLittleEndian,
    (False, False): uid.ExplicitVRBigEndian,
}


@dataclass(frozen=True)
class PixelElement:
    """Where the value of Pixel Data lies in the file's storage."""

    start: int
    length: int | None
    """None if it is undefined, as for compressed frames."""
    vr: str


@dataclass(frozen=True, eq=False)
class Header:
    dataset: pydicom.Dataset
    storage: Storage
    pixels: PixelElement

    @property
    def path(self) -> Path:
        return self.storage.path

    @property
    def syntax(self) -> UID:
        """The transfer syntax, as stated or else as pydicom found the file to be encoded."""
        if stated := self.dataset.file_meta.get("TransferSyntaxUID"):
            return UID(str(stated))
        implicit, little = self.dataset.original_encoding
        return _SYNTAX_BY_ENCODING.get((bool(implicit), bool(little)), uid.ImplicitVRLittleEndian)

    @property
    def has_pictures(self) -> bool:
        return "Rows" in self.dataset

    @property
    def is_document(self) -> bool:
        """Whether it is meant to have no pictures, as a report or a vendor's own data is."""
        stated = self.dataset.file_meta.get("MediaStorageSOPClassUID")
        kind = UID(str(stated or self.text("SOPClassUID")))
        if kind.type == "SOP Class":
            return "Image" not in kind.name
        return kind.is_valid and "SeriesInstanceUID" in self.dataset

    @property
    def size(self) -> tuple[int, int]:
        return self.value("Columns", int) or 0, self.value("Rows", int) or 0

    @property
    def geometry(self) -> Geometry:
        """How to stretch a frame. Pixel Aspect Ratio gives a pixel's height, then its width."""
        return Geometry(self.size, self.value("PixelAspectRatio", lambda r: r[1] / r[0]) or 1.0)

    @property
    def frame_count(self) -> int:
        return max(1, self.value("NumberOfFrames", int) or 1)

    def value[T](self, keyword: str, kind: Callable[[Any], T]) -> T | None:
        """An element's value, converted by ``kind``; None if absent, empty or malformed."""
        if keyword in self.dataset:
            with suppress(Exception):
                value = self.dataset[keyword].value
                return None if value in (None, "") else kind(value)
        return None

    def text(self, keyword: str) -> str:
        """An element's first value as text; empty if it is absent."""
        first = self.value(keyword, lambda v: str(v[0] if isinstance(v, MultiValue) else v))
        return (first or "").strip(" \0")


def read_header(path: Path) -> Header | None:
    """A file's header, or None if it is too damaged to read."""
    with reaching(path), path.open("rb") as file:
        try:
            header = _read_deflated(path, file) or _read_plain(path, file)
            list(header.dataset.file_meta)  # Parses it, so that damage there shows now.
        except Exception:  # pydicom raises a dozen kinds on damaged files, OSError among them.
            return None
        return header


def _read_plain(path: Path, file: BinaryIO) -> Header:
    file.seek(0)
    # Deferring keeps a spoilt length from taking gigabytes. Forcing accepts a missing preamble.
    dataset = pydicom.dcmread(file, stop_before_pixels=True, defer_size="16 MB", force=True)
    return Header(dataset, Storage(path), _pixel_element(file))


def _read_deflated(path: Path, file: BinaryIO) -> Header | None:
    """A deflated file's header, or else None. ``dcmread`` would inflate the whole file."""
    if uid.DeflatedExplicitVRLittleEndian.encode() not in file.read(1024):
        return None
    file.seek(0)
    filereader.read_preamble(file, force=True)
    meta = filereader.read_dataset(file, False, True, stop_when=lambda tag, *_: tag.group != 2)
    if meta.get("TransferSyntaxUID") != uid.DeflatedExplicitVRLittleEndian:
        return None
    storage = Deflated(path, file.tell())
    head = io.BytesIO(storage.read(0, _LONGEST_DEFLATED_HEADER))
    dataset = filereader.read_dataset(head, False, True, stop_when=lambda t, *_: t >= _PIXEL_DATA)
    dataset.file_meta = FileMetaDataset(meta)
    return Header(dataset, storage, _pixel_element(head))


def _pixel_element(file: BinaryIO) -> PixelElement:
    """Where Pixel Data lies, by its own bytes: some files are not encoded as they say."""
    start, head = file.tell(), file.read(12).ljust(12, b"\0")
    if head[:4] not in (b"\xe0\x7f\x10\0", b"\x7f\xe0\0\x10"):
        return PixelElement(start, 0, "")
    explicit = head[4:8] in (b"OB\0\0", b"OW\0\0", b"UN\0\0")
    (length,) = struct.unpack_from("<I" if head[0] == 0xE0 else ">I", head, 8 if explicit else 4)
    return PixelElement(
        start + (12 if explicit else 8),
        None if length == 0xFFFFFFFF else length,
        head[4:6].decode() if explicit else "OW",
    )
