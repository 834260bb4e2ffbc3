"""Every worm, enlarged, with its repeat views grouped: to confirm in bulk, merge or split."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt

from app.widgets.controls import STRETCH, Line, choice, column, frame, grid, row
from app.workstation.actions import Act, Actions
from app.workstation.panels.card import CAPTION_HEIGHT, Card
from app.workstation.panels.card_list import CardList
from app.workstation.panels.deciding import DecidingPanel
from app.workstation.state.editor import Edit
from app.workstation.state.pictures import Request
from app.workstation.state.session import Session
from core.analysis import Sighting
from core.review import Review, Verdict, Worm, decide_worms, merge_worms, split_worm, worm_gallery
from core.words import counted, joined

VIEW_SIDE = 50
_ORDERS: dict[str, Callable[[Worm], float]] = {
    "By time": lambda worm: worm.best.index,
    "Surest first": lambda worm: -worm.best.score,
}


class WormsPanel(DecidingPanel[Worm]):
    noun = "worm"

    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__(session)
        self.cards = CardList(
            "Worm gallery",
            session.thumbnails,
            describe=self._card,
            key=lambda worm: worm.sightings[0],
            cell=112,
        )
        self.views: CardList[Sighting] = CardList(
            "Views of the chosen worm",
            session.thumbnails,
            describe=lambda view: Card(
                Request(view.index, 0, view.box), "View", f"{view.index + 1:,}"
            ),
            key=lambda view: view,
            cell=VIEW_SIDE,
        )
        self.views.setFixedHeight(VIEW_SIDE + CAPTION_HEIGHT + 4)
        self.views.setSelectionMode(CardList.SelectionMode.SingleSelection)
        self.views.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.views.empty_text = "The chosen worm’s views appear here."
        self.order = choice("Order of worms", _ORDERS)
        self.count = Line()
        for box in (self.verdict_filter, self.order):
            box.setMinimumWidth(110)
            box.currentIndexChanged.connect(self._refresh)

        captions = {
            Act.CONFIRM: "Confirm",
            Act.REJECT: "Reject",
            Act.REFER: "Physician",
            Act.MERGE: "Merge",
            Act.SPLIT: "Split",
        }
        buttons = (actions.button(act, caption, keyed=True) for act, caption in captions.items())
        head = row(
            self.count, STRETCH, self.verdict_filter, self.order, gap=4, margins=(10, 6, 6, 6)
        )
        foot = frame(
            "bar", row(self.views, grid(buttons, 3), margins=(6, 2, 8, 2), grow=self.views)
        )
        gallery = row(6, self.cards, gap=0)
        self.setLayout(column(head, gallery, foot, gap=0, grow=gallery))
        self.setFocusProxy(self.cards)

        self.cards.chosen.connect(self.visit)
        self.cards.changed.connect(self._show_views)
        self.views.changed.connect(self._spotlight)
        self.views.chosen.connect(lambda view: session.playback.go_to(view.index))
        session.playback.showing.connect(self._point_to_view)
        session.suggestions.worms_changed.connect(self._refresh)
        session.places_changed.connect(self._refresh)
        self._refresh()

    def verdict_of(self, item: Worm) -> Verdict | None:
        return item.verdict

    def frame_of(self, item: Worm) -> int:
        return item.best.index

    def shows(self, item: Worm, index: int) -> bool:
        return any(view.index == index for view in item.sightings)

    def edit_for(self, items: Sequence[Worm], verdict: Verdict) -> Edit:
        reader, summary = self._session.reader, self._session.suggestions.summary
        assert summary is not None, "worms come from a summary"

        def edit(review: Review) -> Review:
            # The gallery on screen may not show the keys pressed just before this one yet.
            gallery = worm_gallery(review, summary.analysis, summary.synopsis)
            events = summary.synopsis.events
            return decide_worms(review, items, verdict, reader, gallery=gallery, events=events)

        return edit

    def merge(self) -> None:
        worms, reader = self.cards.selected, self._session.reader
        if len(worms) < 2:
            self._session.said.emit("To merge, select two or more worms with Shift or Ctrl.")
        else:
            self._session.editor.edit("Merge worms", lambda r: merge_worms(r, worms, reader))

    def split(self) -> None:
        """The view on screen, and those after it, become another worm."""
        worm, reader = self.cards.current, self._session.reader
        if worm is None or len(worm.sightings) < 2:
            self._session.said.emit("To split, choose a worm with two or more views.")
        else:
            away = worm.sightings[max(self.views.row, 1) :]
            self._session.editor.edit("Split worm", lambda r: split_worm(r, worm, reader, away))

    def _refresh(self) -> None:
        suggestions = self._session.suggestions
        if suggestions.worms:
            self.cards.empty_text = "No worm passes this filter."
        elif suggestions.summary and suggestions.summary.complete:
            self.cards.empty_text = "No worm was suggested."
        else:
            self.cards.empty_text = "Worms appear here, enlarged, as analysis finds them."
        self.show_items(sorted(suggestions.worms, key=_ORDERS[self.order.currentText()]))
        self.count.setText(self.tally(suggestions.worms) or "No worms")

    def _show_views(self) -> None:
        self.views.set_items(self.cards.current.sightings if self.cards.current else ())
        self._point_to_view()

    def _spotlight(self) -> None:
        if self.isVisible() and (view := self.views.current):
            self._session.set_look(spotlight=(view.index, view.box))

    def _point_to_view(self) -> None:
        index, current = self._session.index, self.views.current
        if not self._session.playback.direction and (current is None or current.index != index):
            for place, view in enumerate(self.views.items):
                if view.index == index:
                    self.views.select(place, quietly=True)

    def _card(self, worm: Worm) -> Card:
        best = worm.best
        views = len(worm.sightings)
        return Card(
            Request(best.index, 0, best.box),
            joined(worm.label.caption, counted(views, "view")),
            self._session.clock.describe(best.index),
            joined(f"×{views}" if views > 1 else "", f"{best.score:.2f}"),
            worm.label.colour,
            worm.verdict,
        )
