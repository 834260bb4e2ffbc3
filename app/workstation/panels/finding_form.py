"""The fields of one finding. Each is saved as it is left."""

from dataclasses import replace
from itertools import zip_longest
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QComboBox, QPlainTextEdit, QWidget

from app.widgets import theme
from app.widgets.controls import (
    ENTER_KEYS,
    ElidedLine,
    choice,
    column,
    disable_because,
    grid,
    label,
    named,
    set_options,
)
from app.widgets.typed import typed_text
from app.workstation.actions import Actions
from app.workstation.panels.finding_pictures import FindingPictures
from app.workstation.state import marking
from app.workstation.state.session import Session
from core.report.dates import day
from core.review import FINDING_TYPES, BleedingPotential, Finding, Overruled, questions_for
from core.review.questions import FactQuestion
from core.spans import union
from core.words import joined

_POTENTIALS = {
    "P0, P1 or P2?": None,
    "P0 · none": BleedingPotential.P0,
    "P1 · uncertain": BleedingPotential.P1,
    "P2 · high": BleedingPotential.P2,
}
MOST_FACTS = 5
TYPING_PAUSE_MS = 1500


class FindingForm(QWidget):
    finished = Signal()
    """The reader has done typing, and the keys can go back to reading."""

    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__()
        self._session = session
        self._finding: Finding | None = None
        self.where, self.who = ElidedLine("small"), ElidedLine("small")
        self.type = _type_box()
        self.potential = choice("Bleeding potential", _POTENTIALS)
        self.facts = [choice("Fact", ()) for _ in range(MOST_FACTS)]
        self._questions: tuple[FactQuestion, ...] = ()
        self.note = named(QPlainTextEdit(tabChangesFocus=True), "Note")
        self.note.setPlaceholderText("Note")
        self.note.setMinimumHeight(30)
        self.note.setMaximumHeight(150)
        self.pictures = FindingPictures(session, actions)
        self.history = label(role="warning", wrap=True)
        self.history.hide()
        fields = column(
            *(self.history, self.type, grid([self.potential, *self.facts], 2), self.note),
            column(self.where, self.who, gap=0),
            self.pictures,
            gap=4,
            margins=(10, 6, 10, 4),
            grow=self.note,
        )
        fields.addStretch()
        self.setLayout(fields)
        self.setStyleSheet(f"QComboBox:disabled {{ color: {theme.MUTED} }}")  # signed, and legible

        self._pause = QTimer(self, singleShot=True, interval=TYPING_PAUSE_MS)
        self._pause.timeout.connect(self.commit)
        self.note.textChanged.connect(self._pause.start)
        self.note.installEventFilter(self)
        self.type.installEventFilter(self)
        for box in (self.potential, *self.facts):
            box.installEventFilter(self)
            box.activated.connect(self.commit)
        self.type.activated.connect(self._type_chosen)
        self.type.lineEdit().returnPressed.connect(self._type_chosen)  # type: ignore[union-attr]
        session.leaving.connect(self.commit)
        self.show_finding(None)

    def begin_typing(self) -> None:
        self.type.setFocus()
        self.type.lineEdit().selectAll()  # type: ignore[union-attr]

    def show_finding(self, finding: Finding | None, *, overruled: Overruled | None = None) -> None:
        """Fill the form. A field that is being typed in is kept, unless the finding is another."""
        shown = self._finding
        other = overruled or not (finding and shown and finding.id == shown.id)
        if other:
            self.commit()
        self._finding = None if overruled else finding
        absent = "" if self._finding else "Choose a finding that stands first."
        reason = self._session.review.locked or absent
        self.note.setEnabled(finding is not None)
        self.note.setReadOnly(bool(reason))
        self.pictures.show_finding(self._finding)
        self.history.setText(_history(overruled) if overruled else "")
        self.history.setVisible(overruled is not None)
        if other or not self.type.hasFocus():
            self.type.setEditText(finding.type if finding else "")
        if other or not self.note.hasFocus():
            self.note.setPlainText(finding.note if finding else "")
        grade = finding.bleeding_potential if finding else None
        self.potential.setCurrentIndex(list(_POTENTIALS.values()).index(grade))
        self._show_facts(finding)
        for box in (self.type, self.potential, *self.facts):
            disable_because(box, reason)
        self.where.setText(self._where(finding) if finding else "")
        self.who.setText(
            joined(finding.reader.caption, f"{day(finding.time)}, {finding.time:%H:%M}")
            if finding
            else ""
        )

    def commit(self) -> None:
        if not (finding := self._finding):
            return
        kind = typed_text(self.type.currentText()) or finding.type
        typed: dict[str, Any] = {
            "note": self.note.toPlainText(),
            "bleeding_potential": _POTENTIALS[self.potential.currentText()],
        }
        changes = {name: new for name, new in typed.items() if new != getattr(finding, name)}
        chosen = zip(self._questions, self.facts, strict=False)
        given = {asked: box.currentText() if box.currentIndex() else None for asked, box in chosen}
        answers = {asked: new for asked, new in given.items() if new != _answer(finding, asked)}

        def change(found: Finding) -> Finding:
            """Apply only the fields changed here, so that another reader's changes stay."""
            for asked, answer in answers.items():
                found = found.with_answer(asked, answer)
            return replace(found if kind == finding.type else found.retyped(kind), **changes)

        if (changed := change(finding)) != finding:
            self._finding = changed
            self._show_facts(changed)
            marking.change_finding(self._session, finding, "Edit finding", change)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut:
            self.commit()
        if not (isinstance(event, QKeyEvent) and isinstance(watched, QComboBox)):
            return False
        # Typing “P2” picks that grade, and must not be taken for two commands.
        entering = event.key() in ENTER_KEYS
        commanding = Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.ControlModifier
        typing = event.text().isalnum() and not event.modifiers() & commanding
        if event.type() == QEvent.Type.ShortcutOverride and (entering or typing):
            event.accept()
            return True
        if event.type() == QEvent.Type.KeyPress and entering and watched is not self.type:
            self.finished.emit()
            return True  # or on GNOME it also opens the list
        return False

    def _show_facts(self, finding: Finding | None) -> None:
        questions = questions_for(finding.type)[:MOST_FACTS] if finding else ()
        for box, asked in zip_longest(self.facts, questions):
            box.setVisible(asked is not None)
            if finding and asked:
                if questions != self._questions:
                    set_options(box, (f"{asked.name}?", *asked.answers))
                    box.setAccessibleName(asked.name)
                    box.setToolTip(asked.name)
                box.setCurrentIndex(max(box.findText(finding.answer(asked) or ""), 0))
        self._questions = questions

    def _type_chosen(self) -> None:
        self.commit()
        if self.type.hasFocus():  # Tab chooses too, and must go on to the next field
            self.finished.emit()

    def _where(self, finding: Finding) -> str:
        first, last = finding.start + 1, finding.stop
        index = self._session.transit.transit_index(finding.picture)
        sightings = len(union((each.start, each.stop) for each in finding.stretches))
        return joined(
            f"Frame {first:,}" if first == last else f"Frames {first:,}–{last:,}",
            f"{sightings:,} sightings" if sightings > 1 else "",
            self._session.name_camera(finding.camera),
            None if index is None else f"transit index {index:.2f}",
        )


def _answer(finding: Finding, asked: FactQuestion) -> str | None:
    """A finding's answer; None if it has none, or one that the form does not offer."""
    return answer if (answer := finding.answer(asked)) in asked.answers else None


def _history(each: Overruled) -> str:
    return (
        f"{each.reader.caption} entered “{each.said}”. {each.by.caption} overruled that on "
        f"{day(each.time)}: {each.outcome.lower()}."
    )


def _type_box() -> QComboBox:
    """The CEST headings with their common findings; anything else may be typed."""
    box = choice("Type of finding", ())
    box.setEditable(True)
    box.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
    box.setMaxVisibleItems(24)
    for heading, types in FINDING_TYPES.items():
        box.addItem(heading)
        box.setItemData(box.count() - 1, theme.font(bold=True), Qt.ItemDataRole.FontRole)
        box.setItemData(box.count() - 1, QColor(theme.ACCENT), Qt.ItemDataRole.ForegroundRole)
        box.addItems(types)
    return box
