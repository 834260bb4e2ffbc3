"""The machine's suggestions, to be confirmed or rejected one key at a time."""

from collections.abc import Callable, Sequence
from operator import attrgetter

from PySide6.QtCore import QTimer

from app.widgets.controls import (
    ElidedLine,
    beside,
    choice,
    column,
    disable_because,
    label,
    row,
    slider,
    styled_box,
)
from app.workstation.actions import Act, Actions
from app.workstation.panels.card import VERDICTS, Card
from app.workstation.panels.card_list import CardList
from app.workstation.panels.inspector import Inspector
from app.workstation.panels.judging import JudgingPanel
from app.workstation.state.frame_cache import Request
from app.workstation.state.session import Session
from core.labels import DISEASES, Label
from core.review import Judged, Verdict
from core.words import counted, joined

REST_MS = 120
"""While frames follow one another more quickly than this, the list waits for the viewer to rest."""
NOTCHES = 5
"""On each side of the shipped thresholds, on the slider between fewer and more events."""
_LABELS: dict[str, Sequence[Label]] = {
    "All labels": DISEASES,
    **{label.caption: (label,) for label in DISEASES},
}
_ORDERS: dict[str, Callable[[Judged], float]] = {
    "Gravest first": lambda each: each.event.rank,
    "By time": lambda each: each.event.start,
    "Surest first": lambda each: -each.event.confidence,
    "Longest first": lambda each: -len(each.event.frames),
}
_STATES: dict[str, tuple[Verdict | None, ...]] = {
    "Any state": (None, *Verdict),
    "Undecided": (None,),
    **{words: (verdict,) for verdict, (words, _, _) in VERDICTS.items()},
}


class EventsPanel(JudgingPanel):
    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__(session)
        self.cards = CardList(
            "Events", session.thumbnails, describe=self._card, key=attrgetter("id")
        )
        self.inspector = Inspector(session, actions)
        self.label_filter = choice("Show events by label", _LABELS)
        self.verdict_filter = choice("Show events by decision", _STATES)
        self.order = choice("Order of events", _ORDERS)
        self.sensitivity = slider("Fewer or more events", -NOTCHES, NOTCHES)
        self.sensitivity.setTracking(False)
        self.sensitivity.setValue(round(NOTCHES * session.suggestions.sensitivity))
        self.count = ElidedLine()
        self._behind_viewer = False
        self._resting = QTimer(self, singleShot=True, interval=REST_MS)
        self._resting.timeout.connect(self._catch_up)

        filters = row(self.label_filter, self.verdict_filter, self.order, gap=4, margins=6)
        amount = row(label("Fewer", "small"), self.sensitivity, label("More", "small"))
        tally = row(self.count, actions.button(Act.SHEET, "Sheet", keyed=True), grow=self.count)
        foot = styled_box("bar", column(tally, amount, gap=2, margins=(10, 4, 6, 4)))
        listing = column(filters, self.cards, foot, gap=0)
        self.setLayout(beside(self.inspector, listing))

        for box in (self.label_filter, self.verdict_filter, self.order):
            box.currentIndexChanged.connect(self._refresh)
        self.sensitivity.valueChanged.connect(self._slid)
        self.cards.chosen.connect(self.visit)
        self.cards.changed.connect(self._inspect)
        session.suggestions.events_changed.connect(self._refresh)
        session.places_changed.connect(self._refresh)
        session.editor.saved.connect(self._lock)
        session.playback.showing.connect(self._viewer_moved)
        session.playback.changed.connect(self._follow_viewer)
        self._refresh()
        self._lock()

    def on_screen(self) -> list[Judged]:
        self._catch_up()
        return super().on_screen()

    def next_undecided(self) -> None:
        self._catch_up()
        super().next_undecided()

    def _viewer_moved(self) -> None:
        """Follow the viewer at once, and then not again until it rests.

        Otherwise a held key would scroll the list to each event passed, and decode its pictures.
        """
        self._behind_viewer = True
        if not self._resting.isActive():
            self._catch_up()
        self._resting.start()

    def _catch_up(self) -> None:
        if self._behind_viewer:
            self._behind_viewer = False
            self._follow_viewer()

    def _lock(self) -> None:
        disable_because(self.sensitivity, self._session.review.locked)

    def _slid(self, notch: int) -> None:
        """Set the sensitivity and say so, since its keys work where the slider is hidden too."""
        self._session.set_sensitivity(notch / NOTCHES)
        amount = f"{'More' if notch > 0 else 'Fewer'} events: step {abs(notch)} of {NOTCHES}."
        self._session.said.emit(amount if notch else "The usual number of events.")

    def _follow_viewer(self) -> None:
        """Select the event on the frame in the viewer, once playing has stopped."""
        playback, index = self._session.playback, self._session.index
        at_rest = not playback.direction and playback.arrived
        if at_rest and self._session.suggestions.labels(index) and len(self.cards.selected) < 2:
            self.point_to(index)

    def _refresh(self) -> None:
        suggestions = self._session.suggestions
        labels = _LABELS[self.label_filter.currentText()]
        states = _STATES[self.verdict_filter.currentText()]
        listed = (e for e in suggestions.events if e.event.label in labels and e.verdict in states)
        filtered = "No event passes these filters."
        self.cards.empty_text = filtered if suggestions.events else self.why_none()
        self.cards.set_items(sorted(listed, key=_ORDERS[self.order.currentText()]))
        if self.cards.current is None:  # the event in view is new, has grown or has joined another
            self._follow_viewer()
        self.count.setText(self.tally(suggestions.events))

    def _inspect(self) -> None:
        self.inspector.show_event(self.cards.current, len(self.cards.selected))

    def _card(self, item: Judged) -> Card:
        event, session = item.event, self._session
        seen = len(event.sightings)
        when = joined(
            session.clock.describe(event.best).replace("frame", "no."),
            f"{seen} sightings" if seen > 1 else counted(event.stop - event.start, "frame"),
            session.name_camera(event.camera),
        )
        return Card(
            Request(event.best, event.camera),
            item.caption,
            when,
            f"{event.confidence:.2f}",
            event.label.colour,
            item.verdict,
        )
