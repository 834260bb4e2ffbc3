"""Exchanges work with other windows and the unit's folder, and says when that folder is away."""

from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from app.jobs import Latest
from app.workstation.state.review_editor import Editor
from core.errors import VillusError
from core.records import SYNC_EVERY, Record, UnitAway
from core.review import Conflict, Reader, Review, conflicts

PATIENCE_MS = 4000
"""A network folder that has gone often gives no error, and only keeps its caller waiting."""
SAFE = "Your work is safe on this computer, and will be delivered when the folder is back."


class Sharing(QObject):
    """Syncs the record on workers, so that a slow folder delays only what the others see."""

    changed = Signal()

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self.trouble = ""
        """Why work is not reaching the others; empty while it is."""
        self.others: tuple[Reader, ...] = ()
        """Who else has the study open."""
        self.damage = editor.record.damage
        self.conflicts: list[Conflict] = []
        self._editor = editor
        self._syncing = Latest(self, on_done=self._synced, on_failure=self._say)
        self._comparing = Latest(self, on_done=self._take_conflicts, on_failure=editor.said.emit)
        self._next = QTimer(self, singleShot=True, interval=1000 * SYNC_EVERY)
        self._next.timeout.connect(self.sync)
        self._patience = QTimer(self, singleShot=True, interval=PATIENCE_MS)
        self._patience.timeout.connect(self._overdue)
        editor.saved.connect(self._review_changed)
        editor.refreshed.connect(self._look_at_record)
        editor.refreshed.connect(self._find_conflicts)
        self.sync()
        self._find_conflicts()

    @property
    def busy(self) -> bool:
        return self._comparing.busy

    def sync(self) -> None:
        self._patience.start()
        self._syncing.run(partial(_sync, self._editor.record))

    def close(self) -> None:
        for timer in (self._next, self._patience):
            timer.stop()
        for work in (self._syncing, self._comparing):
            work.cancel()

    def _synced(self, result: tuple[bool, str]) -> None:
        news, trouble = result
        if news:
            self._editor.refresh()
        self._say(trouble)

    def _say(self, trouble: str) -> None:
        self._patience.stop()
        self._next.start()
        self.trouble = trouble
        self._look_at_record()

    def _overdue(self) -> None:
        if self._editor.record.shelf.unit:
            self.trouble = f"The unit’s folder is not answering. {SAFE}"
            self.changed.emit()

    def _look_at_record(self) -> None:
        self.others, self.damage = self._editor.record.others, self._editor.record.damage
        self.changed.emit()

    def _review_changed(self, before: Review) -> None:
        """Look for conflicts, unless only the frames seen have changed, as they do every second."""
        if self.conflicts or self._editor.review.coverage is before.coverage:
            self._find_conflicts()

    def _find_conflicts(self) -> None:
        self._comparing.run(partial(conflicts, self._editor.review))

    def _take_conflicts(self, found: list[Conflict]) -> None:
        if found or self.conflicts:
            self.conflicts = found
            self.changed.emit()


def _sync(record: Record) -> tuple[bool, str]:
    """Whether anything came, and what went wrong, which is too frequent a thing to be logged."""
    try:
        return record.sync(), ""
    except UnitAway as error:
        return False, f"{error} {SAFE}"
    except VillusError as error:
        return False, str(error)
