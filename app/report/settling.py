"""What must be settled before signing: conflicts between readers, and findings with no type."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QButtonGroup, QComboBox, QRadioButton, QWidget

from app.report.scrolling import scrolling
from app.report.thumbnails import picture_label, thumbnail
from app.widgets.controls import SPACER, LayoutPart, choice, column, label, row
from app.widgets.dialogs import Question
from app.widgets.typed import typed_text
from core.errors import VillusError
from core.report import Case
from core.report.dates import instant
from core.review import FINDING_TYPES, Conflict, Edit, Finding, Review, conflicts, is_unnamed

_SIDE = 120
_MOST = 20
"""How many are asked about at a time."""


@dataclass(frozen=True)
class Unsettled:
    conflicts: list[Conflict]
    unnamed: list[tuple[Finding, str]]
    """Each with its time or frame."""
    pictures: dict[tuple[int, int], QImage]
    """By frame and camera."""


def unsettled(case: Case) -> Unsettled | None:
    """The conflicts, or else the findings with no type, that stand in the way of signing.

    It reads pictures, so call it off the window's thread.
    """
    disputes = conflicts(case.review)[:_MOST]
    findings = [] if disputes else [f for f in case.review.findings if is_unnamed(f.type)][:_MOST]
    if not (disputes or findings):
        return None
    places = {(s.index, 0) for each in disputes for s in each.sides if s.index is not None}
    places |= {(each.picture, each.camera) for each in findings}
    return Unsettled(
        disputes,
        [(each, case.clock.describe(each.picture)) for each in findings],
        {place: thumbnail(case.frame(*place), _SIDE) for place in sorted(places)},
    )


class SettleQuestion(Question):
    def __init__(self, parent: QWidget, left: Unsettled, then: Callable[[Edit], object]) -> None:
        super().__init__(
            parent, "Two readers disagree" if left.conflicts else "Name these findings"
        )
        self._left, self._then = left, then
        self.sides: list[QButtonGroup] = []
        self.types: list[QComboBox] = []
        parts = [part for conflict in left.conflicts for part in self._conflict(conflict)]
        parts += [self._finding(*each) for each in left.unnamed]
        words = (
            "Choose what the report should say. The other entry stays in the record."
            if left.conflicts
            else "A report cannot be signed while a finding has no type."
        )
        self.ask(
            label(words, "muted", wrap=True),
            scrolling(column(*parts, SPACER), 460),
            answers={"Cancel": None, "Continue": self._settle},
        )

    def _conflict(self, conflict: Conflict) -> list[LayoutPart]:
        group = QButtonGroup(self)
        self.sides.append(group)
        parts: list[LayoutPart] = [label(conflict.caption, "key", wrap=True)]
        for place, side in enumerate(conflict.sides):
            who = QRadioButton(f"{side.reader.caption}, {instant(side.time)}".replace("&", "&&"))
            who.setAccessibleDescription(side.text)
            group.addButton(who, place)
            words = column(who, label(side.text, wrap=True), SPACER, gap=2)
            image = None if side.index is None else self._left.pictures[side.index, 0]
            pictures = [] if image is None else [picture_label(image, side.text)]
            parts.append(row(words, *pictures, grow=words))
        return [*parts, 8]

    def _finding(self, finding: Finding, when: str) -> LayoutPart:
        names = sorted(name for listed in FINDING_TYPES.values() for name in listed)
        kind = choice(f"Type of the finding at {when}", names)
        kind.setEditable(True)
        kind.setCurrentIndex(-1)
        self.types.append(kind)
        words = column(label(f"At {when}"), kind, label(finding.note, "small", wrap=True), SPACER)
        picture = picture_label(self._left.pictures[finding.picture, finding.camera], when)
        return row(picture, words, gap=12, grow=words)

    def _settle(self) -> None:
        types = [typed_text(box.currentText()) for box in self.types]
        if any(group.checkedId() < 0 for group in self.sides):
            raise VillusError("Choose one side of each.")
        if any(map(is_unnamed, types)):
            raise VillusError("Give each finding a type.")
        chosen = zip(self._left.conflicts, self.sides, strict=True)
        edits = [conflict.sides[group.checkedId()].choose for conflict, group in chosen]
        named = zip(self._left.unnamed, types, strict=True)
        edits += [partial(_retyped, id=finding.id, kind=kind) for (finding, _), kind in named]
        self._then(partial(_all, edits))


def _retyped(review: Review, id: str, kind: str) -> Review:
    return review.with_finding(review.finding(id).retyped(kind))


def _all(edits: list[Edit], review: Review) -> Review:
    for edit in edits:
        review = edit(review)
    return review
