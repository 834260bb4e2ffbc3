"""When a DICOM file's frames were taken. A *moment* is in seconds from a fixed origin, in UTC."""

import re
from datetime import date, datetime, time
from typing import Any

import numpy as np
from pydicom.valuerep import DA, DT, TM

from core.arrays import Array
from core.study.dicom.header import Header

PLAYBACK_RATE = 20
"""A steady rate this high is a player's, copied from an exported video. No capsule keeps it up."""

_DAY = 24 * 3600
_CLOCKS_DIFFER = 3600
"""How long before its study's stated start a picture may be timed, without being the next day's."""
_FRAME_TIME = 0x00181063
_WITH_TIME_OF_DAY = re.compile(r"[0-9]{10}")
_OFFSET = re.compile(r"([+-])([01][0-9])([0-5][0-9])")


def date_of(header: Header, keyword: str) -> date | None:
    return header.value(keyword, lambda text: date.fromordinal(DA(text).toordinal()))


def began(header: Header) -> float | None:
    """The moment of the first frame."""
    acquired = header.value("AcquisitionDateTime", lambda text: _moment_from_text(header, text))
    if acquired is not None or (acquired := _moment(header, "Acquisition")) is not None:
        return acquired
    content = _moment(header, "Content")
    # Frame Delay runs from Content Time to the first frame (PS3.3, C.7.6.5.1.1).
    return None if content is None else content + (header.value("FrameDelay", _finite) or 0) / 1000


def series_began(header: Header) -> float | None:
    return _moment(header, "Series")


def frame_times(header: Header, count: int) -> Array | None:
    """Seconds from the first frame to each of so many."""
    steps = _cine_steps(header, count)
    if steps is None:
        steps = header.value(
            "PerFrameFunctionalGroupsSequence", lambda frames: _steps_between(header, frames)
        )
    if steps is None or len(steps) < count - 1:
        return None
    steps = steps[: count - 1]
    return np.append(0, steps.cumsum()) if (np.isfinite(steps) & (steps >= 0)).all() else None


def capture_times(header: Header, count: int) -> Array | None:
    """``frame_times``, or None if frames follow too quickly for a capsule to have taken them."""
    times = frame_times(header, count)
    playback = times is not None and count > 1 and np.diff(times).max() <= 1 / PLAYBACK_RATE
    return None if playback else times


def _cine_steps(header: Header, count: int) -> Array | None:
    """Seconds from each frame to the next, by the element that Frame Increment Pointer names."""
    steady = header.value("FrameTime", float)
    if not (steady and header.value("FrameIncrementPointer", int) == _FRAME_TIME):
        vector = header.value("FrameTimeVector", _numbers)
        if vector is not None and len(vector) >= count:
            return vector[1:] / 1000  # Its first value is the first frame's, which is 0.
    return np.full(count, steady / 1000) if steady else None


def _steps_between(header: Header, frames: Any) -> Array:
    """Seconds from each frame to the next, where each has a date and time of its own."""
    stated = (frame.FrameContentSequence[0].FrameAcquisitionDateTime for frame in frames)
    return np.diff([_moment_from_text(header, text) for text in stated])


def _numbers(value: Any) -> Array:
    """A vector's numbers. One of over 64 kB is stored as bytes (PS3.5, 6.2.2)."""
    return np.array(value.strip(b" \0").split(b"\\") if isinstance(value, bytes) else value, float)


def _finite(value: Any) -> float:
    return float(np.nan_to_num(float(value), posinf=0, neginf=0))


def _moment(header: Header, kind: str) -> float | None:
    """The moment that a pair of elements gives, such as Content Date and Content Time."""
    if (clock := header.value(f"{kind}Time", _time_of_day)) is None:
        return None
    if (day := date_of(header, f"{kind}Date")) is None:
        day = date_of(header, "StudyDate") or date.min
        if clock + _CLOCKS_DIFFER < (header.value("StudyTime", _time_of_day) or 0):
            clock += _DAY
    return (day - date.min).days * _DAY + clock - _ahead_of_utc(header)


def _moment_from_text(header: Header, text: Any) -> float:
    """The moment in a DICOM date and time. Raises ValueError if it has no time of day."""
    if not _WITH_TIME_OF_DAY.match(str(text)):
        raise ValueError("no time of day")
    moment = DT(text)
    offset = moment.utcoffset()
    ahead = _ahead_of_utc(header) if offset is None else offset.total_seconds()
    return (datetime.combine(moment.date(), moment.time()) - datetime.min).total_seconds() - ahead


def _time_of_day(text: Any) -> float:
    """A DICOM time in seconds since midnight. Older programs write it with colons."""
    clock: time = TM(str(text).replace(":", "").strip())
    return clock.hour * 3600 + clock.minute * 60 + clock.second + clock.microsecond / 1e6


def _ahead_of_utc(header: Header) -> int:
    if offset := _OFFSET.fullmatch(header.text("TimezoneOffsetFromUTC")):
        return int(f"{offset[1]}1") * (int(offset[2]) * 3600 + int(offset[3]) * 60)
    return 0
