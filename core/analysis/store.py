"""Stored analyses: one file for each study, method, model and setting.

They can always be made again, so one that is damaged or in an older layout is never repaired.
"""

import os
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from enum import Enum, auto
from typing import Protocol

import numpy as np

from core.analysis.evidence import ALL_EVIDENCE, EVIDENCE, blank_evidence
from core.analysis.method import Method, MethodName
from core.analysis.results import Analysis, Batch
from core.arrays import Array
from core.database import DamagedFile, Database, Format
from core.errors import VillusError
from core.home import OWNER_ONLY_FILE, study_folder
from core.study import PixelBox

FORMAT = Format(
    "analysis",
    application_id=int.from_bytes(b"VilA"),
    # Raise this when EVIDENCE, or what the pass writes into it, changes.
    version=5,
    tables="""
        CREATE TABLE IF NOT EXISTS batches (start INTEGER PRIMARY KEY, rows BLOB NOT NULL);
        CREATE TABLE IF NOT EXISTS candidates (frame INTEGER PRIMARY KEY, packed BLOB NOT NULL)
    """,
)
_STORE = ".sqlite"
_COMPLETE = ".complete"
_IDLE_SECONDS = 10


class Stage(Enum):
    WAITING = auto()
    RUNNING = auto()
    COMPLETE = auto()


class Analysed(Protocol):
    """What a store needs to know of a study, whose files need not be at hand."""

    @property
    def fingerprint(self) -> str: ...
    @property
    def frame_count(self) -> int: ...
    @property
    def cameras(self) -> int: ...
    @property
    def clip_starts(self) -> tuple[int, ...]: ...
    @property
    def drawn(self) -> tuple[PixelBox, ...]: ...


class Store:
    """The file that holds one analysis.

    Two processes may fill it at once, since they write the same batches.
    """

    def __init__(self, study: Analysed, method: Method, stills: bool) -> None:
        self._study, self._method, self._stills = study, method, stills
        drawn = "".join(f"-{edge}" for box in study.drawn for edge in box)
        name = _stem(method.name, method.version, stills=stills) + drawn + _STORE
        self._path = study_folder(study.fingerprint) / name
        self._database: Database | None = None

    def load(self, kept: Sequence[str] = ALL_EVIDENCE) -> tuple[Array, dict[int, bytes]]:
        """The (frames, cameras) of evidence, pending where none is stored, and the candidates."""
        rows = blank_evidence(self._study.frame_count, self._study.cameras, kept=kept)
        if not self._path.exists():
            return rows, {}
        try:
            with self._open().transaction() as sql:
                for start, packed in sql.execute("SELECT start, rows FROM batches"):
                    batch = np.frombuffer(packed, EVIDENCE).reshape(-1, rows.shape[1])
                    rows[start : start + len(batch)] = batch[list(kept)]
                return rows, dict(sql.execute("SELECT frame, packed FROM candidates"))
        except DamagedFile, ValueError:
            self.discard()
            return self.load(kept)

    def add(self, batches: Sequence[Batch]) -> None:
        with self._open().transaction(write=True) as sql:
            for batch in batches:
                sql.execute(
                    "REPLACE INTO batches VALUES (?, ?)", (batch.start, batch.rows.tobytes())
                )
                sql.executemany(
                    "REPLACE INTO candidates VALUES (?, ?)", batch.packed_candidates.items()
                )

    def mark_complete(self) -> None:
        """Leave a sign that the worklist can read without opening the store."""
        with suppress(OSError):
            self._path.with_suffix(_COMPLETE).touch(OWNER_ONLY_FILE)

    def analysis(self, rows: Array, candidates: dict[int, bytes]) -> Analysis:
        rows.flags.writeable = False
        method, clip_starts = self._method, tuple(self._study.clip_starts)
        first, *second = rows.T
        return Analysis(
            method.name, method.version, self._stills, first, clip_starts, candidates, *second
        )

    def discard(self) -> None:
        self.close()
        try:
            for suffix in (_COMPLETE, f"{_STORE}-journal", _STORE):
                self._path.with_suffix(suffix).unlink(missing_ok=True)
        except OSError as error:
            raise VillusError(
                f"Cannot discard the stored analysis: {error.strerror}. Close what is using it."
            ) from error

    def close(self) -> None:
        if self._database is not None:
            self._database.close()
            self._database = None

    def _open(self) -> Database:
        if self._database is None:
            self._database = Database(self._path, FORMAT, create=True)
        return self._database


def analysis_stage(
    files: Mapping[str, os.DirEntry[str]], method: MethodName, version: str
) -> Stage:
    """How far one model's analysis has come, judged from the files in the study's folder."""
    stem = _stem(method, version, stills=False)
    stores = {
        name.removesuffix(_STORE): entry.stat()
        for name, entry in files.items()
        if name.startswith(stem) and name.endswith(_STORE)
    }
    if any(store.st_size and name + _COMPLETE in files for name, store in stores.items()):
        return Stage.COMPLETE
    if any(time.time() - store.st_mtime < _IDLE_SECONDS for store in stores.values()):
        return Stage.RUNNING
    return Stage.WAITING


def _stem(method: MethodName, version: str, *, stills: bool) -> str:
    return f"analysis-{FORMAT.version}-{method}-{version}-{'stills' if stills else 'sequence'}"
