"""The Unit menu's commands, and what follows a change of settings."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from app.jobs import Job
from app.widgets.controls import label
from app.widgets.dialogs import Question, ask_files, ask_where_to_save, tell
from app.workstation import filing
from app.workstation.actions import Act
from app.workstation.analysis.queue import AnalysisQueue
from app.workstation.readers.current import current_reader, keep_current_reader, reading_blind
from app.workstation.unit.audit.audit_window import AuditWindow
from app.workstation.unit.settings.folder_pages import UnitFolderPage, offer_to_move
from app.workstation.unit.settings.model_page import ModelPage
from app.workstation.unit.watching import InboxWatch
from app.workstation.unit.working import Working
from app.workstation.worklist.worklist_page import WorklistPage
from core.records import SUFFIX, BackupStep, StudyCard, back_up_unit, restore_unit, write_table
from core.words import counted

_BACKUPS = "Villus backups (*.zip)"


class UnitCommands(QObject):
    worklist_wanted = Signal()

    def __init__(
        self,
        window: QWidget,
        worklist: WorklistPage,
        queue: AnalysisQueue,
        is_reading: Callable[[], bool],
    ) -> None:
        super().__init__(window)
        self._window, self._worklist, self._queue = window, worklist, queue
        self._is_reading = is_reading
        self.audit: AuditWindow | None = None
        """Kept once made, so that its period is still there after a look at some studies."""
        self.inbox = InboxWatch(self, queue)
        worklist.notices.addWidget(self.inbox.notice)
        self.callbacks: dict[Act, Callable[[], object]] = {
            Act.IMPORT: lambda: self.take_reviews(
                ask_files(window, Act.IMPORT.caption, filing.KINDS, several=True)
            ),
            Act.AUDIT: partial(self._unless_blind, self._show_audit),
            Act.TABLE: partial(self._unless_blind, self._ask_about_table),
            Act.BACK_UP_UNIT: self._back_up,
            Act.RESTORE_UNIT: self._restore,
            Act.SETTINGS: self._show_settings,
        }

    def take_reviews(self, paths: Sequence[Path]) -> list[Path]:
        """Import the saved reviews among these, and give back the other paths."""
        if reviews := [path for path in paths if path.suffix.lower() == SUFFIX]:
            work = partial(filing.import_listed, reviews, current_reader())
            self._work("Importing", work, lambda count: f"Imported {counted(count, 'review')}.")
        return [path for path in paths if path not in reviews]

    def _show_settings(self) -> None:
        from app.workstation.unit.settings.settings_window import SettingsWindow

        dialog = SettingsWindow(self._window, reading=self._is_reading())
        dialog.changed.connect(self._follow_setting)
        dialog.open()

    def _follow_setting(self, page: QWidget) -> None:
        if isinstance(page, ModelPage):
            self._queue.restart()
        if isinstance(page, UnitFolderPage):
            offer_to_move(self._window)
        self._worklist.resume_analyses()
        self.inbox.look()

    def _unless_blind(self, show: Callable[[], object]) -> None:
        if reading_blind():
            words = "It tells what others found, which would spoil a blind read."
            tell(self._window, "Change reader first", words)
        else:
            show()

    def _show_audit(self) -> None:
        if self.audit is None:
            self.audit = AuditWindow(self._window)
            self.audit.studies_wanted.connect(self._show_studies)
        self.audit.open()

    def _show_studies(self, caption: str, cards: Sequence[StudyCard]) -> None:
        self._worklist.filters.show_only(caption, cards)
        self.worklist_wanted.emit()

    def _ask_about_table(self) -> None:
        if self._worklist.rows is None:
            self._worklist.notice.say(
                "The worklist is still being read. Save the table after that."
            )
            return
        rows, count = self._worklist.model.shown, len(self._worklist.rows)
        anonymous = QCheckBox("Anonymous: no name, ID, date, path or typed text")
        say = partial(tell, self._window, "Table of the studies")

        def save() -> None:
            for path in ask_where_to_save(self._window, "Save", "studies.csv", "Tables (*.csv)"):
                work = partial(write_table, path, rows, anonymous=anonymous.isChecked())
                Job(
                    work,
                    owner=self,
                    on_done=lambda n: say(f"Saved {counted(n, 'row')}."),
                    on_failure=say,
                )

        words = f"One row a study, for the {len(rows):,} of {count:,} that the worklist now shows."
        Question(self._window, Act.TABLE.caption).ask(
            label(words, wrap=True), anonymous, answers={"Cancel": None, "Save…": save}
        )

    def _back_up(self) -> None:
        name = f"villus-backup-{date.today()}.zip"
        for path in ask_where_to_save(self._window, Act.BACK_UP_UNIT.caption, name, _BACKUPS):
            self._work("Backing up", partial(back_up_unit, path), partial(_backed_up, path))

    def _restore(self) -> None:
        if self._is_reading():
            tell(self._window, Act.RESTORE_UNIT.caption, "Close the study first.")
            return
        said = "The backup is restored. Whatever was here already is kept."
        for path in ask_files(self._window, Act.RESTORE_UNIT.caption, _BACKUPS):
            keep_current_reader(current_reader())
            job = self._work("Restoring", partial(restore_unit, path), lambda _: said)
            job.ended.connect(self._queue.restart)  # it may have brought a choice of model
            job.ended.connect(self._worklist.resume_analyses)

    def _work(
        self, title: str, work: Callable[[], Iterator[BackupStep]], outcome: Callable[[int], str]
    ) -> Job:
        job = Working(self._window, title, work, outcome).job
        job.ended.connect(self._worklist.refresh)
        return job


def _backed_up(path: Path, _steps: int) -> str:
    return f"The backup is written as {path.name}, and has been read back and checked."
