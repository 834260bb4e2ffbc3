"""The one Settings window: a list of pages, and saving them all."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QListWidget, QPushButton, QStackedWidget, QWidget

from app.hospital.servers_page import HospitalSettings
from app.jobs import Job
from app.report.letterhead import LetterheadSettings
from app.report.scrolling import scrolling
from app.widgets.controls import column, label, named, row, styled_box
from app.workstation.unit.settings.folder_pages import InboxPage, UnitFolderPage
from app.workstation.unit.settings.model_page import ModelPage
from app.workstation.unit.settings.readers_page import ReadersPage
from app.workstation.unit.settings.space_page import SpacePage
from core.errors import VillusError

_PAGES: dict[str, Callable[[], Any]] = {
    "Name and letterhead": LetterheadSettings,
    "Readers": ReadersPage,
    "The unit’s folder": UnitFolderPage,
    "Inbox": InboxPage,
    "Model": ModelPage,
    "PACS and worklist": HospitalSettings,
    "Disk space": SpacePage,
}
"""A page's ``save`` raises ``VillusError``, or gives the slow part of saving for a worker to do."""
_NOT_WHILE_READING = (UnitFolderPage, ModelPage, SpacePage)


class SettingsWindow(QDialog):
    changed = Signal(object)
    """The slow part of saving this page is done."""

    def __init__(self, parent: QWidget, *, reading: bool) -> None:
        super().__init__(parent)
        self.setWindowTitle("Settings")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.pages = {caption: make() for caption, make in _PAGES.items()}
        self.index = named(QListWidget(), "Pages")
        self.index.setProperty("role", "lines")
        self.index.ensurePolished()  # or its rows are laid out before their height is known
        self.index.addItems(list(self.pages))
        self.index.setFixedWidth(180)
        stack = QStackedWidget()
        for caption, page in self.pages.items():
            barred = reading and isinstance(page, _NOT_WHILE_READING)
            page.setEnabled(not barred)
            why = [label("Close the study to change this.", "warning")] if barred else []
            sheet = column(label(caption, "heading"), *why, page, gap=12, margins=8, grow=page)
            stack.addWidget(scrolling(sheet))
        self.index.currentRowChanged.connect(stack.setCurrentIndex)
        self.index.setCurrentRow(0)
        self.problem = label(role="warning", wrap=True)
        self.cancel, self.save = QPushButton("Cancel"), QPushButton("Save")
        self.save.setProperty("primary", True)
        self.cancel.clicked.connect(self.reject)
        self.save.clicked.connect(self._save)
        body = row(self.index, styled_box("divider"), stack, gap=8, grow=stack)
        foot = row(self.problem, self.cancel, self.save, gap=8, grow=self.problem)
        self.setLayout(column(body, foot, gap=12, margins=14, grow=body))
        for button in self.findChildren(QPushButton):
            button.setAutoDefault(False)
        self.save.setDefault(True)
        self.resize(860, 560)

    def reject(self) -> None:
        """Close without saving, unless a page is being saved now."""
        if self.isEnabled():
            super().reject()

    def _save(self, *, after: int = -1) -> None:
        """Save each page in turn. One that is refused comes to the front."""
        for place, page in list(enumerate(self.pages.values()))[after + 1 :]:
            try:
                slow = page.save()
            except VillusError as error:
                self._refused(place, str(error))
                return
            if slow:
                self.setEnabled(False)
                self.problem.setText("Checking…")
                done, refused = partial(self._saved, place), partial(self._refused, place)
                Job(slow, owner=self, on_done=done, on_failure=refused)
                return
        self.accept()

    def _saved(self, place: int, _result: object) -> None:
        self.changed.emit(list(self.pages.values())[place])
        self._save(after=place)

    def _refused(self, place: int, reason: str) -> None:
        self.setEnabled(True)
        self.index.setCurrentRow(place)
        self.problem.setText(reason)
