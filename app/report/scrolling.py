"""A part of a dialog that scrolls once it would be too tall."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QLayout, QScrollArea, QWidget

_WIDTH = 560


class _Area(QScrollArea):
    def sizeHint(self) -> QSize:
        content = self.widget()
        assert content is not None
        height = max(content.heightForWidth(_WIDTH), content.minimumSizeHint().height())
        return QSize(max(_WIDTH, content.minimumSizeHint().width() + 16), height + 4)


def scrolling(layout: QLayout, tallest: int | None = None) -> QScrollArea:
    content = QWidget()
    content.setLayout(layout)
    area = _Area(widgetResizable=True)
    area.setFrameShape(QScrollArea.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    if tallest:
        area.setFixedHeight(min(area.sizeHint().height(), tallest))
    return area
