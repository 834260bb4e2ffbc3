"""The shortcut sheet, drawn from the action table."""

from PySide6.QtWidgets import QWidget

from app.widgets.controls import SPACER, LayoutPart, column, label, row
from app.widgets.dialogs import Question
from app.workstation.actions import Act, Menu, key_table

_COLUMNS = (
    (Menu.READ, Menu.DECIDE),
    (Menu.PLAY, "Mouse", Menu.HELP),
    (Menu.MARK, Menu.STUDY, Menu.UNIT),
    (Menu.VIEW, Menu.EDIT),
)
_GESTURES = {
    "Mouse": (
        ("Wheel", "Step; on the timeline, zoom"),
        ("Ctrl+wheel", "Zoom the picture"),
        ("Drag", "Pan; on the timeline, scrub"),
        ("Right drag", "Pan the timeline"),
        ("Click", "Explain an outlined worm"),
        ("Shift+click", "Select several cards"),
    ),
}


def show_shortcuts(parent: QWidget) -> None:
    def section(name: str) -> tuple[LayoutPart, ...]:
        keys = [(act.key, act.caption) for act in Act if act.value.menu == name and act.key]
        return label(name.removeprefix("&"), "section"), key_table(_GESTURES.get(name, keys)), 6

    columns = (
        column(*(part for name in names for part in section(name)), SPACER, gap=4)
        for names in _COLUMNS
    )
    Question(parent, Act.SHORTCUTS.caption).ask(row(*columns, gap=22), answers={"Close": None})
