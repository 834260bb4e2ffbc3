"""The questions that the workstation asks. Asking is kept apart from the edit that follows."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QPushButton,
    QRadioButton,
    QWidget,
)

from app.settings import settings
from app.widgets.controls import (
    ENTER_KEYS,
    SPACER,
    LayoutPart,
    column,
    label,
    named,
    pressed_key,
    row,
)
from app.widgets.typed import typed_text
from core.errors import VillusError


class Question(QDialog):
    """Opens over its parent without blocking the caller.

    An answer that raises ``VillusError`` is refused with the reason, and the question stays.
    """

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.heading = label(title, "heading")
        self.problem = label(role="warning", wrap=True)
        self.buttons: dict[str, QPushButton] = {}

    def ask(
        self,
        *body: LayoutPart,
        answers: dict[str, Callable[[], object] | None],
        default: str | None = None,
    ) -> None:
        """The last answer is the one that Enter gives, unless another is the ``default``."""
        default = default or list(answers)[-1]
        for words, callback in answers.items():
            button = self.buttons[words] = QPushButton(words, autoDefault=False)
            button.setDefault(words == default)
            button.setProperty("primary", words == default)
            button.clicked.connect(lambda _=False, callback=callback: self._answer(callback))
        foot = row(SPACER, *self.buttons.values(), gap=8)
        self.setLayout(column(self.heading, *body, self.problem, foot, gap=12, margins=18))
        self.problem.hide()
        self._default = self.buttons[default]
        for box in (*self.findChildren(QRadioButton), *self.findChildren(QCheckBox)):
            box.installEventFilter(self)
        width = max(self.sizeHint().width(), 440)
        self.setMinimumWidth(width)
        fit_height(self, width)
        self.open()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Enter answers from a tick box too. On GNOME it would only tick the box."""
        if pressed_key(event) in ENTER_KEYS:
            self._default.click()
            return True
        return super().eventFilter(watched, event)

    def _answer(self, callback: Callable[[], object] | None) -> None:
        try:
            if callback:
                callback()
        except VillusError as error:
            self.problem.setText(str(error))
            self.problem.show()
            fit_height(self)
        else:
            self.done(QDialog.DialogCode.Accepted if callback else QDialog.DialogCode.Rejected)


def fit_height(dialog: QWidget, width: int | None = None) -> None:
    """Make a dialog as tall as what it now shows, at its present width or at another."""
    if layout := dialog.layout():
        layout.activate()
    width = width or dialog.width()
    dialog.resize(width, max(dialog.heightForWidth(width), dialog.minimumSizeHint().height()))


def resize_within_screen(dialog: QWidget, size: QSize) -> None:
    """To this size, or to what leaves room for its frame and title bar."""
    dialog.resize(size.boundedTo(dialog.screen().availableSize() - QSize(40, 70)))


def tell(parent: QWidget, title: str, words: str) -> None:
    Question(parent, title).ask(label(words, wrap=True), answers={"Close": None})


def ask_text(
    parent: QWidget, title: str, words: str, then: Callable[[str], object], text: str = ""
) -> None:
    field = named(QLineEdit(text), title)
    Question(parent, title).ask(
        label(words, "muted", wrap=True),
        field,
        answers={"Cancel": None, "OK": lambda: then(typed_text(field.text()))},
    )
    field.selectAll()
    field.setFocus()


def ask_files(parent: QWidget, title: str, kinds: str = "", *, several: bool = False) -> list[Path]:
    if several:
        return _remembered(QFileDialog.getOpenFileNames(parent, title, _last_folder(), kinds)[0])
    return _remembered([QFileDialog.getOpenFileName(parent, title, _last_folder(), kinds)[0]])


def ask_folder(parent: QWidget, title: str) -> list[Path]:
    return _remembered([QFileDialog.getExistingDirectory(parent, title, _last_folder())])


def ask_where_to_save(parent: QWidget, title: str, name: str, kinds: str) -> list[Path]:
    suggested = str(Path(_last_folder()) / name)
    return _remembered([QFileDialog.getSaveFileName(parent, title, suggested, kinds)[0]])


def _last_folder() -> str:
    return str(settings().value("folder", str(Path.home())))


def _remembered(names: list[str]) -> list[Path]:
    paths = [Path(name) for name in names if name]
    if paths:
        settings().setValue("folder", str(paths[0].parent))
    return paths
