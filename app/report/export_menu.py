"""Getting the report out of the editor: to files, a PACS, a printer or the clipboard."""

from collections.abc import Callable, Generator
from functools import partial
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt, Signal
from PySide6.QtGui import QGuiApplication, QPageSize
from PySide6.QtPrintSupport import QPrintDialog, QPrinter
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from app.jobs import Job
from app.report.chosen_report import Shown
from app.report.pagination import LaidOutReport
from app.report.printing import paint_pages, print_pdf
from app.settings import settings
from app.widgets.controls import label
from app.widgets.dialogs import Question, tell
from core.errors import VillusError
from core.export.exporting import Export, export
from core.report.html import report_page
from core.report.report import Report
from core.report.text import plain_text
from core.study.output_guard import Output, check_outputs
from core.words import counted


class ExportMenu(QMenu):
    """The Export menu. It asks where to write, and writes off the window's thread."""

    said = Signal(str)

    def __init__(self, current: Callable[[], Shown], parent: QWidget) -> None:
        super().__init__(parent)
        self._current, self._dialog = current, parent
        self._jobs: list[Job] = []
        for kind in Export:
            self.addAction(f"{kind.caption}…", partial(self._export, kind))
        self.addSeparator()
        self.addAction("Send to PACS…", lambda: self._run(self._current().report, self._send))

    @property
    def busy(self) -> bool:
        return any(job.running for job in self._jobs)

    def ask_to_stop(self, then: Callable[[], object]) -> None:
        def stop() -> None:
            while self._jobs:
                self._jobs.pop().cancel()
            then()

        Question(self._dialog, "An export is still being written").ask(
            label("To close the report now, cancel the export.", wrap=True),
            answers={"Cancel the export": stop, "Let it finish": None},
        )

    def complain(self, reason: str) -> None:
        self.said.emit("")
        tell(self._dialog, "That did not work", reason)

    def copy_text(self) -> None:
        shown = self._current()

        def text() -> str:
            report = shown.report()
            report.require_contents()
            return plain_text(report.contents)

        def copy(text: str) -> None:
            QGuiApplication.clipboard().setText(text)
            self.said.emit("The report’s text is on the clipboard.")

        self._run(text, copy)

    def print_report(self) -> None:
        shown = self._current()
        printer = QPrinter(QPrinter.PrinterMode.HighResolution)
        paper = getattr(QPageSize.PageSizeId, shown.case.review.letterhead.paper)
        printer.setPageSize(QPageSize(paper))
        printer.setDocName("Capsule endoscopy report")
        dialog = QPrintDialog(printer, self._dialog)
        if dialog.exec():
            self._run(partial(print_on, printer, shown))
        dialog.deleteLater()

    def _export(self, kind: Export) -> None:
        shown = self._current()
        name = "anonymous-" * shown.anonymous + kind.caption.split()[0].lower()
        if path := self._ask_where(kind, name):
            self._run(partial(_exported, shown, kind, path))

    def _send(self, report: Report) -> None:
        from app.report.pacs_dialog import PacsDialog

        dialog = PacsDialog(report, self._dialog)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.open()

    def _ask_where(self, kind: Export, name: str) -> Path | None:
        documents = QStandardPaths.writableLocation(
            QStandardPaths.StandardLocation.DocumentsLocation
        )
        dialog = QFileDialog(
            self._dialog, kind.caption, str(settings().value("exports", documents))
        )
        if not kind.is_folder:
            dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
            dialog.setNameFilter(f"{kind.suffix[1:].upper()} files (*{kind.suffix})")
            dialog.setDefaultSuffix(kind.suffix)
            dialog.selectFile(name + kind.suffix)
        else:
            dialog.setFileMode(QFileDialog.FileMode.Directory)
        path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
        dialog.deleteLater()
        if path:
            settings().setValue("exports", str(path.parent))
        return path

    def _run[Result](
        self, work: Callable[[], Result], then: Callable[[Result], object] | None = None
    ) -> None:
        self._jobs.append(
            Job(
                work, owner=self, on_progress=self.said.emit, on_done=then, on_failure=self.complain
            )
        )


def print_on(printer: QPrinter, shown: Shown) -> Generator[str]:
    """Print the pages that were chosen in the printer's dialog, saying how far it has come."""
    yield "Printing…"
    if name := printer.outputFileName():
        study = shown.case.study
        check_outputs(Path(name), kind=Output.PDF, inputs=[study.path] if study else [])
    pages, chosen = LaidOutReport(report_page(shown.report())), printer.pageRanges()
    indices = [i for i in range(len(pages)) if chosen.isEmpty() or chosen.contains(i + 1)]
    if not indices:
        raise VillusError(f"The report has only {counted(len(pages), 'page')}. Choose among them.")
    printer.setFullPage(True)
    copies = 1 if printer.supportsMultipleCopies() else printer.copyCount()
    for index in paint_pages(printer, pages, indices * copies):
        yield f"Printing page {index + 1}…"
    yield f"Sent {counted(len(indices), 'page')} to the printer."


def _exported(shown: Shown, kind: Export, path: Path) -> Generator[str]:
    yield "Writing…"
    for files, words in enumerate(export(shown.report(), {kind: path}, print_pdf), 1):
        yield words or f"Writing file {files}…"
