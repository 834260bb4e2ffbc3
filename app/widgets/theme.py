"""The workstation's look: dark, for a dim room, so that the picture is the brightest thing."""

from functools import cache
from string import Template

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtGui import QColor, QFont, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from resources import FOLDER

ICONS = FOLDER / "icons"

BLACK = "#000000"
GROUND = "#0f1215"
PANEL = "#171b20"
RAISED = "#222830"
LINE = "#262c34"
EDGE = "#343c46"
FAINT = "#66717e"
MUTED = "#9aa5b1"
TEXT = "#e3e8ed"
ACCENT = "#5fd4c8"
ACCENT_GROUND = "#1c7a74"
CHOSEN = "#1d3b40"
WARNING = "#f2c272"
WARNING_GROUND = "#382d18"
ALARM = "#ff7b72"
OUTSIDE = "#a48be0"
"""Frames that were filmed outside the body."""
FOUND = "#7fe093"
"""What a person has confirmed or captured."""
FOUND_GROUND = "#16301f"

_STYLE_COLOURS = {
    "found": FOUND,
    "found_ground": FOUND_GROUND,
    "ground": GROUND,
    "panel": PANEL,
    "raised": RAISED,
    "line": LINE,
    "edge": EDGE,
    "faint": FAINT,
    "muted": MUTED,
    "text": TEXT,
    "accent": ACCENT,
    "accent_ground": ACCENT_GROUND,
    "chosen": CHOSEN,
    "warning": WARNING,
    "warning_ground": WARNING_GROUND,
}


def apply_theme(application: QApplication) -> None:
    role = QPalette.ColorRole
    palette = QPalette(QColor(RAISED), QColor(PANEL))
    for roles, colour in (
        ((role.WindowText, role.Text, role.ButtonText, role.HighlightedText), TEXT),
        ((role.Base,), GROUND),
        ((role.Highlight,), ACCENT_GROUND),
        ((role.Link, role.Accent), ACCENT),
        ((role.PlaceholderText,), FAINT),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(FAINT))

    application.setStyle("Fusion")
    # On Windows and macOS this also darkens the title bars.
    application.styleHints().setColorScheme(Qt.ColorScheme.Dark)
    application.setPalette(palette)
    application.setFont(font())
    application.setWindowIcon(QIcon(str(ICONS / "villus.svg")))
    sheet = Template((FOLDER / "style" / "dark.qss").read_text(encoding="utf-8"))
    application.setStyleSheet(sheet.substitute(_STYLE_COLOURS, icons=ICONS.as_posix()))


@cache
def font(pixels: int = 13, *, bold: bool = False) -> QFont:
    face = QFont(["Segoe UI", "Noto Sans", QApplication.font().family()])
    face.setPixelSize(pixels)
    face.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    # Figures of one width keep a running frame number from jittering.
    face.setFeature(QFont.Tag("tnum"), 1)
    return face


@cache
def icon(name: str, colour: str = TEXT) -> QIcon:
    """One of the shipped line drawings, in a colour, large enough for any display scale."""
    drawing = (ICONS / f"{name}.svg").read_text(encoding="utf-8")
    result = QIcon()
    for mode, ink in ((QIcon.Mode.Normal, colour), (QIcon.Mode.Disabled, FAINT)):
        pixmap = QPixmap(QSize(96, 96))
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            QSvgRenderer(QByteArray(drawing.replace("currentColor", ink).encode())).render(painter)
        result.addPixmap(pixmap, mode)
    return result
