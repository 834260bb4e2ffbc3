"""The forms of the Lewis score and CECDAI, each with the score that the findings propose."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QCheckBox, QGridLayout, QPushButton, QWidget

from app.report.missing_facts import MissingFacts
from app.widgets.controls import SPACER, column, disable_because, label, row
from app.widgets.fields import ChoiceBox
from core.report import Case
from core.review import Cecdai, CecdaiHalf, Lewis, LewisRow, Proposal
from core.review.landmarks import TERTILES
from core.review.scores import CECDAI_GRADES, LEWIS_WEIGHTS

_LEWIS_TITLES = {
    "villi": ("Appearance", "Extent", "Pattern"),
    "ulcer": ("Number", "Extent", "Circumference"),
    "stenosis": ("Number", "Ulceration", "Passage"),
}
Answers = dict[str, ChoiceBox]
"""One row of a form: a list for each field of its value."""


class ScoreSheet[Score: (Lewis, Cecdai)](QWidget):
    """A score that is None, and is not printed, until it is accepted or its box is ticked."""

    entered = Signal()
    described = Signal(object)
    """The edit that gives a finding a fact which the score needs."""

    def __init__(self, caption: str, table: _Table) -> None:
        super().__init__()
        self.caption, self._table = caption, table
        self._score: Score | None = None
        self._proposal: Proposal[Score] | None = None
        self.used = QCheckBox(f"Report the {caption}")
        self._total = label(role="key")
        self._proposed, self._working = label(wrap=True), label(role="small", wrap=True)
        self.accept = QPushButton("Accept", autoDefault=False)
        self.accept.setAccessibleName(f"Accept the proposed {caption}")
        self._stale = label("Out of date: the findings have changed since.", "warning", wrap=True)
        self.keep = QPushButton("It still holds", autoDefault=False)
        self.facts = MissingFacts(after=self.keep)
        self.facts.answered.connect(self.described)
        self.setLayout(
            column(
                row(self._proposed, self.accept, grow=self._proposed),
                self._working,
                row(self.used, SPACER, self._total),
                row(self._stale, self.keep, grow=self._stale),
                self.facts,
                table,
            )
        )
        self.used.clicked.connect(self._tick)
        self.accept.clicked.connect(lambda: self._tick(True))
        self.keep.clicked.connect(lambda: self._enter(self._score))
        for box in (box for answers in table.answers for box in answers.values()):
            box.activated.connect(lambda: self._enter(self._read()))
        self.show_value(None)

    def value(self) -> Score | None:
        return self._score

    def show_value(self, score: Score | None) -> None:
        self._score = score
        self.used.setChecked(score is not None)
        self._table.setVisible(score is not None)
        self._total.setText(self._in_words(score) if score else "")
        rows = self._rows(score) if score else ()
        for answers, part in zip(self._table.answers, rows, strict=False):
            for field, box in answers.items():
                box.show_value(getattr(part, field))
        self._compare()

    def show_proposal(self, case: Case) -> None:
        proposal: Proposal[Score] = case.proposals[self.caption]
        self._proposal = proposal
        self.facts.ask_for(case, proposal.unanswered if self._score else ())
        form = proposal.form
        self._proposed.setText(f"The findings give {self._in_words(form)}." if form else "")
        assumed: list[str] = (
            ["Where a fact is missing, the mildest is assumed."] if proposal.unanswered else []
        )
        self._working.setText("\n".join([*proposal.working, *assumed]))
        self._fit_working()
        self._compare()

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._fit_working()

    def _fit_working(self) -> None:
        """Make room for the working's wrapped lines, which a form's layout would squeeze."""
        self._working.setMinimumHeight(0)
        self._working.setMinimumHeight(self._working.heightForWidth(self.width()))

    def _read(self) -> Score:
        """The score that the lists show."""
        raise NotImplementedError

    def _rows(self, score: Score) -> Sequence[object]:
        raise NotImplementedError

    def _in_words(self, score: Score) -> str:
        raise NotImplementedError

    def _compare(self) -> None:
        score, proposal = self._score, self._proposal
        form = proposal.form if proposal else None
        stale = bool(score and proposal and score.basis not in ("", proposal.basis))
        self._stale.setVisible(stale)
        self.keep.setVisible(stale)
        self._proposed.setVisible(form is not None)
        self.accept.setVisible(form is not None)
        accepted = form and score and not stale and self._rows(form) == self._rows(score)
        self.accept.setText("Accepted" if accepted else "Accept")

    def _tick(self, used: bool) -> None:
        proposed = self._proposal.form if self._proposal else None
        self._enter(proposed or self._read() if used else None)

    def _enter(self, score: Score | None) -> None:
        basis = self._proposal.basis if self._proposal else ""
        self.show_value(replace(score, basis=basis) if score else None)
        self.entered.emit()


class LewisSheet(ScoreSheet[Lewis]):
    def __init__(self) -> None:
        table = _Table()
        for part, weights in LEWIS_WEIGHTS.items():
            table.add_titles(part.capitalize(), _LEWIS_TITLES[part])
            options = {
                field: [
                    (f"{weight}: {words.removesuffix(' of the circumference')}", weight)
                    for words, weight in choices.items()
                ]
                for field, choices in weights.items()
            }
            for place in ["Study"] if part == "stenosis" else map(str.capitalize, TERTILES):
                answers = table.add_answers(place, options)
                answers["number"].currentIndexChanged.connect(partial(_ask_details, answers))
                _ask_details(answers, 0)
        super().__init__("Lewis score", table)

    def _read(self) -> Lewis:
        rows = [LewisRow(**each) if each["number"] else LewisRow() for each in self._table.values()]
        return Lewis((rows[0], rows[1], rows[2]), (rows[3], rows[4], rows[5]), rows[6])

    def _rows(self, score: Lewis) -> Sequence[object]:
        return (*score.villi, *score.ulcer, score.stenosis)

    def _in_words(self, score: Lewis) -> str:
        return f"{score.score:,} ({score.severity})"


class CecdaiSheet(ScoreSheet[Cecdai]):
    def __init__(self) -> None:
        table = _Table()
        table.add_titles("", CECDAI_GRADES)
        options = {
            field: [(f"{grade}: {words}", grade) for grade, words in enumerate(grades)]
            for field, grades in CECDAI_GRADES.items()
        }
        for half in ("Proximal", "Distal"):
            table.add_answers(half, options)
        table.widen(1)
        super().__init__("CECDAI", table)

    def _read(self) -> Cecdai:
        proximal, distal = self._table.values()
        return Cecdai(CecdaiHalf(**proximal), CecdaiHalf(**distal))

    def _rows(self, score: Cecdai) -> Sequence[object]:
        return score.proximal, score.distal

    def _in_words(self, score: Cecdai) -> str:
        return f"{score.score} of 36"


class _Table(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.answers: list[Answers] = []
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(6)
        self._title = ""

    def values(self) -> list[dict[str, Any]]:
        return [{field: box.value() for field, box in each.items()} for each in self.answers]

    def add_titles(self, title: str, columns: Iterable[str]) -> None:
        self._title = title
        self._add_row(label(title), [label(each.capitalize(), "small") for each in columns])

    def add_answers(self, caption: str, options: dict[str, list[tuple[str, int]]]) -> Answers:
        answers = {
            field: ChoiceBox(f"{self._title} {caption} {field}".strip(), items)
            for field, items in options.items()
        }
        self._add_row(label(caption, "muted"), answers.values())
        self.answers.append(answers)
        return answers

    def widen(self, place: int) -> None:
        self._grid.setColumnStretch(place, 14)

    def _add_row(self, first: QWidget, others: Iterable[QWidget]) -> None:
        line = self._grid.rowCount()
        for place, widget in enumerate([first, *others]):
            self._grid.addWidget(widget, line, place)
            self._grid.setColumnStretch(place, 10 * (place > 0))


def _ask_details(answers: Answers, number: int) -> None:
    """Enable a row's extent and descriptor only if its number is not 0."""
    for field in ("extent", "descriptor"):
        disable_because(answers[field], "" if number else "This row has nothing to describe.")
