"""The unit's own signed findings of one type, beside the picture that the reader is judging."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QGridLayout, QWidget

from app.jobs import Job
from app.widgets.controls import SPACER, ElidedLine, column, label, row
from app.widgets.dialogs import Question
from app.workstation.drawing.previews import FixedPicture
from app.workstation.state.display import to_image
from app.workstation.state.session import Session
from core.arrays import Pixels
from core.records import signed_examples
from core.report.overlay import overlay, strokes
from core.study import FieldOfView
from core.study.layout import find_layout, is_filled
from core.study.rim import find_field
from core.words import joined

COLUMNS, ROWS = 4, 2
SIDE = 190


class Atlas(Question):
    def __init__(self, parent: QWidget, session: Session, kind: str, own: QImage | None) -> None:
        super().__init__(parent, f"Atlas: {kind}")
        self.examples: list[FixedPicture] = []
        self._grid = QGridLayout()
        self._grid.setAlignment(Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignLeft)
        self.outcome = label("Looking through the signed reports…", "muted", wrap=True)
        sheet = QWidget()
        sheet.setFixedSize(COLUMNS * (SIDE + 6), ROWS * (SIDE + 26) + 26)
        sheet.setLayout(column(self.outcome, self._grid, SPACER))
        Job(
            partial(_examples, kind, session.study.fingerprint),
            owner=self,
            on_progress=self._add,
            on_done=self._finish,
            on_failure=self.outcome.setText,
        )
        shown = column(label("This study", "muted"), FixedPicture(own, 340, "This study"), SPACER)
        self.ask(row(shown, sheet, gap=18), answers={"Close": None})

    def _add(self, example: tuple[QImage, str]) -> None:
        image, facts = example
        picture, caption = FixedPicture(image, SIDE, facts or "An example"), ElidedLine("small")
        caption.setText(facts)
        caption.setFixedWidth(SIDE)
        self._grid.addLayout(column(picture, caption, gap=2), *divmod(len(self.examples), COLUMNS))
        self.examples.append(picture)

    def _finish(self, _last: object) -> None:
        self.outcome.setText(
            "From this unit’s signed reports, the latest first"
            if self.examples
            else "No signed report has such a finding yet. The atlas grows as the unit signs."
        )


def _examples(kind: str, apart_from: str) -> Iterator[tuple[QImage, str]]:
    for finding, pixels in signed_examples(kind, apart_from=apart_from, most=COLUMNS * ROWS):
        # Only the field is shown: the margin would show another patient's name.
        for field in _fields_in(pixels)[finding.camera : finding.camera + 1]:
            marked = overlay(pixels, strokes(pixels.shape, marks=finding.marks))
            facts = joined(finding.bleeding_potential, *(answer for _, answer in finding.facts))
            yield to_image(field.view(marked, 2 * SIDE)), facts


def _fields_in(pixels: Pixels) -> tuple[FieldOfView, ...]:
    ordinary = find_field(pixels)
    layout = None if is_filled([pixels]) else find_layout([pixels], ordinary)
    return layout.fields if layout else (ordinary,)
