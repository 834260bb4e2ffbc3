"""Asks for the facts of findings that a proposed score needs and nobody has given."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QWidget

from app.widgets.controls import label
from app.widgets.fields import ChoiceBox
from core.report import Case
from core.report.reported_findings import numbered
from core.review import FactQuestion, Finding, Review

_MOST = 8
"""How many wait for an answer at a time."""


class MissingFacts(QWidget):
    """Asks for the facts that a score had to assume. Answered ones stay, to be corrected."""

    answered = Signal(object)
    """The edit that enters an answer."""

    def __init__(self, after: QWidget) -> None:
        """``after`` is the control from which Tab leads to the first question."""
        super().__init__()
        self._last = after
        self._rows = QFormLayout(self)
        self._rows.setContentsMargins(0, 4, 0, 8)
        self._rows.addRow(label("Facts that the proposal lacks"))
        self.boxes: dict[tuple[str, FactQuestion], ChoiceBox] = {}
        self.hide()

    def ask_for(self, case: Case, missing: Iterable[tuple[Finding, FactQuestion]]) -> None:
        wanted = list(dict.fromkeys((finding.id, question) for finding, question in missing))
        for key in wanted[:_MOST]:
            if key not in self.boxes:
                self._add(*key)
        groups = enumerate(numbered(case.review.findings), 1)
        findings = {each.id: (number, each) for number, group in groups for each in group}
        for place, ((id, question), box) in enumerate(self.boxes.items(), 1):
            self._rows.setRowVisible(place, id in findings)
            if id in findings:
                number, finding = findings[id]
                caption = f"{number}. {finding.type}: {question.name.lower()}"
                self._rows.labelForField(box).setProperty("text", caption)
                box.setAccessibleName(caption)
                box.show_value(finding.answer(question))
        self.setVisible(bool(self.boxes))

    def _add(self, id: str, question: FactQuestion) -> None:
        box = ChoiceBox("", [("Not given", None), *((each, each) for each in question.answers)])
        box.activated.connect(
            lambda: self.answered.emit(partial(_answered, id, question, box.value()))
        )
        self.boxes[id, question] = box
        self._rows.addRow(label(role="muted"), box)
        self.setTabOrder(self._last, box)
        self._last = box


def _answered(id: str, question: FactQuestion, answer: str | None, review: Review) -> Review:
    return review.with_finding(review.finding(id).with_answer(question, answer))
