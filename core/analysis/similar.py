"""The places in a study that look like a frame, a box on one, or an event. Nothing is decided."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import isnan
from typing import Protocol, runtime_checkable

import numpy as np

from core.analysis.events import Event
from core.analysis.evidence import Box
from core.analysis.likeness import FINDING, directions
from core.analysis.method import Method
from core.analysis.results import Analysis
from core.arrays import Array
from core.errors import VillusError
from core.spans import Span, mask_of, spread_over
from core.study import Frame

LOOK_ALIKE = 0.5
"""From this likeness on, a place is offered after the reader has captured a finding."""
ALIKE_EVENT = 0.5
"""From this likeness on, an event is offered after the reader has rejected another."""
MOST_OFFERED = 12
NEAR = 5
"""Frames this close to each other show one place, however unlike they are."""
SAME_PLACE = 0.6
"""A place goes on for as long as a frame this much like its picture follows within ``NEAR``."""
_VIEWS = 5
"""How many of an event's frames stand for it."""


@dataclass(frozen=True)
class Place:
    index: int
    camera: int
    box: Box | None
    """Where the frame's strongest finding lies, which is what was compared besides the view."""
    likeness: float
    """From -1 to 1."""


@runtime_checkable
class DescribesBoxes(Protocol):
    def likeness_in(self, frame: Frame, box: Box) -> Array:
        """The ``LIKENESS`` of one camera's frame, with what lies in the box as its finding."""


def similar_places(
    analysis: Analysis, index: int, camera: int, *, most: int = 24, apart_from: Iterable[Span] = ()
) -> list[Place]:
    """One picture of each place, the most alike first, without the frame's own place."""
    likeness = analysis.camera_rows[camera]["likeness"][index]
    return _search(analysis, likeness, None, (index, camera), most, apart_from)


def similar_to_box(
    analysis: Analysis,
    method: Method,
    frame: Frame,
    box: Box,
    camera: int,
    *,
    most: int = 24,
    apart_from: Iterable[Span] = (),
) -> list[Place]:
    """The places whose strongest finding is most like a box's contents, whatever surrounds it."""
    if not isinstance(method, DescribesBoxes) or frame.pixels is None:
        raise _cannot_compare(analysis)
    likeness = method.likeness_in(frame, box)
    return _search(analysis, likeness, FINDING, (frame.index, camera), most, apart_from)


def look_alikes(
    analysis: Analysis, index: int, camera: int, apart_from: Iterable[Span] = ()
) -> list[Place]:
    """The places that are alike enough to offer unasked. There are often none."""
    if not analysis.camera_rows[camera]["likeness"][index].any():
        return []
    places = similar_places(analysis, index, camera, most=MOST_OFFERED, apart_from=apart_from)
    return [place for place in places if place.likeness >= LOOK_ALIKE]


def alike_events(analysis: Analysis, event: Event, among: Sequence[Event]) -> list[Event]:
    """The events of the same label whose best frame looks like this one, the most alike first."""
    others = [each for each in among if each.label is event.label and each != event]
    if not others:
        return []
    spread = spread_over(np.array(event.frames), _VIEWS)
    own = directions(analysis.camera_rows[event.camera]["likeness"][[event.best, *spread]])
    best = [analysis.camera_rows[each.camera]["likeness"][each.best] for each in others]
    alike = (directions(np.array(best)) @ own.T).max(axis=1)
    return [others[at] for at in np.argsort(-alike, kind="stable") if alike[at] >= ALIKE_EVENT]


def _search(
    analysis: Analysis,
    likeness: Array,
    half: int | None,
    own: tuple[int, int],
    most: int,
    apart_from: Iterable[Span],
) -> list[Place]:
    if not likeness.any():
        raise _cannot_compare(analysis)
    wanted = directions(likeness[None], half)[0]
    alike = np.array([directions(rows["likeness"], half) @ wanted for rows in analysis.camera_rows])
    left_out = mask_of(apart_from, len(analysis.rows))
    for camera, of_camera in enumerate(alike):
        of_camera[left_out | ~analysis.assessable(camera)] = -np.inf
    alike[own[1], _place_of(analysis, *own)] = -np.inf
    places: list[Place] = []
    while len(places) < most and alike.max() > -np.inf:
        camera, index = divmod(int(alike.argmax()), alike.shape[1])
        left, top, right, bottom = analysis.camera_rows[camera]["box"][index].tolist()
        box = None if isnan(left) else (left, top, right, bottom)
        places.append(Place(index, camera, box, float(alike[camera, index])))
        alike[camera, _place_of(analysis, index, camera)] = -np.inf
    return places


def _place_of(analysis: Analysis, index: int, camera: int) -> slice:
    """The frames round this one on which the capsule has not moved on."""
    if analysis.stills:
        return slice(index, index + 1)
    likeness = analysis.camera_rows[camera]["likeness"]
    picture = directions(likeness[index : index + 1])[0]

    def reach(onward: Array) -> int:
        last = 0
        while len(same := np.flatnonzero(directions(onward[last:][:NEAR]) @ picture >= SAME_PLACE)):
            last += int(same[-1]) + 1
        return max(last, NEAR)

    start = index - reach(likeness[:index][::-1])
    return slice(max(start, 0), index + 1 + reach(likeness[index + 1 :]))


def _cannot_compare(analysis: Analysis) -> VillusError:
    if any(rows["likeness"].any() for rows in analysis.camera_rows):
        return VillusError("This frame has not been analysed, so it cannot be compared yet.")
    return VillusError(
        "This model does not describe how frames look. Choose the shipped one in Settings."
    )
