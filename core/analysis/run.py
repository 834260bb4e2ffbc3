"""One pass over a study, stored as it goes so that it can stop and resume."""

import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property, partial

from core.analysis.evidence import ALL_EVIDENCE, Status, blank_evidence
from core.analysis.examine import plan
from core.analysis.method import Method
from core.analysis.results import Analysis, Batch
from core.analysis.store import Store
from core.analysis.threads import examine_on_threads
from core.arrays import Array, Mask
from core.spans import Span, spans_of
from core.study import Study

STORE_EVERY_SECONDS = 0.25

Examiner = Callable[[Study, Method, Sequence[Span], bool], Generator[Batch]]
"""Gives every batch of some chunks, in any order. The flag says that they are stills."""


@dataclass(frozen=True, eq=False)
class Progress:
    """How far a pass has come. All that it counts as done is on the disk."""

    done: int
    total: int
    _snapshot: Callable[[], Analysis] = field(repr=False)

    @cached_property
    def analysis(self) -> Analysis:
        """The analysis as it stood at this point. It is copied only if it is asked for."""
        return self._snapshot()


def analyse(
    study: Study,
    method: Method,
    *,
    stills: bool = False,
    force: bool = False,
    workers: int | None = None,
    examiner: Examiner | None = None,
    kept: Sequence[str] = ALL_EVIDENCE,
) -> Generator[Progress]:
    """Analyse what is not stored yet. Closing the generator cancels the pass.

    The first progress tells what was stored already, and the last holds the whole analysis.
    The work runs on ``workers`` threads, one a core by default, unless an ``examiner`` does it.
    All the evidence is stored, but only the parts that ``kept`` names are held in memory.
    """
    examiner = examiner or partial(examine_on_threads, workers=workers)
    with closing(Store(study, method, stills)) as store:
        if force:
            store.discard()
        rows, candidates = store.load(kept)
        if _mended(study, rows):
            store.discard()
            rows, candidates = store.load(kept)

        def snapshot(pending: Mask) -> Analysis:
            # A row is written only once, so blanking the later ones gives back the earlier state.
            if not pending.any():
                return store.analysis(rows.view(), candidates)
            earlier = rows.copy()
            earlier[pending] = blank_evidence(1, kept=kept)
            return store.analysis(earlier, candidates)

        def progress() -> Progress:
            left = int(pending.sum())
            if not left:
                store.mark_complete()
            return Progress(len(rows) - left, len(rows), partial(snapshot, pending.copy()))

        pending = rows["status"][:, 0] == Status.PENDING
        yield progress()
        if not pending.any():
            return
        with closing(examiner(study, method, plan(study, pending), stills)) as finished:
            for batches in _in_instalments(finished):
                store.add(batches)
                for batch in batches:
                    rows[batch.start : batch.stop] = batch.rows[list(kept)]
                    candidates.update(batch.packed_candidates)
                    pending[batch.start : batch.stop] = False
                yield progress()


def stored_analysis(
    study: Study, method: Method, *, stills: bool = False, kept: Sequence[str] = ALL_EVIDENCE
) -> Analysis | None:
    """What is stored for this method, model and setting, which may be partial."""
    with closing(Store(study, method, stills)) as store:
        analysis = store.analysis(*store.load(kept))
    return None if analysis.frames_that_are(Status.PENDING).all() else analysis


def _mended(study: Study, rows: Array) -> bool:
    """Whether a damaged file has been replaced by a good copy, which may share its fingerprint."""
    unreadable = spans_of((rows["status"] == Status.UNREADABLE).all(axis=1))
    if not unreadable:
        return False
    with study.reader() as reader:
        return reader.read(unreadable[0][0]).pixels is not None


def _in_instalments(batches: Iterable[Batch]) -> Iterator[list[Batch]]:
    """Gather batches, so that the disk is flushed a few times a second and not for each."""
    gathered = []
    due = 0.0
    for batch in batches:
        gathered.append(batch)
        if time.monotonic() >= due:
            due = time.monotonic() + STORE_EVERY_SECONDS
            yield gathered
            gathered = []
    if gathered:
        yield gathered
