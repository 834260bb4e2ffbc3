"""The manual's window: its contents, a search, and the page."""

from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, QSize, Qt, QUrl
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QLineEdit,
    QPushButton,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from app.widgets.controls import column, disable_because, label, named, row
from app.widgets.dialogs import resize_within_screen
from app.workstation.actions import Act
from app.workstation.help.page_view import PageView
from app.workstation.help.pages import Section, manual_pages
from app.workstation.help.places import place_of
from resources import MANUAL

_DIRECT = Qt.FindChildOption.FindDirectChildrenOnly


class ContentsItem(QTreeWidgetItem):
    """A line of the contents."""

    def __init__(self, path: Path, section: Section) -> None:
        super().__init__([section.title])
        self.setToolTip(0, section.title)
        self.section = section
        self.place = QUrl.fromLocalFile(path)
        self.place.setFragment(section.anchor)


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("Villus manual")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.search = named(QLineEdit(placeholderText="Search", clearButtonEnabled=True), "Search")
        self.back = QPushButton("Back", autoDefault=False)
        self._offer_back(False)
        self.contents = named(QTreeWidget(), "Contents")
        self.contents.setHeaderHidden(True)
        self.contents.setIndentation(14)
        self.contents.setFixedWidth(260)
        self.contents.setStyleSheet("QTreeView::item { padding: 3px 0; }")
        self.view = PageView()
        self.status = label(role="small")
        self.status.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._topics = list(self._list_contents())
        side = column(row(self.search, self.back), self.contents)
        self.setLayout(row(side, page := column(self.view, self.status), margins=10, grow=page))
        resize_within_screen(self, QSize(1090, 720))

        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._go_to_first_found)
        self.contents.currentItemChanged.connect(self._go_to_topic)
        self.contents.itemClicked.connect(self._go_to_topic)
        self.back.clicked.connect(self.view.backward)
        self.view.backwardAvailable.connect(self._offer_back)
        self.view.sourceChanged.connect(self._arrived)
        self.view.said.connect(self.status.setText)
        QShortcut(QKeySequence.StandardKey.Find, self, self.search.setFocus)

    @property
    def found(self) -> list[ContentsItem]:
        """The topics that hold every word of the search."""
        return [t for t in self._topics if all(word in t.section.text for word in self._words)]

    def go_to(self, place: str) -> None:
        """A page's file name, with or without ``#anchor``."""
        self.search.clear()
        self.view.go_to(QUrl.fromLocalFile(f"{MANUAL}/").resolved(place))

    @property
    def _words(self) -> list[str]:
        return self.search.text().lower().split()

    def _offer_back(self, possible: bool) -> None:
        disable_because(self.back, "" if possible else "This is the first page that you opened.")

    def _list_contents(self) -> Iterator[ContentsItem]:
        for page in manual_pages():
            title, *others = (ContentsItem(page.path, section) for section in page.sections)
            self.contents.addTopLevelItem(title)
            title.addChildren(others)
            yield from (title, *others)

    def _filter(self) -> None:
        found = {id(each) for topic in self.found for each in (topic, topic.parent())}
        with QSignalBlocker(self.contents):  # hiding the current topic must not turn the page
            for topic in self._topics:
                topic.setHidden(id(topic) not in found)
                topic.setExpanded(bool(self._words))
        self.view.mark(self._words)
        self.status.setText("" if found else "The manual has no section with all these words.")

    def _go_to_first_found(self) -> None:
        self._go_to_topic(next(iter(self.found), None))

    def _go_to_topic(self, topic: ContentsItem | None) -> None:
        if topic:
            self.view.go_to(topic.place)

    def _arrived(self, place: QUrl) -> None:
        on_page = [t for t in self._topics if t.place.toLocalFile() == place.toLocalFile()]
        exact = [topic for topic in on_page if topic.section.anchor == place.fragment()]
        with QSignalBlocker(self.contents):
            for topic in (exact or on_page)[:1]:
                self.contents.setCurrentItem(topic)
                topic.setExpanded(True)
        self.view.mark(self._words)
        self.status.clear()


def show_manual(parent: QWidget, place: str = "") -> Manual:
    """Open at this place, or else at the one for what has the keyboard in ``parent``."""
    place = place or place_of(parent.focusWidget() or parent)
    # It belongs to the window that asked, since a dialog blocks every window but its own.
    manual = parent.findChild(Manual, options=_DIRECT) or Manual(parent)
    manual.show()
    manual.raise_()
    manual.activateWindow()
    manual.go_to(place)
    manual.view.setFocus()
    return manual


def give_dialogs_the_help_key(_before: QWidget | None, focused: QWidget | None) -> None:
    """For ``QApplication.focusChanged``. The main window's keys do not reach its dialogs."""
    dialog = focused.window() if focused else None
    if not isinstance(dialog, QDialog) or isinstance(dialog, Manual):
        return
    if not dialog.findChild(QShortcut, Act.MANUAL.name, _DIRECT):
        key = QShortcut(Act.MANUAL.shortcuts[0], dialog)
        key.setObjectName(Act.MANUAL.name)
        key.activated.connect(_show_for_active_window)


def _show_for_active_window() -> None:
    if window := QApplication.activeWindow():
        show_manual(window)
