"""The journal: every entry that anyone has made about a study. It only ever grows."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cache
from typing import Any, Self

from pydantic import AwareDatetime, TypeAdapter
from pydantic_core import to_json

from core.review.readers import Reader, Role

NO_TIME = datetime.fromtimestamp(0, UTC)
SHARED = ""
"""The read that the pre-readers and physicians make together, from which the report comes."""

Key = tuple[str, str]
"""A read and a subject. A blind read is named by its reader's key."""


@dataclass(frozen=True, slots=True)
class Entry:
    """One value for one subject. It stands until another entry replaces it."""

    id: str
    subject: str
    value: Any
    """Plain JSON. Null removes or clears the subject."""
    author: str = ""
    role: Role | None = None
    """None for what the study's own files say, which gives way to anything a person enters."""
    time: AwareDatetime = NO_TIME
    """Shown, and never compared: a computer's clock may be wrong."""
    replaces: tuple[str, ...] = ()
    """The entries on this subject that the author had on screen."""
    restores: str | None = None
    """For an undo, the entry whose value it brings back."""
    released: bool = False
    """It came from format 1, and counts frames as the Villus that wrote that format did."""

    @property
    def reader(self) -> Reader:
        return reader_named(self.author, self.role or Role.PHYSICIAN)

    @property
    def key(self) -> Key:
        return SHARED if self.role not in _BLIND else self.reader.key, self.subject

    def with_derived_id(self) -> Self:
        """Give it an id that comes from all it says, so that two computers make one entry."""
        said = to_json(replace(self, id=""))
        return replace(self, id=hashlib.sha256(said).hexdigest()[:24])


_BLIND = frozenset(role for role in Role if role.blind)
reader_named = cache(Reader)


@cache
def adapter(kind: Any) -> TypeAdapter[Any]:
    """Reads and writes a type as JSON, and gives its schema."""
    return TypeAdapter(kind)


def read_of(reader: Reader) -> str:
    return reader.key if reader.role.blind else SHARED


@dataclass(frozen=True, eq=False)
class Journal:
    """A set of entries: neither the order in which they are added nor repeating one matters."""

    entries: Mapping[str, Entry] = field(default_factory=dict)
    """By id."""
    histories: Mapping[Key, tuple[Entry, ...]] = field(default_factory=dict)

    def adding(self, entries: Iterable[Entry]) -> Journal:
        new = {entry.id: entry for entry in entries if entry.id not in self.entries}
        if not new:
            return self
        added = defaultdict(list)
        for entry in new.values():
            added[entry.key].append(entry)
        longer = {key: (*self.histories.get(key, ()), *more) for key, more in added.items()}
        return Journal({**self.entries, **new}, {**self.histories, **longer})

    def only(self, ids: Iterable[str]) -> Journal:
        """The journal as it was when these entries were the ones that stood."""
        chosen = [self.entries[each] for each in ids if each in self.entries]
        stamps = [self.origin(entry) for entry in chosen]
        return Journal().adding(
            replace(entry, author=by.author, role=by.role, time=by.time, replaces=(), restores=None)
            for entry, by in zip(chosen, stamps, strict=True)
        )

    def standing(self, key: Key) -> tuple[Entry, ...]:
        """The entries that nothing replaces. Until a conflict is settled, the first one counts.

        That is a value before a removal, so that nothing vanishes, and then the physician's.
        """
        history = self.histories.get(key, ())
        if len(history) < 2:
            return history
        replaced = {each for entry in history for each in entry.replaces}
        standing = [entry for entry in history if entry.id not in replaced]
        by_people = [entry for entry in standing if entry.role is not None]
        return tuple(sorted(by_people or standing, key=self._precedence))

    def origin(self, entry: Entry) -> Entry:
        """The entry that first gave this one's value, which differs only for an undo."""
        return self.entries.get(entry.restores, entry) if entry.restores else entry

    def _precedence(self, entry: Entry) -> tuple[bool, bool, str]:
        origin = self.origin(entry)
        return entry.value is None, origin.role is not Role.PHYSICIAN, origin.id
