"""Shows the pictures that an anonymous copy withholds, so that the user can let clean ones in."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QCheckBox, QWidget

from app.report.scrolling import scrolling
from app.report.thumbnails import picture_label, thumbnail
from app.widgets.controls import SPACER, column, grid, label, styled_box
from app.widgets.dialogs import Question
from core.report.anonymity import Doubt, blanked, doubt
from core.report.contents import ReportedPicture
from core.report.report import Report

_SIDE = 300
"""Large enough to read small lettering."""
_MOST = 120
"""How many can be looked at. Any more stay withheld."""


@dataclass(frozen=True)
class Doubtful:
    picture: ReportedPicture
    why: Doubt
    image: QImage


def doubtful(named: Report) -> list[Doubtful]:
    """The pictures that an anonymous export would withhold, each as it would be exported.

    It reads pictures, so call it off the window's thread.
    """
    found: list[Doubtful] = []
    for picture in named.contents.pictures:
        shown = named.frame(picture)
        if len(found) < _MOST and (why := doubt(named, shown)) and shown.pixels is not None:
            found.append(Doubtful(picture, why, thumbnail(blanked(shown), _SIDE)))
    return found


class PassQuestion(Question):
    def __init__(
        self,
        parent: QWidget,
        pictures: list[Doubtful],
        passed: Collection[str],
        then: Callable[[frozenset[str]], object],
    ) -> None:
        super().__init__(parent, "Pictures that may not be anonymous")
        self.ticks: dict[str, QCheckBox] = {}
        cards = []
        for each in pictures:
            tick = QCheckBox("No face and no lettering")
            tick.setChecked(each.picture.name in passed)
            tick.setAccessibleDescription(each.picture.caption)
            self.ticks[each.picture.name] = tick
            picture = picture_label(each.image, each.picture.caption)
            words = label(each.picture.caption, wrap=True), label(each.why, "small")
            cards.append(styled_box("", column(picture, *words, tick, SPACER, gap=2, margins=4)))
        self.ask(
            label(
                "Tick only what you have looked at. The rest stays withheld.", "muted", wrap=True
            ),
            scrolling(grid(cards, 3), 520),
            answers={"Cancel": None, "Include the ticked": lambda: then(self._ticked())},
        )

    def _ticked(self) -> frozenset[str]:
        return frozenset(name for name, tick in self.ticks.items() if tick.isChecked())
