"""From each frame's evidence to the timeline's lanes and the events put before the reader."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from core.analysis.evidence import Status
from core.analysis.method import Method
from core.analysis.results import Analysis
from core.arrays import Mask
from core.labels import DISEASES, LESION_KINDS, Label, columns
from core.spans import Span, spans_of

_DISEASE_COLUMNS = columns(DISEASES)
_KIND_COLUMNS = columns(LESION_KINDS)


Box = tuple[float, float, float, float]
"""Left, top, right and bottom, in the frame's own pixels."""


@dataclass(frozen=True)
class Sighting:
    """A run of frames that show one lesion."""

    start: int
    stop: int
    best: int
    """The frame with the highest score."""
    confidence: float
    boxes: tuple[Box | None, ...] = ()
    """Where the lesion lies on each frame. Empty if the method cannot tell."""

    def box_on(self, index: int) -> Box | None:
        return self.boxes[index - self.start] if self.boxes else None


@dataclass(frozen=True)
class Event:
    """One lesion or one worm, with every sighting of it."""

    label: Label
    kind: Label | None
    """The kind of a lesion, where the method is sure of it."""
    sightings: tuple[Sighting, ...]
    """In frame order. They do not overlap."""
    camera: int = 0
    rank: int = 1
    """Its place among the study's events, from 1 for the gravest confident one."""

    @property
    def caption(self) -> str:
        return (self.kind or self.label).caption

    @property
    def start(self) -> int:
        return self.sightings[0].start

    @property
    def stop(self) -> int:
        return self.sightings[-1].stop

    @property
    def frames(self) -> list[int]:
        return [index for one in self.sightings for index in range(one.start, one.stop)]

    @cached_property
    def best_sighting(self) -> Sighting:
        return max(self.sightings, key=lambda sighting: sighting.confidence)

    @property
    def best(self) -> int:
        return self.best_sighting.best

    @property
    def confidence(self) -> float:
        return self.best_sighting.confidence

    @property
    def box(self) -> Box | None:
        """Where the lesion lies on the best frame."""
        return self.best_sighting.box_on(self.best)

    @property
    def place(self) -> tuple[float, float] | None:
        """The middle of `box`."""
        if self.box is None:
            return None
        left, top, right, bottom = self.box
        return (left + right) / 2, (top + bottom) / 2


@dataclass(frozen=True, eq=False)
class Synopsis:
    camera_lanes: Mask
    """Which labels each camera shows on each frame, as (cameras, frames, labels)."""
    events: tuple[Event, ...]
    """In the order of their first frames."""
    flagged: Mask
    """Which frames are part of an event."""

    @cached_property
    def lanes(self) -> Mask:
        """Which labels each frame shows, as (frames, labels). It is normal if every camera is."""
        lanes: Mask = self.camera_lanes.any(axis=0)
        lanes[:, Label.NORMAL.column] = self.camera_lanes[..., Label.NORMAL.column].all(axis=0)
        return lanes


def summarise(
    analysis: Analysis,
    method: Method,
    *,
    sensitivity: float = 0.0,
    first_gastric: int | None = None,
) -> Synopsis:
    """Draw lanes and events from an analysis, which may be partial. No frame is decoded."""
    lanes = _track(analysis, method, sensitivity)
    lanes[: first_gastric or 0] = False
    flagged: Mask = np.logical_or.reduce(lanes[:, _DISEASE_COLUMNS], axis=1)
    lanes[flagged, Label.NORMAL.column] = False
    events = [
        _event(analysis, label, start, stop)
        for label in DISEASES
        for start, stop in _sequences(analysis, lanes[:, label.column])
    ]
    return Synopsis(lanes[None], tuple(sorted(events, key=lambda event: event.start)), flagged)


def places(
    analysis: Analysis, synopsis: Synopsis, index: int
) -> list[tuple[Label, tuple[float, float]]]:
    """Where to point on a frame, for each disease that it shows and that has no outline."""
    outlined = {candidate.label for candidate in analysis.candidates(index)}
    shown = (label for label in DISEASES if synopsis.lanes[index, label.column])
    return [
        (label, place)
        for label in shown
        if label not in outlined and (place := _place(analysis, label, index))
    ]


def _track(analysis: Analysis, method: Method, sensitivity: float) -> Mask:
    rows = analysis.rows
    assessable = analysis.frames_that_are(Status.OK)
    lanes = np.zeros((len(rows), len(Label)), bool)
    if not analysis.stills:
        for start, stop in _sequences(analysis, assessable):
            lanes[start:stop] = method.track(
                rows[start:stop], ordered=True, sensitivity=sensitivity
            )
    elif assessable.any():
        lanes[assessable] = method.track(rows[assessable], ordered=False, sensitivity=sensitivity)
    return lanes


def _sequences(analysis: Analysis, chosen: Mask) -> list[Span]:
    """The runs of chosen frames that were filmed one after another."""
    if analysis.stills:
        return [(index, index + 1) for index in np.flatnonzero(chosen).tolist()]
    return [
        (first + start, first + stop)
        for first, end in pairwise(sorted({0, *analysis.clip_starts, len(chosen)}))
        for start, stop in spans_of(chosen[first:end])
    ]


def _event(analysis: Analysis, label: Label, start: int, stop: int) -> Event:
    scores = analysis.rows["scores"]
    best = start + int(scores[start:stop, label.column].argmax())
    kinds = scores[best, _KIND_COLUMNS]
    named = label is Label.LESION and not np.isnan(kinds).all()
    kind = LESION_KINDS[int(np.nanargmax(kinds))] if named else None
    confidence = float(scores[best, label.column])
    points = (_place(analysis, label, index) for index in range(start, stop))
    boxes = tuple(point and (*point, *point) for point in points)
    return Event(label, kind, (Sighting(start, stop, best, confidence, boxes),))


def _place(analysis: Analysis, label: Label, index: int) -> tuple[float, float] | None:
    x, y = analysis.rows["places"][index, label.column].tolist()
    return None if np.isnan(x) else (x, y)
