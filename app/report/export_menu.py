"""The editor's Export menu: it asks where, and writes off the window's thread."""

from collections.abc import Callable, Generator
from functools import partial
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QFileDialog, QMenu, QMessageBox, QWidget

from app.jobs import Job
from app.report.exporting import Export, export, export_signed, summary
from app.settings import settings
from app.widgets.dialogs import tell
from core.report import Case
from core.report.dates import instant
from core.review import Signature

Work = Callable[[], Generator[Path]]


class ExportMenu(QMenu):
    said = Signal(str)

    def __init__(self, current: Callable[[], Case], parent: QWidget) -> None:
        super().__init__(parent)
        self._current, self._dialog = current, parent
        self._jobs: list[Job] = []
        self.anonymous = QCheckBox("Anonymous")
        self.anonymous.setToolTip(
            "Export without names, ids, dates, typed text, lettering or any face"
        )
        self.aboutToShow.connect(self._fill)
        self._fill()

    def may_stop(self) -> bool:
        """Whether the editor can close. An export that is under way is cancelled, if wanted."""
        if running := [job for job in self._jobs if job.running]:
            question = "An export is still being written. Cancel it?"
            if (
                QMessageBox.question(self._dialog, "Export", question)
                != QMessageBox.StandardButton.Yes
            ):
                return False
            for job in running:
                job.cancel()
        return True

    def complain(self, reason: str) -> None:
        self.said.emit("")
        tell(self._dialog, "That did not work", reason)

    def _fill(self) -> None:
        self.clear()
        for kind in Export:
            self.addAction(f"{kind.caption}…", partial(self._export, kind))
        self.addSeparator()
        self.addAction("Send to PACS…", self._send)
        if signatures := self._case().review.signatures:
            self.addSeparator()
        for each in signatures:
            caption = f"Signed version {each.version}, {instant(each.time)}…"
            self.addAction(caption, partial(self._export_signed, each))

    def _case(self) -> Case:
        case = self._current()
        return case.anonymised() if self.anonymous.isChecked() else case

    def _export(self, kind: Export) -> None:
        name = "anonymous-" * self.anonymous.isChecked() + kind.caption.split()[0].lower()
        if path := self._ask_where(kind, name):
            case = self._case()
            self._run(partial(export, kind, case, path), partial(summary, kind, case, path))

    def _export_signed(self, signature: Signature) -> None:
        if path := self._ask_where(Export.PDF, f"report-version-{signature.version}"):
            case = self._current()
            self._run(partial(export_signed, case, signature, path), lambda _: f"Wrote {path}")

    def _send(self) -> None:
        from app.report.pacs_dialog import PacsDialog

        dialog = PacsDialog(self._case(), self._dialog)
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

    def _run(self, work: Work, describe: Callable[[int], str]) -> None:
        def narrated() -> Generator[str]:
            files = 0
            for files, _ in enumerate(work(), 1):
                yield f"Writing file {files}…"
            yield describe(files)

        self.said.emit("Writing…")
        self._jobs.append(
            Job(narrated, owner=self, on_progress=self.said.emit, on_failure=self.complain)
        )
