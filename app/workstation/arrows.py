"""Up and down move through a list while the keyboard stays on the line that is being typed."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractItemView, QLineEdit


class ArrowsToList(QObject):
    def __init__(self, line: QLineEdit, listing: QAbstractItemView) -> None:
        super().__init__(line)
        self._listing = listing
        line.installEventFilter(self)

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent):
            vertical = event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down)
            if vertical:
                self._listing.keyPressEvent(event)
            return vertical
        return False
