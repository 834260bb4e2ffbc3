"""The sentences that a report writes by itself. None of them calls a study normal."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from core.analysis import ReadingMode
from core.report.contents import (
    Contents,
    FollowUp,
    Moment,
    ReportedCoverage,
    ReportedFinding,
    Route,
)
from core.report.dates import day, instant
from core.report.finding_types import ALARMING, plural
from core.review import Landmark
from core.review.landmarks import TERTILES
from core.review.questions import NUMBER
from core.words import counted, duration, listed

ORAL_BELOW = 0.6
"""The transit index that divides the oral from the anal route."""
_MOST_TYPES = 8
_MOST_SIGHTINGS = 5


def percent_rounded_down(part: float) -> str:
    """A share as a percentage, rounded down so that only the whole is 100%."""
    return "under 1%" if 0 < part < 0.01 else f"{math.floor(part * 100 + 1e-9)}%"


def at(moment: Moment) -> str:
    frame = f"frame {moment.frame:,}" + (f", camera {moment.camera}" if moment.camera else "")
    return f"{moment.time} ({frame})" if moment.time else frame


def place(moment: Moment) -> str:
    """Where a frame lies, in the fewest words: "First tertile", "Stomach"; empty if unknown."""
    return (
        f"{TERTILES[moment.tertile - 1].capitalize()} tertile"
        if moment.tertile
        else moment.position
    )


def route_to(transit_index: float) -> Literal["oral", "anal", "either"]:
    """The route for a transit index, rounded as it is printed so that the two agree."""
    printed = round(transit_index, 2)
    return "either" if printed == ORAL_BELOW else "oral" if printed < ORAL_BELOW else "anal"


def route_advice(suggested: Route) -> str:
    way = "either route" if suggested.route == "either" else f"the {suggested.route} route"
    return (
        f"For an enteroscopy to finding {suggested.finding}, its transit index of "
        f"{suggested.transit_index:.2f} suggests {way}."
    )


def document_kind(contents: Contents) -> str:
    """What kind of document this is, in a few words."""
    if contents.blind_read:
        return f"{contents.blind_read.caption}’s read, not a report"
    if contents.state == "pre_read":
        return "Machine pre-read, draft"
    if contents.state == "draft":
        return (
            "Draft, not signed" if contents.version == 1 else f"Draft of version {contents.version}"
        )
    if contents.anonymous:
        return f"Copy from signed version {contents.version}"
    return f"Signed, version {contents.version}"


def acknowledgement(reading: ReportedCoverage) -> str:
    """What a signer must accept; empty if the read left nothing out."""
    return listed(
        _counts(
            (reading.unseen, "frame", "not seen"),
            (reading.skimmed, "frame", "only skimmed"),
            (reading.undecided, "event", "left undecided"),
        )
    )


def provenance(contents: Contents) -> Iterator[str]:
    """The sentences after ``document_kind``: who answers for the report, and its limits."""
    text, signatures = contents.text, contents.signatures
    signature = signatures[-1] if signatures and contents.state == "signed" else None
    if contents.state == "pre_read":
        yield "No person has read this study or confirmed anything in it."
    elif signature:
        yield f"{signature.signer}, {instant(signature.time)}."
    elif contents.blind_read:
        yield "Not for clinical decisions."
    elif contents.state == "draft":
        yield "Not for clinical decisions until a physician has signed it."
        if text.physician:
            yield f"Physician: {text.physician}."
    if text.pre_reader:
        yield f"Pre-read by {text.pre_reader}."
    if signature and contents.version > 1:
        reason = f": {signature.reason.rstrip('.')}" if signature.reason else ""
        yield f"It replaces version {contents.version - 1}{reason}."
    if signature and signature.acknowledgement:
        yield f"The signer acknowledged {signature.acknowledgement}."


def since(follow_up: FollowUp) -> str:
    return (
        f"Since the study of {day(follow_up.studied)}"
        if follow_up.studied
        else "Since the earlier study"
    )


def sightings(finding: ReportedFinding) -> str:
    """Such as "Frames 12–18" or "3 times: frames 12–18, 40 and 44–45"."""
    runs = finding.sightings or ((finding.first.frame, finding.last.frame),)
    if len(runs) > _MOST_SIGHTINGS:
        return f"{len(runs):,} times, from frame {finding.first.frame:,} to {finding.last.frame:,}"
    frames = listed([f"{a:,}" if a == b else f"{a:,}–{b:,}" for a, b in runs])
    times = "Twice" if len(runs) == 2 else f"{len(runs)} times"
    return f"Frames {frames}" if len(runs) == 1 else f"{times}: frames {frames}"


@dataclass(frozen=True)
class Statement:
    """One thing that a referrer needs to know of the examination."""

    topic: str
    verdict: str
    detail: str = ""
    warning: bool = False


def examination(contents: Contents) -> list[Statement]:
    """Whether the study was complete and clean, how long it took, and how much was read."""
    return [
        _completeness(contents),
        _cleanliness(contents),
        _transit(contents),
        _coverage(contents),
    ]


def scores(contents: Contents) -> list[Statement]:
    """The Lewis score and CECDAI, where they were filled in."""
    filled = []
    if lewis := contents.scores.lewis_form:
        severity = "normal range" if lewis.severity == "normal" else lewis.severity
        filled.append(Statement("Lewis score", f"{lewis.score:,}", severity))
    if cecdai := contents.scores.cecdai_form:
        halves = f"proximal {cecdai.proximal.score}, distal {cecdai.distal.score}"
        filled.append(Statement("CECDAI", f"{cecdai.score} of 36", halves))
    stale = () if contents.state == "signed" else contents.scores.out_of_date
    return [
        replace(each, detail="out of date", warning=True) if each.topic in stale else each
        for each in filled
    ]


def workings(contents: Contents) -> Iterator[tuple[str, str]]:
    """How each score that was filled in adds up."""
    if lewis := contents.scores.lewis_form:
        terms = [
            f"{name} {row.number} × {row.extent} × {row.descriptor}"
            for name, row in (
                *zip((f"{third} tertile’s villi" for third in TERTILES), lewis.villi, strict=True),
                *zip((f"{third} tertile’s ulcers" for third in TERTILES), lewis.ulcer, strict=True),
                ("stenosis", lewis.stenosis),
            )
            if row.score
        ]
        rule = f"{lewis.score:,}, the worst tertile plus stenosis"
        yield "Lewis score", f"{rule}: {', '.join(terms)}" if terms else "0"
    if cecdai := contents.scores.cecdai_form:
        halves = (
            f"{h.inflammation} × {h.extent} + {h.stricture}"
            for h in (cecdai.proximal, cecdai.distal)
        )
        yield "CECDAI", "Inflammation × extent + stricture: proximal {}, distal {}".format(*halves)


def _completeness(contents: Contents) -> Statement:
    journey, study = contents.journey, contents.study
    if journey.caecum_reached:
        caecum = journey.landmarks[Landmark.CAECAL]
        verdict, detail = "Complete", f"Caecum reached at {caecum.time or at(caecum)}"
    elif journey.caecum_reached is False:
        verdict, detail = "Incomplete", "Caecum not reached. Capsule retention is possible"
    else:
        verdict, detail = "Not recorded", "Whether the caecum was reached is not marked"
    if study.excerpts:
        verdict = "Excerpts only"
    if study.cut_short:
        detail += ". The file is cut short"
    return Statement("Study", verdict, detail, verdict != "Complete" or study.cut_short)


def _cleanliness(contents: Contents) -> Statement:
    grades, adequate = contents.scores.cleanliness, contents.scores.adequately_clean
    given = [grade for grade in grades if grade is not None]
    if not given:
        return Statement("Cleanliness", "Not graded")
    verdict = {True: "Adequate", False: "Inadequate", None: "Partly graded"}[adequate]
    detail = "SB-CLEAR " + ", ".join("not graded" if g is None else str(g) for g in grades)
    total = f" ({sum(given)} of 9)" if len(given) == len(grades) else ""
    return Statement("Cleanliness", verdict, detail + total, adequate is False)


def _transit(contents: Contents) -> Statement:
    journey = contents.journey
    about = "about " if journey.approximate else ""
    gastric = "" if journey.gastric_s is None else f"Gastric {about}{duration(journey.gastric_s)}"
    bowel = (
        "not known" if journey.small_bowel_s is None else about + duration(journey.small_bowel_s)
    )
    return Statement("Small-bowel transit", bowel.capitalize(), gastric)


def _coverage(contents: Contents) -> Statement:
    reading = contents.reading
    if reading.small_bowel_seen is None:
        topic, part = "Frames seen", reading.seen / contents.study.frames
    else:
        topic, part = "Small-bowel frames seen", reading.small_bowel_seen
    gaps = _counts(
        (reading.undecided, "event", "undecided"),
        (reading.unanalysed, "frame", "not analysed"),
        (reading.unreadable, "frame", "unreadable"),
    )
    detail = ". ".join([_how_read(contents, part), *gaps])
    return Statement(topic, percent_rounded_down(part).capitalize(), detail, bool(gaps))


def _how_read(contents: Contents, seen: float) -> str:
    """A study opens on "All frames", so that mode is no sign that all of them were read."""
    if contents.state == "pre_read":
        return "Not read"
    if contents.reading.mode is not ReadingMode.ALL:
        return f"Read as “{contents.reading.mode.caption}”"
    return "Read in full" if seen == 1 else "Others skimmed or unseen"


def _counts(*counts: tuple[int, str, str]) -> list[str]:
    return [f"{counted(number, noun)} {words}" for number, noun, words in counts if number]


def draft_conclusion(contents: Contents) -> str:
    """One statement a line: what was confirmed, then what limits it."""
    if contents.state == "pre_read":
        return "\n".join([*_pre_read(contents), *_limits(contents)])
    undecided = _counts((contents.reading.undecided, "flagged event", "not decided."))
    return "\n".join([*_confirmed(contents), *undecided, *_limits(contents)])


def basis(contents: Contents) -> str:
    """What a conclusion rests on, one statement a line. Comparing two shows what has changed."""
    found = [*map(summary, contents.groups)] or ["No finding."]
    return "\n".join([*found, *_scored(contents), *_limits(contents)])


def tally(alike: Sequence[ReportedFinding]) -> str:
    """Findings of one type, counted: "Ulcer", "14 angioectasias", "Bleeding at 3 places"."""
    first = alike[0]
    if first.hookworms:
        return counted(first.hookworms.worms, "hookworm")
    if len(alike) == 1:
        return first.type
    # A finding may stand for several lesions, and then their number is not known.
    single = all(each.facts.get(NUMBER.name) in (None, NUMBER.answers[0]) for each in alike)
    many = plural(first.type) if single else None
    return f"{len(alike):,} {many}" if many else f"{first.type} at {len(alike):,} places"


def summary(alike: Sequence[ReportedFinding]) -> str:
    """One sentence for the findings of one type."""
    if worms := alike[0].hookworms:
        found = f"Hookworm: an estimated {counted(worms.worms, 'worm')} seen{_where(worms.events)}"
    else:
        found = tally(alike) + _where([finding.pictures[0] for finding in alike])
    given = Counter(fact for finding in alike for fact in finding.facts.values())
    alarming = [f"{given[fact]:,} {fact}" for fact in ALARMING if given[fact]]
    facts = alike[0].description if len(alike) == 1 else listed(alarming)
    potentials, grade = {finding.bleeding_potential for finding in alike}, ""
    if potential := max(filter(None, potentials), default=None):
        grade = f" (bleeding potential {'up to ' * (len(potentials) > 1)}{potential})"
    return f"{found}{'; ' * bool(facts)}{facts}{grade}."


def _pre_read(contents: Contents) -> Iterator[str]:
    yield "No person has read this study, so there are no findings and no conclusion."
    if contents.reading.events:
        events = counted(contents.reading.events, "event")
        yield f"The machine flagged {events} for a reader to confirm or reject."
    elif contents.reading.unanalysed < contents.study.frames:
        yield "The machine flagged nothing. That does not rule out disease."


def _confirmed(contents: Contents) -> Iterator[str]:
    if not contents.findings:
        yield "No finding was confirmed in the frames that were read."
    # Every type is named, but only the gravest get a line each.
    groups = contents.groups
    yield from map(summary, groups[:_MOST_TYPES])
    if others := groups[_MOST_TYPES:]:
        yield f"Also: {listed([f'{alike[0].type} ({len(alike):,})' for alike in others])}."
    yield from _scored(contents)


def _scored(contents: Contents) -> Iterator[str]:
    totals = {"Lewis score": contents.scores.lewis, "CECDAI": contents.scores.cecdai}
    if filled := [f"{name} {score:,}" for name, score in totals.items() if score is not None]:
        yield f"{'; '.join(filled)}."


def _where(moments: Sequence[Moment]) -> str:
    """Such as " in the stomach" or ", 11 in the first tertile and 3 in the second"."""
    if not all(moment.position for moment in moments):
        return ""
    in_order = sorted(moments, key=lambda moment: moment.frame)
    places = Counter(place(moment).lower() for moment in in_order)
    worded = {p: p if p.startswith(("before", "beyond")) else f"in the {p}" for p in places}
    if len(places) == 1:
        return f" {worded.popitem()[1]}{' of the small bowel' if moments[0].tertile else ''}"
    counts = listed([f"{number:,} {worded[where]}" for where, number in places.items()])
    first, tertile, rest = counts.partition(" tertile")
    return f", {first}{tertile}{rest.replace(' tertile', '')}"


def _limits(contents: Contents) -> Iterator[str]:
    if contents.scores.adequately_clean is False:
        yield "Cleansing was inadequate, so lesions may have been hidden."
    if contents.journey.caecum_reached is False:
        yield "The caecum was not reached: the study is incomplete; capsule retention is possible."
    if contents.study.excerpts:
        yield "Only excerpts of the recording were available."
    if contents.study.cut_short:
        yield "The study’s file is cut short, and its end is missing."
    if contents.reading.unreadable:
        yield f"{counted(contents.reading.unreadable, 'frame')} could not be read."
