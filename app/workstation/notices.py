"""Tells the user things without stopping them: lasting notices, and passing words."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QFrame, QLabel, QWidget

from app.widgets import theme
from app.widgets.controls import label, push_button, row


class Notice(QFrame):
    """A strip across the page, hidden while it has nothing to say."""

    def __init__(
        self,
        remedy: str = "",
        callback: Callable[[], object] | None = None,
        *,
        lasting: bool = False,
        optional: bool = False,
    ) -> None:
        """The remedy's button hides the notice, unless it is ``lasting``.

        An ``optional`` remedy can be dismissed instead.
        """
        super().__init__()
        self.setProperty("role", "notice")
        self.words = label(wrap=True)
        sign = QLabel()
        sign.setPixmap(theme.icon("warning", theme.WARNING).pixmap(18))
        self.button = push_button(remedy)
        self.dismiss = push_button("Dismiss")
        parts = sign, self.words, self.button, self.dismiss
        self.setLayout(row(*parts, gap=8, margins=(12, 3, 8, 3), grow=self.words))
        self.dismiss.setVisible(optional)
        self.dismiss.clicked.connect(self.hide)
        self.button.setVisible(bool(remedy))
        if not lasting:
            self.button.clicked.connect(self.hide)
        if callback:
            self.button.clicked.connect(lambda: callback())
        self.hide()

    def say(self, words: str) -> None:
        self.words.setText(words)
        self.setVisible(bool(words))


class Toast(QLabel):
    """A few words at the foot of a widget, which go away by themselves."""

    def __init__(self, over: QWidget) -> None:
        super().__init__(over, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setProperty("role", "toast")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._over = over
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.hide)
        over.installEventFilter(self)
        self.hide()

    def say(self, words: str) -> None:
        """Show the words. With none, the last ones go at once."""
        self.setText(words)
        self._place()
        self.setVisible(bool(words))
        self._timer.start(1500 + 50 * len(words))

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _place(self) -> None:
        self.ensurePolished()
        width = min(
            self.fontMetrics().horizontalAdvance(self.text()) + 40, self._over.width() - 40, 560
        )
        height = self.heightForWidth(width)
        self.setGeometry(
            (self._over.width() - width) // 2, self._over.height() - height - 12, width, height
        )
