"""The worm gallery: repeat views grouped by the machine, and corrected by the reader."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from operator import attrgetter

from core.analysis import Analysis, Event, Sighting, Synopsis, find_worms
from core.analysis.events import Sighting as Run
from core.labels import WORMS
from core.review.decisions import Ledger, decide
from core.review.findings import Verdict, Worm, now
from core.review.review import Review

SAME_PLACE = 0.1
"""Sightings on one frame that are this close, in worm lengths, are one, found by two analyses."""


def worm_gallery(review: Review, analysis: Analysis, synopsis: Synopsis) -> tuple[Worm, ...]:
    """Every worm, in frame order. One without a verdict of its own takes that of its event."""
    claimed = defaultdict(list)
    for worm in review.worms:
        for sighting in worm.sightings:
            claimed[sighting.index].append(sighting)

    def free(sighting: Sighting) -> bool:
        others = claimed.get(sighting.index, ())
        return sighting not in others and all(sighting.distance_to(o) > SAME_PLACE for o in others)

    unclaimed = (tuple(filter(free, group)) for group in find_worms(analysis, synopsis))
    worms = [*review.worms, *(Worm(group) for group in unclaimed if group)]
    ledger = Ledger(review.decisions)
    return tuple(sorted((_judged(worm, ledger) for worm in worms), key=attrgetter("start")))


def decide_worms(
    review: Review,
    worms: Sequence[Worm],
    verdict: Verdict | None,
    author: str,
    *,
    gallery: Sequence[Worm],
    events: Sequence[Event],
) -> Review:
    """Give worms of the gallery a verdict, and their events the verdict that follows.

    An event is confirmed by one confirmed worm, and rejected once all its worms are.
    """
    time = now()
    everyone = {worm.id: worm for worm in gallery} | {
        worm.id: replace(worm, verdict=verdict, author=author, time=time) for worm in worms
    }
    chosen = {worm.id for worm in worms}
    kept = list(review.worms)
    following = defaultdict(list)
    for event, inside in _by_event(everyone.values(), events).items():
        if any(worm.id in chosen for worm in inside):
            # The others too, since the event's decision will no longer speak for them.
            kept += [worm for worm in inside if worm.verdict or worm.id in chosen]
            following[_together({worm.verdict for worm in inside})].append(event)
    review = review.with_items("worms", kept)
    for outcome, decided in following.items():
        review = decide(review, decided, outcome, author, by_worm=True)
    return review


def merge_worms(review: Review, worms: Sequence[Worm], author: str) -> Review:
    """Say that these are views of one worm."""
    sightings = sorted((each for worm in worms for each in worm.sightings), key=attrgetter("index"))
    verdict = _together({worm.verdict for worm in worms})
    return _regrouped(review, worms, [Worm(tuple(sightings), verdict, author, now())])


def split_worm(
    review: Review, worm: Worm, author: str, away: Iterable[Sighting] | None = None
) -> Review:
    """Make the views ``away`` a worm of their own; without them, make each view one."""
    if away is None:
        groups: list[tuple[Sighting, ...]] = [(sighting,) for sighting in worm.sightings]
    else:
        leaving = set(away)
        groups = [
            tuple(each for each in worm.sightings if (each in leaving) == leaves)
            for leaves in (False, True)
        ]
    parts = [Worm(group, worm.verdict, author, now()) for group in groups if group]
    return _regrouped(review, [worm], parts)


def _regrouped(review: Review, old: Sequence[Worm], new: Sequence[Worm]) -> Review:
    gone = {worm.id for worm in old}
    return review.with_items("worms", [*(w for w in review.worms if w.id not in gone), *new])


def _judged(worm: Worm, ledger: Ledger) -> Worm:
    best = worm.best
    decision = None if worm.verdict else ledger.on(best.label, best.index, best.index + 1)
    if decision is None or decision.by_worm:
        return worm
    no_worm = decision.relabel not in (None, best.label.caption)
    verdict = Verdict.REJECTED if no_worm else decision.verdict
    return replace(worm, verdict=verdict, author=decision.author, time=decision.time)


def _together(verdicts: set[Verdict | None]) -> Verdict | None:
    """The verdict on several worms as a whole."""
    order = (Verdict.CONFIRMED, None, Verdict.DEFERRED, Verdict.REJECTED)
    return min(verdicts, key=order.index)


def _by_event(worms: Iterable[Worm], events: Sequence[Event]) -> dict[Event, list[Worm]]:
    """The worms seen in each event. One whose best view is in no event stands for its own."""
    lanes = {label: [event for event in events if event.label is label] for label in WORMS}

    def event_of(sighting: Sighting) -> Event | None:
        lane = lanes[sighting.label]
        place = bisect_right(lane, sighting.index, key=attrgetter("stop"))
        return lane[place] if place < len(lane) and lane[place].start <= sighting.index else None

    inside = defaultdict(list)
    for worm in worms:
        best = worm.best
        own = Event(best.label, None, (Run(best.index, best.index + 1, best.index, best.score),))
        for event in {event_of(best) or own, *filter(None, map(event_of, worm.sightings))}:
            inside[event].append(worm)
    return inside
