"""Deciding events. A decision belongs to a label and to the frames that the reader saw."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from operator import attrgetter

from core.analysis import Event
from core.analysis.events import Sighting
from core.labels import Label
from core.review.findings import Decision, Finding, Verdict, now
from core.review.review import Review

_START, _STOP, _TIME = attrgetter("start"), attrgetter("stop"), attrgetter("time")
_PICTURE = attrgetter("picture")


class Ledger:
    """Decisions by label and frame. Those of one label never overlap."""

    def __init__(self, decisions: Iterable[Decision] = ()) -> None:
        self._lanes: dict[Label, list[Decision]] = {label: [] for label in Label}
        for decision in decisions:
            self._lanes[decision.label].append(decision)

    def decisions(self) -> list[Decision]:
        return [decision for lane in self._lanes.values() for decision in lane]

    def on(self, label: Label, start: int, stop: int) -> Decision | None:
        """The latest decision on these frames, if every one of them has the same verdict."""
        touching = self._lanes[label][self._touching(label, start, stop)]
        covered = sum(min(each.stop, stop) - max(each.start, start) for each in touching)
        if covered < stop - start or len({each.verdict for each in touching}) != 1:
            return None
        return max(touching, key=_TIME)

    def enter(self, decision: Decision) -> None:
        self.clear(decision.label, decision.start, decision.stop)
        place = self._touching(decision.label, decision.start, decision.stop)
        self._lanes[decision.label][place] = [decision]

    def clear(self, label: Label, start: int, stop: int) -> None:
        """Forget what was decided on these frames, and keep what was decided beside them."""
        place = self._touching(label, start, stop)
        touching = self._lanes[label][place]
        self._lanes[label][place] = [
            *(replace(each, stop=start) for each in touching if each.start < start),
            *(replace(each, start=stop) for each in touching if each.stop > stop),
        ]

    def _touching(self, label: Label, start: int, stop: int) -> slice:
        lane = self._lanes[label]
        return slice(bisect_right(lane, start, key=_STOP), bisect_left(lane, stop, key=_START))


def decisions_on(review: Review, events: Iterable[Event]) -> list[Decision | None]:
    """Each event's decision. An event that has gained frames since is undecided again."""
    ledger = Ledger(review.decisions)
    return [ledger.on(event.label, event.start, event.stop) for event in events]


def decide(
    review: Review,
    events: Sequence[Event],
    verdict: Verdict | None,
    author: str,
    *,
    relabel: str | None = None,
    by_worm: bool = False,
) -> Review:
    """Give events a verdict, or take it back with None.

    A confirmed event becomes a finding, of the type ``relabel`` if that is given. Any other verdict
    removes the finding that came from those frames.
    """
    time = now()
    ledger = Ledger(review.decisions)
    findings = {finding.id: finding for finding in review.findings}
    suggested = _Suggested(review.findings)
    for event in events:
        label, start, stop = event.label, event.start, event.stop
        if verdict is None:
            ledger.clear(label, start, stop)
        else:
            ledger.enter(Decision(label, start, stop, verdict, author, time, relabel, by_worm))
        earlier = suggested.pictured_in(event)
        if verdict is Verdict.CONFIRMED:
            fresh = Finding(start, stop, event.best, event.caption, author, time, suggested=label)
            covering = earlier or suggested.around(event)
            findings |= {each.id: each for each in _confirmed(fresh, covering, relabel)}
        else:
            for finding in earlier:
                findings.pop(finding.id, None)
    if not by_worm:
        review = _without_worm_verdicts(review, events)
    decided = review.with_items("decisions", ledger.decisions())
    return decided.with_items("findings", findings.values())


def remove_finding(review: Review, finding: Finding, author: str) -> Review:
    """Remove a finding. If it came from an event, those frames now count as rejected."""
    if finding.suggested is not None:
        frames = Event(
            finding.suggested, None, (Sighting(finding.start, finding.stop, finding.picture, 0),)
        )
        review = decide(review, [frames], Verdict.REJECTED, author)
    return review.with_items("findings", (f for f in review.findings if f.id != finding.id))


class _Suggested:
    """The findings that came from events, by label and frame."""

    def __init__(self, findings: Iterable[Finding]) -> None:
        self._lanes = defaultdict(list)
        for finding in sorted(findings, key=_PICTURE):
            self._lanes[finding.suggested].append(finding)

    def pictured_in(self, event: Event) -> list[Finding]:
        lane = self._lanes[event.label]
        start, stop = (bisect_left(lane, at, key=_PICTURE) for at in (event.start, event.stop))
        return lane[start:stop]

    def around(self, event: Event) -> list[Finding]:
        """The finding that an event has shrunk into, away from its picture."""
        lane = self._lanes[event.label]
        place = bisect_left(lane, event.best, key=_PICTURE)
        nearest = lane[max(place - 1, 0) : place + 1]
        return [each for each in nearest if each.start <= event.best < each.stop]


def _confirmed(fresh: Finding, earlier: list[Finding], relabel: str | None) -> list[Finding]:
    """Earlier findings on the same frames keep their notes and pictures, and grow to fit."""
    findings = list(earlier) or [fresh]
    findings[0] = replace(findings[0], start=min(findings[0].start, fresh.start))
    findings[-1] = replace(findings[-1], stop=max(findings[-1].stop, fresh.stop))
    return [replace(finding, type=relabel or finding.type) for finding in findings]


def _without_worm_verdicts(review: Review, events: Sequence[Event]) -> Review:
    """A verdict on a whole event overrules those on the worms in it."""
    if not review.worms:
        return review
    frames = {(event.label, index) for event in events for index in range(event.start, event.stop)}
    worms = (
        replace(worm, verdict=None) if (worm.label, worm.best.index) in frames else worm
        for worm in review.worms
    )
    return replace(review, worms=tuple(worms))
