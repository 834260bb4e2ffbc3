"""The hospital's name, logo and paper: a page of the editor, and of Settings."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QByteArray, QIODevice, QSize, Qt
from PySide6.QtGui import QImage, QImageReader, QPixmap
from PySide6.QtWidgets import QFileDialog, QLabel, QPushButton

from app.jobs import Job
from app.settings import settings
from app.widgets.controls import SPACER, disable_because, label, row
from app.widgets.dialogs import tell
from app.widgets.fields import Form, changed
from core.errors import VillusError
from core.review import Letterhead, Review

_LOGO_SIZE = QSize(800, 208)


class LetterheadForm(Form):
    def __init__(self) -> None:
        super().__init__()
        self.add_line("letterhead.hospital", "Hospital")
        self._logo: bytes | None = None
        self._picture = QLabel()
        self._picture.setStyleSheet("background: white; padding: 6px; border-radius: 4px")
        choose = QPushButton("Choose…", autoDefault=False)
        self._remove = QPushButton("Remove", autoDefault=False)
        self.add_row("Logo", row(self._picture, choose, self._remove, SPACER))
        choose.clicked.connect(self._choose)
        self._remove.clicked.connect(lambda: self._set_logo(None))
        self.tie("letterhead.logo", lambda: self._logo, self._show_logo)
        self.add_choice("letterhead.paper", "Paper", [("A4", "A4"), ("US Letter", "Letter")])
        self.rows.addRow(label("Each new report starts with these.", "small"))
        self._show_logo(None)

    def _choose(self) -> None:
        kinds = "Pictures (*.png *.jpg *.jpeg *.bmp *.svg)"
        name, _ = QFileDialog.getOpenFileName(self, "Choose the hospital’s logo", "", kinds)
        if name:
            self.load_logo(Path(name))

    def load_logo(self, path: Path) -> None:
        complain = partial(tell, self, "That logo cannot be used")
        Job(partial(_read_logo, path), owner=self, on_done=self._set_logo, on_failure=complain)

    def _set_logo(self, png: bytes | None) -> None:
        self._show_logo(png)
        self.edited.emit("letterhead.logo", png)

    def _show_logo(self, png: bytes | None) -> None:
        self._logo = png
        self._picture.setVisible(png is not None)
        disable_because(self._remove, "There is no logo." * (png is None))
        if png:
            self._picture.setPixmap(
                QPixmap.fromImage(_within(QImage.fromData(png), QSize(130, 40)))
            )


class LetterheadSettings(LetterheadForm):
    """Edits the letterhead that new reports start with."""

    def __init__(self) -> None:
        super().__init__()
        self.show_review(Review(letterhead=usual_letterhead()))

    def save(self) -> None:
        remember_letterhead(changed(Review(), self.values()).letterhead)


def _read_logo(path: Path) -> bytes:
    """Any picture, as a PNG that is no larger than the report can use."""
    reader = QImageReader(str(path))
    reader.setAutoTransform(True)
    image = reader.read()
    if image.isNull():
        raise VillusError(f"{path.name} cannot be read as a picture. Choose a PNG or a JPEG.")
    file = QBuffer()
    file.open(QIODevice.OpenModeFlag.WriteOnly)
    _within(image, _LOGO_SIZE).save(file, "PNG")  # type: ignore[call-overload]
    return bytes(file.data().data())


def _within(image: QImage, size: QSize) -> QImage:
    return image.scaled(
        size.boundedTo(image.size()),
        Qt.AspectRatioMode.KeepAspectRatio,
        Qt.TransformationMode.SmoothTransformation,
    )


def usual_letterhead() -> Letterhead:
    kept = settings()
    logo = kept.value("letterhead/logo")
    return Letterhead(
        str(kept.value("letterhead/hospital", "")),
        bytes(logo.data()) or None if isinstance(logo, QByteArray) else None,
        "Letter" if kept.value("letterhead/paper") == "Letter" else "A4",
    )


def remember_letterhead(letterhead: Letterhead) -> None:
    kept = settings()
    kept.setValue("letterhead/hospital", letterhead.hospital)
    kept.setValue("letterhead/logo", QByteArray(letterhead.logo or b""))
    kept.setValue("letterhead/paper", letterhead.paper)
