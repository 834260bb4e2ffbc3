"""The machine's suggestions, to be confirmed or rejected one key at a time."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QMenu

from app.widgets.controls import Line, beside, choice, column, frame, label, named, row, slider
from app.widgets.dialogs import ask_text
from app.workstation.actions import Actions
from app.workstation.panels.card import Card
from app.workstation.panels.card_list import CardList
from app.workstation.panels.deciding import DecidingPanel
from app.workstation.panels.inspector import Inspector
from app.workstation.state.editor import Edit
from app.workstation.state.pictures import Request
from app.workstation.state.session import Session
from app.workstation.state.suggestions import Judged
from core.analysis import Event
from core.labels import DISEASES, LESION_KINDS, Label
from core.review import FINDING_TYPES, Verdict, decide
from core.words import counted, joined

NOTCHES = 5
"""On each side of the shipped thresholds, on the slider between fewer and more events."""
_LABELS: dict[str, Sequence[Label]] = {
    "All labels": DISEASES,
    **{label.caption: (label,) for label in DISEASES},
}
_ORDERS: dict[str, Callable[[Judged], float]] = {
    "By time": lambda each: each.event.start,
    "Surest first": lambda each: -each.event.confidence,
    "Longest first": lambda each: each.event.start - each.event.stop,
}
_RELABELS = (*(label for label in DISEASES if label is not Label.LESION), *LESION_KINDS)


def _pictured_by(event: Event, index: int) -> Event:
    """The event with this frame as its best, if it is one of its own."""
    sightings = (
        replace(s, best=index) if s.start <= index < s.stop else s for s in event.sightings
    )
    return replace(event, sightings=tuple(sightings))


class EventsPanel(DecidingPanel[Judged]):
    noun = "event"

    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__(session)
        self.cards = CardList(
            "Events",
            session.thumbnails,
            describe=self._card,
            key=lambda each: (each.event.label, each.event.start),
        )
        self.inspector = Inspector(session, actions)
        self.label_filter = choice("Show events by label", _LABELS)
        self.order = choice("Order of events", _ORDERS)
        self.sensitivity = slider("Fewer or more events", -NOTCHES, NOTCHES)
        self.sensitivity.setTracking(False)
        self.sensitivity.setValue(round(NOTCHES * session.suggestions.sensitivity))
        self.count = Line()

        filters = row(self.label_filter, self.verdict_filter, self.order, gap=4, margins=6)
        amount = row(label("Fewer", "small"), self.sensitivity, label("More", "small"))
        foot = frame("bar", column(self.count, amount, gap=2, margins=(10, 5, 10, 5)))
        listing = column(filters, self.cards, foot, gap=0)
        self.setLayout(beside(self.inspector, listing))
        self.setFocusProxy(self.cards)

        for box in (self.label_filter, self.verdict_filter, self.order):
            box.currentIndexChanged.connect(self._refresh)
        self.sensitivity.valueChanged.connect(lambda at: session.set_sensitivity(at / NOTCHES))
        self.cards.chosen.connect(self.visit)
        self.cards.changed.connect(self._inspect)
        session.suggestions.events_changed.connect(self._refresh)
        session.places_changed.connect(self._refresh)
        session.playback.showing.connect(self._follow_viewer)
        session.playback.changed.connect(self._follow_viewer)
        self._refresh()

    def verdict_of(self, item: Judged) -> Verdict | None:
        return item.decision.verdict if item.decision else None

    def frame_of(self, item: Judged) -> int:
        return item.event.best

    def shows(self, item: Judged, index: int) -> bool:
        return any(one.start <= index < one.stop for one in item.event.sightings)

    def edit_for(self, items: Sequence[Judged], verdict: Verdict, kind: str | None = None) -> Edit:
        events = [_pictured_by(each.event, self._session.index) for each in items]
        reader = self._session.reader
        return lambda review: decide(review, events, verdict, reader, relabel=kind)

    def ask_relabel(self) -> None:
        """Confirm as something else. A digit picks one of the model's own labels."""
        if not (items := self.on_screen()):
            return
        menu = named(QMenu(self), "Relabel as")
        for number, each in enumerate(_RELABELS, 1):
            menu.addAction(f"&{number}   {each.caption}").setData(each.caption)
        menu.addSeparator()
        for heading, types in FINDING_TYPES.items():
            under = menu.addMenu(heading)
            for kind in types:
                under.addAction(kind).setData(kind)
        menu.addAction("&Other…")
        menu.triggered.connect(lambda action: self._relabel(items, action.data()))
        menu.aboutToHide.connect(menu.deleteLater)
        menu.popup(self.cards.mapToGlobal(self.cards.rect().topLeft()))

    def point_to(self, index: int, lane: Label | None = None) -> None:
        """Select the event that holds a frame, without moving the viewer."""

        def holds(each: Judged) -> bool:
            event = each.event
            return event.start <= index < event.stop and lane in (None, event.label)

        def urgency(place: int) -> tuple[bool, float]:
            return items[place].decision is None, items[place].event.confidence

        items, current = self.cards.items, self.cards.current
        if current and holds(current):
            return
        if found := [place for place, each in enumerate(items) if holds(each)]:
            self.cards.select(max(found, key=urgency), quietly=True)

    def _relabel(self, items: Sequence[Judged], kind: str | None) -> None:
        if kind is None:
            ask_text(self, "Relabel", "What does it show?", partial(self._relabel, items))
        elif kind:
            self.apply("Relabel", items, self.edit_for(items, Verdict.CONFIRMED, kind))

    def _follow_viewer(self) -> None:
        """At rest on a flagged frame, the keys decide the event that the reader is looking at."""
        playback, index = self._session.playback, self._session.index
        at_rest = not playback.direction and playback.arrived
        if at_rest and self._session.suggestions.labels(index) and len(self.cards.selected) < 2:
            self.point_to(index)

    def _refresh(self) -> None:
        suggestions = self._session.suggestions
        labels = _LABELS[self.label_filter.currentText()]
        listed = (each for each in suggestions.events if each.event.label in labels)
        if suggestions.events:
            self.cards.empty_text = "No event passes these filters."
        elif suggestions.summary and suggestions.summary.complete:
            self.cards.empty_text = "Nothing was flagged.\nThat does not make the study normal."
        else:
            self.cards.empty_text = (
                "Events appear here as analysis finds them.\nYou can read meanwhile."
            )
        self.show_items(sorted(listed, key=_ORDERS[self.order.currentText()]))
        if self.cards.current is None:  # the event in view is new, has grown or has joined another
            self._follow_viewer()
        self.count.setText(self.tally(suggestions.events) or "No events")

    def _inspect(self) -> None:
        self.inspector.show_event(self.cards.current, len(self.cards.selected))

    def _card(self, item: Judged) -> Card:
        event = item.event
        clock, length = self._session.clock, counted(event.stop - event.start, "frame")
        if clock.at(event.start) is None:
            when = f"{length} at no. {event.start + 1:,}"
        else:
            when = joined(clock.describe(event.start), length)
        return Card(
            Request(event.best, event.camera),
            item.caption,
            when,
            f"{event.confidence:.2f}",
            event.label.colour,
            self.verdict_of(item),
        )
