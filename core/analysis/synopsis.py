"""From each frame's evidence to the timeline's lanes and the events put before the reader."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from math import isnan

import numpy as np

from core.analysis.events import Event, event_of
from core.analysis.joining import join_tracks
from core.analysis.method import Method
from core.analysis.results import Analysis
from core.analysis.tracks import Track, lesion_spots, scenes, worm_tracks
from core.arrays import Mask
from core.labels import DISEASES, LESIONS, WORMS, Label, columns
from core.spans import Span, spans_of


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
    cameras = range(len(analysis.camera_rows))
    lanes = np.array([_lanes(analysis, camera, method, sensitivity) for camera in cameras])
    lanes[:, : first_gastric or 0] = False
    flagged = lanes[..., columns(DISEASES)].any(axis=2)
    lanes[flagged, Label.NORMAL.column] = False
    events = [event for camera in cameras for event in _events(analysis, camera, lanes[camera])]
    by_priority = sorted(events, key=lambda event: (-event.priority, event.start))
    ranked = (replace(event, rank=rank) for rank, event in enumerate(by_priority, 1))
    return Synopsis(lanes, tuple(sorted(ranked, key=lambda one: one.start)), flagged.any(axis=0))


def places(
    analysis: Analysis, synopsis: Synopsis, index: int
) -> list[tuple[Label, tuple[float, float]]]:
    """Where to point on a frame, for each disease that it shows and that has no outline."""
    outlined = {(each.label, each.camera) for each in analysis.candidates(index)}
    found = []
    for camera, rows in enumerate(analysis.camera_rows):
        for label in DISEASES:
            if (
                synopsis.camera_lanes[camera, index, label.column]
                and (label, camera) not in outlined
            ):
                x, y = rows["places"][index, label.column].tolist()
                found += [] if isnan(x) else [(label, (x, y))]
    return found


def _lanes(analysis: Analysis, camera: int, method: Method, sensitivity: float) -> Mask:
    rows, assessable = analysis.camera_rows[camera], analysis.assessable(camera)
    lanes = np.zeros((len(rows), len(Label)), bool)
    if not analysis.stills:
        for start, stop in _runs(analysis, assessable):
            # A repeated frame is no further evidence, and shows what the one before it does.
            new = ~rows["repeat"][start:stop]
            new[0] = True
            own = rows[start:stop] if new.all() else rows[start:stop][new]
            shown = method.track(own, ordered=True, sensitivity=sensitivity)
            lanes[start:stop] = shown[new.cumsum() - 1]
    elif assessable.any():
        lanes[assessable] = method.track(rows[assessable], ordered=False, sensitivity=sensitivity)
    return lanes


def _events(analysis: Analysis, camera: int, lanes: Mask) -> Iterator[Event]:
    """One camera's events. Each lesion's frames are put in the lane that its event is named for."""
    rows = analysis.camera_rows[camera]
    # Where one score for any disease flags a frame, its label is only the likeliest name.
    gated = not np.isnan(rows["disease"]).all()
    lesions = [LESIONS] if gated else [(label,) for label in LESIONS]
    for labels in (*((worm,) for worm in WORMS), *lesions):
        shown = lanes[:, columns(labels)].any(axis=1)
        for start, stop in _clips(analysis) if shown.any() else ():
            runs = (range(start + one, start + end) for one, end in spans_of(shown[start:stop]))
            if analysis.stills:
                alone = (range(index, index + 1) for run in runs for index in run)
                found = [track for run in alone for track in _tracks(analysis, camera, run, labels)]
            else:
                tracks = [track for run in runs for track in _tracks(analysis, camera, run, labels)]
                found = join_tracks(rows, tracks, worms=labels[0] in WORMS)
            for track in found:
                event = event_of(rows, track, labels, camera)
                for one in event.sightings if len(labels) > 1 else ():
                    lanes[one.start : one.stop, columns(labels)] = np.equal(labels, event.label)
                yield event


def _tracks(
    analysis: Analysis, camera: int, run: range, labels: Sequence[Label]
) -> Iterator[Track]:
    rows = analysis.camera_rows[camera]
    for scene in scenes(rows, lesion_spots(rows, run, labels)):
        if labels[0] not in WORMS:
            yield scene
            continue
        on_frames = (analysis.candidates(spot.index) for spot in scene)
        wanted = (labels[0], camera)
        own = [[one for one in found if (one.label, one.camera) == wanted] for found in on_frames]
        yield from worm_tracks(scene, own)


def _clips(analysis: Analysis) -> list[Span]:
    return list(pairwise(sorted({0, *analysis.clip_starts, len(analysis.rows)})))


def _runs(analysis: Analysis, chosen: Mask) -> list[Span]:
    """The runs of chosen frames that were filmed one after another."""
    return [
        (first + start, first + stop)
        for first, end in _clips(analysis)
        for start, stop in spans_of(chosen[first:end])
    ]
