"""Form fields, each tied to one field of the review."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import date
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QPlainTextEdit, QWidget

from app.widgets.controls import column, label, set_options
from app.widgets.typed import typed_text
from core.errors import VillusError
from core.report.dates import day
from core.review import Review

Changes = dict[str, Any]
"""New values, by keys such as ``patient.name``."""


def value_at(review: Review, key: str) -> Any:
    part, name = key.split(".")
    return getattr(getattr(review, part), name)


def changed(review: Review, changes: Changes) -> Review:
    for key, value in changes.items():
        part, name = key.split(".")
        if value != value_at(review, key):
            review = replace(review, **{part: replace(getattr(review, part), **{name: value})})
    return review


class ChoiceBox(QComboBox):
    """A list whose items stand for any values, None among them."""

    def __init__(self, name: str, items: Iterable[tuple[str, Any]] = ()) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._items: list[tuple[str, Any]] = []
        self.offer(items)

    def offer(self, items: Iterable[tuple[str, Any]]) -> None:
        if (items := list(items)) != self._items:
            self._items = items
            set_options(self, (caption for caption, _ in items))

    def value(self) -> Any:
        return self._items[self.currentIndex()][1]

    def show_value(self, value: Any) -> None:
        values = [each for _, each in self._items]
        self.setCurrentIndex(values.index(value) if value in values else 0)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling the form must not change an answer that passes under the pointer."""
        event.ignore()


class TypedLine[Value](QWidget):
    """A line whose text is read when it is left. Refused text leaves ``value`` as it was."""

    accepted = Signal()
    """Typing has changed ``value``."""

    def __init__(
        self, name: str, parse: Callable[[str], Value], write: Callable[[Value], str]
    ) -> None:
        """``parse`` raises ``VillusError`` with the reason for refusing a text."""
        super().__init__()
        self.value: Value | None = None
        self._parse, self._write = parse, write
        self.line = QLineEdit()
        self.line.setAccessibleName(name)
        self.problem = label(role="warning", wrap=True)
        self.setLayout(column(self.line, self.problem, gap=2))
        self.setFocusProxy(self.line)
        self.problem.hide()
        self.line.editingFinished.connect(self.finish)

    def show_value(self, value: Value | None) -> None:
        self.value = value
        self.line.setText("" if value is None else self._write(value))
        self.problem.hide()

    def finish(self) -> str:
        """Take what has been typed. Gives the reason if it is refused."""
        before = self.value
        written = "" if before is None else self._write(before)
        try:
            self.show_value(
                before if self.line.text() == written else self._parse(self.line.text())
            )
        except VillusError as error:
            self.problem.setText(f"{error} It stays {written}." if written else str(error))
            self.problem.show()
            return str(error)
        if self.value != before:
            self.accepted.emit()
        return ""

    def check(self) -> None:
        """Take what has been typed, or raise ``VillusError`` with this line's name."""
        if reason := self.finish():
            raise VillusError(f"{self.line.accessibleName()}: {reason}")


class Form(QWidget):
    """Rows of fields. It shows a review and says what was typed, but changes nothing itself."""

    edited = Signal(str, object)
    """The key of a field, and its new value."""

    def __init__(self) -> None:
        super().__init__()
        self.rows = QFormLayout(self)
        self.rows.setContentsMargins(0, 0, 0, 0)
        self.rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._typed_lines: list[TypedLine[Any]] = []
        self._fields: dict[str, tuple[Callable[[], Any], Callable[[Any], None]]] = {}

    def show_review(self, review: Review) -> None:
        """A field that is right already is left alone, so that its cursor stays where it is."""
        blocked = self.blockSignals(True)
        for key, (read, show) in self._fields.items():
            if read() != (value := value_at(review, key)):
                show(value)
        self.blockSignals(blocked)

    def values(self) -> Changes:
        return {key: read() for key, (read, _) in self._fields.items()}

    def finish(self) -> None:
        """Take what is half typed, as if its field had been left."""
        for each in self._typed_lines:
            each.finish()

    def check(self) -> None:
        """As ``finish``, but raise ``VillusError`` if a field's text is refused."""
        for each in self._typed_lines:
            each.check()

    def tie(
        self, key: str, read: Callable[[], Any], show: Callable[[Any], None], *signals: Any
    ) -> None:
        self._fields[key] = read, show
        for signal in signals:
            signal.connect(lambda *_: self.edited.emit(key, read()))

    def add_heading(self, words: str) -> None:
        heading = label(words, "heading")
        heading.setContentsMargins(0, 10 if self.rows.rowCount() else 0, 0, 0)
        self.rows.addRow(heading)

    def add_row(self, caption: str, field: Any) -> None:
        words = label(caption, "muted")
        words.setMinimumWidth(96)
        self.rows.addRow(words, field)

    def add_line(self, key: str, caption: str) -> None:
        line = QLineEdit()
        line.setAccessibleName(caption)
        self.add_row(caption, line)
        self.tie(key, lambda: typed_text(line.text()), line.setText, line.textEdited)

    def add_usual(self, key: str, caption: str, usual: Iterable[str]) -> None:
        """A line that offers the usual answers, and takes any other."""
        box = ChoiceBox(caption, [(each, each) for each in usual])
        box.setEditable(True)
        box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        box.setCurrentIndex(-1)
        self.add_row(caption, box)
        self.tie(key, lambda: typed_text(box.currentText()), box.setEditText, box.editTextChanged)

    def add_choice(
        self, key: str, caption: str, items: Iterable[tuple[str, Any]] = ()
    ) -> ChoiceBox:
        box = ChoiceBox(caption, items)
        self.add_row(caption, box)
        self.tie(key, box.value, box.show_value, box.activated)
        return box

    def add_date(self, key: str, caption: str, parse: Callable[[str], date | None]) -> None:
        field = TypedLine(caption, parse, lambda when: day(when) if when else "")
        field.line.setPlaceholderText("day month year")
        self._typed_lines.append(field)
        self.add_row(caption, field)
        self.tie(key, lambda: field.value, field.show_value, field.accepted)


def paragraphs(name: str) -> QPlainTextEdit:
    text = QPlainTextEdit(tabChangesFocus=True)
    text.setAccessibleName(name)
    return text
