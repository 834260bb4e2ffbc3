"""Backing up, importing and deleting a study's records."""

import shutil
from contextlib import closing
from operator import attrgetter
from pathlib import Path
from sqlite3 import Connection

from core.database import DamagedFile, Database
from core.errors import VillusError
from core.files import atomic_write
from core.home import study_folder
from core.review import storage
from core.review.decisions import Ledger
from core.review.findings import Finding, Verdict
from core.review.record import LOCK_FILE, Record, lock_folder
from core.review.review import Review
from core.review.worklist import CARD_IN_HAND
from core.study.outputs import Output, check_outputs

SUFFIX = ".villus"

_Rows = dict[tuple[str, str], tuple[str | None, float]]
"""JSON and time of editing, by field and key."""


def back_up(record: Record, path: Path) -> None:
    """Save a review as one file, with its pictures and signed reports."""
    if record.database is None:
        raise VillusError("This study has no review yet, so there is nothing to back up.")
    check_outputs(path, kind=Output.BACKUP, inputs=[record.study.path])
    if not record.read_only:
        list(record.keep_pictures())
    with atomic_write(path) as draft:
        record.database.copy_to(draft)


def import_review(record: Record, path: Path) -> int:
    """Merge a saved review into this one, and say how many entries that changed.

    Where both hold the same entry, the one edited later stays, so newer work is never overwritten.
    """
    with (
        closing(Database(path, storage.FORMAT, create=False)) as other,
        other.transaction() as theirs,
        record.writable().transaction(write=True) as ours,
    ):
        if storage.read_fingerprint(theirs) != record.study.fingerprint:
            raise VillusError(f"{path.name} is the review of another study. Open that study first.")
        their_review = storage.read_review(theirs)
        if not their_review.fits(record.study.frame_count):
            raise DamagedFile(f"{path.name} names frames that the study lacks. Use another copy.")
        changed = _take_newer(ours, theirs)
        merged = storage.read_review(ours)
        reconciled = _reconciled(merged, record.review, their_review)
        storage.write_rows(ours, storage.changed_rows(merged, reconciled))
    record.reload()
    return changed


def delete_records(fingerprint: str) -> None:
    """Delete a study's review, signed reports and analyses. The study itself is not touched."""
    folder = study_folder(fingerprint)
    if not folder.is_dir():
        raise VillusError("There are no records of this study, so there is nothing to delete.")
    lock = lock_folder(folder)
    try:
        with CARD_IN_HAND:
            for path in folder.iterdir():
                if path.name != LOCK_FILE:
                    path.unlink()
    except OSError as error:
        raise VillusError(
            f"Cannot delete {error.filename}: {error.strerror}. Stop what is using it."
        ) from error
    finally:
        lock.release()
    # Windows deletes no file that is open, so the lock goes last.
    shutil.rmtree(folder, ignore_errors=True)


def _take_newer(ours: Connection, theirs: Connection) -> int:
    own = _rows(ours)
    newer = {
        place: row
        for place, row in _rows(theirs).items()
        if place not in own or row[1] > own[place][1]
    }
    ours.executemany(
        "REPLACE INTO review VALUES (?, ?, ?, ?)", (place + row for place, row in newer.items())
    )
    ours.executemany(storage.KEEP_PICTURE, theirs.execute("SELECT frame, png FROM pictures"))
    ours.executemany(
        storage.KEEP_REPORT, theirs.execute("SELECT signature, pdf, html FROM reports")
    )
    return sum(row[0] != own.get(place, (None,))[0] for place, row in newer.items())


def _rows(sql: Connection) -> _Rows:
    rows = sql.execute("SELECT field, key, json, CAST(edited AS REAL) FROM review")
    return {(field, key): (text, edited) for field, key, text, edited in rows}


def _reconciled(merged: Review, ours: Review, theirs: Review) -> Review:
    """Settle what rows cannot: entries with different keys that speak of the same frames."""
    ledger = Ledger()
    for decision in sorted(merged.decisions, key=attrgetter("time")):
        ledger.enter(decision)

    def overruled(finding: Finding) -> bool:
        frames = finding.picture, finding.picture + 1
        decision = ledger.on(finding.suggested, *frames) if finding.suggested else None
        return decision is not None and decision.verdict is not Verdict.CONFIRMED

    # Two people who confirmed one event made one finding, unless the second wrote something.
    shown = {(each.suggested, each.picture, each.type): each.id for each in ours.findings}
    alive = {each.id for each in merged.findings}

    def repeated(finding: Finding) -> bool:
        first = shown.get((finding.suggested, finding.picture, finding.type), finding.id)
        written = finding.note or finding.marks or finding.bleeding_potential
        return first != finding.id and first in alive and not written

    findings = [each for each in merged.findings if not overruled(each) and not repeated(each)]
    coverage = {each.reader: each for each in ours.coverage}
    for each in theirs.coverage:
        own = coverage.get(each.reader, each)
        coverage[each.reader] = own.adding(each.seen, skimmed=False).adding(
            each.skimmed, skimmed=True
        )
    return (
        merged.with_items("decisions", ledger.decisions())
        .with_items("findings", findings)
        .with_items("coverage", coverage.values())
    )
