"""What a DICOM file says before its pixels."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time
from pathlib import Path
from typing import Any

import numpy as np
import pydicom
from pydicom.uid import UID
from pydicom.valuerep import DA, DT, TM

from core.arrays import Array
from core.study.errors import reaching
from core.study.source import Patient

PLAYBACK_RATE = 20
"""A steady rate this high is a player's, copied from an exported video. No capsule keeps it up."""


@dataclass(frozen=True, eq=False)
class Header:
    path: Path
    dataset: pydicom.Dataset
    pixels_start: int
    """Where the value of Pixel Data starts in the file."""

    @property
    def syntax(self) -> UID:
        return UID(str(self.dataset.file_meta.get("TransferSyntaxUID", "")))

    @property
    def has_pictures(self) -> bool:
        return "Rows" in self.dataset

    @property
    def is_document(self) -> bool:
        """A report, a directory or the like, which is meant to have no pictures."""
        kind = UID(str(self.dataset.file_meta.get("MediaStorageSOPClassUID", "")))
        return kind.type == "SOP Class" and "Image" not in kind.name

    @property
    def size(self) -> tuple[int, int]:
        return self.value("Columns", int) or 0, self.value("Rows", int) or 0

    @property
    def frame_count(self) -> int:
        return max(1, self.value("NumberOfFrames", int) or 1)

    @property
    def patient(self) -> Patient:
        sex = self._text("PatientSex").upper()
        return Patient(
            name=self._text("PatientName"),
            id=self._text("PatientID"),
            birth_date=self._date("PatientBirthDate"),
            sex=sex if sex in ("F", "M", "O") else "",
            study_date=self._date("StudyDate"),
            study_uid=self._text("StudyInstanceUID"),
            accession_number=self._text("AccessionNumber"),
            capsule_model=self._text("ManufacturerModelName"),
        )

    @property
    def study(self) -> tuple[str, ...]:
        """The same for all the files of one study, and for no others."""
        uid = self._text("StudyInstanceUID")
        return uid, self._text("PatientID"), "" if uid else self._text("PatientName")

    @property
    def began(self) -> float | None:
        """When the first frame was taken, in seconds from a fixed moment."""
        moment: datetime | None = self.value("AcquisitionDateTime", DT)
        for kind in ("Acquisition", "Content"):
            clock: time | None = None if moment else self.value(f"{kind}Time", TM)
            if clock is not None:
                day = self._date(f"{kind}Date") or self._date("StudyDate") or date.min
                moment = datetime.combine(day, clock)
        if moment is None:
            return None
        ahead = moment.utcoffset()
        naive = datetime.combine(moment.date(), moment.time())
        return (naive - datetime.min).total_seconds() - (ahead.total_seconds() if ahead else 0)

    def frame_times(self, count: int) -> Array | None:
        """Seconds from the first frame to each of so many, from the Cine module."""
        steps = self.value("FrameTimeVector", lambda steps: np.array(steps, float).ravel())
        if steps is None or len(steps) < count:
            steps = np.full(count, self.value("FrameTime", float) or np.nan)
        steps = steps[1:count] / 1000
        if not (np.isfinite(steps) & (steps >= 0)).all():
            return None
        return np.append(0, steps.cumsum())

    def capture_times(self, count: int) -> Array | None:
        times = self.frame_times(count)
        playback = times is not None and count > 1 and np.diff(times).max() <= 1 / PLAYBACK_RATE
        return None if playback else times

    def value[T](self, keyword: str, kind: Callable[[Any], T]) -> T | None:
        """None if it is absent, empty or malformed. pydicom parses a value when it is asked for."""
        with suppress(Exception):
            value = self.dataset.get(keyword)
            return None if value in (None, "") else kind(value)
        return None

    def _text(self, keyword: str) -> str:
        return (self.value(keyword, str) or "").strip()

    def _date(self, keyword: str) -> date | None:
        return self.value(keyword, lambda text: date.fromordinal(DA(text).toordinal()))


def read_header(path: Path) -> Header | None:
    """None if it is too damaged to read."""
    with reaching(path), path.open("rb") as file:
        try:
            # Deferring keeps a spoilt length from taking gigabytes.
            dataset = pydicom.dcmread(file, stop_before_pixels=True, defer_size="16 MB")
            list(dataset.file_meta)  # Parses it, so that damage there shows now.
        except Exception:  # pydicom raises a dozen kinds on damaged files, OSError among them.
            return None
        implicit, _ = dataset.original_encoding
        return Header(path, dataset, file.tell() + (8 if implicit else 12))
