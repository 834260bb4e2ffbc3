"""The unit's own phrases for one text field: a menu, and a key for each of the first nine."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit, QMenu, QPlainTextEdit, QPushButton

from app.jobs import Job
from app.widgets.dialogs import tell
from core.report.phrases import Topic, phrases, remove_phrase, save_phrase

_KEYS = [f"Ctrl+{number}" for number in range(1, 10)]
_SAVE_KEY = "Ctrl+0"
_WIDEST = 440


class PhraseButton(QPushButton):
    def __init__(
        self, topic: Topic, field: QLineEdit | QPlainTextEdit, usual: Sequence[str] = ()
    ) -> None:
        """``usual`` are offered after the unit's own, and cannot be removed."""
        super().__init__("Phrases", autoDefault=False)
        self.setAccessibleName(f"Phrases for the {topic}")
        self.setToolTip(f"In the text, Ctrl+1 to Ctrl+9 insert a phrase and {_SAVE_KEY} saves one")
        self._topic, self._field, self._usual = topic, field, usual
        self.offered: list[str] = []
        self._menu = QMenu(self)
        self.setMenu(self._menu)
        commands: dict[str, Callable[[], None]] = {_SAVE_KEY: self._save}
        commands |= {key: partial(self._insert, place) for place, key in enumerate(_KEYS)}
        for key, command in commands.items():
            shortcut = QShortcut(QKeySequence(key), field, command)
            shortcut.setContext(Qt.ShortcutContext.WidgetShortcut)
        self._offer([])
        self._after(lambda: None)

    def _after(self, change: Callable[[], None]) -> None:
        """Change the phrases, and then read them. They may be in a folder on the network."""

        def work() -> list[str]:
            change()
            return phrases(self._topic)

        complain = partial(tell, self.window(), "The phrases were not changed")
        Job(work, owner=self, on_done=self._offer, on_failure=complain)

    def _offer(self, own: list[str]) -> None:
        self.offered = list(dict.fromkeys([*own, *self._usual]))
        self._menu.clear()
        for place, phrase in enumerate(self.offered):
            key = f"\t{_KEYS[place]}" if place < len(_KEYS) else ""
            self._menu.addAction(self._caption(phrase) + key, partial(self._insert, place))
        self._menu.addSeparator()
        self._menu.addAction(
            f"Save the selection, or all the text, as a phrase\t{_SAVE_KEY}", self._save
        )
        if own:
            removing = self._menu.addMenu("Remove a phrase")
            for phrase in own:
                remove = partial(remove_phrase, self._topic, phrase)
                removing.addAction(self._caption(phrase), partial(self._after, remove))

    def _caption(self, phrase: str) -> str:
        line = " ".join(phrase.split())
        short = self.fontMetrics().elidedText(line, Qt.TextElideMode.ElideRight, _WIDEST)
        return short.replace("&", "&&")

    def _insert(self, place: int) -> None:
        if place >= len(self.offered):
            return
        phrase, field = self.offered[place], self._field
        if isinstance(field, QLineEdit):
            field.setText(phrase)
        else:
            cursor = field.textCursor()
            before = field.document().characterAt(cursor.selectionStart() - 1)
            gap = "" if cursor.selectionStart() == 0 or before.isspace() else " "
            field.insertPlainText(gap + phrase)
        field.setFocus()

    def _save(self) -> None:
        field = self._field
        if isinstance(field, QLineEdit):
            text = field.selectedText() or field.text()
        else:
            text = field.textCursor().selection().toPlainText() or field.toPlainText()
        self._after(partial(save_phrase, self._topic, text))
