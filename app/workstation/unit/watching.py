"""Looks into the inbox now and then, queues what has arrived, and says what could not be taken."""

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QPlainTextEdit

from app.jobs import Job
from app.widgets.controls import label, named
from app.widgets.dialogs import Question
from app.workstation.analysis.queue import AnalysisQueue, StudyAddress
from app.workstation.notices import Notice
from app.workstation.unit.inbox import Inbox, inbox_folder
from core.words import counted

LOOK_EVERY_MS = 15_000


class InboxWatch(QObject):
    def __init__(self, parent: QObject, queue: AnalysisQueue) -> None:
        super().__init__(parent)
        self.notice = Notice("Show", self._show_problems)
        """For the caller to lay out."""
        self._queue = queue
        self._inbox: Inbox | None = None
        self._job: Job | None = None
        self._problems: dict[str, str] = {}
        self._try_again = False
        timer = QTimer(self)
        timer.timeout.connect(self.look)
        timer.start(LOOK_EVERY_MS)
        self.look()

    def look(self) -> None:
        if self._job and self._job.running:
            return
        if (folder := inbox_folder()) is None:
            self.notice.hide()
            return
        if not self._inbox or self._inbox.folder != folder:
            self._inbox = Inbox(folder)
        if self._try_again:
            self._try_again = False
            self._inbox.forget_problems()
        self._job = Job(
            self._inbox.collect,
            owner=self,
            on_progress=self._queue.add,
            on_done=self._looked,
            on_failure=self._failed,
        )

    def _looked(self, _last: StudyAddress | None) -> None:
        self._problems = self._inbox.problems if self._inbox else {}
        count = len(self._problems)
        self.notice.button.show()
        self.notice.say(
            f"{counted(count, 'item')} in the inbox could not be read." if count else ""
        )

    def _failed(self, reason: str) -> None:
        self.notice.button.hide()
        self.notice.say(reason)

    def _show_problems(self) -> None:
        def try_again() -> None:
            self._try_again = True
            self.look()

        text = "\n\n".join(f"{name}\n{reason}" for name, reason in self._problems.items())
        listing = named(QPlainTextEdit(text, readOnly=True), "What could not be read")
        listing.setMinimumSize(560, 220)
        self.notice.show()
        Question(self.notice.window(), "Not taken from the inbox").ask(
            label("Each stays listed until it is replaced or removed.", "muted"),
            listing,
            answers={"Try again": try_again, "Close": None},
        )
