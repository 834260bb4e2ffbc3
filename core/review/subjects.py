"""The subjects that entries speak of, and their values as JSON. ``docs/records.md`` lists them.

A subject is a field of ``Review``, then for a form or a list a slash and the name of one part.
"""

from collections.abc import Iterator
from dataclasses import fields, replace
from functools import cache
from itertools import takewhile
from operator import is_
from typing import Any, Literal, get_args, get_type_hints

from core.review.coverage import Coverage
from core.review.journal import Entry, adapter
from core.review.landmarks import Landmark, Landmarks
from core.review.readers import Entered, Role
from core.review.review import LISTS, Review

FORMS = ("patient", "details", "letterhead", "scores")
SINGLES = ("timing", "excerpts", "drawn_fields", "mode", "sensitivity", "urgent", "retained")
JUDGEMENTS = ("findings", "decisions", "groupings")
CONTENTS = frozenset({*FORMS, *JUDGEMENTS, "timing", "excerpts", "drawn_fields", "landmarks"})
"""What a signature vouches for. Only these can be in conflict."""
PROGRESS = frozenset({"coverage", "mode", "sensitivity", "position"})
"""What tells of the reading itself. Undo leaves it, and it may go on after signing."""
NOTES = frozenset({"urgent", "retained"})
"""What the unit notes about a study. No report holds it, so it may change after signing."""
NOT_REACHED = "not reached"
"""The value of the caecal landmark where the capsule did not get there."""

_GIVEN = frozenset(
    {"patient", "timing", "excerpts", "drawn_fields", "letterhead"}
    | {f"details/{name}" for name in ("study_date", "accession", "indication", "capsule")}
    | {"details/preparation", "details/order"}
)
_STAMP = {each.name for each in fields(Entered)}
_EMPTY = Review()


def root_of(subject: str) -> str:
    return subject.partition("/")[0]


def is_given(subject: str) -> bool:
    """Whether a blind reader is given it: it tells of the study, and not of anyone's read."""
    return subject in _GIVEN or root_of(subject) in _GIVEN


def type_of(subject: str) -> Any:
    """The type of a subject's value; None for a subject that is no part of a review."""
    name, _, part = subject.partition("/")
    return _kind(name, part if name in FORMS or name == "landmarks" else "")


def value_of(entry: Entry) -> Any:
    """An entry's value in its own type. Raises ``ValueError`` or ``VillusError`` if it has none."""
    name, _, part = entry.subject.partition("/")
    plain = entry.value
    if plain is None:
        return None if name in LISTS else current(_EMPTY, entry.subject)
    kind = type_of(entry.subject)
    if name in LISTS and isinstance(plain, dict):
        if kind is Coverage:
            return adapter(kind).validate_python(plain | {"reader": entry.reader})
        stamp = {"author": entry.author, "role": entry.role or Role.PHYSICIAN, "time": entry.time}
        plain = stamp | plain | {"id": part}
    if entry.subject == "letterhead/logo":
        return adapter(_kind(name, None)).validate_python({part: plain}).logo
    return adapter(kind).validate_python(plain)


def plain_value(subject: str, value: Any) -> Any:
    """A value as JSON, without its id, author and time, which the entry gives."""
    if value is None:
        return None
    name, _, part = subject.partition("/")
    if name in FORMS:
        form = replace(getattr(_EMPTY, name), **{part: value})
        return _dumped(form, type(form), include={part})[part]
    if name not in LISTS:
        return _dumped(value, type_of(subject))
    left_out = {"id", "reader"} | (_STAMP if isinstance(value, Entered) else set())
    return _dumped(value, type_of(subject), exclude=left_out, exclude_defaults=True)


def current(review: Review, subject: str) -> Any:
    """A subject's value in a review."""
    name, _, part = subject.partition("/")
    whole = getattr(review, name)
    if name in LISTS:
        return next((item for item in whole if item.id == part), None)
    if subject == "landmarks/caecal" and whole.caecum_not_reached:
        return NOT_REACHED
    return getattr(whole, part) if name in FORMS or name == "landmarks" else whole


def with_value(review: Review, subject: str, value: Any) -> Review:
    name, _, part = subject.partition("/")
    whole = getattr(review, name)
    if name in LISTS:
        others = [item for item in whole if item.id != part]
        return review.with_items(name, others if value is None else [*others, value])
    if name == "landmarks":
        value = with_landmark(whole, Landmark(part), value)
    elif name in FORMS:
        value = replace(whole, **{part: value})
    return replace(review, **{name: value})


def with_landmark(landmarks: Landmarks, landmark: Landmark, value: int | str | None) -> Landmarks:
    if isinstance(value, str):
        return replace(landmarks, caecal=None, caecum_not_reached=True)
    return landmarks.moved(landmark, value)


def differences(before: Review, after: Review) -> Iterator[tuple[str, Any]]:
    """Each subject that an edit changed or settled, with its new value."""
    for name in (*FORMS, "landmarks", *SINGLES, "position", *LISTS):
        old, new = getattr(before, name), getattr(after, name)
        if old is new:
            continue
        if name == "coverage":
            own = after.coverage_of(before.reader).minus(before.coverage_of(before.reader))
            if own != Coverage(before.reader):
                yield f"coverage/{own.id}", own
        elif name in LISTS:
            yield from ((f"{name}/{id}", item) for id, item in _changed_items(old, new))
        else:
            for subject in _subjects_of(name, before):
                if current(before, subject) != (value := current(after, subject)):
                    yield subject, value
    yield from ((subject, current(after, subject)) for subject in sorted(after.settled))


def _subjects_of(name: str, review: Review) -> list[str]:
    if name in FORMS:
        return [f"{name}/{each.name}" for each in fields(getattr(review, name))]
    if name == "landmarks":
        return [f"{name}/{landmark}" for landmark in Landmark]
    return [f"position/{review.reader.key}" if name == "position" else name]


def _changed_items(before: tuple[Any, ...], after: tuple[Any, ...]) -> Iterator[tuple[str, Any]]:
    # Most items are the very same objects in both, which is far quicker to see than equality.
    start = sum(takewhile(bool, map(is_, before, after, strict=False)))
    before, after = before[start:], after[start:]
    end = sum(takewhile(bool, map(is_, reversed(before), reversed(after), strict=False)))
    before, after = before[: len(before) - end], after[: len(after) - end]
    shared = {*map(id, before)} & {*map(id, after)}
    gone = {item.id: item for item in before if id(item) not in shared}
    for item in after:
        if id(item) not in shared and gone.pop(item.id, None) != item:
            yield item.id, item
    yield from ((key, None) for key in gone)


@cache
def _kind(name: str, part: str | None) -> Any:
    whole = get_type_hints(Review).get(name)
    if part is None:
        return whole
    if name in FORMS:
        return get_type_hints(whole).get(part)
    if name == "landmarks" and part in Landmark:
        return int | Literal["not reached"] if part == Landmark.CAECAL else int
    if name in LISTS:
        return get_args(whole)[0]
    return whole if name in (*SINGLES, "position") else None


def _dumped(value: Any, kind: Any, **options: Any) -> Any:
    """A value as JSON's types. NumPy's numbers, which indices often are, become plain ones."""
    return adapter(kind).dump_python(
        value, mode="json", warnings=False, fallback=lambda number: number.item(), **options
    )
