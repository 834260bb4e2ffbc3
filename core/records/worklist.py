"""The list of studies. A journal is read only when its files have changed, so it is quick."""

import math
import os
import time
from collections import deque
from collections.abc import Generator, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace

from core.analysis.store import Stage
from core.errors import VillusError
from core.home import studies_folder
from core.methods.choice import chosen_stage
from core.records import format1
from core.records.deletion import IN_UNIT, deletions, follow_deletion
from core.records.facts import CARRIED_TO, stated_value
from core.records.folders import BLOBS, JOURNAL, Unit, UnitAway, current_unit, files_in
from core.records.format1_carrying import is_as_released
from core.records.index import (
    CARD_FILE,
    Index,
    State,
    StudyCard,
    WorklistRow,
    read_index,
    read_local_card,
    write_index,
)
from core.records.loading import load
from core.records.opening import known_facts
from core.records.presence import open_studies
from core.records.record import Record
from core.records.shelf import KNOWN_FILES, Shelf
from core.review import Patient, Reader, Review, Role, Summary, conflicts
from core.review.journal import adapter
from core.review.summary import summary_of

PARTIAL_EVERY = 0.5
_UNREAD = {
    Stage.WAITING: State.WAITING,
    Stage.RUNNING: State.ANALYSING,
    Stage.COMPLETE: State.READY,
}
_Files = Mapping[str, os.DirEntry[str]]


def worklist() -> list[WorklistRow]:
    """Every study that has records here or in the unit's folder, the latest first.

    It also delivers what waits for the unit. It raises ``UnitAway`` if that cannot be reached.
    """
    return deque(growing_worklist(), maxlen=1).pop()


def growing_worklist() -> Generator[list[WorklistRow]]:
    """The worklist, after the rows read so far every ``PARTIAL_EVERY`` seconds.

    The first listing of a large unit reads every journal. It begins with the latest studies.
    """
    unit = current_unit()
    if unit is None:
        yield from _rows(None, {}, {})
        return
    unit.reach()
    with unit.in_plain_words():
        for fingerprint, notices in deletions(unit).items():
            follow_deletion(fingerprint, notices)
        for rows in _rows(unit, files_in(unit.studies), open_studies(unit)):
            unit.reach()
            yield rows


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


def _rows(
    unit: Unit | None, there: _Files, open_by: Mapping[str, tuple[Reader, ...]]
) -> Generator[list[WorklistRow]]:
    here, cached = files_in(studies_folder()), read_index()
    stage_of = chosen_stage()
    index: Index = {}
    rows: list[WorklistRow] = []

    def so_far() -> list[WorklistRow]:
        current = (row for row in rows if row.card.carried_to not in index)
        return sorted(current, key=lambda row: -row.changed)

    folders = {**here, **there}
    new = folders.keys() - cached.keys()
    changed = {name: stat.st_mtime for name, stat in _stats(folders[name] for name in new)}
    due = time.monotonic() + PARTIAL_EVERY
    for fingerprint in sorted(folders, key=lambda name: -changed.get(name, math.inf)):
        if fingerprint in new and time.monotonic() >= due:
            yield so_far()
            due = time.monotonic() + PARTIAL_EVERY
        known = cached.get(fingerprint)
        try:
            local = files_in(here[fingerprint].path) if fingerprint in here else {}
            stats = _stats(_stored_files(fingerprint, local, unit, there.get(fingerprint)))
            if not stats:
                continue
            stamp = repr(sorted((name, stat.st_size, stat.st_mtime_ns) for name, stat in stats))
            if known is None or known[0] != stamp:
                known = stamp, _card(fingerprint, unit)
        except (OSError, VillusError) as error:
            # One study that cannot be read hides no other. It is tried again next time.
            if unit:
                unit.reach()
            card = known[1] if known else _noted_card(fingerprint)
            card = replace(card, read=State.DAMAGED, damage=str(error), summary=Summary())
            rows.append(WorklistRow(card, State.DAMAGED, time.time(), listed=time.time()))
            continue
        index[fingerprint] = _, card = known
        state = card.read or _UNREAD[stage_of(local)]
        times = [stat.st_mtime for _, stat in stats]
        rows.append(WorklistRow(card, state, max(times), open_by.get(fingerprint, ()), min(times)))
    if index != cached:
        write_index(index)
    yield so_far()


def _stored_files(
    fingerprint: str, local: _Files, unit: Unit | None, there: os.DirEntry[str] | None
) -> list[os.DirEntry[str]]:
    """The files from which a study's card is made."""

    def inside(names: Iterable[str]) -> list[os.DirEntry[str]]:
        return [e for name in names if name in local for e in files_in(local[name].path).values()]

    if unit and IN_UNIT in local and inside((JOURNAL, BLOBS)):
        # If the unit's disk is full, the work stays safe here and the study is still listed.
        with suppress(UnitAway):
            Shelf(fingerprint, unit).deliver()
    files = [local[name] for name in (CARD_FILE, KNOWN_FILES, format1.FILE) if name in local]
    files += inside([JOURNAL])
    return [*files, *files_in(f"{there.path}/{JOURNAL}").values()] if there else files


def _stats(files: Iterable[os.DirEntry[str]]) -> list[tuple[str, os.stat_result]]:
    stats = []
    for file in files:
        with suppress(FileNotFoundError):  # It has just been delivered or deleted.
            stats.append((file.name, file.stat()))
    return stats


def _noted_card(fingerprint: str) -> StudyCard:
    """The card of a study with no journal, from what this computer noted on opening it."""
    noted = read_local_card(fingerprint) | {"fingerprint": fingerprint, "read": None}
    with suppress(ValueError):
        card: StudyCard = adapter(StudyCard).validate_python(noted)
        return card
    path = str(noted.get("path", ""))
    return StudyCard(fingerprint, path, False, "", 0, False, False, Patient(), None, None)


def _summary(record: Record) -> Summary:
    review = record.review
    last = review.latest_signatures[-1:]
    signed = review if review.signature or not last else record.signed_review(last[0])
    read = signed or review
    timed = record.facts.frame_count and read.landmarks.marked
    return summary_of(review, record.clock(read) if timed else None, signed)


def _card(fingerprint: str, unit: Unit | None) -> StudyCard:
    card, loaded = _noted_card(fingerprint), load(Shelf(fingerprint, unit), store=False)
    facts = known_facts(loaded)
    record = Record(loaded, facts, Reader(""), None, read_only=True)
    review, damage, journal = record.review, record.damage, loaded.journal
    carried_to = stated_value(journal, CARRIED_TO)
    if journal.entries:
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
        summary=_summary(record),
        carried_to=str(carried_to)
        if carried_to and is_as_released(journal.entries.values())
        else "",
    )
