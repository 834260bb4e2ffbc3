"""The pages of Settings that name a folder: the unit's, and the inbox."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QWidget

from app.jobs import Job
from app.widgets.controls import SPACER, column, label, named, push_button, row
from app.widgets.dialogs import Question, ask_folder, tell
from app.workstation.unit.inbox import inbox_folder, record_folders, set_inbox_folder
from app.workstation.unit.working import Working
from core.errors import VillusError
from core.home import unit_folder
from core.records import BackupStep, choose_unit, move_into_unit, reviews_to_move
from core.words import counted


class FolderLine(QWidget):
    def __init__(self, name: str, stored: Callable[[], Path | None], if_none: str) -> None:
        super().__init__()
        self._stored = stored
        self.line = named(QLineEdit(str(stored() or ""), placeholderText=if_none), name)
        self.line.setClearButtonEnabled(True)
        browse = push_button("Choose…")
        browse.clicked.connect(self._browse)
        self.setLayout(row(self.line, browse))

    @property
    def folder(self) -> Path | None:
        """The typed folder, if any, without the quotes that Windows puts round a copied path."""
        typed = self.line.text().strip().strip('"')
        folder = Path(os.path.expanduser(typed)) if typed else None  # noqa: PTH111 (never raises)
        if folder and not folder.is_absolute():
            raise VillusError(f"{folder} is not a folder’s whole path. Choose the folder.")
        return folder

    @property
    def changed(self) -> bool:
        return self.folder != self._stored()

    def _browse(self) -> None:
        for folder in ask_folder(self, self.line.accessibleName()):
            self.line.setText(str(folder))


class UnitFolderPage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.field = FolderLine("The unit’s folder", unit_folder, "None: reviews stay here")
        self.left = label(wrap=True)
        self.moving = push_button("Move them into the unit’s folder")
        self.moving.clicked.connect(lambda: move_reviews(self).finished.connect(self._count))
        fixed = bool(os.environ.get("VILLUS_UNIT"))
        self.field.setEnabled(not fixed)
        words = (
            "Choose the same network folder on each of the unit’s computers. They then share one "
            "worklist, and see each other’s work within seconds. The folder holds reviews and "
            "signed reports, with patients’ names, for everyone who may open it. Study files and "
            "analyses are not copied there."
        )
        note = (
            "VILLUS_UNIT names the folder on this computer, so it cannot be changed here."
            if fixed
            else "Reviews that are in the folder stay there if you choose another, or none."
        )
        parts = label(words, wrap=True), self.field, label(note, "small", wrap=True), 12, self.left
        self.setLayout(column(*parts, row(self.moving, SPACER), SPACER, gap=10))
        self._count()

    def save(self) -> Callable[[], object] | None:
        return partial(choose_unit, self.field.folder) if self.field.changed else None

    def _count(self) -> None:
        def show(left: list[str]) -> None:
            self.left.setText(_only_here(len(left)) if left else "")
            self.moving.setVisible(bool(left))

        show([])
        if unit_folder():
            Job(reviews_to_move, owner=self, on_done=show, on_failure=self.left.setText)


class InboxPage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.field = FolderLine("The inbox", inbox_folder, "None")
        words = (
            "While Villus is open, each video, DICOM file or folder of stills that appears in this "
            "folder is listed and analysed, a minute after its copying has ended. Those already in "
            "it are taken too. Villus never moves or changes them."
        )
        self.setLayout(column(label(words, wrap=True), self.field, SPACER, gap=10))

    def save(self) -> Callable[[], object] | None:
        return partial(_choose_inbox, self.field.folder) if self.field.changed else None


def offer_to_move(parent: QWidget) -> None:
    """Offer to move this computer's reviews into the unit's folder, if there is one."""

    def ask(left: list[str]) -> None:
        if left:
            Question(parent, "Move this computer’s reviews?").ask(
                label(
                    f"{_only_here(len(left))} The other computers cannot see that yet.", wrap=True
                ),
                answers={"Later": None, "Move": partial(move_reviews, parent)},
            )

    if unit_folder():
        Job(
            reviews_to_move,
            owner=parent,
            on_done=ask,
            on_failure=partial(tell, parent, "Not moved"),
        )


def move_reviews(parent: QWidget) -> Working:
    def steps() -> Iterator[BackupStep]:
        total = len(reviews_to_move())
        for done, outcome in enumerate(move_into_unit(), 1):
            yield BackupStep(done, total, str(outcome) if isinstance(outcome, VillusError) else "")

    title = "Moving reviews into the unit’s folder"
    return Working(parent, title, steps, lambda count: f"Moved {counted(count, 'review')}.")


def _only_here(count: int) -> str:
    return f"This computer alone holds {counted(count, 'review')}."


def _choose_inbox(folder: Path | None) -> None:
    if folder and not folder.is_dir():
        raise VillusError(f"There is no folder {folder}. Check the name and the network.")
    if folder and any(folder.resolve().is_relative_to(each) for each in record_folders()):
        raise VillusError(f"{folder} is among Villus’s own records. Choose another inbox.")
    set_inbox_folder(folder)
