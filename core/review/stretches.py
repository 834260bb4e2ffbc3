"""The frames that a person judged, and how they are matched with the machine's events."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, wraps
from math import isnan

from core.analysis.events import Event, Sighting
from core.analysis.evidence import Box
from core.labels import WORMS, Label
from core.spans import Span, difference, union

SAME_WORM = 0.7
"""Two boxes on one frame hold the same worm if they overlap by this share of their joint area."""
_FRAMES_A_PAGE = 64


@dataclass(frozen=True)
class Stretch(Sighting):
    """A sighting as a person had it on screen. No later analysis changes it."""

    label: Label | None = None
    """The label of the event that it came from; none for frames that the reader chose."""
    camera: int = 0

    @cached_property
    def pages(self) -> tuple[tuple[Label | None, int], ...]:
        """The keys under which a ``StretchIndex`` files it."""
        first, last = self.start // _FRAMES_A_PAGE, (self.stop - 1) // _FRAMES_A_PAGE
        return tuple((self.label, page) for page in range(first, last + 1)) if self.label else ()

    def part(self, start: int, stop: int) -> Stretch:
        best = self.best if start <= self.best < stop else (start + stop - 1) // 2
        boxes = self.boxes[start - self.start : stop - self.start]
        return replace(self, start=start, stop=stop, best=best, boxes=boxes)

    def shared_with(self, other: Stretch) -> list[Span]:
        """The frames on which both speak of one lesion. Two worms can share a frame."""
        start, stop = max(self.start, other.start), min(self.stop, other.stop)
        alike = self.label is not None and (self.label, self.camera) == (other.label, other.camera)
        if start >= stop or not alike:
            return []
        if self.label not in WORMS or not (self.boxes and other.boxes):
            return [(start, stop)]
        frames = range(start, stop)
        return [(at, at + 1) for at in frames if _same_worm(self.box_on(at), other.box_on(at))]


Stretches = tuple[Stretch, ...]


def _once_for_each_event[Result](work: Callable[[Event], Result]) -> Callable[[Event], Result]:
    """Keep each result while its event exists, since every edit has all the events judged again."""
    name = work.__name__

    @wraps(work)
    def remembered(event: Event) -> Result:
        # On the event itself, like a cached property: as a key it would be hashed box by box.
        kept: dict[str, Result] = vars(event)
        if name not in kept:
            kept[name] = work(event)
        return kept[name]

    return remembered


@_once_for_each_event
def stretches_of(event: Event) -> Stretches:
    return tuple(
        Stretch(
            int(each.start),
            int(each.stop),
            int(each.best),
            0.0 if isnan(each.confidence) else float(each.confidence),
            tuple(box and _rounded(box) for box in each.boxes),
            event.label,
            event.camera,
        )
        for each in event.sightings
    )


def in_order(stretches: Iterable[Stretch]) -> Stretches:
    return tuple(sorted(dict.fromkeys(stretches), key=lambda each: (each.start, each.stop)))


def without(stretches: Iterable[Stretch], others: Sequence[Stretch]) -> Stretches:
    """What is left of some stretches, when the frames that they share with others are taken out."""
    left: list[Stretch] = []
    # Most stretches were judged whole, and so need no comparing with each of the others.
    whole = {other for other in others if other.label}
    for stretch in (each for each in stretches if each not in whole):
        if shared := union(span for other in others for span in stretch.shared_with(other)):
            parts = difference(((stretch.start, stretch.stop),), shared)
            left += (stretch.part(*part) for part in parts)
        else:
            left.append(stretch)
    return tuple(left)


def id_of(stretches: Stretches) -> str:
    """An id that two computers give alike, so that two verdicts on one event are one subject."""
    said = [(str(each.label), each.camera, each.start, each.stop, each.boxes) for each in stretches]
    return hashlib.sha256(repr(said).encode()).hexdigest()[:16]


@_once_for_each_event
def id_of_event(event: Event) -> str:
    return id_of(stretches_of(event))


class StretchIndex[Item]:
    """Finds the items that share frames with an event, without looking at all the others."""

    def __init__(self, items: Iterable[tuple[Item, Stretches]] = ()) -> None:
        self._items: list[Item] = []
        self._pages: dict[tuple[Label | None, int], list[tuple[int, Stretch]]] = defaultdict(list)
        for item, stretches in items:
            self.add(item, stretches)

    def add(self, item: Item, stretches: Stretches) -> None:
        for stretch in stretches:
            for page in stretch.pages:
                self._pages[page].append((len(self._items), stretch))
        self._items.append(item)

    def touching(self, stretches: Stretches) -> list[Item]:
        """The items that share frames with these stretches, the earliest added first."""
        if not self._items:
            return []
        places = {
            place
            for stretch in stretches
            for page in stretch.pages
            for place, other in self._pages.get(page, ())
            if stretch.shared_with(other)
        }
        return [self._items[place] for place in sorted(places)]


def _rounded(box: Box) -> Box:
    left, top, right, bottom = (round(float(edge), 1) for edge in box)
    return left, top, right, bottom


def _same_worm(one: Box | None, other: Box | None) -> bool:
    if one is None or other is None or one == other:
        return True
    width = min(one[2], other[2]) - max(one[0], other[0])
    height = min(one[3], other[3]) - max(one[1], other[1])
    both = sum((right - left) * (bottom - top) for left, top, right, bottom in (one, other))
    return min(width, height) > 0 and width * height >= SAME_WORM * (both - width * height)
