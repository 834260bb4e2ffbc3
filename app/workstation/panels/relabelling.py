"""The menu of what an event or a finding may be called."""

from collections.abc import Callable

from PySide6.QtWidgets import QMenu, QWidget

from app.widgets.controls import named
from app.widgets.dialogs import ask_text
from core.labels import DISEASES, LESION_KINDS, Label
from core.review import FINDING_TYPES

_LABELS = (*(label for label in DISEASES if label is not Label.LESION), *LESION_KINDS)


def ask_type(over: QWidget, then: Callable[[str], object]) -> None:
    """Show the menu of types, in which a digit picks one of the model's own labels."""

    def take(kind: str | None) -> None:
        if kind is None:
            ask_text(over, "Relabel", "What does it show?", take)
        elif kind:
            then(kind)

    menu = named(QMenu(over), "Relabel as")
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
    menu.popup(over.mapToGlobal(over.rect().topLeft()))
