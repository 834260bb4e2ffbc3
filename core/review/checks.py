"""What a value must be like to be entered, or to be believed when it is read from a file."""

from datetime import date, timedelta
from typing import Any

from core.errors import VillusError
from core.review.coverage import Coverage
from core.review.findings import Finding, Judgement
from core.review.journal import Entry
from core.review.readers import Refused, now
from core.review.review import Review
from core.review.subjects import root_of, type_of, value_of
from core.study import Timing

EARLIEST_BIRTH = date(1900, 1, 1)
EARLIEST_STUDY = date(1999, 1, 1)
"""The year in which a capsule was first swallowed."""
LATEST_CLOCK = 48 * 3600
"""No capsule's battery lasts for this many seconds."""


def check_edit(before: Review, after: Review) -> None:
    """Refuse a newly typed date or time that cannot be true. What is stored already stays."""
    born, studied = after.patient.birth_date, after.details.study_date
    if born != before.patient.birth_date:
        _check_date("date of birth", born, EARLIEST_BIRTH)
    if studied != before.details.study_date:
        _check_date("date of the study", studied, EARLIEST_STUDY)
    changed = (born, studied) != (before.patient.birth_date, before.details.study_date)
    if changed and born and studied and studied < born:
        raise Refused("The date of the study is before the date of birth. Correct one of them.")
    for reading in set(after.timing.readings) - set(before.timing.readings):
        if not 0 <= reading.seconds <= LATEST_CLOCK:
            raise Refused("No study’s clock passes 48 hours. Type the time as it is on the frame.")


def is_sound(entry: Entry, frame_count: int) -> bool:
    """Whether its value has the subject's type, and names only frames that the study has."""
    if type_of(entry.subject) is None:
        return True
    try:
        value = value_of(entry)
    except ValueError, TypeError, VillusError:
        return False
    if root_of(entry.subject) == "signatures" and value is None:
        return False
    if isinstance(value, Judgement):
        for each in value.stretches:
            if len(each.boxes) not in (0, each.stop - each.start) or each.camera not in (0, 1):
                return False
    return all(0 <= start < stop <= frame_count for start, stop in _frames(entry.subject, value))


def _frames(subject: str, value: Any) -> list[tuple[int, int]]:
    match value:
        case Judgement():
            pictures = value.pictures if isinstance(value, Finding) else ()
            single = [each.best for each in value.stretches] + [each.index for each in pictures]
            return [(s.start, s.stop) for s in value.stretches] + [(at, at + 1) for at in single]
        case Coverage():
            return [*value.seen, *value.skimmed]
        case Timing():
            return [(each.index, each.index + 1) for each in value.readings]
        case int() if root_of(subject) in ("landmarks", "position"):
            return [(value, value + 1)]
    return []


def _check_date(name: str, typed: date | None, earliest: date) -> None:
    if typed and typed < earliest:
        raise Refused(f"The {name} cannot be in {typed.year}. Check the year.")
    # A day's grace, for a study that was recorded in another time zone.
    if typed and typed > now().date() + timedelta(days=1):
        raise Refused(f"The {name} is in the future. Check it, and this computer’s clock.")
