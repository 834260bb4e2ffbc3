"""How Villus 0.1.0 ordered DICOM files. These rules must not follow later changes."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime
from itertools import groupby

from pydicom.uid import UID, MPEGTransferSyntaxes
from pydicom.valuerep import DT, TM

from core.study.dicom.header import Header
from core.study.dicom.times import date_of
from core.study.released import Run
from core.study.source import Listed


@dataclass(frozen=True, slots=True)
class ReleasedPlace:
    numbers: tuple[int, int] | None = None
    """Series Number and Instance Number. None if that release took the file for damaged."""
    began: float = 0
    is_clip: bool = False


def released_place(header: Header | None) -> ReleasedPlace | None:
    """What version 0.1.0 sorted a file by; None if it left the file out."""
    if header is None or getattr(header.dataset, "preamble", b"") is None:
        return ReleasedPlace()
    if not header.has_pictures:
        kind = UID(str(header.dataset.file_meta.get("MediaStorageSOPClassUID", "")))
        return None if kind.type == "SOP Class" and "Image" not in kind.name else ReleasedPlace()
    return ReleasedPlace(
        (header.value("SeriesNumber", int) or 0, header.value("InstanceNumber", int) or 0),
        _began(header),
        header.syntax in MPEGTransferSyntaxes or header.frame_count > 1,
    )


def released_runs(places: Iterable[tuple[Listed, ReleasedPlace | None]]) -> list[Run]:
    """The files as version 0.1.0 grouped and ordered them. Give them in natural order."""
    ordered, numbers = [], (0, 0)
    for file, place in places:
        if place:
            numbers = place.numbers or numbers
            ordered.append(((numbers, place.began), place.is_clip, file))
    ordered.sort(key=lambda each: each[0])
    runs: list[Run] = []
    for is_clip, run in groupby(ordered, lambda each: each[1]):
        files = [file for *_, file in run]
        runs += files if is_clip else [files]
    return runs


def _began(header: Header) -> float:
    moment: datetime | None = header.value("AcquisitionDateTime", DT)
    for kind in ("Acquisition", "Content"):
        if not moment and (clock := header.value(f"{kind}Time", TM)) is not None:
            day = date_of(header, f"{kind}Date") or date_of(header, "StudyDate") or date.min
            moment = datetime.combine(day, clock)
    if moment is None:
        return 0
    ahead = moment.utcoffset()
    naive = datetime.combine(moment.date(), moment.time())
    return (naive - datetime.min).total_seconds() - (ahead.total_seconds() if ahead else 0)
