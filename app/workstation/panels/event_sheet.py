"""Events a page at a time, each cropped to its lesion: confirm a few, and reject the rest."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import attrgetter

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent

from app.widgets.controls import SPACER, ElidedLine, column, label, row, styled_box
from app.workstation.actions import Act, Actions
from app.workstation.panels.card import Card
from app.workstation.panels.judging import EVENT_BUTTONS, JudgingPanel
from app.workstation.panels.sheet import Sheet
from app.workstation.panels.sightings import Sightings, close_up
from app.workstation.state.frame_cache import Request, Urgency
from app.workstation.state.look_alikes import AlikeEvents
from app.workstation.state.session import Session
from core.labels import WORMS
from core.review import Judged, Verdict, decide
from core.review.stretches import StretchIndex, stretches_of
from core.words import counted, joined

FEWEST_CARDS = 12
LONGEST_CLIP = 16


class EventSheet(JudgingPanel):
    order: Callable[[Judged], int] = attrgetter("event.rank")
    way_out = Act.SHEET, "One at a time"

    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__(session)
        self.listed: list[Judged] = []
        """On all the pages."""
        self._first = 0
        self.cards: Sheet[Judged] = Sheet(
            f"Sheet of {self.noun}s",
            session.thumbnails,
            describe=self._card,
            key=attrgetter("id"),
            fewest=FEWEST_CARDS,
            clip=_clip,
        )
        self.sightings = Sightings(session)
        self.count, self.pages = ElidedLine(), label(role="muted")
        self._turners = actions.button(Act.PREVIOUS_PAGE), actions.button(Act.NEXT_PAGE)
        turners = self._turners[0], self.pages, self._turners[1]
        head = row(
            *(self.count, SPACER, *turners, 8),
            actions.button(*self.way_out, keyed=True),
            actions.button(Act.REJECT_REST, "Reject the rest", keyed=True),
            gap=4,
            margins=(10, 4, 8, 2),
        )
        buttons = (
            actions.button(act, caption, keyed=True) for act, caption in EVENT_BUTTONS.items()
        )
        self.sightings.setMinimumWidth(120)
        foot = styled_box(
            "bar",
            row(self.sightings, *buttons, gap=4, margins=(6, 0, 8, 0), grow=self.sightings),
        )
        sheet = row(6, self.cards, gap=0)
        self.setLayout(column(head, sheet, foot, gap=0, grow=sheet))

        self.cards.chosen.connect(self.visit)
        self.cards.changed.connect(self._show_sightings)
        self.cards.resized.connect(lambda: self._show_page(self._first + max(self.cards.row, 0)))
        self.cards.ticked.connect(self._tick)
        self.cards.turned.connect(self.turn)
        self.sightings.changed.connect(self._spotlight)
        session.suggestions.events_changed.connect(self._refresh)
        session.places_changed.connect(self.cards.viewport().update)

    def lists(self, _item: Judged) -> bool:
        return True

    def turn(self, pages: int) -> None:
        if 0 <= (first := self._first + pages * self.cards.capacity) < len(self.listed):
            self._show_page(first)

    def turn_to(self, item: Judged | None) -> bool:
        """Show the page that holds an event, and select it."""
        ids = [each.id for each in self.listed]
        if item and item.id in ids:
            self._show_page(ids.index(item.id))
        return super().turn_to(item)

    def next_undecided(self) -> None:
        """Select the next undecided event, on this page or else on the next that has one."""
        if any(map(self.is_undecided, self.cards.items)):
            super().next_undecided()
            return
        waiting = [place for place, each in enumerate(self.listed) if self.is_undecided(each)]
        if waiting:
            place = next((each for each in waiting if each > self._first), waiting[0])
            self._show_page(place)
            self.cards.select(place - self._first)
        else:
            self.say_none_left()

    def reject_rest(self) -> None:
        """Reject the page's undecided events, except those that were left for the physician."""
        rest = [each for each in self.cards.items if self.is_undecided(each) and not each.verdict]
        if not rest:
            self.next_undecided()
        elif not self.cards.looked_at:
            self._session.said.emit("Not every card has been on screen yet. Look, and press again.")
        elif self.enter("Reject", rest, self.edit_for(rest, Verdict.REJECTED)):
            self.next_undecided()
            self._session.said.emit(
                f"Rejected {counted(len(rest), self.noun)}. {Act.UNDO.key} takes that back."
            )

    def showEvent(self, _event: QShowEvent) -> None:
        self._refresh(afresh=True)

    def _tick(self, item: Judged) -> None:
        """Confirm a card, or take that back, and stay on the page. It keeps the card's picture."""
        if not self.cards.is_shown(item):
            return
        if item.verdict is Verdict.CONFIRMED:
            if self.enter("Unconfirm", [item], partial(decide, items=[item], verdict=None)):
                self._session.said.emit(f"No longer a finding. {Act.UNDO.key} brings it back.")
        else:
            self.enter("Confirm", [item], partial(decide, items=[item], verdict=Verdict.CONFIRMED))

    def _refresh(self, *, afresh: bool = False) -> None:
        if not self.isVisible():
            return
        items = sorted(filter(self.lists, self._session.suggestions.events), key=type(self).order)
        self.listed = items if afresh else self._keeping_places(items)
        self.cards.empty_text = self.why_none()
        sensitivity = self._session.suggestions.sensitivity
        setting = f"set to {'more' if sensitivity > 0 else 'fewer'} events" * bool(sensitivity)
        self.count.setText(joined(self.tally(self.listed), setting))
        had_one = self.cards.current is not None
        self._show_page(min(self._first, max(len(self.listed) - 1, 0)))
        if had_one and self.cards.current is None:  # it has grown, or been split or merged
            self.point_to(self._session.index)

    def _keeping_places(self, items: Sequence[Judged]) -> list[Judged]:
        """The events in an order that moves no card which the reader has seen.

        New events go after the pages that were shown. One that has grown, or been split or merged,
        takes the place of the card with its frames.
        """
        page = self.cards.items
        shown = {each.id: place for place, each in enumerate([*self.listed[: self._first], *page])}
        places = dict.fromkeys((each.id for each in self.listed), len(shown)) | shown
        if new := [each for each in items if each.id not in places]:
            on_page = StretchIndex((shown[each.id], stretches_of(each.event)) for each in page)
            for each in new:
                replaced = on_page.touching(stretches_of(each.event))
                places[each.id] = min(replaced, default=len(shown))
        return sorted(items, key=lambda each: places[each.id])

    def _show_page(self, place: int) -> None:
        """The page that holds this place of the list."""
        room, cards = self.cards.capacity, self.cards
        self._first = first = place - place % room
        cards.set_items(self.listed[first : first + room])
        pages = max(-(-len(self.listed) // room), 1)
        self.pages.setText(f"Page {first // room + 1:,} of {pages:,}")
        for part in (self.pages, *self._turners):
            part.setVisible(pages > 1)
        coming = (self._card(each).picture for each in self.listed[first + room : first + 2 * room])
        self._session.thumbnails.want(self, filter(None, coming), Urgency.LATER)

    def _show_sightings(self) -> None:
        self.sightings.show_event(self.cards.current.event if self.cards.current else None)

    def _spotlight(self) -> None:
        """Frame the chosen worm in the viewer, since one frame can hold several."""
        one, item = self.sightings.current, self.cards.current
        if self.isVisible() and one and item and item.event.label in WORMS:
            box = one.box_on(one.best)
            self._session.set_viewing(spotlight=(one.best, box) if box else None)

    def _card(self, item: Judged) -> Card:
        event, session = item.event, self._session
        seen = len(event.sightings)
        return Card(
            close_up(event, event.best_sighting),
            item.caption,
            joined(
                "Captured" * bool(item.capture),
                session.name_camera(event.camera),
                f"{seen} sightings" if seen > 1 else "",
            ),
            session.clock.describe(event.best).replace("frame", "no."),
            event.label.colour,
            item.verdict,
            ring=not session.review.locked,
        )


class WormGallery(EventSheet):
    """The same sheet, of worms alone. Neighbours in time lie together, to be merged."""

    noun = "worm"
    order = attrgetter("event.start")

    def lists(self, item: Judged) -> bool:
        return item.label in WORMS

    def tally(self, items: Sequence[Judged]) -> str:
        return joined("Worms" * bool(items), super().tally(items))


class AlikeSheet(EventSheet):
    """The same sheet, of the events that look like those just rejected."""

    emptied = Signal()
    """The reader has decided the last of them."""
    way_out = Act.ESCAPE, "Back"
    _offer = AlikeEvents(frozenset(), frozenset())

    def show_offer(self, offer: AlikeEvents) -> None:
        self._offer, self._first = offer, 0
        self._refresh(afresh=True)
        self.next_undecided()

    def lists(self, item: Judged) -> bool:
        return item.id in self._offer.offered

    def tally(self, items: Sequence[Judged]) -> str:
        rejected = len(self._offer.rejected)
        like = "the event" if rejected == 1 else f"the {rejected:,} events"
        return joined(f"Like {like} that you rejected", super().tally(items))

    def say_none_left(self) -> None:
        """Say nothing, since this sheet closes when none is left."""

    def _refresh(self, *, afresh: bool = False) -> None:
        super()._refresh(afresh=afresh)
        if not afresh and self.isVisible() and not any(map(self.waits, self.listed)):
            self.emptied.emit()


def _clip(item: Judged) -> list[Request]:
    """Frames from every sighting, no more than can be decoded while the pointer rests."""
    event, views = item.event, []
    share = max(LONGEST_CLIP // len(event.sightings), 1)
    for one in event.sightings:
        spread = np.linspace(one.start, one.stop - 1, share).round().astype(int).tolist()
        frames = sorted({one.best, *spread}) if share > 1 else [one.best]
        views += [close_up(event, one, index) for index in frames]
    return views if len(views) > 1 else []
