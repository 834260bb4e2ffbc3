"""The menu of what an event or a finding may be called."""

from collections.abc import Callable

from PySide6.QtWidgets import QAbstractItemView, QMenu

from app.widgets.controls import named
from app.widgets.dialogs import ask_text
from core.labels import DISEASES, LESION_KINDS, Label
from core.review import FINDING_TYPES

_LABELS = (*(label for label in DISEASES if label is not Label.LESION), *LESION_KINDS)


def ask_type(cards: QAbstractItemView, then: Callable[[str], object]) -> None:
    """Show the menu of types under the chosen card. A digit picks one of the model's labels."""

    def take(kind: str | None) -> None:
        if kind is None:
            ask_text(cards, "Relabel", "What does it show?", take)
        elif kind:
            then(kind)

    menu = named(QMenu(cards), "Relabel as")
    for number, each in enumerate(_LABELS[:9], 1):
        menu.addAction(f"&{number}   {each.caption}").setData(each.caption)
    menu.addSeparator()
    for heading, types in FINDING_TYPES.items():
        under = menu.addMenu(heading)
        for kind in types:
            under.addAction(kind).setData(kind)
    menu.addAction("&Other…")
    menu.triggered.connect(lambda action: take(action.data()))
    menu.aboutToHide.connect(menu.deleteLater)
    card = cards.visualRect(cards.currentIndex()) & cards.viewport().rect()
    menu.popup(cards.viewport().mapToGlobal(card.bottomLeft()))
