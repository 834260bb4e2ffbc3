"""Turns an edit, an undo or a signing into the entries that record it."""

import secrets
from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from core.review.checks import check_edit
from core.review.conflicts import conflicts
from core.review.deriving import differ, standing, with_entries
from core.review.journal import SHARED, Entry, read_of
from core.review.readers import Refused, now
from core.review.review import Review
from core.review.subjects import (
    CONTENTS,
    NOTES,
    PROGRESS,
    differences,
    is_given,
    plain_value,
    root_of,
    type_of,
)

Edit = Callable[[Review], Review]


@dataclass(frozen=True)
class Action:
    """The entries that one edit made. They are stored together or not at all."""

    entries: tuple[Entry, ...] = ()

    @property
    def undoable(self) -> bool:
        return any(root_of(entry.subject) not in PROGRESS for entry in self.entries)


def action_for(before: Review, after: Review, known: Container[str] | None = None) -> Action:
    """The entries that turn one review into the next.

    They replace only the entries that are ``known`` to the reader, which by default are all. One
    that has just come from another computer stays standing, as a conflict.
    """
    check_edit(before, after)
    changes = dict(differences(before, after))
    if any(root_of(subject) == "signatures" for subject in changes):
        raise Refused("A signed version cannot be changed.")
    _check_unlocked(before, changes)
    return Action(tuple(_entry(before, *change, known) for change in changes.items()))


def undoing(review: Review, action: Action) -> Action:
    """The entries that bring back what an action replaced. Undoing those in turn redoes it."""
    done: dict[str, list[Entry]] = {}
    for entry in action.entries:
        if root_of(entry.subject) not in PROGRESS:
            done.setdefault(entry.subject, []).append(entry)
    _check_unlocked(review, done)
    journal, entries = review.journal, []
    for subject, own in done.items():
        for other in standing(review, subject):
            if other.reader != review.reader and all(differ(other, each) for each in own):
                raise Refused(f"{other.reader.caption} has changed this since. It was not undone.")
        blank = _entry(review, subject, None, None)
        earlier = [journal.origin(journal.entries[each]) for each in own[0].replaces]
        # A blind reader's first value replaced nothing, but it hid what they were given.
        if not earlier and own[0].key[0] != SHARED and is_given(subject):
            earlier = [journal.origin(each) for each in journal.standing((SHARED, subject))[:1]]
        restored = (replace(blank, id=_new_id(), value=e.value, restores=e.id) for e in earlier)
        entries += [*restored] or [blank]
    return Action(tuple(entries))


def signing(review: Review, signed: Review, files: Mapping[str, str]) -> Action:
    """The entries that sign a review, given what was printed and the digests of its files."""
    signature = signed.signature
    if signature is None or signature in review.signatures:
        raise Refused("This study is signed already. Amend it to make a next version.")
    changes = dict(differences(review, signed))
    moved = {s for s in changes if root_of(s) in CONTENTS | {"signatures"}}
    if moved - {"details/physician", f"signatures/{signature.id}"}:
        raise Refused("The review changed while it was being signed. Check it, and sign again.")
    if conflicts(review):
        raise Refused("Two readers disagree. Settle each conflict, then sign.")
    named = [_entry(review, "details/physician", signature.signer, None)]
    journal = with_entries(review, named).journal
    covers = [
        entry.id
        for read, subject in journal.histories
        if read == SHARED and type_of(subject) and root_of(subject) != "position"
        for entry in journal.standing((read, subject))
    ]
    whole = replace(signature, covers=tuple(sorted(covers)), files=tuple(sorted(files.items())))
    return Action((*named, _entry(review, f"signatures/{signature.id}", whole, None)))


def _check_unlocked(review: Review, subjects: Iterable[str]) -> None:
    names = set(map(root_of, subjects))
    if review.reader.role.blind and names & NOTES:
        raise Refused("Only a pre-reader or physician can note that for the unit. Change reader.")
    amending = review.signature and "amendments" in names
    if review.locked and not amending and names - PROGRESS - NOTES:
        raise Refused(review.locked)


def _entry(review: Review, subject: str, value: Any, known: Container[str] | None) -> Entry:
    reader = review.reader
    # Frames seen add up, so no entry of them replaces another.
    adds_up = root_of(subject) == "coverage"
    earlier = () if adds_up else review.journal.standing((read_of(reader), subject))
    replaces = tuple(entry.id for entry in earlier if known is None or entry.id in known)
    plain = plain_value(subject, value)
    return Entry(_new_id(), subject, plain, reader.name, reader.role, now(), replaces)


def _new_id() -> str:
    return secrets.token_hex(12)
