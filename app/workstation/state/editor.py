"""The one way to change a review: edits are applied and saved in order, off the window's thread."""

import threading
from collections import deque
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from app.jobs import Job, Latest, plain_words, wait_for_jobs
from core.errors import VillusError
from core.review import Record, Review

Edit = Callable[[Review], Review]
RETRY_MS = 3000


class Editor(QObject):
    """``review`` is always what is on the disk, so nothing is shown as done before it is safe."""

    saved = Signal(object)
    """``review`` has changed; this is the one before."""
    refused = Signal(str)
    trouble = Signal(str)
    """Why edits cannot be saved for now; empty once they can. They wait, and are tried again."""

    def __init__(self, record: Record) -> None:
        super().__init__()
        self.record = record
        self.review = record.review
        self.history = QUndoStack(self)
        self._waiting: deque[Edit] = deque()
        self._turn = threading.Lock()
        self._saving = Latest(self, on_done=self._done, on_failure=self._failed)
        self._keeping = Latest(self, on_failure=self.refused.emit)
        self._retry = QTimer(self, singleShot=True, interval=RETRY_MS)
        self._retry.timeout.connect(self._save_soon)
        self._keep_pictures()

    @property
    def busy(self) -> bool:
        return self._saving.busy or bool(self._waiting)

    def edit(self, description: str, edit: Edit) -> bool:
        """Make a change that can be undone. False if this window may make none."""
        if self.record.read_only:
            self.refused.emit("This window can only view the study, so nothing was changed.")
            return False
        self.history.push(_Command(description, edit, self.note))
        return True

    def note(self, edit: Edit) -> None:
        """Record something about the reading itself, which undo leaves alone."""
        if self.record.read_only:
            self._show(edit(self.review))
        else:
            self._waiting.append(edit)
            self._save_soon()

    def flush(self) -> str:
        """Save what is waiting, here and now. Gives the reason if that fails."""
        self._saving.cancel()
        self._keeping.cancel()
        wait_for_jobs(self)
        try:
            self._done(self._save())
        except Exception as error:
            reason = plain_words(error)
            self._failed(reason)
            return reason
        self._keep_pictures()
        return ""

    def use_record(
        self,
        work: Callable[[], Any],
        *,
        on_done: Callable[[Any], object],
        on_failure: Callable[[str], object],
    ) -> None:
        """Copy or merge into the record, between two saves. A merge cannot be undone."""

        def alone() -> tuple[Any, bool]:
            with self._turn:
                before = self.record.review
                return work(), self.record.review != before

        def done(outcome: tuple[Any, bool]) -> None:
            result, merged = outcome
            if merged:
                self.history.clear()
                self._show(self.record.review)
            on_done(result)

        Job(alone, owner=self, on_done=done, on_failure=on_failure)

    def close(self) -> None:
        self._retry.stop()
        self._saving.cancel()
        self._keeping.cancel()
        wait_for_jobs(self)
        self.record.close()

    def _save_soon(self) -> None:
        self._saving.run(self._save)

    def _save(self) -> list[str]:
        with self._turn:
            return self._save_waiting()

    def _save_waiting(self) -> list[str]:
        edits, refusals = list(self._waiting), []
        review = self.record.review
        for edit in edits:
            try:
                review = edit(review)
            except Exception as error:
                # Kept waiting, an edit that can never be made would block all that follow it.
                refusals.append(
                    str(error) if isinstance(error, VillusError) else plain_words(error)
                )
        if edits:
            self.record.save(review)
        for _ in edits:
            self._waiting.popleft()
        return refusals

    def _done(self, refusals: list[str]) -> None:
        self.trouble.emit("")
        if not self.record.read_only:
            self._show(self.record.review)
        for refusal in refusals:
            self.refused.emit(refusal)

    def _failed(self, reason: str) -> None:
        self.trouble.emit(reason)
        self._retry.start()

    def _show(self, review: Review) -> None:
        before, self.review = self.review, review
        if review.findings is not before.findings or review.landmarks != before.landmarks:
            self._keep_pictures()
        if review is not before:
            self.saved.emit(before)

    def _keep_pictures(self) -> None:
        if not self.record.read_only:
            self._keeping.run(self.record.keep_pictures)


class _Command(QUndoCommand):
    """Joins the history at once; learns the reviews on each side of it when its turn comes."""

    def __init__(self, description: str, edit: Edit, submit: Callable[[Edit], None]) -> None:
        super().__init__(description)
        self._edit, self._submit = edit, submit
        self._before: Review | None = None
        self._after: Review | None = None
        self._undone = False

    def redo(self) -> None:
        self._submit(self._again if self._undone else self._first)

    def undo(self) -> None:
        self._undone = True
        self._submit(lambda review: review.restored(self._before or review))

    def _first(self, review: Review) -> Review:
        self._before, self._after = review, self._edit(review)
        return self._after

    def _again(self, review: Review) -> Review:
        return review.restored(self._after or review)
