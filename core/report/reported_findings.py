"""The findings as a report lists them, and the suggestions that a pre-read shows in their place."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain, zip_longest

from core.analysis import Candidate, Event
from core.analysis.evidence import Box
from core.labels import DISEASES, WORMS, Label
from core.report.case import Case
from core.report.contents import (
    Hookworms,
    ReportedFinding,
    ReportedPicture,
    ReportedWorm,
    Route,
    Suggestion,
)
from core.report.finding_types import gravity, is_known
from core.report.moments import moment, picture
from core.report.wording import route_to
from core.review import UNNAMED, Finding, Mark, Picture
from core.spans import union

HOOKWORM_PICTURES = 8
SUGGESTIONS = 12


def numbered(findings: Sequence[Finding]) -> list[list[Finding]]:
    """The review's findings by their number in the report, where all hookworms are one.

    The gravest type comes first. Within a type the order is by bleeding potential, then by time.
    """
    by_type = defaultdict(list)
    for finding in sorted(findings, key=lambda each: each.picture):
        by_type[_type(finding).casefold()].append(finding)
    listed = []
    for alike in sorted(by_type.values(), key=lambda each: max(map(_gravity, each)), reverse=True):
        if alike[0].label is Label.HOOKWORM:
            listed.append(alike)
        else:
            listed += [[each] for each in sorted(alike, key=_gravity, reverse=True)]
    return listed


def reported_findings(case: Case) -> tuple[ReportedFinding, ...]:
    groups = numbered(case.review.findings)
    return tuple(_reported(case, number, group) for number, group in enumerate(groups, 1))


def targets(case: Case) -> list[tuple[int, Finding]]:
    """The numbered findings in the small bowel, which an enteroscopy could aim for."""
    start, stop = case.transit.small_bowel or (0, 0)
    inside = (
        (number, [finding for finding in group if start <= finding.picture < stop])
        for number, group in enumerate(numbered(case.review.findings), 1)
    )
    chosen = case.review.details.target
    return [
        (number, next((finding for finding in group if finding.id == chosen), group[0]))
        for number, group in inside
        if group
    ]


def route(case: Case) -> Route | None:
    for number, finding in targets(case):
        index = case.transit.transit_index(finding.picture)
        if finding.id == case.review.details.target and index is not None:
            return Route(finding=number, transit_index=round(index, 2), route=route_to(index))
    return None


def suggestions(case: Case) -> tuple[Suggestion, ...]:
    """The surest events of each label in turn, so that one label cannot crowd out the others."""
    ranked = sorted((each.event for each in case.events), key=lambda event: -event.confidence)
    lanes = ([event for event in ranked if event.label is label] for label in DISEASES)
    in_turn = [event for event in chain.from_iterable(zip_longest(*lanes)) if event]
    top = sorted(in_turn[:SUGGESTIONS], key=lambda event: event.best)
    return tuple(_suggestion(case, number, event) for number, event in enumerate(top, 1))


def _type(finding: Finding) -> str:
    typed = finding.type.strip()
    return typed.capitalize() if is_known(typed) else typed or UNNAMED


def _gravity(finding: Finding) -> tuple[int, int, str]:
    return gravity(finding.type, finding.bleeding_potential, dict(finding.facts).values())


def _suggestion(case: Case, number: int, event: Event) -> Suggestion:
    outlines = _outlines(case, event.best, event.camera, event.label, [event.box])
    return Suggestion(
        type=event.caption,
        first_frame=event.start + 1,
        last_frame=event.stop,
        confidence=round(event.confidence, 4),
        picture=picture(
            case,
            event.best,
            event.camera,
            f"unconfirmed-{number:02}",
            f"Unconfirmed: {event.caption.lower()}?",
            outlines=outlines,
            place=None if outlines else event.place,
            label=event.label,
        ),
    )


def _reported(case: Case, number: int, group: list[Finding]) -> ReportedFinding:
    first = group[0]
    hookworm = first.label is Label.HOOKWORM
    stretches = [each for finding in group for each in finding.stretches]
    earliest = min(stretches, key=lambda each: each.start)
    latest = max(stretches, key=lambda each: each.stop)
    kept = _best_pictures(group) if hookworm else first.pictures
    return ReportedFinding(
        number=number,
        type=_type(first),
        heading=first.heading,
        first=moment(case, earliest.start, earliest.camera),
        last=moment(case, latest.stop - 1, latest.camera),
        pictures=tuple(_illustration(case, number, group, each) for each in kept),
        bleeding_potential=max(
            filter(None, (each.bleeding_potential for each in group)), default=None
        ),
        note="\n".join(dict.fromkeys(each.note.strip() for each in group if each.note.strip())),
        author=", ".join(dict.fromkeys(each.author for each in group if each.author)),
        confirmed=max(finding.time for finding in group),
        hookworms=_hookworms(case, group) if hookworm else None,
        sightings=tuple((a + 1, b) for a, b in union((s.start, s.stop) for s in stretches)),
        facts=dict(fact for finding in sorted(group, key=_gravity) for fact in finding.facts),
    )


def _best_pictures(worms: list[Finding]) -> list[Picture]:
    """The worms' pictures: first those that the reader drew on, then the machine's clearest."""
    ranked = sorted(
        (
            (kept, max(s.confidence for s in worm.stretches))
            for worm in worms
            for kept in worm.pictures
        ),
        key=lambda each: (bool(each[0].marks), each[1]),
        reverse=True,
    )
    marks: dict[tuple[int, int], list[Mark]] = defaultdict(list)
    for kept, _ in ranked:
        marks[kept.index, kept.camera] += kept.marks
    best = sorted(list(marks)[:HOOKWORM_PICTURES])
    return [Picture(*place, tuple(marks[place])) for place in best]


def _illustration(case: Case, number: int, group: list[Finding], kept: Picture) -> ReportedPicture:
    index, label = kept.index, group[0].label
    boxes = [
        each.box_on(index)
        for finding in group
        for each in finding.stretches
        if each.label is label and each.camera == kept.camera and each.start <= index < each.stop
    ]
    return picture(
        case,
        index,
        kept.camera,
        f"finding-{number:03}",
        f"Finding {number}: {_type(group[0])}",
        marks=kept.marks,
        outlines=_outlines(case, index, kept.camera, label, boxes),
        label=label,
    )


def _hookworms(case: Case, worms: list[Finding]) -> Hookworms:
    """The hookworms' counts and best frames, where each finding is one worm."""
    in_frame = Counter(
        place
        for worm in worms
        for place in {(s.camera, i) for s in worm.stretches for i in range(s.start, s.stop)}
    )
    thirds = Counter(case.transit.tertile(worm.picture) for worm in worms)
    return Hookworms(
        worms=len(worms),
        by_tertile=(thirds[1], thirds[2], thirds[3]) if case.transit.tertiles else None,
        most_in_one_frame=max(in_frame.values()),
        events=tuple(
            ReportedWorm(
                **dict(moment(case, worm.picture, worm.camera)),
                first_frame=worm.start + 1,
                last_frame=worm.stop,
                note=worm.note.strip(),
            )
            for worm in worms
        ),
    )


def _outlines(
    case: Case, index: int, camera: int, label: Label | None, boxes: Sequence[Box | None]
) -> list[list[list[float]]]:
    """The machine's outlines of the worms in these boxes. None stands for the whole frame."""
    candidates = case.analysis.candidates(index) if case.analysis and label in WORMS else ()
    return [
        each.outline.astype(float).round(1).tolist()
        for each in candidates
        if (each.label, each.camera) == (label, camera)
        and any(_lies_in(each, box) for box in boxes)
    ]


def _lies_in(candidate: Candidate, box: Box | None) -> bool:
    x, y = (candidate.outline.min(axis=0) + candidate.outline.max(axis=0)) / 2
    return box is None or (box[0] <= x <= box[2] and box[1] <= y <= box[3])
