"""The list of studies. A journal is read only when its files have changed, so it is quick."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace

from core.analysis.store import Stage
from core.errors import VillusError
from core.home import studies_folder
from core.methods.choice import chosen_stage
from core.records import format1
from core.records.deletion import IN_UNIT, deletions, follow_deletion
from core.records.folders import BLOBS, JOURNAL, Unit, UnitAway, current_unit, files_in
from core.records.index import (
    CARD_FILE,
    Card,
    Index,
    Row,
    State,
    read_index,
    read_local_card,
    write_index,
)
from core.records.loading import load
from core.records.opening import known_facts
from core.records.presence import open_studies
from core.records.record import Record
from core.records.shelf import KNOWN_FILES, Shelf
from core.review import Patient, Reader, Review, Role, conflicts
from core.review.journal import adapter

_UNREAD = {
    Stage.WAITING: State.WAITING,
    Stage.RUNNING: State.ANALYSING,
    Stage.COMPLETE: State.READY,
}
_Files = Mapping[str, os.DirEntry[str]]


def worklist() -> list[Row]:
    """Every study that has records here or in the unit's folder, the latest first.

    It also delivers what waits for the unit. It raises ``UnitAway`` if that cannot be reached.
    """
    unit = current_unit()
    if unit is None:
        return _rows(None, {}, {})
    unit.reach()
    with unit.in_plain_words():
        for fingerprint, notices in deletions(unit).items():
            follow_deletion(fingerprint, notices)
        rows = _rows(unit, files_in(unit.studies), open_studies(unit))
    unit.reach()
    return rows


def read_state(review: Review) -> State | None:
    """How far the read has come; None if it has not begun."""
    if review.signature:
        return State.SIGNED
    if len(review.latest_signatures) > 1 or conflicts(review):
        return State.CONFLICT
    if review.signatures:
        return State.AMENDING
    # Opening a study puts its first frame on screen, which is not yet a read.
    moved = [each.reader for each in review.coverage if {*each.skimmed, *each.seen} - {(0, 1)}]
    if review.pre_read and all(reader.role is Role.PRE_READER for reader in moved):
        return State.PRE_READ
    begun = moved or review.decisions or review.findings or review.landmarks.marked
    return State.IN_REVIEW if begun else None


def _rows(unit: Unit | None, there: _Files, open_by: Mapping[str, tuple[Reader, ...]]) -> list[Row]:
    here, cached = files_in(studies_folder()), read_index()
    stage_of = chosen_stage()
    index: Index = {}
    rows = []
    for fingerprint in here.keys() | there.keys():
        # A study may be deleted meanwhile.
        with suppress(FileNotFoundError, NotADirectoryError):
            local = files_in(here[fingerprint].path) if fingerprint in here else {}
            files = _stored_files(fingerprint, local, unit, there.get(fingerprint))
            if not files:
                continue
            stats = [(each.name, each.stat()) for each in files]
            stamp = repr(sorted((name, stat.st_size, stat.st_mtime_ns) for name, stat in stats))
            known = cached.get(fingerprint)
            if known is None or known[0] != stamp:
                known = stamp, _card(fingerprint, unit)
            index[fingerprint] = _, card = known
            state = card.read or _UNREAD[stage_of(local)]
            changed = max(stat.st_mtime for _, stat in stats)
            rows.append(Row(card, state, changed, open_by.get(fingerprint, ())))
    if index != cached:
        write_index(index)
    return sorted(rows, key=lambda row: -row.changed)


def _stored_files(
    fingerprint: str, local: _Files, unit: Unit | None, there: os.DirEntry[str] | None
) -> list[os.DirEntry[str]]:
    """The files from which a study's card is made."""

    def inside(names: Iterable[str]) -> list[os.DirEntry[str]]:
        return [e for name in names if name in local for e in files_in(local[name].path).values()]

    if unit and IN_UNIT in local and inside((JOURNAL, BLOBS)):
        Shelf(fingerprint, unit).deliver()
    files = [local[name] for name in (CARD_FILE, KNOWN_FILES, format1.FILE) if name in local]
    files += inside([JOURNAL])
    return [*files, *files_in(f"{there.path}/{JOURNAL}").values()] if there else files


def _card(fingerprint: str, unit: Unit | None) -> Card:
    noted = read_local_card(fingerprint)
    blank = Card(
        fingerprint, str(noted.get("path", "")), False, "", 0, False, False, Patient(), None, None
    )
    card = blank
    with suppress(ValueError):
        card = adapter(Card).validate_python(noted | {"fingerprint": fingerprint, "read": None})
    try:
        loaded = load(Shelf(fingerprint, unit), store=False)
    except UnitAway:
        raise
    except VillusError as error:
        return replace(card, read=State.DAMAGED, damage=str(error))
    facts = known_facts(loaded)
    record = Record(loaded, facts, Reader(""), None, read_only=True)
    review, damage = record.review, record.damage
    if loaded.journal.entries:
        card = replace(card, patient=review.patient, study_date=review.details.study_date)
    return replace(
        card,
        join=facts.join,
        name=card.name or facts.name,
        frame_count=facts.frame_count,
        is_stills=facts.is_stills,
        synthetic=facts.synthetic,
        read=State.DAMAGED if damage else read_state(review),
        drawn_fields=review.drawn_fields,
        readers=tuple(dict.fromkeys(each.reader.name for each in review.coverage)),
        damage=damage,
    )
