"""Study time. A video's own rate is not study time, so it is used only when the user says so."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from core.arrays import Array
from core.errors import VillusError
from core.spans import Span
from core.study.lettering.clock_order import DAY, past_midnight
from core.study.study import Study

CAPSULES = {"Olympus EC-10": 2.0}
"""Frames a second, for capsules with a fixed rate. PillCam's varies, so it has no preset."""

RATES = (0.01, 1000.0)
"""The slowest and the fastest capture rate that is accepted."""

LONGEST_STUDY = 2 * DAY
"""No capsule records for a day, and a clock that shows the time of day may begin late in one."""
CLOSE = 2
"""Times that differ by no more than so many seconds are the same time."""

_CLOCK = re.compile(r"(\d{1,2})[:.h ]([0-5]?\d)[:.m ]([0-5]?\d)s?")


@dataclass(frozen=True, order=True)
class ClockReading:
    """The time that is burnt into a frame, as the user typed it."""

    index: int
    seconds: float


@dataclass(frozen=True)
class Timing:
    """What the user has said about time. The first field that is set is the one used."""

    readings: tuple[ClockReading, ...] = ()
    rate: float | None = None
    """Frames captured a second."""
    capsule: str | None = None
    """A key of ``CAPSULES``."""
    file_timestamps: bool = False

    def __post_init__(self) -> None:
        if self.rate is not None and not RATES[0] <= self.rate <= RATES[1]:
            raise VillusError(
                f"A capsule cannot take {self.rate:g} frames a second. Most take 2 to 6."
            )
        if self.capsule is not None and self.capsule not in CAPSULES:
            raise VillusError(
                f"The rate of {self.capsule} is not known. Give a rate, or clock readings."
            )
        readings = tuple(sorted(self.readings))
        object.__setattr__(self, "readings", readings)
        _elapsed(readings)


@dataclass(frozen=True, eq=False)
class Clock:
    seconds: Array
    """Each frame's study time; NaN where it is unknown."""
    source: str
    """Where the times come from, in words for the screen."""
    approximate: bool = False
    """Whether times were worked out between readings."""
    exact: frozenset[int] = frozenset()
    """The frames of an approximate clock whose own time was read."""

    @property
    def known(self) -> bool:
        return len(self._timed) > 0

    @property
    def duration(self) -> float | None:
        """From the first frame to the last, if both have a time."""
        return self.between(0, len(self.seconds) - 1)

    def at(self, index: int) -> float | None:
        seconds = float(self.seconds[index])
        return None if math.isnan(seconds) else seconds

    def between(self, start: int, end: int) -> float | None:
        seconds = float(self.seconds[end] - self.seconds[start])
        return None if math.isnan(seconds) else seconds

    def describe(self, index: int) -> str:
        """``01:12:08``; ``~01:12:08`` between readings; ``frame 8,656`` where there is no time."""
        seconds = self.at(index)
        if seconds is None:
            return f"frame {index + 1:,}"
        return ("~" if self.approximate and index not in self.exact else "") + format_time(seconds)

    def index_at(self, seconds: float) -> int | None:
        """The frame nearest to a time, or None if no frame has one."""
        if not self.known:
            return None
        return int(self._timed[np.abs(self.seconds[self._timed] - seconds).argmin()])

    @cached_property
    def _timed(self) -> Array:
        return np.flatnonzero(~np.isnan(self.seconds))


def study_clock(study: Study, timing: Timing | None = None, burnt_in: Array | None = None) -> Clock:
    """Study time from what the user said, or else the burnt-in clock, or else DICOM.

    ``burnt_in`` is what ``trusted_times`` gave. With no source of time, no frame has one.
    """
    timing = timing or Timing()
    said = timing.readings or timing.rate or timing.capsule
    if not said and timing.file_timestamps and (stamps := study.sources[0].timestamps) is not None:
        return _first_clip_only(study.frame_count, stamps, "the file's timestamps")
    clock = clock_without_files(study.frame_count, timing, burnt_in, study.clip_starts)
    if said:
        return clock
    dicom = _from_dicom(study)
    return (
        dicom if np.isfinite(dicom.seconds).sum() > 2 * np.isfinite(clock.seconds).sum() else clock
    )


def clock_without_files(
    frame_count: int,
    timing: Timing | None = None,
    burnt_in: Array | None = None,
    clip_starts: Sequence[int] = (0,),
) -> Clock:
    """Study time as far as it can be told with the study's files away."""
    timing = timing or Timing()
    clips = list(pairwise([*clip_starts, frame_count]))
    read = _from_burnt_in(clips, np.full(frame_count, np.nan) if burnt_in is None else burnt_in)
    if timing.readings:
        return _from_typed(clips, timing.readings, read)
    if timing.rate is not None:
        return _from_rate(clips, timing.rate, "as entered")
    if timing.capsule is not None:
        return _from_rate(clips, CAPSULES[timing.capsule], timing.capsule)
    return read


def format_time(seconds: float) -> str:
    minutes, second = divmod(int(seconds + 1e-6), 60)
    return f"{minutes // 60:02}:{minutes % 60:02}:{second:02}"


def parse_time(text: str) -> float:
    """Seconds from hours, minutes and seconds. All three are needed: 12:08 could mean either."""
    match = _CLOCK.fullmatch(text.strip().lstrip("~").lower())
    if not match:
        raise VillusError(f"“{text}” is not a time. Type hours, minutes and seconds, as 01:12:08.")
    hours, minutes, seconds = map(int, match.groups())
    if hours * 3600 >= LONGEST_STUDY:
        raise VillusError(f"No study lasts {hours} hours. Type the time as it stands on the frame.")
    return float(hours * 3600 + minutes * 60 + seconds)


def _from_rate(clips: Sequence[Span], rate: float, origin: str) -> Clock:
    seconds = np.arange(clips[0][1]) / rate
    frames = "frame" if rate == 1 else "frames"
    return _first_clip_only(clips[-1][1], seconds, f"{rate:g} {frames} a second, {origin}")


def _first_clip_only(frame_count: int, first_clip: Array, source: str) -> Clock:
    """A clock that times only the first clip, since the gap after it is unknown."""
    seconds = np.full(frame_count, np.nan)
    seconds[: len(first_clip)] = first_clip
    return Clock(seconds, source + ("; first clip only" if len(first_clip) < frame_count else ""))


def _from_typed(clips: Sequence[Span], readings: tuple[ClockReading, ...], read: Clock) -> Clock:
    """Study time from typed readings.

    The burnt-in clock fills in around them, unless one of them contradicts it.
    """
    indices = np.array([reading.index for reading in readings])
    times = np.array(_elapsed(readings))
    inside = indices < len(read.seconds)
    indices, times = indices[inside], times[inside]
    typed = frozenset(indices.tolist())
    exact = np.full_like(read.seconds, np.nan)
    own = list(read.exact) if read.approximate else np.s_[:]
    exact[own] = read.seconds[own]
    if read.known and not (np.abs(exact[indices] - times) > CLOSE).any():
        exact[indices] = times
        known = exact[~np.isnan(exact)]
        if (np.maximum.accumulate(known) - known <= CLOSE).all():
            return _filled(clips, _held_to(exact, indices), "typed readings and the burnt-in clock")
    exact[:] = np.nan
    exact[indices] = times
    clock = _filled(clips, exact, "clock readings")
    return replace(
        clock, source="clock readings, approximate between them", approximate=True, exact=typed
    )


def _held_to(seconds: Array, typed: Array) -> Array:
    """The times, each kept between the typed readings before and after it."""
    bounds = np.full_like(seconds, np.nan)
    bounds[typed] = seconds[typed]
    earliest, latest = np.fmax.accumulate(bounds), np.fmin.accumulate(bounds[::-1])[::-1]
    return np.where(np.isnan(seconds), np.nan, np.fmin(np.fmax(seconds, earliest), latest))


def _from_burnt_in(clips: Sequence[Span], burnt_in: Array) -> Clock:
    seconds = np.array(burnt_in, float)
    read = ~np.isnan(seconds)
    seconds[read] = past_midnight(seconds[read])
    # Clips may have been joined in the wrong order. Time does not go back with them.
    seconds[seconds < np.fmax.accumulate(seconds)] = np.nan
    return _filled(clips, seconds, "the burnt-in clock" if read.any() else "no study time")


def _filled(clips: Sequence[Span], exact: Array, source: str) -> Clock:
    """Gives each frame between two readings of its clip a time in proportion."""
    seconds = exact.copy()
    is_exact = ~np.isnan(exact)
    for start, stop in clips:
        read = start + np.flatnonzero(is_exact[start:stop])
        if len(read):
            between = np.arange(read[0], read[-1])
            seconds[between] = np.interp(between, read, exact[read])
            is_exact[between] |= np.repeat(np.diff(exact[read]) <= 1, np.diff(read))
    if (is_exact == ~np.isnan(seconds)).all():
        return Clock(seconds, source)
    return Clock(seconds, source, True, frozenset(np.flatnonzero(is_exact).tolist()))


def _elapsed(readings: tuple[ClockReading, ...]) -> list[float]:
    """The readings' times, carried over midnight. Refuses any that make time run backwards."""
    times = [reading.seconds for reading in readings[:1]]
    for earlier, later in pairwise(readings):
        step = later.seconds - earlier.seconds
        if step < -DAY / 2:
            step += DAY
        if step < 0 or (later.index == earlier.index and step):
            raise VillusError(
                f"The time at frame {later.index + 1:,} does not follow the time at frame "
                f"{earlier.index + 1:,}. Correct one of the two."
            )
        times.append(times[-1] + step)
    return times


def _from_dicom(study: Study) -> Clock:
    first = study.sources[0]
    seconds = np.full(study.frame_count, np.nan)
    latest = -np.inf
    for start, source in zip(study.clip_starts, study.sources, strict=True):
        if source is first:
            delay = 0.0
        elif source.began is not None and first.began is not None:
            delay = source.began - first.began
        else:
            continue
        # Clips that overlap were stamped when they were exported, not when they were taken.
        if source.capture_times is not None and delay >= latest:
            seconds[start : start + source.frame_count] = delay + source.capture_times
            latest = delay + np.nanmax(source.capture_times)
    return Clock(seconds, "no study time" if np.isnan(seconds).all() else "from DICOM")
