"""What can be done to a listed study from its record alone, without opening it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from app.jobs import Job
from app.widgets.dialogs import ask_where_to_save, tell
from app.workstation import filing
from app.workstation.actions import Act, Actions
from app.workstation.readers.current import reading_blind
from app.workstation.worklist.refiling import RefileQuestion
from core.files import write_file
from core.records import State, StudyCard, WorklistRow, open_by_id
from core.review import Reader, Refused
from core.study.output_guard import Output, check_outputs

_OUTCOMES = {"Not known": None, "Passed": False, "Retained": True}


class RowMenu(QMenu):
    done = Signal()
    """The record has changed."""
    reader_wanted = Signal(object)
    """An edit waits to be called with the ``Reader`` whose name it will carry."""

    def __init__(
        self, page: QWidget, actions: Actions, row: Callable[[], WorklistRow | None]
    ) -> None:
        super().__init__(page)
        self._page, self._selected = page, row
        self._row: WorklistRow | None = None
        """The one for which the menu opened, since the list may change under it."""
        self.urgent = self._add(self, "Urgent", self._toggle_urgent)
        capsule = self.addMenu("The capsule")
        self.outcomes = {
            retained: self._add(capsule, caption, partial(self._set, retained=retained))
            for caption, retained in _OUTCOMES.items()
        }
        self.refile = self._add(self, "Correct the patient…", self._refile)
        self.addSeparator()
        self.report = self._add(self, "Save the signed report…", self._save_report)
        self.back_up = self._add(self, Act.BACK_UP.value.title, partial(filing.save_listed, page))
        self.addSeparator()
        self.addAction(actions[Act.DELETE_RECORDS])
        for action in (self.urgent, *self.outcomes.values()):
            action.setCheckable(True)
        self.aboutToShow.connect(self._show_state)

    def _add(self, menu: QMenu, caption: str, command: Callable[[StudyCard], object]) -> QAction:
        action = menu.addAction(caption)
        action.triggered.connect(lambda: self._row and command(self._row.card))
        return action

    def _show_state(self) -> None:
        self._row = row = self._selected()
        if row:
            # A blind reader neither sees the report's read nor adds to it.
            sighted, signed = not reading_blind(), row.state is State.SIGNED
            self.urgent.setChecked(row.card.summary.urgent)
            self.urgent.setEnabled(sighted and not signed)
            for retained, action in self.outcomes.items():
                action.setChecked(row.card.summary.retained is retained)
                action.setEnabled(sighted)
            self.refile.setEnabled(sighted)
            self.report.setEnabled(sighted and signed)

    def _toggle_urgent(self, card: StudyCard) -> None:
        self._set(card, urgent=not card.summary.urgent)

    def _set(self, card: StudyCard, **changes: Any) -> None:
        def work(reader: Reader) -> None:
            with open_by_id(card.fingerprint, reader, read_only=False) as record:
                record.edit(lambda review: replace(review, **changes))

        self.reader_wanted.emit(lambda who: self._run(partial(work, who), "Nothing was changed"))

    def _refile(self, card: StudyCard) -> None:
        self.reader_wanted.emit(partial(RefileQuestion, self._page, card, done=self.done.emit))

    def _save_report(self, card: StudyCard) -> None:
        name = f"{Path(card.name).stem}-report.pdf"
        for path in ask_where_to_save(self._page, "Save the signed report", name, "PDF (*.pdf)"):
            self._run(partial(_write_report, card, path), "The report was not saved")

    def _run(self, work: Callable[[], object], failed: str) -> None:
        on_failure = partial(tell, self._page, failed)
        Job(work, owner=self, on_done=lambda _: self.done.emit(), on_failure=on_failure)


def _write_report(card: StudyCard, path: Path) -> None:
    from app.report.printing import print_pdf
    from core.report import Case
    from core.report.signing import report_of, report_pdf

    check_outputs(path, kind=Output.PDF, inputs=[Path(card.path)] if card.path else [])
    with open_by_id(card.fingerprint) as record:
        if record.review.signature is None:
            raise Refused("This study is being amended. Open it to see its signed versions.")
        write_file(path, report_pdf(report_of(Case(None, record, record.review)), print_pdf))
