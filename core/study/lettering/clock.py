"""Reads the clock that is burnt into a frame. In any doubt there is no reading."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import cv2
import numpy as np

from core.arrays import Array, Mask, Pixels
from core.study.field import around, crop
from core.study.frame import NO_FIELD, Frame
from core.study.lettering.lines import Ink, Line, find_lines
from core.study.lettering.networks import ALPHABET, STEP, read_strip
from core.study.source import Source
from core.study.study import Study

SURE = 0.9
"""The least chance that the reader must give to every character of a clock."""
IN_STEP = 2
"""Two cameras' clocks differ by no more than so many seconds."""
UNCHANGED = 0.2
"""Lettering has not changed while no pixel moves by this share of its contrast."""
SAMPLES = 9
"""How many frames of a clip are searched for its clock."""
FURTHEST_DECODED = 30
"""Far enough past a key frame for a clock to be seen running."""
MOST_LINES = 24
"""A frame of bubbles has many rows of thin strokes. No more than these are read."""

_CLOCK = re.compile(r"(?<![^ ])([01]\d|2[0-3]):([0-5]\d):([0-5]\d) ")

_RIVALS = 1 - np.eye(len(ALPHABET))
"""How far the chance of each class (column) counts against the class that was read (row)."""
_RIVALS[:, 0] = 0  # A character that lies between two steps is no less sure.
_RIVALS[1:11, ALPHABET.index("?")] = 0.15  # A 0 that looks like an O is no other digit.


@dataclass(frozen=True)
class _Found:
    seconds: int
    line: Line
    """Cut down to the clock."""


def read_clock(frame: Frame) -> float:
    """The time on one frame in seconds, or NaN. It is looked for all round the picture."""
    times = [found.seconds for found in _search(frame)]
    return times[0] if times and max(times) - min(times) <= IN_STEP else np.nan


def read_clocks(study: Study, frames: Sequence[Frame], *, stills: bool = False) -> Array:
    """The time on each of a run of frames in seconds, or NaN.

    A study's clock keeps its place, and is read again only when it changes. With ``stills`` the
    frames have nothing in common, so each is searched.
    """
    seconds = np.full(len(frames), np.nan)
    last_read, contrast, time = np.zeros((0, 0)), 0.0, np.nan
    for at, frame in enumerate(frames):
        if frame.pixels is None:
            continue
        source, _ = study.locate(frame.index)
        if stills or (source.is_stills and source.frame_count <= SAMPLES):
            seconds[at] = read_clock(frame)
        elif line := _line_of(study, source, frame.index, frame.pixels):
            strip = line.strip(frame.pixels)
            if (
                strip.shape != last_read.shape
                or cv2.norm(strip, last_read, cv2.NORM_INF) > UNCHANGED * contrast
            ):
                found = _clocks_in(strip, line)
                time = found[0].seconds if len(found) == 1 else np.nan
                last_read, contrast = strip, float(np.ptp(strip))
            seconds[at] = time
    return seconds


def _line_of(study: Study, source: Source, index: int, pixels: Pixels) -> Line | None:
    """Where a source's frames of this size have their clock."""
    survey = study.survey(source)

    def place() -> Line | None:
        pictures = survey.pictures(pixels.shape, SAMPLES, FURTHEST_DECODED)
        return _shared_line([_search(study.frame_of(index, picture)) for picture in pictures])

    return survey.once(("clock", study.drawn, pixels.shape), place)


def _shared_line(samples: Sequence[Sequence[_Found]]) -> Line | None:
    """The place of the clock that runs. Others may give the study's length or when it began."""
    places: list[list[_Found]] = []
    for found in (found for sample in samples for found in sample):
        same = next((place for place in places if _same_place(place[0].line, found.line)), None)
        if same is None:
            places.append([found])
        else:
            same.append(found)
    running = [place for place in places if len({found.seconds for found in place}) > 1]
    if not (chosen := running or places):
        return None
    best = max(chosen, key=len)
    for sample in samples:
        times = [found.seconds for found in sample if any(found in place for place in chosen)]
        if times and max(times) - min(times) > IN_STEP:
            return None
    boxes = [found.line.box for found in best]
    left, _, right, _ = around(boxes)
    _, top, _, bottom = np.sort(boxes, axis=0)[len(boxes) // 2].tolist()
    return replace(best[0].line, box=(left, top, right, bottom))


def _same_place(one: Line, other: Line) -> bool:
    apart = np.abs(np.subtract(one.box, other.box))
    return one.ink is other.ink and apart[0] < 2 * one.height and apart[1] < one.height / 2


def _search(frame: Frame) -> list[_Found]:
    """Every clock in the margin or, if it has none, over the top and bottom of the picture."""
    if frame.pixels is None:
        return []
    for lines in _lines(frame, frame.pixels):
        clocks = [
            found
            for line in lines[:MOST_LINES]
            for found in _clocks_in(line.strip(frame.pixels), line)
            if _holds_when_cut_otherwise(found, frame.pixels)
        ]
        if clocks:
            return clocks
    return []


def _lines(frame: Frame, pixels: Pixels) -> Iterator[list[Line]]:
    """The lines in each place where a clock may be, the likeliest place first."""
    fields = [field for field in frame.fields if field != NO_FIELD]
    left, top, right, bottom = around(field.box for field in fields)
    size = min(right - left, bottom - top)
    x, y = 0, 0
    if frame.box != (0, 0, *pixels.shape[1::-1]):
        # A screen has other clocks, under its thumbnails and in its task bar.
        near = size // 6
        x, y = max(left - near, 0), max(top - near, 0)
        pixels = crop(pixels, (x, y, right + near, bottom + near))
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    margin, ends = np.ones(grey.shape, bool), np.ones(grey.shape, bool)
    for field in fields:
        box = (field.box[0] - x, field.box[1] - y, field.box[2] - x, field.box[3] - y)
        crop(margin, box)[field.mask_in_box()] = False
        crop(ends, box)[size // 6 : -size // 6] = False

    def lines(where: Mask, ink: Ink, faintest: int) -> list[Line]:
        found = find_lines(pixels, where, ink, size=size, faintest=faintest)
        return [
            replace(line, box=(line.box[0] + x, line.box[1] + y, line.box[2] + x, line.box[3] + y))
            for line in found
        ]

    light_margin = np.count_nonzero((grey > 128) & margin) > 0.3 * np.count_nonzero(margin)
    yield lines(margin, Ink.LIGHT, 35) + (lines(margin, Ink.DARK, 50) if light_margin else [])
    yield lines(ends, Ink.OVER_GUT, 60)


def _holds_when_cut_otherwise(found: _Found, pixels: Pixels) -> bool:
    """Whether a strip that is a little taller gives the same time."""
    left, top, right, bottom = found.line.box
    room = max(1, found.line.height // 10)
    line = replace(found.line, box=(left - room, top - room, right, bottom))
    again = _clocks_in(line.strip(pixels), line)
    return [one.seconds for one in again] == [found.seconds]


def _clocks_in(strip: Array, line: Line) -> list[_Found]:
    """The words of a strip that are surely a clock."""
    chances = read_strip(strip)
    classes, highest = chances.argmax(axis=1).tolist(), chances.max(axis=1).tolist()
    rivals = (chances * _RIVALS[classes]).sum(axis=1).tolist()
    text, places, sureness = "", [], []
    for kind, run in groupby(range(len(classes)), classes.__getitem__):
        if kind:
            steps = list(run)
            text += ALPHABET[kind]
            places.append(steps[0])
            own = slice(steps[0], steps[-1] + 1)
            sureness.append(1 / (1 + sum(rivals[own]) / sum(highest[own])))
    clocks = []
    for match in _CLOCK.finditer(text):
        first, last = match.start(), match.end() - 2
        if min(sureness[first : last + 1]) >= SURE:
            hours, minutes, seconds = map(int, match.groups())
            left, top, _, bottom = line.box
            start, end = (left + (places[at] + 0.5) * STEP / line.scale for at in (first, last))
            room = 1.5 * line.height
            narrowed = replace(line, box=(round(start - room), top, round(end + room), bottom))
            clocks.append(_Found(3600 * hours + 60 * minutes + seconds, narrowed))
    return clocks
