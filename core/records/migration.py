"""Turns a review of format 1 into entries. Their ids come from the rows, so all computers agree."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import Any

from filelock import FileLock, Timeout

from core.database import DamagedFile
from core.errors import VillusError
from core.home import OWNER_ONLY_FILE
from core.records import format1
from core.records.facts import HTML, PARTS, PDF, PICTURES, STUDY, Facts, stated
from core.records.format1 import Row
from core.records.format1_findings import judgements
from core.records.index import read_local_card
from core.records.shelf import Damage, Shelf, digest_of
from core.review import Reader, Role, Signature
from core.review.checks import is_sound
from core.review.journal import NO_TIME, Entry, adapter
from core.review.subjects import NOT_REACHED, plain_value, root_of

Keep = Callable[[bytes], str]
"""Keeps a blob, and returns its SHA-256."""


def migrate(shelf: Shelf, *, store: bool) -> tuple[list[Entry], list[Damage]]:
    """The entries of a study's format 1 review, if it has one that is not migrated yet.

    With ``store`` they are written to the journal, and the original is marked and kept. A damaged
    original gives what it can, and is left untouched.
    """
    path = shelf.local / format1.FILE
    if not path.exists():
        return [], []
    if not path.stat().st_size:
        return [], [Damage(path, "it is empty")]
    with shelf.in_plain_words():
        # With no journal, the original has been copied here by itself, and is all that there is.
        has_journal = bool(shelf.journal_files())
    try:
        with format1.opened(path) as file:
            if (file.migrated and has_journal) or file.fingerprint is None:
                return [], []
            if file.fingerprint != shelf.fingerprint:
                return [], [Damage(path, "it belongs to another study")]
            read = None if store else _with_facts(shelf, file, None)
        entries, unreadable = _store(shelf) if read is None else read
    except DamagedFile:
        return [], [Damage(path, "it is not a whole review")]
    return entries, [Damage(path, "some of its rows cannot be read")] if unreadable else []


def entries_of(file: format1.File, keep: Keep | None) -> tuple[list[Entry], int]:
    """The entries, and how many rows could not be read. Without ``keep``, no blob is read."""
    rows, unreadable = file.rows()
    said = {(row.field, row.key): row.value for row in rows}
    pre_reader = str(said.get(("details", "pre_reader")) or "")
    entries: list[Entry] = []
    for row in rows:
        try:
            entries += _entries_of_row(row, rows, pre_reader)
        except ValueError, TypeError, KeyError, OverflowError:
            unreadable += 1
    try:
        for name, item in judgements(rows, pre_reader):
            subject = f"{name}/{item.id}"
            entries.append(_entry(subject, plain_value(subject, item), item.reader, item.time))
    except ValueError:
        unreadable += 1
    sound = [entry for entry in entries if is_sound(entry, file.frame_count)]
    unreadable += len(entries) - len(sound)
    sound += _signatures(file, rows, [] if unreadable else sound, keep)
    if keep:
        for index, png in file.pictures():
            sound.append(stated(f"{PICTURES}/{index}", keep(png), released=True))
        if (parts := file.parts()) != b"[]":
            sound.append(stated(PARTS, keep(parts), released=True))
    return sound, unreadable


def _store(shelf: Shelf) -> tuple[list[Entry], int]:
    try:
        # The lock is the one that the earlier Villus holds while it edits.
        with (
            FileLock(shelf.local / "review.lock", timeout=3, mode=OWNER_ONLY_FILE),
            format1.opened(shelf.local / format1.FILE, write=True) as file,
        ):
            entries, unreadable = _with_facts(shelf, file, shelf.keep)
            shelf.write_file(entries)
            if not unreadable:
                file.sql.execute(f"PRAGMA user_version = {format1.MIGRATED}")
    except Timeout:
        raise VillusError(
            "This study is open in an earlier version of Villus. Close it there, then try again."
        ) from None
    return entries, unreadable


def _with_facts(shelf: Shelf, file: format1.File, keep: Keep | None) -> tuple[list[Entry], int]:
    entries, unreadable = entries_of(file, keep)
    facts = Facts("", file.frame_count)
    with suppress(ValueError):
        noted = adapter(Facts).validate_python(read_local_card(shelf.fingerprint))
        name = noted.name.encode(errors="replace").decode()
        facts = replace(noted, name=name, frame_count=file.frame_count)
    return [stated(STUDY, asdict(facts), released=True), *entries], unreadable


def _entries_of_row(row: Row, rows: list[Row], pre_reader: str) -> Iterator[Entry]:
    def reader(name: str) -> Reader:
        return Reader(name, Role.PRE_READER if name == pre_reader != "" else Role.PHYSICIAN)

    name, value, time = row.field, row.value, datetime.fromtimestamp(row.edited, UTC)
    nobody = Reader("")
    if name in format1.FORMS and not row.edited:
        yield stated(f"{name}/{row.key}", value)
    elif name in format1.FORMS or (name in ("findings", "decisions") and value is None):
        yield _entry(f"{name}/{row.key}", value, nobody, time)
    elif name in ("timing", "excerpts", "mode", "sensitivity"):
        yield _entry(name, value, nobody, time)
    elif name == "landmarks" and value:
        marks = adapter(format1.Landmarks).validate_python(value)
        caecal = NOT_REACHED if marks.caecum_not_reached else marks.caecal
        for key, at in {
            "gastric": marks.gastric,
            "duodenal": marks.duodenal,
            "caecal": caecal,
        }.items():
            yield from [] if at is None else [_entry(f"{name}/{key}", at, nobody, time)]
    elif name == "coverage" and value:
        who = reader(value["reader"])
        seen = {key: value.get(key, []) for key in ("seen", "skimmed")}
        yield _entry(f"{name}/{who.key}", seen, who, time)
    elif name == "position":
        for who in (reader(each.key) for each in rows if each.field == "coverage"):
            yield _entry(f"{name}/{who.key}", value, who, time)
    elif name == "pre_read" and value:
        who = Reader(pre_reader, Role.PRE_READER)
        yield _entry(f"hand_overs/{who.key}", {}, who, time)


def _signatures(
    file: format1.File, rows: list[Row], entries: list[Entry], keep: Keep | None
) -> list[Entry]:
    signed = [row for row in rows if row.field == "signatures" and row.item]
    signed.sort(key=lambda row: (row.item.version, row.item.time))
    made: list[Entry] = []
    follows: tuple[str, ...] = ()
    for row in signed:
        old = row.item
        current = row is signed[-1] and old.digest == format1.signed_digest(rows)
        covers = (e.id for e in (*entries, *made) if root_of(e.subject) != "position")
        files: tuple[tuple[str, str], ...] = ()
        if keep and (report := file.report(row.key)):
            files = (HTML, keep(report[1])), (PDF, keep(report[0]))
        signature = Signature(
            old.version,
            old.signer,
            old.time,
            old.acknowledgement,
            id=digest_of(row.key.encode())[:16],
            follows=follows,
            covers=tuple(sorted(covers)) if current and entries else (),
            files=files,
        )
        subject, follows = f"signatures/{signature.id}", (signature.id,)
        made.append(_entry(subject, plain_value(subject, signature), Reader(old.signer), old.time))
    return made


def _entry(subject: str, value: Any, reader: Reader, time: datetime = NO_TIME) -> Entry:
    return Entry(
        "", subject, value, reader.name, reader.role, time, released=True
    ).with_derived_id()
