"""Works out, from a journal, the review that one reader sees."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from core.errors import VillusError
from core.review.journal import SHARED, Entry, Journal, read_of
from core.review.landmarks import Landmark, Landmarks
from core.review.readers import Reader
from core.review.review import LISTS, Review
from core.review.signatures import Signature
from core.review.subjects import (
    CONTENTS,
    FORMS,
    is_given,
    root_of,
    type_of,
    value_of,
    with_landmark,
)

_AFFECT_SIGNATURE = CONTENTS | {"signatures", "amendments"}


def review_of(journal: Journal, reader: Reader) -> Review:
    return _derived(Review(reader=reader), journal, journal.entries.values())


def with_entries(review: Review, entries: Iterable[Entry]) -> Review:
    """The review after more entries. Fields that they do not touch stay the very same objects."""
    new = {entry.id: entry for entry in entries if entry.id not in review.journal.entries}
    return _derived(review, review.journal.adding(new.values()), new.values()) if new else review


def signed_review(journal: Journal, signature: Signature) -> Review | None:
    """The review as it was signed; None where format 1 kept only the PDF and the HTML."""
    if not signature.covers:
        return None
    review = review_of(journal.only(signature.covers), Reader(signature.signer))
    signed = review.with_items("signatures", [*review.signatures, signature])
    return replace(signed, signature=signature)


def standing(review: Review, subject: str) -> tuple[Entry, ...]:
    """The entries that stand on a subject, as this review's reader is allowed to see them."""
    own = review.journal.standing((read_of(review.reader), subject))
    return own or (review.journal.standing((SHARED, subject)) if is_given(subject) else ())


def entered(review: Review, entry: Entry) -> Any:
    """An entry's value. One that an undo brought back is still its first author's."""
    return value_of(review.journal.origin(entry))


def _derived(review: Review, journal: Journal, new: Iterable[Entry]) -> Review:
    review = replace(review, journal=journal)
    read = read_of(review.reader)
    by_field: dict[str, list[Entry]] = defaultdict(list)
    for entry in new:
        own, subject = entry.key
        if (own == read or (own == SHARED and is_given(subject))) and type_of(subject):
            by_field[root_of(subject)].append(entry)
    changes = {name: _field(review, name, entries) for name, entries in by_field.items()}
    review = replace(review, **changes)
    if _AFFECT_SIGNATURE.isdisjoint(changes):
        return review
    return replace(review, signature=_signature_in_force(review))


def _field(review: Review, name: str, new: Sequence[Entry]) -> Any:
    if name == "coverage":
        return _coverage(review, new)
    if name == "landmarks":
        return _landmarks(review)
    if name == "position":
        own = standing(review, f"position/{review.reader.key}")
        return value_of(own[0]) if own else 0
    subjects = {entry.subject for entry in new}
    values = {subject.partition("/")[2]: _value(review, subject) for subject in subjects}
    if name in LISTS:
        kept = [item for item in getattr(review, name) if item.id not in values]
        return tuple(sorted([*kept, *filter(None, values.values())], key=LISTS[name]))
    return replace(getattr(review, name), **values) if name in FORMS else values[""]


def _value(review: Review, subject: str) -> Any:
    entries = standing(review, subject)
    if len(entries) > 1 and root_of(subject) == "signatures":
        # Two copies of a format 1 review can both hold it, and only one as the current version.
        entries = tuple(sorted(entries, key=lambda entry: not entry.value.get("covers")))
    return entered(review, entries[0]) if entries else value_of(Entry("", subject, None))


def _coverage(review: Review, new: Sequence[Entry]) -> Any:
    added = defaultdict(list)
    for entry in new:
        if more := value_of(entry):
            added[more.reader].append(more)
    grown = (review.coverage_of(reader).plus(more) for reader, more in added.items())
    return review.with_items("coverage", [*review.coverage, *grown]).coverage


def _landmarks(review: Review) -> Landmarks:
    """The landmarks that stand in the journal.

    One that two people's marks have put out of order is left out, and shown as a conflict.
    """
    landmarks = Landmarks()
    for landmark in Landmark:
        with suppress(VillusError):
            landmarks = with_landmark(landmarks, landmark, _value(review, f"landmarks/{landmark}"))
    return review.landmarks if landmarks == review.landmarks else landmarks


def _signature_in_force(review: Review) -> Signature | None:
    latest = review.latest_signatures
    if len(latest) != 1 or not latest[0].covers or review.open_amendments:
        return None
    journal = review.journal
    covered = [journal.entries[each] for each in latest[0].covers if each in journal.entries]
    signed = {entry.subject: entry for entry in covered}
    for read, subject in journal.histories:
        if read == SHARED and root_of(subject) in CONTENTS and type_of(subject):
            was = signed.get(subject) or Entry("", subject, None)
            if any(differ(was, entry) for entry in journal.standing((read, subject))):
                return None
    return latest[0]


def differ(one: Entry, other: Entry) -> bool:
    """Whether two entries on one subject say different things. Null and an empty text do not."""
    if one.value == other.value:
        return False
    return None not in (one.value, other.value) or value_of(one) != value_of(other)
