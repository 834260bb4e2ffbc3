"""The events that a reader is shown, each with the state that follows from the review.

Nothing here is stored: the machine's events move with the sensitivity, and what people entered
does not.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from core.analysis.events import Event
from core.labels import Label
from core.review.captures import capture_of
from core.review.findings import Decision, Finding, Grouping, Verdict, is_unnamed
from core.review.review import Review
from core.review.stretches import Stretches, StretchIndex, id_of_event, stretches_of, without


@dataclass(frozen=True)
class Judged:
    event: Event
    verdict: Verdict | None
    """None while any of its frames is undecided, even if the others are in a finding."""
    findings: tuple[Finding, ...] = ()
    """Those that hold any of its frames."""
    decisions: tuple[Decision, ...] = ()
    id: str = ""
    """The same for as long as the event has the same frames."""
    events_of: Mapping[str, int] = field(default_factory=dict, compare=False, repr=False)
    """For each finding's id, how many listed events show it."""
    capture: Finding | None = None
    """The reader's own finding of this lesion, which the event joins when it is confirmed."""

    @property
    def caption(self) -> str:
        """The reader's name for it, or else the machine's."""
        if self.findings:
            return self.findings[0].type
        if self.capture and not is_unnamed(self.capture.type):
            return self.capture.type
        return self.event.caption

    @property
    def label(self) -> Label | None:
        """The label that its caption names: a worm that was relabelled is no longer a worm."""
        return self.findings[0].label if self.findings else self.event.label

    @property
    def by(self) -> Finding | Decision | None:
        """What gives it its verdict, with the author, role and time."""
        referrals = [each for each in self.decisions if each.verdict is Verdict.DEFERRED]
        return (referrals or self.findings or self.decisions)[0] if self.verdict else None


def judge(review: Review, events: Iterable[Event]) -> list[Judged]:
    """The events to list, in frame order: the machine's, as readers have split and merged them.

    One that was left for the physician stays listed, whether or not the machine still suggests it.
    """
    findings = StretchIndex((each, each.stretches) for each in review.findings)
    decisions = StretchIndex((each, each.stretches) for each in review.decisions)
    by_hand = [each for each in review.findings if not all(s.label for s in each.stretches)]
    events_of: Counter[str] = Counter()
    listed = []
    for event in _regrouped(review, list(events)):
        own = stretches_of(event)
        found, decided = tuple(findings.touching(own)), tuple(decisions.touching(own))
        events_of.update(each.id for each in found)
        verdict = verdict_on(own, found, decided)
        capture = None if found else capture_of(event, by_hand)
        id = id_of_event(event)
        listed.append(Judged(event, verdict, found, decided, id, events_of, capture))
    return listed


def verdict_on(
    own: Stretches, findings: Sequence[Finding], decisions: Sequence[Decision]
) -> Verdict | None:
    """The state of an event, given the findings and decisions that share frames with it."""
    if not (findings or decisions):
        return None
    if without(own, [s for each in (*findings, *decisions) for s in each.stretches]):
        return None
    if any(d.verdict is Verdict.DEFERRED for d in decisions) or any(f.referred for f in findings):
        return Verdict.DEFERRED
    return Verdict.CONFIRMED if findings else Verdict.REJECTED


def _regrouped(review: Review, events: Sequence[Event]) -> list[Event]:
    """Each frame goes to the first that holds it: a referral, a grouping, the machine's event."""
    referrals = [each for each in review.decisions if each.verdict is Verdict.DEFERRED]
    chosen: list[Decision | Grouping] = [*referrals, *review.groupings]
    if not chosen:
        return list(events)
    suggested = [(event, stretches_of(event)) for event in events]
    machine, taken = StretchIndex(suggested), StretchIndex[Stretches]()
    last_rank = 1 + max((event.rank for event in events), default=0)

    def free(stretches: Stretches) -> Stretches:
        return without(stretches, [s for each in taken.touching(stretches) for s in each])

    listed = []
    for group in chosen:
        if (own := free(group.stretches)) and (label := own[0].label):
            first = min(machine.touching(own), key=lambda event: event.rank, default=None)
            rank, type = (first.rank, first.type) if first else (last_rank, "")
            listed.append(Event(label, group.kind, own, own[0].camera, rank, type=type))
            taken.add(own, own)
    for event, stretches in suggested:
        if own := free(stretches):
            listed.append(event if own == stretches else replace(event, sightings=own))
    return sorted(listed, key=lambda event: event.start)
