"""Reads a review of format 1: a SQLite file with one row of JSON for each field and item.

The classes are those that wrote it. Their fields, order and defaults must never change, since a
signature holds a digest of the review as they spell it.
"""

import hashlib
import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path
from sqlite3 import Connection
from typing import Annotated, Any

from pydantic import AwareDatetime, Field

from core.database import DamagedFile, Database, Format
from core.labels import Label
from core.review.journal import adapter

FILE = "review.sqlite"
MIGRATED = 2
"""The ``user_version`` of a file that has been migrated, which the earlier Villus refuses."""
_FORMAT = Format("review", int.from_bytes(b"VilR"), MIGRATED, tables="")
_TABLES = {"study", "parts", "review", "pictures", "reports"}
_Point = tuple[float, float]


@dataclass(frozen=True)
class Patient:
    name: str = ""
    id: str = ""
    birth_date: date | None = None
    sex: str = ""


@dataclass(frozen=True)
class Details:
    study_date: date | None = None
    accession: str = ""
    indication: str = ""
    capsule: str = ""
    preparation: str = ""
    complications: str = ""
    conclusion: str = ""
    recommendation: str = ""
    pre_reader: str = ""
    physician: str = ""
    target: str | None = None


@dataclass(frozen=True)
class Letterhead:
    hospital: str = ""
    logo: str | None = None
    paper: str = "A4"


@dataclass(frozen=True)
class LewisRow:
    number: int = 0
    extent: int = 0
    descriptor: int = 0


@dataclass(frozen=True)
class Lewis:
    villi: tuple[LewisRow, LewisRow, LewisRow] = (LewisRow(), LewisRow(), LewisRow())
    ulcer: tuple[LewisRow, LewisRow, LewisRow] = (LewisRow(), LewisRow(), LewisRow())
    stenosis: LewisRow = LewisRow()


@dataclass(frozen=True)
class CecdaiHalf:
    inflammation: int = 0
    extent: int = 0
    stricture: int = 0


@dataclass(frozen=True)
class Cecdai:
    proximal: CecdaiHalf = CecdaiHalf()
    distal: CecdaiHalf = CecdaiHalf()


@dataclass(frozen=True)
class Scores:
    cleanliness: tuple[int | None, int | None, int | None] = (None, None, None)
    lewis: Lewis | None = None
    cecdai: Cecdai | None = None


@dataclass(frozen=True)
class Reading:
    index: int
    seconds: float


@dataclass(frozen=True)
class Timing:
    readings: tuple[Reading, ...] = ()
    rate: float | None = None
    capsule: str | None = None
    file_timestamps: bool = False


@dataclass(frozen=True)
class Landmarks:
    gastric: int | None = None
    duodenal: int | None = None
    caecal: int | None = None
    caecum_not_reached: bool = False


@dataclass(frozen=True)
class Decision:
    label: Label
    start: int
    stop: int
    verdict: str
    author: str
    time: AwareDatetime
    relabel: str | None = None
    by_worm: bool = False


@dataclass(frozen=True)
class Mark:
    shape: str
    start: _Point
    end: _Point


@dataclass(frozen=True)
class Finding:
    start: int
    stop: int
    picture: int
    type: str
    author: str
    time: AwareDatetime
    id: str
    bleeding_potential: str | None = None
    note: str = ""
    marks: tuple[Mark, ...] = ()
    suggested: Label | None = None


@dataclass(frozen=True)
class View:
    index: int
    label: Label
    box: tuple[float, float, float, float]
    score: float


@dataclass(frozen=True)
class Worm:
    sightings: Annotated[tuple[View, ...], Field(min_length=1)]
    verdict: str | None = None
    author: str = ""
    time: datetime | None = None


@dataclass(frozen=True)
class Signature:
    version: int
    signer: str
    time: AwareDatetime
    digest: str
    acknowledgement: str = ""


@dataclass(frozen=True)
class Signed:
    """The fields of which a signature holds the digest."""

    patient: Patient = field(default_factory=Patient)
    details: Details = field(default_factory=Details)
    letterhead: Letterhead = field(default_factory=Letterhead)
    scores: Scores = field(default_factory=Scores)
    timing: Timing = field(default_factory=Timing)
    excerpts: bool = False
    landmarks: Landmarks = field(default_factory=Landmarks)
    decisions: tuple[Decision, ...] = ()
    findings: tuple[Finding, ...] = ()
    worms: tuple[Worm, ...] = ()


ITEMS = {"decisions": Decision, "findings": Finding, "worms": Worm, "signatures": Signature}
FORMS = ("patient", "details", "letterhead", "scores")


@dataclass(frozen=True)
class Row:
    field: str
    key: str
    value: Any
    """Plain JSON; None for an item that was removed."""
    edited: float
    item: Any = None
    """The value in its class, for one of the ``ITEMS``."""


class File:
    def __init__(self, sql: Connection) -> None:
        self.sql = sql
        self.migrated = sql.execute("PRAGMA user_version").fetchone()[0] == MIGRATED
        self.fingerprint, self.frame_count = sql.execute(
            "SELECT max(fingerprint), coalesce(CAST(max(frames) AS INTEGER), 0) FROM study"
        ).fetchone()

    def rows(self) -> tuple[list[Row], int]:
        """The rows that can be read, and the number that cannot."""
        rows, unreadable = [], 0
        query = "SELECT field, key, json, CAST(edited AS REAL) FROM review ORDER BY field, key"
        for name, key, text, edited in self.sql.execute(query):
            try:
                value = None if text is None else json.loads(text)
                kind = ITEMS.get(name) if value is not None else None
                item = adapter(kind).validate_python(value) if kind else None
                rows.append(Row(str(name), str(key), value, edited, item))
            except ValueError, TypeError, RecursionError:
                unreadable += 1
        return rows, unreadable

    def parts(self) -> bytes:
        """The digest and frame count of each of the study's files, as JSON."""
        query = "SELECT CAST(digest AS TEXT), CAST(frames AS INTEGER) FROM parts ORDER BY position"
        return json.dumps(self.sql.execute(query).fetchall()).encode()

    def blobs(self) -> Iterator[bytes]:
        """All that the migrated entries can name by its digest."""
        yield self.parts()
        yield from (png for _, png in self.pictures())
        for (key,) in self.sql.execute("SELECT signature FROM reports").fetchall():
            yield from self.report(key) or ()

    def pictures(self) -> Iterator[tuple[int, bytes]]:
        return self.sql.execute("SELECT frame, CAST(png AS BLOB) FROM pictures ORDER BY frame")

    def report(self, key: str) -> tuple[bytes, bytes] | None:
        """A signed version's PDF and HTML."""
        query = "SELECT CAST(pdf AS BLOB), CAST(html AS BLOB) FROM reports WHERE signature = ?"
        kept: tuple[bytes, bytes] | None = self.sql.execute(query, (key,)).fetchone()
        return kept


@contextmanager
def opened(path: Path, *, write: bool = False) -> Iterator[File]:
    with (
        closing(Database(path, _FORMAT, create=False)) as database,
        database.transaction(write=write) as sql,
    ):
        tables = sql.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        if not {name for (name,) in tables} >= _TABLES:
            raise DamagedFile(f"{path} is damaged, or is not a Villus review. Use a backup of it.")
        yield File(sql)


def signed_digest(rows: list[Row]) -> str:
    """What a signature of these rows would hold. Empty if they make no review."""
    whole: dict[str, Any] = {"decisions": [], "findings": [], "worms": []}
    for row in rows:
        if row.field in FORMS:
            whole.setdefault(row.field, {})[row.key] = row.value
        elif row.field in ("decisions", "findings", "worms"):
            whole[row.field] += [row.item] if row.item else []
        elif row.value is not None:
            whole[row.field] = row.value
    whole["decisions"].sort(key=lambda each: (each.start, each.label))
    whole["findings"].sort(key=lambda each: (each.start, each.id))
    try:
        text = adapter(Signed).dump_json(
            adapter(Signed).validate_python(whole), exclude_defaults=True
        )
    except ValueError:
        return ""
    return hashlib.sha256(text).hexdigest()
