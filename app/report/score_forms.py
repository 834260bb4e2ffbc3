"""The editor's page for cleanliness, the Lewis score and CECDAI."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QCheckBox, QGridLayout, QLabel, QPushButton, QWidget

from app.widgets.controls import STRETCH, label, row
from app.widgets.fields import Choice, Form
from core.report import Case
from core.report.contents import Contents
from core.report.wording import ORDINALS
from core.review import Cecdai, CecdaiHalf, Lewis, LewisRow, Review, propose_cleanliness
from core.review.scores import CECDAI_GRADES, CLEANLINESS_GRADES, LEWIS_WEIGHTS
from core.words import duration

Answers = dict[str, Choice]
"""One row of a form: a list for each field of its value."""


class ScoresForm(Form):
    def __init__(self) -> None:
        super().__init__()
        self._proposal: Sequence[int | None] = ()
        self._transit = label(role="muted", wrap=True)
        self.add_heading("Transit")
        self.rows.addRow(self._transit)
        self._add_cleanliness()
        self._add_lewis()
        self._add_cecdai()

    def show_contents(self, case: Case, contents: Contents) -> None:
        journey, tertiles = contents.journey, case.transit.tertiles
        times = {"Gastric": journey.gastric_s, "Small bowel": journey.small_bowel_s}
        known = [f"{name}: {duration(time)}" for name, time in times.items() if time is not None]
        lacking = "Transit times need the landmarks and a study time. Set them in the window."
        self._transit.setText(" · ".join(known) or lacking)
        self._proposal = (
            propose_cleanliness(case.analysis, tertiles) if case.analysis and tertiles else ()
        )
        proposed = any(grade is not None for grade in self._proposal)
        self.confirm.setVisible(proposed)
        grades = ", ".join("none" if grade is None else str(grade) for grade in self._proposal)
        self._proposed.setText(
            f"The analysis proposes {grades}. Nothing is printed until you confirm or choose."
            if proposed
            else "No grades are proposed: that needs the tertiles and the default analysis."
        )

    def show_review(self, review: Review) -> None:
        super().show_review(review)
        lewis, cecdai = review.scores.lewis, review.scores.cecdai
        self._lewis_total.setText(f"{lewis.score:,}: {lewis.severity}" if lewis else "")
        self._cecdai_total.setText(f"{cecdai.score} of 36" if cecdai else "")

    def _add_cleanliness(self) -> None:
        self.add_heading("Cleanliness (SB-CLEAR)")
        grades = [
            (f"{n}: {seen} of the mucosa seen", n) for n, seen in enumerate(CLEANLINESS_GRADES)
        ]
        self.cleanliness = [
            Choice(f"{third.capitalize()} tertile", [("Not graded", None), *grades])
            for third in ORDINALS
        ]
        for box in self.cleanliness:
            self.add_row(box.accessibleName(), box)
        self._proposed = label(role="small", wrap=True)
        self.confirm = QPushButton("Confirm these", autoDefault=False)
        self.confirm.clicked.connect(self._take_proposal)
        self.rows.addRow(row(self._proposed, self.confirm, grow=self._proposed))
        self.tie(
            "scores.cleanliness",
            lambda: tuple(box.value() for box in self.cleanliness),
            self._show_grades,
            self.confirm.clicked,
            *(box.activated for box in self.cleanliness),
        )

    def _show_grades(self, grades: Iterable[int | None]) -> None:
        for box, grade in zip(self.cleanliness, grades, strict=True):
            box.show_value(grade)

    def _take_proposal(self) -> None:
        for box, grade in zip(self.cleanliness, self._proposal, strict=True):
            if grade is not None:
                box.show_value(grade)

    def _add_lewis(self) -> None:
        table = _Table()
        answers = []
        for part, weights in LEWIS_WEIGHTS.items():
            whole = part == "stenosis"
            table.add_titles(
                part.capitalize(), ("Number", "Ulceration", "Passage") if whole else weights
            )
            options = {
                field: [(f"{weight}: {words}", weight) for words, weight in choices.items()]
                for field, choices in weights.items()
            }
            places = ["Study"] if whole else [third.capitalize() for third in ORDINALS]
            answers += [table.add_answers(place, options) for place in places]

        for each in answers:
            each["number"].currentIndexChanged.connect(partial(_ask_details, each))
            _ask_details(each, 0)

        def read() -> Lewis:
            rows = [LewisRow(**_values(a)) if a["number"].value() else LewisRow() for a in answers]
            return Lewis((rows[0], rows[1], rows[2]), (rows[3], rows[4], rows[5]), rows[6])

        def parts(lewis: Lewis) -> Sequence[LewisRow]:
            return (*lewis.villi, *lewis.ulcer, lewis.stenosis)

        self.lewis, self._lewis_total = self._add_optional(
            "lewis", "Lewis score", table, read, parts
        )

    def _add_cecdai(self) -> None:
        table = _Table()
        table.add_titles("", CECDAI_GRADES)
        options = {
            field: [(f"{grade}: {words}", grade) for grade, words in enumerate(grades)]
            for field, grades in CECDAI_GRADES.items()
        }
        answers = [table.add_answers(half, options) for half in ("Proximal", "Distal")]
        self.cecdai, self._cecdai_total = self._add_optional(
            "cecdai",
            "CECDAI",
            table,
            lambda: Cecdai(*(CecdaiHalf(**_values(each)) for each in answers)),
            lambda cecdai: (cecdai.proximal, cecdai.distal),
        )

    def _add_optional(
        self,
        name: str,
        caption: str,
        table: _Table,
        read: Callable[[], object],
        parts: Callable[[Any], Sequence[object]],
    ) -> tuple[QCheckBox, QLabel]:
        """A form that is None, and is not printed, until its box is ticked."""
        used, total = QCheckBox(f"Report the {caption}"), label(role="key")
        self.add_heading(caption)
        self.rows.addRow(row(used, STRETCH, total))
        self.rows.addRow(table)
        table.hide()
        used.toggled.connect(table.setVisible)

        def show(form: Any) -> None:
            used.setChecked(form is not None)
            for answers, part in zip(table.answers, parts(form) if form else (), strict=False):
                for field, box in answers.items():
                    box.show_value(getattr(part, field))

        boxes = (box.activated for answers in table.answers for box in answers.values())
        self.tie(
            f"scores.{name}",
            lambda: read() if used.isChecked() else None,
            show,
            used.clicked,
            *boxes,
        )
        return used, total


class _Table(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.answers: list[Answers] = []
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(6)
        self._title = ""

    def add_titles(self, title: str, columns: Iterable[str]) -> None:
        self._title = title
        self._add_row(label(title), [label(each.capitalize(), "small") for each in columns])

    def add_answers(self, caption: str, options: dict[str, list[tuple[str, int]]]) -> Answers:
        answers = {
            field: Choice(f"{self._title} {caption} {field}".strip(), items)
            for field, items in options.items()
        }
        self._add_row(label(caption, "muted"), answers.values())
        self.answers.append(answers)
        return answers

    def _add_row(self, first: QWidget, others: Iterable[QWidget]) -> None:
        line = self._grid.rowCount()
        for place, widget in enumerate([first, *others]):
            self._grid.addWidget(widget, line, place)
            self._grid.setColumnStretch(place, int(place > 0))


def _ask_details(answers: Answers, number: int) -> None:
    """Where there is nothing, there is no extent to give."""
    answers["extent"].setEnabled(number > 0)
    answers["descriptor"].setEnabled(number > 0)


def _values(answers: Answers) -> dict[str, Any]:
    return {field: box.value() for field, box in answers.items()}
