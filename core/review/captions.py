"""Subjects and their values in a reader's words, for conflicts and for what was overruled."""

from typing import Any

from core.review.details import Order
from core.review.findings import Decision, Finding, Judgement, Verdict
from core.review.landmarks import Landmark
from core.review.scores import Cecdai, Lewis
from core.study import Timing
from core.words import counted, joined

_CAPTIONS = {
    "patient/name": "Patient’s name",
    "patient/id": "Patient’s ID",
    "patient/birth_date": "Date of birth",
    "details/study_date": "Date of the study",
    "details/pre_reader": "Pre-reader",
    "details/order": "The hospital’s order",
    "details/compared_with": "The earlier study",
    "details/target": "Finding for enteroscopy",
    "scores/lewis": "Lewis score",
    "scores/cecdai": "CECDAI",
    "timing": "Study time",
    "drawn_fields": "Field of view",
}


def subject_caption(subject: str, value: Any) -> str:
    """What a subject is called, given any one of its values."""
    name, _, part = subject.partition("/")
    if isinstance(value, Judgement):
        what = value.suggested.caption if value.suggested else "Finding"
        return f"{what} at frame {(frame_of(subject, value) or 0) + 1:,}"
    if name == "landmarks":
        return Landmark(part).caption
    return _CAPTIONS.get(subject) or (part or name).replace("_", " ").capitalize()


def frame_of(subject: str, value: Any) -> int | None:
    """The frame to look at for a value, if it has one."""
    if isinstance(value, Judgement):
        return value.picture if isinstance(value, Finding) else value.stretches[0].best
    return value if subject.startswith("landmarks/") and isinstance(value, int) else None


def value_caption(subject: str, value: Any) -> str:
    match value:
        case Finding():
            return joined(
                value.type,
                _frames(value),
                counted(len(value.pictures), "picture") if len(value.pictures) > 1 else "",
                counted(marks, "mark")
                if (marks := sum(len(p.marks) for p in value.pictures))
                else "",
                value.bleeding_potential,
                *(answer for _, answer in value.facts),
                "left for the physician" if value.referred else "",
                value.note,
            )
        case Decision():
            left = value.verdict is Verdict.DEFERRED
            return joined("Left for the physician" if left else "Rejected", _frames(value))
        case Judgement():
            return joined("One event", _frames(value))
        case Lewis() | Cecdai():
            return str(value.score)
        case Order():
            return joined(value.patient_id, value.accession, value.study_uid)
        case Timing():
            return (
                joined(
                    counted(len(value.readings), "clock reading") if value.readings else "",
                    f"{value.rate:g} frames a second" if value.rate else "",
                    value.capsule,
                    "the file’s timestamps" if value.file_timestamps else "",
                )
                or "Empty"
            )
        case bool():
            return "Yes" if value else "No"
        case int():
            return f"Frame {value + 1:,}"
        case bytes():
            return f"A picture of {len(value):,} bytes"
        case tuple() if value:
            return ", ".join("none" if each is None else str(each) for each in value)
        case None if subject.startswith(("findings/", "decisions/", "groupings/")):
            return "Removed"
    text = str(value or "Empty")
    return text.capitalize() if subject.startswith("landmarks/") else text


def _frames(judgement: Judgement) -> str:
    first, last = judgement.start + 1, judgement.stop
    return f"frame {first:,}" if first == last else f"frames {first:,}–{last:,}"
