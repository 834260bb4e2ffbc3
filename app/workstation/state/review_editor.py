"""The one way to change a review: edits are applied and saved in order, off the window's thread."""

from collections import deque
from collections.abc import Callable, Generator
from contextlib import suppress
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from app.jobs import Job, Latest, plain_words, wait_for_jobs
from app.workstation.state.history import History, Revisit
from core.errors import VillusError
from core.records import NotSaved, Record
from core.review import Edit, Refused
from core.review.editing import action_for

RETRY_MS = 3000


class Editor(QObject):
    """Saves edits in order. ``review`` is what is on the disk, so nothing unsaved is shown."""

    saved = Signal(object)
    """``review`` has changed; this is the one before."""
    refreshed = Signal()
    """The record has been looked at again for what did not come through this editor."""
    history_changed = Signal()
    said = Signal(str)
    """What was undone, or why an edit was refused."""
    trouble = Signal(str)
    """Why edits cannot be saved for now; empty once they can. They wait, and are tried again."""

    def __init__(self, record: Record) -> None:
        super().__init__()
        self.record = record
        self.review = record.review
        self.history = History(record)
        self._waiting: deque[Callable[[], str | None]] = deque()
        self._words: deque[str] = deque()
        self._revisits: deque[Revisit] = deque()
        self._saving = Latest(self, on_done=self._done, on_failure=self._failed)
        self._keeping = Latest(self, on_failure=self.said.emit)
        self._retry = QTimer(self, singleShot=True, interval=RETRY_MS)
        self._retry.timeout.connect(self._save_soon)
        self._keeping.run(self._keep_pictures)

    @property
    def busy(self) -> bool:
        return self._saving.busy or self.waiting

    @property
    def waiting(self) -> bool:
        """Whether any edit has yet to reach the record."""
        return bool(self._waiting)

    def edit(self, description: str, edit: Edit, revisit: Revisit | None = None) -> bool:
        """Make a change that can be undone. False, with the reason said, if the study is locked."""
        if self.review.locked:
            try:
                action_for(self.review, edit(self.review))  # an amendment passes
            except VillusError as error:
                self.said.emit(str(error))
                return False
        self._submit(partial(self.history.edit, edit, self.review, description, revisit))
        self.history_changed.emit()
        return True

    def note(self, edit: Edit) -> None:
        """Record something about the reading itself, which undo leaves alone."""
        self._submit(partial(self.history.edit, edit, self.review))

    def undo(self) -> None:
        self._submit(self._undo)

    def redo(self) -> None:
        self._submit(lambda: f"Redone: {self.history.redo().words}")

    def refresh(self) -> None:
        """Take up what reached the record another way: a signature, or another reader's work."""
        self._show()
        self.refreshed.emit()

    def flush(self) -> str:
        """Save what is waiting, here and now. Gives the reason if that fails."""
        self._saving.cancel()
        wait_for_jobs(self._saving)
        try:
            self._save()
        except NotSaved as error:
            self._failed(str(error))
            return str(error)
        self._done()
        return ""

    def use_record(
        self,
        work: Callable[[], Any],
        *,
        on_done: Callable[[Any], object],
        on_failure: Callable[[str], object],
    ) -> None:
        """Copy from the record or add to it, on a worker. What is added cannot be undone."""

        def done(result: object) -> None:
            self.refresh()
            on_done(result)

        Job(work, owner=self, on_done=done, on_failure=on_failure)

    def stop(self) -> None:
        self._retry.stop()
        self._saving.cancel()
        self._keeping.cancel()
        wait_for_jobs(self._saving)

    def _keep_pictures(self) -> Generator[int]:
        with suppress(Refused):  # the study was closed meanwhile, and closing keeps them
            yield from self.record.keep_pictures()

    def _undo(self) -> str:
        change = self.history.undo()
        if change.revisit:
            self._revisits.append(change.revisit)
        return f"Undone: {change.words}"

    def _submit(self, step: Callable[[], str | None]) -> None:
        self._waiting.append(step)
        self._save_soon()

    def _save_soon(self) -> None:
        self._saving.run(self._save)

    def _save(self) -> None:
        while self._waiting:
            try:
                words = self._waiting[0]()
            except NotSaved:
                raise
            except Exception as error:
                # Kept waiting, an edit that can never be made would block all that follow it.
                words = str(error) if isinstance(error, VillusError) else plain_words(error)
            self._waiting.popleft()
            if words:
                self._words.append(words)

    def _done(self, _nothing: None = None) -> None:
        self.trouble.emit("")
        self._show()
        while self._revisits:
            self._revisits.popleft()()
        self.history_changed.emit()
        while self._words:
            self.said.emit(self._words.popleft())

    def _failed(self, reason: str) -> None:
        self._show()
        self.trouble.emit(reason)
        self._retry.start()

    def _show(self) -> None:
        before = self.review
        review = self.review = self.record.review
        if review.findings is not before.findings or review.landmarks != before.landmarks:
            self._keeping.run(self._keep_pictures)
        if review is not before:
            self.saved.emit(before)
