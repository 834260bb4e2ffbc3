"""Small makers of the labels, buttons and rows from which every page is laid out."""

import html
from collections.abc import Iterable

from PySide6.QtCore import QEvent, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QAction, QColor, QHelpEvent, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QSizePolicy,
    QSlider,
    QToolButton,
    QToolTip,
    QVBoxLayout,
    QWidget,
)

from app.widgets import theme

LayoutPart = QWidget | QLayout | int | None
"""A widget, a layout, a gap in pixels, or ``SPACER``."""
SPACER = None
ENTER_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
ModelIndex = QModelIndex | QPersistentModelIndex
"""What Qt passes to the methods of a model or a delegate."""
Margins = int | tuple[int, int, int, int]


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """A label that shows what people typed as text, never as markup."""
    result = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    result.setProperty("role", role)
    return result


class ElidedLine(QLabel):
    """One line of text that shortens itself, so that a long name cannot widen the window.

    The pointer brings up the whole line.
    """

    def __init__(self, role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.sizeHint().width() > self.width() + 2:
            QToolTip.showText(event.globalPos(), f"<p>{html.escape(self.text())}</p>", self)
            return True
        return super().event(event)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, _event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideRight, self.width() + 2
        )
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


class ActionButton(QToolButton):
    """A button for an action, with a caption that Qt does not reset when the action changes."""

    def __init__(self, action: QAction, caption: str, key: str) -> None:
        super().__init__()
        self._caption, self._key = caption, key
        self.setDefaultAction(action)
        self._recaption()
        action.changed.connect(self._recaption)

    def set_caption(self, caption: str) -> None:
        self._caption = caption
        self._recaption()

    def event(self, event: QEvent) -> bool:
        return _keeps_space(event) or super().event(event)

    def sizeHint(self) -> QSize:
        return super().sizeHint() + QSize(0 if self.icon().isNull() else 7 * len(self._key), 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._key:
            with QPainter(self) as painter:
                ink = theme.TEXT if self.property("primary") else theme.MUTED
                painter.setPen(QColor(ink if self.isEnabled() else theme.FAINT))
                painter.setFont(theme.font(11))
                right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
                painter.drawText(self.rect().adjusted(0, 0, -7, 0), right, self._key)

    def _recaption(self) -> None:
        # The style leaves no room beside an icon, and centres a caption that has none.
        room = "\u2007" * (len(self._key) + 1) if self._key and self.icon().isNull() else ""
        self.setText(f" {self._caption}{room}")


class _PushButton(QPushButton):
    def event(self, event: QEvent) -> bool:
        return _keeps_space(event) or super().event(event)


def pressed_key(event: QEvent) -> int | None:
    """The key, if this event is the press of one."""
    pressed = event.type() == QEvent.Type.KeyPress
    return event.key() if pressed and isinstance(event, QKeyEvent) else None


def _keeps_space(event: QEvent) -> bool:
    """Claim the space bar for a button that has the focus, so that it does not start playing."""
    asked = event.type() == QEvent.Type.ShortcutOverride
    if asked and isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Space:
        event.accept()
        return True
    return False


def button(
    action: QAction, caption: str = "", *, key: str = "", primary: bool = False
) -> ActionButton:
    """A button for an action: its icon alone, or framed with a caption.

    A click leaves the keyboard where it was.
    """
    result = ActionButton(action, caption, key)
    result.setAccessibleName(action.text().removesuffix("…"))
    result.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    result.setIconSize(QSize(18, 18) if caption else QSize(20, 20))
    if caption:
        style = Qt.ToolButtonStyle
        plain = action.icon().isNull()
        result.setToolButtonStyle(
            style.ToolButtonTextOnly if plain else style.ToolButtonTextBesideIcon
        )
        result.setProperty("framed", True)
        result.setProperty("primary", primary)
        result.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
    return result


def named[Widget: QWidget](widget: Widget, name: str) -> Widget:
    """Give a widget the name by which screen readers call it."""
    widget.setAccessibleName(name)
    return widget


def restyle(widget: QWidget, role: str) -> None:
    """Give a widget that is already shown another role in the style sheet."""
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().polish(widget)
        widget.update()


def disable_because(widget: QWidget, reason: str) -> None:
    """Disable a control and add the reason to its tooltip. With no reason, enable it."""
    tip = widget.toolTip().partition("\n")[0]
    name = widget.accessibleName() or widget.property("text")
    widget.setEnabled(not reason)
    widget.setToolTip(f"{tip or name}\n{reason}" if reason else tip)


def push_button(caption: str, tip: str = "") -> QPushButton:
    """A button for something that has no key. A click leaves the keyboard where it was."""
    result = _PushButton(caption)
    result.setToolTip(tip)
    result.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return result


def choice(name: str, options: Iterable[str]) -> QComboBox:
    """A drop-down list, which screen readers call ``name``."""
    result = named(QComboBox(), name)
    result.setToolTip(name)
    result.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    set_options(result, options)
    return result


def set_options(box: QComboBox, options: Iterable[str]) -> None:
    """Fill a drop-down list. Open, it is as wide as its options, however narrow the box."""
    box.clear()
    box.addItems(list(options))
    box.setMinimumContentsLength(5)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.view().setMinimumWidth(box.view().sizeHintForColumn(0) + 24)


def slider(name: str, lowest: int, highest: int) -> QSlider:
    result = named(QSlider(Qt.Orientation.Horizontal), name)
    result.setToolTip(name)
    result.setRange(lowest, highest)
    result.setPageStep(max((highest - lowest) // 10, 1))
    result.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return result


def styled_box(role: str, layout: QLayout | None = None) -> QFrame:
    result = QFrame()
    result.setProperty("role", role)
    if layout:
        result.setLayout(layout)
    return result


def row(
    *parts: LayoutPart, gap: int = 6, margins: Margins = 0, grow: LayoutPart = None
) -> QBoxLayout:
    """Lay parts out side by side; ``grow`` is the one that takes the spare room."""
    return _fill(QHBoxLayout(), parts, gap, margins, grow)


def column(
    *parts: LayoutPart, gap: int = 6, margins: Margins = 0, grow: LayoutPart = None
) -> QBoxLayout:
    return _fill(QVBoxLayout(), parts, gap, margins, grow)


def grid(widgets: Iterable[QWidget], columns: int) -> QGridLayout:
    table = QGridLayout()
    table.setSpacing(4)
    for place, widget in enumerate(widgets):
        table.addWidget(widget, *divmod(place, columns))
    return table


def beside(detail: QWidget, listing: QLayout) -> QBoxLayout:
    """A side panel's two columns: the chosen item, next to the viewer, and the list."""
    detail.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    detail.setMinimumWidth(246)
    box = row(detail, styled_box("divider"), listing, gap=0)
    box.setStretch(0, 5)
    box.setStretch(2, 6)
    return box


def _fill(
    box: QBoxLayout, parts: tuple[LayoutPart, ...], gap: int, margins: Margins, grow: LayoutPart
) -> QBoxLayout:
    box.setSpacing(gap)
    box.setContentsMargins(*((margins,) * 4 if isinstance(margins, int) else margins))
    for part in parts:
        if part is SPACER:
            box.addStretch(1)
        elif isinstance(part, int):
            box.addSpacing(part)
        elif isinstance(part, QWidget):
            box.addWidget(part, stretch=int(part is grow))
        else:
            box.addLayout(part, stretch=int(part is grow))
    return box
