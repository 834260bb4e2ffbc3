"""A list of things with pictures, as rows or as a grid, that stays quick with thousands."""

from collections.abc import Callable, Hashable, Sequence
from itertools import islice
from typing import Any

from PySide6.QtCore import (
    QEvent,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QRect,
    QSize,
    QStringListModel,
    Qt,
    Signal,
)
from PySide6.QtGui import (
    QColor,
    QHideEvent,
    QKeyEvent,
    QPainter,
    QPaintEvent,
    QPixmap,
    QResizeEvent,
)
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from app.widgets import theme
from app.widgets.controls import ModelIndex
from app.workstation.panels.card import CAPTION_HEIGHT, ROW_HEIGHT, Card, CardLook
from app.workstation.state.frame_cache import CameraView, FrameCache, Request, Urgency
from core.spans import mask_of, spans_of

MOST_AWAITED = 60


class CardList[Item](QListView):
    """A list of cards. Each is made as it comes into view, and stays selected by its key."""

    chosen = Signal(object)
    """The reader has moved to this item, or clicked it."""
    changed = Signal()
    """The items or the selection have changed, for whatever reason."""
    urgency = Urgency.NOW

    def __init__(
        self,
        name: str,
        thumbnails: FrameCache,
        *,
        describe: Callable[[Item], Card],
        key: Callable[[Item], Hashable],
        cell: int | None = None,
    ) -> None:
        """With ``cell``, the cards are squares of that side, in a grid."""
        super().__init__()
        self.setAccessibleName(name)
        self.items: Sequence[Item] = ()
        self.empty_text = ""
        self._thumbnails = thumbnails
        self.cell = cell
        self._describe, self.key = describe, key
        self._quiet = False
        self._awaited: dict[Request, set[int]] = {}
        """The pictures still to come, most urgent first, with the rows that show each."""
        self._rows = _Rows(self)
        self.setModel(self._rows)
        self._painter = _Painter(self)
        self.setItemDelegate(self._painter)
        self.setUniformItemSizes(True)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        if cell:
            self.setFlow(QListView.Flow.LeftToRight)
            self.setWrapping(True)
            self.setResizeMode(QListView.ResizeMode.Adjust)
        self.clicked.connect(lambda index: self.chosen.emit(self.items[index.row()]))
        self.selectionModel().currentChanged.connect(self._current_changed)
        self.selectionModel().selectionChanged.connect(self._selection_changed)
        thumbnails.arrived.connect(self._arrived)

    @property
    def row(self) -> int:
        """The row of the current item; -1 if nothing is selected."""
        model = self.selectionModel()
        if model.isSelected(self.currentIndex()):
            return self.currentIndex().row()
        return model.selection().first().top() if model.hasSelection() else -1

    @property
    def current(self) -> Item | None:
        return self.items[self.row] if self.row >= 0 else None

    @property
    def selected(self) -> list[Item]:
        rows = sorted(index.row() for index in self.selectionModel().selectedIndexes())
        return [self.items[row] for row in rows]

    def card(self, row: int) -> Card:
        return self._describe(self.items[row])

    def in_view(self) -> list[Item]:
        """The selected items whose cards are on screen, with their pictures."""
        area, found = self.viewport().rect(), []
        for index in self.selectionModel().selectedIndexes() if self.isVisible() else ():
            if area.contains(self.visualRect(index).center()):
                request = self.card(index.row()).picture
                if request is None or self._thumbnails.get(request):
                    found.append(self.items[index.row()])
        return found

    def set_items(self, items: Sequence[Item]) -> None:
        selected = {self.key(item) for item in self.selected}
        current = None if self.current is None else self.key(self.current)
        was_in_view = self.viewport().rect().intersects(self.visualRect(self.currentIndex()))
        keys = [self.key(item) for item in items] if selected else []
        rows = [row for row, key in enumerate(keys) if key in selected]

        self._quiet = True
        self.selectionModel().clear()
        self._rows.resize(len(items))
        self.items = items
        selection = QItemSelection()
        for start, stop in spans_of(mask_of(((row, row + 1) for row in rows), len(items))):
            selection.select(self._rows.index(start), self._rows.index(stop - 1))
        self.setAutoScroll(was_in_view)
        if current in keys:
            self.selectionModel().setCurrentIndex(
                self._rows.index(keys.index(current)), QItemSelectionModel.SelectionFlag.NoUpdate
            )
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.Select)
        self.setAutoScroll(True)
        self._quiet = False
        self.viewport().update()
        self.changed.emit()

    def select(self, row: int, *, quietly: bool = False) -> None:
        """Make a row the only one selected. Unless ``quietly``, that counts as choosing it."""
        self._quiet = True
        self.selectionModel().setCurrentIndex(
            self._rows.index(row), QItemSelectionModel.SelectionFlag.ClearAndSelect
        )
        self.scrollTo(self._rows.index(row), QListView.ScrollHint.PositionAtCenter)
        self._quiet = False
        if not quietly:
            self.chosen.emit(self.items[row])
        self.changed.emit()

    def card_side(self) -> int:
        """The width of a square card."""
        return self.cell or 0

    def card_size(self) -> QSize:
        side = self.card_side()
        return QSize(side, side + CAPTION_HEIGHT) if self.cell else QSize(120, ROW_HEIGHT)

    def picture(self, request: Request, row: int) -> CameraView | None:
        """The picture for a row's card. One that is still to come is asked for."""
        picture = self._thumbnails.get(request)
        if picture is None:
            self._awaited.setdefault(request, set()).add(row)
            return None
        return picture.views[0]

    def event(self, event: QEvent) -> bool:
        # In a grid these keys move between cards, and not between frames.
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            sideways = event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right)
            if sideways and self.cell and self.items:
                event.accept()
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Down, Qt.Key.Key_Right) and self.items and self.row < 0:
            self.select(0)
        else:
            super().keyPressEvent(event)

    def selectAll(self) -> None:
        super().selectAll()
        if self.current is not None:
            self.chosen.emit(self.current)

    def keyboardSearch(self, _search: str) -> None:
        """Do not search by typed letters, which are commands."""

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.cell:
            self.setGridSize(self.card_size())

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self._painter.forget_hidden()

    def scrollContentsBy(self, across: int, down: int) -> None:
        super().scrollContentsBy(across, down)
        self._painter.forget_hidden()

    def paintEvent(self, event: QPaintEvent) -> None:
        # What a partial repaint leaves out is still awaited; what has scrolled away goes last.
        earlier, self._awaited = self._awaited, {}
        super().paintEvent(event)
        for request, rows in earlier.items():
            self._awaited.setdefault(request, set()).update(rows)
        self._awaited = dict(islice(self._awaited.items(), MOST_AWAITED))
        if list(self._awaited) != list(earlier):
            self._thumbnails.want(self, self._awaited, self.urgency)
        if not self.items:
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(theme.MUTED))
                area = self.viewport().rect().adjusted(20, 0, -20, 0)
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(area, flags, self.empty_text)

    def _current_changed(self, index: QModelIndex) -> None:
        if index.isValid() and not self._quiet and self.selectionModel().isSelected(index):
            self.chosen.emit(self.items[index.row()])

    def _selection_changed(self) -> None:
        if not self._quiet:
            self.changed.emit()

    def _arrived(self, request: Request) -> None:
        for row in self._awaited.pop(request, ()):
            self.update(self._rows.index(row))


class _Rows(QStringListModel):
    """A model of blank rows, which Qt counts far more quickly than a model in Python."""

    def __init__(self, cards: CardList[Any]) -> None:
        super().__init__(cards)
        self._cards = cards

    def resize(self, count: int) -> None:
        if count > (have := self.rowCount()):
            self.insertRows(have, count - have)
        elif count < have:
            self.removeRows(count, have - count)

    def data(self, index: ModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        spoken = (Qt.ItemDataRole.AccessibleTextRole, Qt.ItemDataRole.DisplayRole)
        if role not in spoken or not 0 <= index.row() < len(self._cards.items):
            return None
        return self._cards.card(index.row()).spoken


class _Painter(QStyledItemDelegate):
    """Keeps the cards in view as pixmaps, since a decision changes only one or two of them."""

    def __init__(self, cards: CardList[Any]) -> None:
        super().__init__(cards)
        self._cards = cards
        self._drawn: dict[int, tuple[CardLook, QPixmap]] = {}

    def sizeHint(self, _option: QStyleOptionViewItem, _index: ModelIndex) -> QSize:
        return self._cards.card_size()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        cards, row, state = self._cards, index.row(), option.state
        card = cards.card(row)
        look = CardLook(
            card,
            cards.picture(card.picture, row) if card.picture else None,
            option.rect.size(),
            cards.devicePixelRatioF(),
            square=bool(cards.cell),
            selected=bool(state & QStyle.StateFlag.State_Selected),
            hovered=bool(state & QStyle.StateFlag.State_MouseOver),
        )
        if row not in self._drawn or self._drawn[row][0] != look:
            self._drawn[row] = look, look.drawn()
        painter.drawPixmap(option.rect.topLeft(), self._drawn[row][1])

    def forget_hidden(self) -> None:
        """Let go of the cards that are out of view."""
        cards = self._cards
        view = cards.viewport().rect() if cards.isVisible() else QRect()
        for row in list(self._drawn):
            if not view.intersects(cards.visualRect(cards.model().index(row, 0))):
                del self._drawn[row]
