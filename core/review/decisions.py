"""Giving a verdict on events, and on findings."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from core.analysis.events import Event
from core.review.captures import capture_of, has_type
from core.review.findings import Decision, Finding, Judgement, Picture, Verdict, is_unnamed, new_id
from core.review.judged_events import Judged, judge, verdict_on
from core.review.readers import Refused
from core.review.review import Review
from core.review.stretches import Stretches, StretchIndex, id_of, in_order, stretches_of, without

SightingChange = Callable[[Review, Finding, Picture, Iterable[Event]], Review]
"""``add_sighting`` or ``remove_sighting``."""


def decide(
    review: Review,
    items: Sequence[Judged],
    verdict: Verdict | None,
    *,
    relabel: str | None = None,
    picture: int | None = None,
) -> Review:
    """Give events a verdict, or take it back with None.

    Confirming makes a finding, of the type ``relabel`` and with the frame ``picture`` if those are
    given. An event whose lesion is a finding already adds its frames to that one. Rejecting removes
    a finding only when it came from these events, and they are all that show it.
    """
    own = [stretches_of(item.event) for item in items]
    draft = Draft(review, own)
    chosen = Counter(finding.id for item in items for finding in item.findings)
    for item, stretches in zip(items, own, strict=True):
        if verdict is Verdict.CONFIRMED:
            _confirm(draft, item, stretches, relabel, picture)
        elif verdict is Verdict.DEFERRED:
            _refer(draft, item, stretches)
        else:
            whole = {id for id in chosen if chosen[id] >= item.events_of.get(id, 0)}
            _withdraw(draft, stretches, whole, own)
            if verdict is Verdict.REJECTED:
                draft.decide(draft.outside_findings(stretches), verdict, item)
    return draft.review()


def decide_findings(
    review: Review, findings: Iterable[Finding], verdict: Verdict, *, relabel: str | None = None
) -> Review:
    """Confirm findings as this reader's own, leave them for the physician, or remove them.

    The frames of a removed finding that came from an event then count as rejected.
    """
    ids = {each.id for each in findings}
    present = [each for each in review.findings if each.id in ids]
    draft = Draft(review, [each.stretches for each in present])
    for finding in present:
        if verdict is Verdict.REJECTED:
            del draft.findings[finding.id]
            suggested = tuple(each for each in finding.stretches if each.label)
            draft.decide(draft.outside_findings(suggested), verdict)
        else:
            referred = verdict is Verdict.DEFERRED
            draft.keep(replace(finding.retyped(relabel or finding.type), referred=referred))
            draft.clear_decisions(finding.stretches)
    return draft.review()


def remove_findings(review: Review, findings: Iterable[Finding]) -> Review:
    return decide_findings(review, findings, Verdict.REJECTED)


def add_sighting(
    review: Review, finding: Finding, picture: Picture, events: Iterable[Event]
) -> Review:
    """Add a picture to a finding, which may be new.

    The undecided events that show the lesion on the finding's pictures join it, and so count as
    confirmed. Where two events share such a frame, as two worms do, the reader must choose.
    """
    finding = finding.with_picture(picture)
    near = [each for each in events if each.start < finding.stop and finding.start < each.stop]
    undecided = [each.event for each in judge(review, near) if not (each.verdict or each.findings)]
    for shown in finding.pictures:
        on_it = [each for each in undecided if shown.lies_in(stretches_of(each))]
        same = [each for each in on_it if capture_of(each, [finding])]
        if len(same) == 1:
            stretches = in_order(finding.stretches + stretches_of(same[0]))
            finding = replace(finding, stretches=stretches)
    return review.with_finding(finding)


def remove_sighting(
    review: Review, finding: Finding, picture: Picture, events: Iterable[Event]
) -> Review:
    """Take a picture out of a finding. An event on it that has no other picture there goes too."""
    finding = finding.without_picture(picture)
    near = [each for each in events if each.start <= picture.index < each.stop]
    for own in (stretches_of(each.event) for each in judge(review, near)):
        if picture.lies_in(own) and not any(each.lies_in(own) for each in finding.pictures):
            finding = replace(finding, stretches=without(finding.stretches, own))
    return review.with_finding(finding)


class Draft:
    """A review's findings and decisions while one edit changes those near some frames."""

    def __init__(self, review: Review, near: Sequence[Stretches]) -> None:
        self._review = review
        self.findings = {each.id: each for each in review.findings}
        self.decisions = {each.id: each for each in review.decisions}
        start = min((s.start for each in near for s in each), default=0)
        stop = max((s.stop for each in near for s in each), default=0)

        def index(items: Iterable[Judgement]) -> StretchIndex[str]:
            return StretchIndex(
                (j.id, j.stretches) for j in items if j.start < stop and start < j.stop
            )

        self._near_findings, self._near_decisions = index(review.findings), index(review.decisions)

    def findings_on(self, stretches: Stretches) -> list[Finding]:
        return _present(self.findings, self._near_findings.touching(stretches), stretches)

    def decisions_on(self, stretches: Stretches) -> list[Decision]:
        return _present(self.decisions, self._near_decisions.touching(stretches), stretches)

    def outside_findings(self, stretches: Stretches) -> Stretches:
        return without(stretches, [s for f in self.findings_on(stretches) for s in f.stretches])

    def keep(self, finding: Finding) -> None:
        self.findings[finding.id] = self._review.stamped(finding)
        self._near_findings.add(finding.id, finding.stretches)

    def decide(self, stretches: Stretches, verdict: Verdict, item: Judged | None = None) -> None:
        if stretches:
            self.clear_decisions(stretches)
            id = free_id(stretches, self.decisions)
            decision = Decision(stretches, verdict, item.event.kind if item else None, id=id)
            self.decisions[id] = self._review.stamped(decision)
            self._near_decisions.add(id, stretches)

    def clear_decisions(self, stretches: Stretches) -> None:
        """Forget what was decided on these frames, and keep what was decided beside them."""
        for decision in self.decisions_on(stretches):
            if left := without(decision.stretches, stretches):
                self.decisions[decision.id] = replace(decision, stretches=left)
            else:
                del self.decisions[decision.id]

    def review(self) -> Review:
        review = self._review
        for name, items in (("findings", self.findings), ("decisions", self.decisions)):
            if tuple(items.values()) != getattr(review, name):
                review = review.with_items(name, items.values())
        return review


def free_id(stretches: Stretches, taken: Iterable[str]) -> str:
    return new_id() if (id := id_of(stretches)) in taken else id


def _present[Item: Judgement](
    items: dict[str, Item], ids: Iterable[str], stretches: Stretches
) -> list[Item]:
    """The items with these ids that the edit has not yet removed, or moved off these frames."""
    left = (items[id] for id in dict.fromkeys(ids) if id in items)
    return [each for each in left if without(stretches, each.stretches) != stretches]


def _confirm(
    draft: Draft, item: Judged, own: Stretches, relabel: str | None, shown: int | None
) -> None:
    event = item.event
    picture = Picture(event.best, event.camera)
    if shown is not None and Picture(shown, event.camera).lies_in(own):
        picture = Picture(shown, event.camera)
    gained = draft.outside_findings(own)
    fresh = Finding(own, event.caption, (picture,), id=free_id(own, draft.findings))
    for finding in draft.findings_on(own) or [_captured(draft, item, relabel) or fresh]:
        stretches, gained = in_order(finding.stretches + gained), ()
        named = finding.retyped(relabel or finding.type)
        draft.keep(replace(named, stretches=stretches, referred=False))
    draft.clear_decisions(own)


def _captured(draft: Draft, item: Judged, relabel: str | None) -> Finding | None:
    """The reader's own finding of an event's lesion, unless they now call the event otherwise."""
    known = item.capture and draft.findings.get(item.capture.id)
    finding = capture_of(item.event, [known]) if known else None
    if finding and is_unnamed(finding.type):
        return finding.retyped(item.event.caption)
    return finding if finding and has_type(finding, relabel or finding.type) else None


def _refer(draft: Draft, item: Judged, own: Stretches) -> None:
    if draft.outside_findings(own):
        draft.decide(own, Verdict.DEFERRED, item)
    else:
        for finding in draft.findings_on(own):
            draft.keep(replace(finding, referred=True))


def _withdraw(draft: Draft, own: Stretches, whole: set[str], chosen: Sequence[Stretches]) -> None:
    """Take an event's frames out of its decisions and, if it is all decided, its findings."""
    findings = draft.findings_on(own)
    dismissals = [each for each in draft.decisions_on(own) if each.verdict is Verdict.REJECTED]
    draft.clear_decisions(own)
    # An event that has grown round a finding is shown as undecided, for the sake of its new frames.
    if verdict_on(own, findings, dismissals) is None:
        return
    doomed = [
        finding
        for finding in findings
        if finding.id in whole and any(finding.pictures[0].lies_in(each) for each in chosen)
        if not finding.pictures[0].lies_in(tuple(s for s in finding.stretches if not s.label))
    ]
    if len(doomed) > 1:
        raise Refused(f"This event holds {len(doomed)} findings. Delete each among the findings.")
    for finding in findings:
        if finding in doomed:
            del draft.findings[finding.id]
        else:
            draft.keep(_trimmed(finding, own))


def _trimmed(finding: Finding, frames: Stretches) -> Finding:
    """The finding without some frames. If its pictures were on them, it takes another."""
    left = without(finding.stretches, frames)
    if not left:
        own = tuple(replace(each, label=None) for each in finding.stretches)
        return replace(finding, stretches=own)
    best = max(left, key=lambda each: each.confidence)
    pictures = tuple(each for each in finding.pictures if each.lies_in(left))
    return replace(finding, stretches=left, pictures=pictures or (Picture(best.best, best.camera),))
