"""The list of studies, read from a small card in each one's folder so that it is quick."""

import json
import os
import threading
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import date
from enum import StrEnum

from core.analysis.store import Stage
from core.files import write_file
from core.home import studies_folder, study_folder
from core.methods import shipped_stage
from core.review.details import Patient
from core.review.review import Review, adapter
from core.study import Study

CARD_FILE = "card.json"
CARD_IN_HAND = threading.Lock()
"""Held to read, replace or delete a card: Windows does neither of the last two to an open file."""


class State(StrEnum):
    WAITING = "waiting"
    ANALYSING = "analysing"
    READY = "ready"
    PRE_READ = "pre-read"
    IN_REVIEW = "in review"
    SIGNED = "signed"


_UNREAD = {
    Stage.WAITING: State.WAITING,
    Stage.RUNNING: State.ANALYSING,
    Stage.COMPLETE: State.READY,
}


@dataclass(frozen=True)
class Card:
    """A copy of what the study and its review say, which is written again whenever it is opened."""

    fingerprint: str
    path: str
    """Where the study was last opened."""
    join: bool
    name: str
    frame_count: int
    is_stills: bool
    synthetic: bool
    patient: Patient
    study_date: date | None
    read: State | None
    """None until someone has begun to read it."""


@dataclass(frozen=True)
class Entry:
    card: Card
    state: State
    changed: float
    """When its card last changed, in seconds since 1970."""

    def matches(self, search: str) -> bool:
        """Whether each word typed is in the patient, the date, the state or the study's name."""
        card = self.card
        said = card.patient.name, card.patient.id, card.study_date or "", self.state, card.name
        text = " ".join(map(str, said))
        return all(word in text.casefold() for word in search.casefold().split())


def worklist() -> list[Entry]:
    """Every study that has records, the latest first. No study and no review is opened."""
    entries = []
    for folder in studies_folder().glob("*"):
        # A study may be deleted meanwhile, and a damaged card is mended by opening its study.
        with suppress(OSError, ValueError), CARD_IN_HAND, (folder / CARD_FILE).open("rb") as file:
            card: Card = adapter(Card).validate_python(json.loads(file.read()))
            state = card.read or _UNREAD[shipped_stage({e.name: e for e in os.scandir(folder)})]
            entries.append(Entry(card, state, os.fstat(file.fileno()).st_mtime))
    return sorted(entries, key=lambda entry: -entry.changed)


def write_card(study: Study, review: Review) -> None:
    card = Card(
        study.fingerprint,
        str(study.path.absolute()),
        len(study.clip_starts) > 1,
        study.name,
        study.frame_count,
        study.is_stills,
        study.synthetic,
        review.patient,
        review.details.study_date,
        _read_state(review),
    )
    path = study_folder(study.fingerprint) / CARD_FILE
    # Not pydantic's writer, which refuses a file name that is not valid Unicode.
    text = json.dumps(asdict(card), default=str).encode()
    with suppress(OSError):
        if path.read_bytes() == text:
            return
    with CARD_IN_HAND:
        write_file(path, text)


def _read_state(review: Review) -> State | None:
    if review.signature:
        return State.SIGNED
    readers = {each.reader for each in review.coverage}
    if review.pre_read and readers <= {review.details.pre_reader}:
        return State.PRE_READ
    # Opening a study puts its first frame on screen, which is not yet a read.
    moved = any({*each.skimmed, *each.seen} - {(0, 1)} for each in review.coverage)
    begun = moved or review.decisions or review.findings or review.landmarks.marked
    return State.IN_REVIEW if begun else None
