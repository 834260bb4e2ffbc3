"""Merging and splitting events and findings. A worm is an event like any other."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from core.analysis.events import Sighting
from core.review.decisions import Draft, decide, free_id
from core.review.findings import Finding, Grouping, Picture, Verdict
from core.review.judged_events import Judged
from core.review.readers import Refused
from core.review.review import Review
from core.review.stretches import Stretch, Stretches, in_order, stretches_of, without


def merge_events(review: Review, items: Sequence[Judged]) -> Review:
    """Say that some events are one. If any was confirmed, they become one finding."""
    if len(items) < 2:
        raise Refused("Choose two or more events to merge.")
    if len({(item.event.label, item.event.camera) for item in items}) > 1:
        raise Refused("These differ in label or camera. Confirm each, then merge the findings.")
    own = in_order(each for item in items for each in stretches_of(item.event))
    kinds = {item.event.kind for item in items}
    event = replace(items[0].event, sightings=own, kind=kinds.pop() if len(kinds) == 1 else None)
    whole = Judged(event, None)
    review = _grouped(review, whole, [own])
    if findings := Draft(review, [own]).findings_on(own):
        review = merge_findings(review, findings) if len(findings) > 1 else review
        return decide(review, [whole], Verdict.CONFIRMED)
    referred = any(item.verdict is Verdict.DEFERRED for item in items)
    return decide(review, [whole], Verdict.DEFERRED) if referred else review


def split_event(
    review: Review, item: Judged, *, away: Iterable[Sighting] | None = None, at: int | None = None
) -> Review:
    """Make two events of one: the sightings ``away`` leave it, or the frames from ``at`` on.

    With neither, each sighting becomes an event. A finding of the event is split with it.
    """
    own = stretches_of(item.event)
    if at is not None:
        groups = list(_cut(own, at))
    elif away is not None:
        leaving = set(away)
        gone = tuple(
            s for s, each in zip(own, item.event.sightings, strict=True) if each in leaving
        )
        groups = [tuple(each for each in own if each not in gone), gone]
    else:
        groups = [(each,) for each in own]
    if len(groups) < 2 or not all(groups):
        raise Refused("That would leave the event whole. Choose a later frame or sighting of it.")
    draft = Draft(_grouped(review, item, groups), [own])
    referred = any(each.verdict is Verdict.DEFERRED for each in draft.decisions_on(own))
    for group in groups if referred else ():
        draft.decide(group, Verdict.DEFERRED, item)
    for group in groups[1:]:
        for finding in draft.findings_on(group):
            staying = without(finding.stretches, group)
            if without(own, staying) != own:
                _split(draft, finding, staying, without(finding.stretches, staying))
    return draft.review()


def merge_findings(review: Review, findings: Sequence[Finding]) -> Review:
    """Make one finding of several, which keeps the first one's id and type."""
    parts = [review.finding(id) for id in dict.fromkeys(each.id for each in findings)]
    if len(parts) < 2:
        raise Refused("Choose two or more findings to merge.")
    whole, gone = merged(parts), {each.id for each in parts[1:]}
    review = review.with_items("findings", (f for f in review.findings if f.id not in gone))
    if review.details.target in gone:
        review = replace(review, details=replace(review.details, target=whole.id))
    return review.with_finding(whole)


def merged(parts: Sequence[Finding]) -> Finding:
    """The first finding, with the frames, pictures, marks, notes and facts of them all."""
    first, *others = parts
    pictures: dict[tuple[int, int], Picture] = {}
    for picture in (picture for each in parts for picture in each.pictures):
        known = pictures.get((picture.index, picture.camera), picture)
        marks = tuple(dict.fromkeys(known.marks + picture.marks))
        pictures[picture.index, picture.camera] = replace(picture, marks=marks)
    return replace(
        first,
        stretches=in_order(s for each in parts for s in each.stretches),
        pictures=tuple(pictures.values()),
        bleeding_potential=max(filter(None, (f.bleeding_potential for f in parts)), default=None),
        note="\n".join(dict.fromkeys(each.note for each in parts if each.note)),
        facts=tuple(dict(fact for each in reversed(parts) for fact in each.facts).items()),
        referred=any(each.referred for each in parts),
        merged=(*first.merged, *(id for each in others for id in (each.id, *each.merged))),
    )


def split_finding(
    review: Review,
    finding: Finding,
    *,
    away: Iterable[Stretch] | None = None,
    at: int | None = None,
) -> Review:
    """Make two findings of one: the stretches ``away`` leave it, or the frames from ``at`` on."""
    finding = review.finding(finding.id)
    if at is not None:
        staying, leaving = _cut(finding.stretches, at)
    else:
        chosen = set(away or ())
        staying = tuple(each for each in finding.stretches if each not in chosen)
        leaving = tuple(each for each in finding.stretches if each in chosen)
    if not staying or not leaving:
        raise Refused("That would leave the finding whole. Choose a later frame of it.")
    draft = Draft(review, [finding.stretches])
    _split(draft, finding, staying, leaving)
    return draft.review()


def _cut(stretches: Stretches, at: int) -> tuple[Stretches, Stretches]:
    return (
        tuple(each.part(each.start, min(each.stop, at)) for each in stretches if each.start < at),
        tuple(each.part(max(each.start, at), each.stop) for each in stretches if at < each.stop),
    )


def _split(draft: Draft, finding: Finding, *parts: Stretches) -> None:
    """Replace a finding by one for each of two parts.

    The part that has the first picture stays the same finding, and keeps the note.
    """
    first, second = sorted(parts, key=lambda part: not finding.pictures[0].lies_in(part))
    second = tuple(each for each in second if each not in first)
    if not second:
        return

    def pictures(part: Stretches, among: Iterable[Picture]) -> tuple[Picture, ...]:
        best = max(part, key=lambda each: each.confidence)
        return tuple(p for p in among if p.lies_in(part)) or (Picture(best.best, best.camera),)

    kept = pictures(first, finding.pictures)
    draft.keep(replace(finding, stretches=first, pictures=kept))
    moved = pictures(second, (each for each in finding.pictures if each not in kept))
    id = free_id(second, draft.findings)
    draft.keep(replace(finding, stretches=second, pictures=moved, note="", merged=(), id=id))


def _grouped(review: Review, item: Judged, groups: Sequence[Stretches]) -> Review:
    """Enter these groups, and take their frames out of any earlier ones."""
    taken = [each for group in groups for each in group]
    kept = {}
    for grouping in review.groupings:
        if left := without(grouping.stretches, taken):
            whole = left == grouping.stretches
            kept[grouping.id] = grouping if whole else replace(grouping, stretches=left)
    for group in groups:
        id = free_id(group, kept)
        kept[id] = review.stamped(Grouping(group, item.event.kind, id=id))
    return review.with_items("groupings", kept.values())
