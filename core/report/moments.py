"""Places a frame in the study, in the terms that every export uses."""

from typing import Any

from core.report.case import Case
from core.report.contents import Moment, ReportedPicture


def moment(case: Case, index: int, camera: int | None = None) -> Moment:
    seconds = case.clock.between(0, index)
    return Moment(
        frame=index + 1,
        file=file_name(case.study.file_name(index)) if case.study else None,
        time_s=None if seconds is None else round(seconds, 3),
        time=None if case.clock.at(index) is None else case.clock.describe(index),
        position=case.transit.position(index),
        tertile=case.transit.tertile(index),
        transit_index=case.transit.transit_index(index),
        camera=None if camera is None or case.cameras == 1 else camera + 1,
    )


def file_name(name: str) -> str:
    """A file name with any bytes that are not text replaced, so that it can be exported."""
    return name.encode(errors="replace").decode()


def picture(
    case: Case, index: int, camera: int, subject: str, caption: str, **drawn: Any
) -> ReportedPicture:
    """A frame for the report. ``subject`` begins its files' names, so is never typed text."""
    place = moment(case, index, camera)
    name = f"{subject}-frame-{index + 1:06}" + (f"-camera-{place.camera}" if place.camera else "")
    return ReportedPicture(**dict(place), name=name, caption=caption, **drawn)
