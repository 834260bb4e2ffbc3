"""The three landmarks, and the transit times and coverage that follow from them."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from app.widgets import theme
from app.widgets.controls import SPACER, beside, column, disable_because, label, push_button, row
from app.workstation.actions import Act, Actions
from app.workstation.frame_states import coverage
from app.workstation.panels.card import ROW_HEIGHT, Card
from app.workstation.panels.card_list import CardList
from app.workstation.state import marking
from app.workstation.state.frame_cache import Request
from app.workstation.state.session import Session
from app.workstation.state.steps import unmarked
from core.review import Landmark
from core.words import duration

ACTS = {Landmark.GASTRIC: Act.GASTRIC, Landmark.DUODENAL: Act.DUODENAL, Landmark.CAECAL: Act.CAECAL}


class LandmarksPanel(QWidget):
    searching = Signal(object)
    """The reader wants to find this ``Landmark`` on sheets of pictures."""

    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__()
        self._session = session
        self._not_reached = actions[Act.NOT_REACHED]
        self.cards: CardList[Landmark] = CardList(
            "Landmarks", session.thumbnails, describe=self._card, key=str
        )
        self.cards.setSelectionMode(CardList.SelectionMode.SingleSelection)
        self.cards.setFixedHeight(len(Landmark) * ROW_HEIGHT + 2)
        self.clear = push_button("Clear", "Clear the chosen landmark")
        self.search = push_button(
            "Find it in a few clicks", "Find the chosen landmark on sheets of pictures"
        )
        marks = (actions.button(act, landmark.capitalize()) for landmark, act in ACTS.items())
        buttons = column(
            row(self.search, self.clear, gap=4),
            label("Or mark the frame on screen as the first", "small"),
            row(*marks, gap=4),
            actions.button(Act.NOT_REACHED, Act.NOT_REACHED.caption),
            gap=4,
            margins=(8, 6, 8, 8),
        )
        self.gastric, self.small_bowel = label(role="heading"), label(role="heading")
        self.tertiles, self.coverage = label(), label(wrap=True)
        self.source = label(role="small", wrap=True)
        facts = QWidget()
        facts.setLayout(
            column(
                *(label("Gastric transit", "small"), self.gastric, 8),
                *(label("Small-bowel transit", "small"), self.small_bowel, 8),
                *(label("Tertiles", "small"), self.tertiles, 8),
                *(label("Frames seen", "small"), self.coverage, SPACER),
                *(self.source, 4, actions.button(Act.DETAILS, "Set study time…")),
                gap=1,
                margins=(10, 8, 10, 8),
            )
        )
        self.setLayout(beside(facts, column(4, self.cards, buttons, SPACER, gap=0)))

        self.cards.chosen.connect(self._go_to)
        self.cards.changed.connect(self._offer_clearing)
        self.search.clicked.connect(self._search)
        session.editor.saved.connect(self._offer_clearing)
        self.clear.clicked.connect(self._clear)
        session.places_changed.connect(self._refresh)
        session.trail.changed.connect(self._show_coverage)
        self._refresh()

    def mark(self, landmark: Landmark) -> None:
        if picture := self._session.hold():
            marking.set_landmark(self._session, landmark, picture.index)

    def toggle_not_reached(self) -> None:
        stated = self._session.review.landmarks.caecum_not_reached
        self._not_reached.setChecked(stated)
        marking.set_caecum_not_reached(self._session, not stated)

    def showEvent(self, _event: QShowEvent) -> None:
        self._show_coverage()

    def _go_to(self, landmark: Landmark) -> None:
        if (index := self._session.review.landmarks.marked.get(landmark)) is not None:
            self._session.playback.go_to(index)

    def _offer_clearing(self) -> None:
        review = self._session.review
        marked = self.cards.current in review.landmarks.marked
        disable_because(
            self.clear, review.locked or ("" if marked else "Choose one that is marked first.")
        )
        disable_because(self.search, review.locked)

    def _search(self) -> None:
        missing = unmarked(self._session.review.landmarks)
        self.searching.emit(self.cards.current or next(iter(missing), Landmark.DUODENAL))

    def _clear(self) -> None:
        if landmark := self.cards.current:
            marking.set_landmark(self._session, landmark, None)

    def _refresh(self) -> None:
        transit, clock = self._session.transit, self._session.clock
        unknown = "–" if clock.known else "Needs study time"
        about = "about " if clock.approximate else ""
        for line, seconds in (
            (self.gastric, transit.gastric_seconds),
            (self.small_bowel, transit.small_bowel_seconds),
        ):
            line.setText(unknown if seconds is None else about + duration(seconds))
        if transit.landmarks.caecum_not_reached:
            self.small_bowel.setText("Caecum not reached")
        thirds = [
            f"{number}   {clock.describe(start)} to {clock.describe(stop - 1)}"
            for number, (start, stop) in enumerate(transit.tertiles or (), 1)
        ]
        self.tertiles.setText("\n".join(thirds) or "–")
        self.source.setText(
            f"Study time: {clock.source}" if clock.known else "This study has frame numbers only."
        )
        self._not_reached.setChecked(transit.landmarks.caecum_not_reached)
        self.cards.set_items(list(Landmark))

    def _show_coverage(self) -> None:
        if not self.isVisible():
            return
        session = self._session
        count = session.study.frame_count
        readers = {each.reader: None for each in session.review.coverage}
        viewed = {reader: session.review.viewed(count, reader) for reader in readers}
        self.coverage.setText(
            "\n".join(
                f"{reader.name}: {coverage(frames)}"
                for reader, frames in (viewed | {session.reader: session.trail.own}).items()
            )
        )

    def _card(self, landmark: Landmark) -> Card:
        landmarks = self._session.review.landmarks
        if (index := landmarks.marked.get(landmark)) is not None:
            return Card(
                Request(index, 0),
                landmark.caption,
                self._session.describe(index),
                colour=theme.TEXT,
            )
        absent = landmark is Landmark.CAECAL and landmarks.caecum_not_reached
        return Card(
            None,
            landmark.caption,
            "Not reached" if absent else f"Not marked: press {ACTS[landmark].key}",
        )
