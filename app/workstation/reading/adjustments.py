"""The sliders for brightness, contrast and sharpness."""

from dataclasses import astuple

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFormLayout, QFrame, QWidget

from app.widgets.controls import label, slider
from app.workstation.actions import Act, Actions
from app.workstation.state.display import Display
from app.workstation.state.session import Session

NOTCHES = 20


class Adjustments(QFrame):
    def __init__(self, session: Session, actions: Actions, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setProperty("role", "popup")
        self._session = session
        self.sliders = [
            slider("Brightness", -NOTCHES, NOTCHES),
            slider("Contrast", -NOTCHES, NOTCHES),
            slider("Sharpness", 0, NOTCHES),
        ]
        form = QFormLayout(self)
        for each in self.sliders:
            each.setMinimumWidth(170)
            each.valueChanged.connect(self._apply)
            form.addRow(each.accessibleName(), each)
        form.addRow(label(f"Only the display changes. {Act.RESET_DISPLAY.key} resets it.", "small"))
        self.addAction(actions[Act.RESET_DISPLAY])
        session.viewing_changed.connect(self._refresh)

    def showEvent(self, _event: QShowEvent) -> None:
        self.sliders[0].setFocus()

    def _apply(self) -> None:
        brightness, contrast, sharpness = (each.value() / NOTCHES for each in self.sliders)
        colours = self._session.viewing.display.colours
        self._session.set_viewing(display=Display(brightness, contrast, sharpness, colours))

    def _refresh(self) -> None:
        for each, value in zip(self.sliders, astuple(self._session.viewing.display), strict=False):
            with QSignalBlocker(each):
                each.setValue(round(NOTCHES * value))
