"""The editor's page for cleanliness, the Lewis score and CECDAI."""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton

from app.report.score_sheets import CecdaiSheet, LewisSheet
from app.widgets.controls import label, row
from app.widgets.fields import ChoiceBox, Form
from core.report import Case
from core.report.contents import Contents
from core.review import propose_cleanliness
from core.review.landmarks import TERTILES
from core.review.scores import CLEANLINESS_GRADES
from core.words import duration


class ScoresForm(Form):
    described = Signal(object)
    """The edit that gives a finding a fact which a score needs."""

    def __init__(self) -> None:
        super().__init__()
        self._proposal: Sequence[int | None] = ()
        self._transit = label(role="muted", wrap=True)
        self.add_heading("Transit")
        self.rows.addRow(self._transit)
        self._add_cleanliness()
        self.lewis, self.cecdai = LewisSheet(), CecdaiSheet()
        for key, sheet in (("scores.lewis", self.lewis), ("scores.cecdai", self.cecdai)):
            self.add_heading(sheet.caption)
            self.rows.addRow(sheet)
            self.tie(key, sheet.value, sheet.show_value, sheet.entered)
            sheet.described.connect(self.described)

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
            f"The analysis proposes {grades}. Only the grades chosen above are printed."
            if proposed
            else "No grades are proposed: that needs the tertiles and the default analysis."
        )
        self.lewis.show_proposal(case)
        self.cecdai.show_proposal(case)

    def _add_cleanliness(self) -> None:
        self.add_heading("Cleanliness (SB-CLEAR)")
        grades = [
            (f"{n}: {seen} of the mucosa seen", n) for n, seen in enumerate(CLEANLINESS_GRADES)
        ]
        self.cleanliness = [
            ChoiceBox(f"{third.capitalize()} tertile", [("Not graded", None), *grades])
            for third in TERTILES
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
