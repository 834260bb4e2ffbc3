"""What the worklist says of each study. It is a cache on this computer, and can be deleted."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime
from enum import StrEnum
from pathlib import Path
from typing import Any, Self

from core.errors import VillusError
from core.files import write_file
from core.home import home, study_folder
from core.review import Patient, Reader, Summary
from core.review.journal import adapter
from core.review.readers import now

CARD_FILE = "card.json"
"""In a study's folder on this computer: where the study was last opened."""
SHORT_ID = 12
_FILE = "worklist-2.json"
IN_HAND = threading.RLock()
"""Held to read or replace the cache: Windows replaces no file that is open."""


class State(StrEnum):
    WAITING = "waiting"
    ANALYSING = "analysing"
    READY = "ready"
    IN_REVIEW = "in review"
    PRE_READ = "pre-read"
    CONFLICT = "conflict"
    SIGNED = "signed"
    AMENDING = "amending"
    DAMAGED = "damaged"


@dataclass(frozen=True)
class StudyCard:
    """A summary of a study and its review."""

    fingerprint: str
    path: str
    """Where this computer last opened the study; empty if it never has."""
    join: bool
    name: str
    frame_count: int
    is_stills: bool
    synthetic: bool
    patient: Patient
    study_date: date | None
    read: State | None
    """None until someone has begun to read it."""
    drawn_fields: tuple[tuple[int, int, int, int], ...] = ()
    readers: tuple[str, ...] = ()
    """The pre-readers and physicians who have looked at it."""
    damage: str = ""
    summary: Summary = field(default_factory=Summary)
    """Of the last signed version, if there is one."""
    carried_to: str = ""
    """The fingerprint of the record that has taken this one's place."""

    @property
    def id(self) -> str:
        return self.fingerprint[:SHORT_ID]


@dataclass(frozen=True)
class WorklistRow:
    card: StudyCard
    state: State
    changed: float
    """When its records last changed, in seconds since 1970."""
    open_by: tuple[Reader, ...] = ()
    """Who has it open, where there is a unit's folder."""
    listed: float = 0
    """When the oldest of its records was written, in seconds since 1970."""

    @classmethod
    def of(cls, card: StudyCard) -> Self:
        return cls(card, card.read or State.WAITING, 0)

    @property
    def listed_on(self) -> date:
        return datetime.fromtimestamp(self.listed, now().tzinfo).date()

    @property
    def days_waiting(self) -> int | None:
        """Days since the study's date, or else since it was listed. None once it is signed."""
        if self.state is State.SIGNED:
            return None
        return max(0, (now().date() - (self.card.study_date or self.listed_on)).days)

    def matches(self, search: str) -> bool:
        """Whether each word typed is in the patient, the date, the state or the study's name."""
        card = self.card
        said = card.patient.name, card.patient.id, card.study_date or "", self.state, card.name
        text = " ".join(map(str, said))
        return all(word in text.casefold() for word in search.casefold().split())


Index = dict[str, tuple[str, StudyCard]]
"""By fingerprint, a card and the listing of the files from which it was made."""


def read_index() -> Index:
    # Not pydantic's own JSON, which refuses a file name that is not valid Unicode.
    with suppress(OSError, ValueError), IN_HAND:
        index: Index = adapter(Index).validate_python(json.loads((home() / _FILE).read_bytes()))
        return index
    return {}


def write_index(index: Index) -> None:
    text = json.dumps(adapter(Index).dump_python(index), default=str)
    with suppress(VillusError), IN_HAND:
        write_file(home() / _FILE, text.encode())


def forget(fingerprint: str) -> None:
    with IN_HAND:
        index = read_index()
        if index.pop(fingerprint, None):
            (home() / _FILE).unlink(missing_ok=True)
            write_index(index)


def card_path(fingerprint: str) -> Path:
    return study_folder(fingerprint) / CARD_FILE


def read_local_card(fingerprint: str) -> dict[str, Any]:
    """What this computer noted when it last opened the study. Format 1 wrote the same keys."""
    with suppress(OSError, ValueError), IN_HAND:
        if isinstance(card := json.loads(card_path(fingerprint).read_bytes()), dict):
            return card
    return {}


def write_local_card(fingerprint: str, card: dict[str, Any]) -> None:
    # Failing to list a study is no reason to refuse to open it.
    with suppress(VillusError), IN_HAND:
        text = json.dumps(card, default=str)
        if read_local_card(fingerprint) != json.loads(text):
            write_file(card_path(fingerprint), text.encode())
