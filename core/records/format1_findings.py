"""Format 1 stored one judgement as a decision, a finding and a worm. This makes it one again."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from core.records.format1 import Row, Worm
from core.review import Decision, Finding, Mark, Picture, Role, Stretch, Verdict
from core.review.findings import Grouping, Judgement
from core.review.journal import NO_TIME
from core.review.regrouping import merged
from core.review.stretches import Stretches, StretchIndex, in_order, without


def judgements(rows: Sequence[Row], pre_reader: str) -> Iterator[tuple[str, Judgement]]:
    """Each finding, decision and grouping, with the field of ``Review`` that holds it."""

    def stamp(row: Row) -> dict[str, Any]:
        role = Role.PRE_READER if row.item.author == pre_reader != "" else Role.PHYSICIAN
        return {"author": row.item.author, "role": role, "time": row.item.time or NO_TIME}

    def of(field: str) -> list[Row]:
        return [row for row in rows if row.field == field and row.item]

    decisions = [
        (row.item.by_worm, Decision(frames, Verdict(row.item.verdict), id=row.key, **stamp(row)))
        for row in of("decisions")
        for frames in [(_stretch(row.item.start, row.item.stop, row.item.start, row.item.label),)]
    ]
    worms = [
        (row.item.verdict, Grouping(_views(row.item), id=_short(row.key), **stamp(row)))
        for row in of("worms")
    ]
    # A confirmation that followed from single worms says nothing of the other worms there.
    whole_events = [each for by_worm, each in decisions if not by_worm]
    confirmed = StretchIndex(
        (each.stretches, each.stretches)
        for each in whole_events
        if each.verdict is Verdict.CONFIRMED
    )
    findings = [_finding(row.item, confirmed, stamp(row)) for row in of("findings")]
    hosts = StretchIndex(
        (row.item.id, (_stretch(row.item.start, row.item.stop, 0, row.item.suggested),))
        for row in of("findings")
    )
    findings = _one_a_worm(findings, hosts, [w for v, w in worms if v == Verdict.CONFIRMED])
    yield from (("findings", each) for each in findings)

    decided = whole_events + [
        d for by_worm, d in decisions if by_worm and d.verdict is Verdict.REJECTED
    ]
    decided += [Decision(**_fields(w), verdict=Verdict(verdict)) for verdict, w in worms if verdict]
    found = StretchIndex((each.stretches, each.stretches) for each in findings)
    for decision in decided:
        held = [s for each in found.touching(decision.stretches) for s in each]
        if left := without(decision.stretches, held):
            # Format 1 could lose the finding of a confirmed event, which is then asked again.
            verdict = (
                Verdict.DEFERRED if decision.verdict is Verdict.CONFIRMED else decision.verdict
            )
            yield "decisions", replace(decision, stretches=left, verdict=verdict)
    yield from (("groupings", worm) for verdict, worm in worms if not verdict)


def _finding(old: Any, confirmed: StretchIndex[Stretches], stamp: dict[str, Any]) -> Finding:
    """An old finding as today's. It decides events only on its frames that were confirmed."""
    whole = (_stretch(old.start, old.stop, old.picture, old.suggested),)
    unconfirmed = without(whole, [s for each in confirmed.touching(whole) for s in each])
    own = [replace(each, label=None) for each in unconfirmed]
    stretches = in_order([*without(whole, unconfirmed), *own]) if old.suggested else whole
    marks = tuple(Mark(each.shape, each.start, each.end) for each in old.marks)
    pictures = (Picture(old.picture, 0, marks),)
    return Finding(
        stretches, old.type, pictures, old.bleeding_potential, old.note, id=old.id, **stamp
    )


def _one_a_worm(
    findings: list[Finding], hosts: StretchIndex[str], worms: list[Grouping]
) -> list[Finding]:
    """Make a finding of each confirmed worm. An event's first worm keeps the event's finding."""
    by_id = {each.id: each for each in findings}
    all_hosts = dict(by_id)
    taken: set[str] = set()
    for worm in worms:
        if not (own := [all_hosts[id] for id in hosts.touching(worm.stretches)]):
            continue
        if free := [each for each in own if each.id not in taken]:
            taken.update(each.id for each in free)
            host = merged([by_id.pop(each.id) for each in free])
            by_id[host.id] = replace(host, stretches=in_order(host.stretches + worm.stretches))
        else:
            best = max(worm.stretches, key=lambda each: each.confidence).best
            by_id[worm.id] = Finding(**_fields(worm), type=own[0].type, pictures=(Picture(best),))
    return list(by_id.values())


def _views(worm: Worm) -> Stretches:
    stretches: list[Stretch] = []
    for view in worm.sightings:
        new = Stretch(view.index, view.index + 1, view.index, view.score, (view.box,), view.label)
        if stretches and (stretches[-1].stop, stretches[-1].label) == (new.start, new.label):
            last = stretches.pop()
            best = max(last, new, key=lambda each: each.confidence)
            new = replace(best, start=last.start, stop=new.stop, boxes=last.boxes + new.boxes)
        stretches.append(new)
    return tuple(stretches)


def _stretch(start: int, stop: int, best: int, label: Any) -> Stretch:
    return Stretch(start, stop, best if start <= best < stop else start, 0, label=label)


def _fields(judgement: Judgement) -> dict[str, Any]:
    return {
        name: getattr(judgement, name) for name in ("stretches", "id", "author", "role", "time")
    }


def _short(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()[:16]
