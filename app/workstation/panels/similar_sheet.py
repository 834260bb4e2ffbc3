"""The places that look like a frame or a box, any of which can join a finding as a sighting."""

from PySide6.QtWidgets import QWidget

from app.widgets import theme
from app.widgets.controls import ElidedLine, column, row
from app.workstation.actions import Act, Actions
from app.workstation.panels.card import Card
from app.workstation.panels.sheet import Sheet
from app.workstation.state.frame_cache import Request
from app.workstation.state.look_alikes import SimilarPlaces
from app.workstation.state.session import Session
from core.analysis.similar import MOST_OFFERED, Place
from core.review import UNNAMED, Finding, Picture, Review, Verdict, add_sighting, remove_sighting
from core.review.decisions import SightingChange
from core.words import joined


class SimilarSheet(QWidget):
    """A sheet of the places that look alike, after a first card for what was searched for."""

    search: SimilarPlaces

    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__()
        self._session = session
        self.cards: Sheet[Place] = Sheet(
            "Places that look alike",
            session.thumbnails,
            describe=self._card,
            key=lambda place: place,
            fewest=1 + MOST_OFFERED,
        )
        self.cards.setSelectionMode(Sheet.SelectionMode.SingleSelection)
        self.title, self.hint = ElidedLine("heading"), ElidedLine("small")
        words = column(self.title, self.hint, gap=0)
        head = row(
            words,
            actions.button(Act.CONFIRM, "Same lesion", keyed=True),
            actions.button(Act.CAPTURE, "Another lesion", keyed=True),
            actions.button(Act.ESCAPE, "Back", keyed=True),
            gap=4,
            margins=(10, 4, 8, 2),
            grow=words,
        )
        sheet = row(6, self.cards, gap=0)
        self.setLayout(column(head, sheet, gap=0, grow=sheet))

        self.cards.chosen.connect(self._visit)
        self.cards.ticked.connect(self._tick)
        self.cards.resized.connect(self._refresh)
        session.editor.saved.connect(self._refresh)

    def show_places(self, search: SimilarPlaces) -> None:
        self.search = search
        self.cards.set_items([search.origin])
        self._refresh()
        self.cards.select(min(1, len(search.places)))

    def add_sighting(self) -> None:
        if picture := self._on_screen():
            self._change("Add sighting", add_sighting, picture)
            self._go_on()

    def capture(self) -> None:
        """A finding of its own, of the same type as the one that was searched for."""
        if picture := self._on_screen():
            finding = Finding.captured(self._finding_in(self._session.review).type, picture)
            events = self._session.suggestions.suggested
            self._session.editor.edit(
                "Capture finding", lambda review: add_sighting(review, finding, picture, events)
            )
            self._go_on()

    def _on_screen(self) -> Picture | None:
        """The viewer's picture, unless a finding holds it already."""
        session = self._session
        if not (shown := session.hold()):
            return None
        picture = Picture(shown.index, session.viewing.camera)
        if self._holding(picture):
            session.said.emit("This frame is in a finding already.")
            return None
        return picture

    def _go_on(self) -> None:
        if (following := self.cards.row + 1) < len(self.cards.items):
            self.cards.select(following)

    def _tick(self, place: Place) -> None:
        picture = Picture(place.index, place.camera)
        if self._holding(picture):
            self._change("Remove sighting", remove_sighting, picture)
        elif self.cards.is_shown(place):
            self._change("Add sighting", add_sighting, picture)

    def _change(self, description: str, how: SightingChange, picture: Picture) -> None:
        search, events = self.search, self._session.suggestions.suggested

        def edit(review: Review) -> Review:
            return how(review, self._finding_in(review, search), picture, events)

        self._session.editor.edit(description, edit)

    def _finding_in(self, review: Review, search: SimilarPlaces | None = None) -> Finding:
        wanted = (search or self.search).finding
        return next((each for each in review.findings if each.id == wanted.id), wanted)

    def _holding(self, picture: Picture) -> Finding | None:
        return next(iter(self._session.review.findings_holding(picture)), None)

    def _visit(self, place: Place) -> None:
        self._session.go_to(place.index, place.camera)
        box = self.search.origin.box and place.box
        self._session.set_viewing(spotlight=(place.index, box) if box else None)

    def _refresh(self) -> None:
        if not self.cards.items:
            return
        search, summary = self.search, self._session.suggestions.summary
        self.cards.set_items([search.origin, *search.places][: self.cards.capacity])
        kind = self._finding_in(self._session.review).type
        origin = "your box" if search.origin.box else f"frame {search.origin.index + 1:,}"
        self.title.setText(joined(f"Places that look like {origin}", kind * (kind != UNNAMED)))
        hint = "The most alike first. Click the ring on each that shows the same lesion."
        if not search.places:
            hint = "There is no other place to compare."
        elif summary and not summary.complete:
            hint = "Only the frames that are analysed so far were searched."
        self.hint.setText(hint)

    def _card(self, place: Place) -> Card:
        session, origin = self._session, self.search.origin
        finding = self._holding(Picture(place.index, place.camera))
        same = finding is not None and finding.id == self.search.finding.id
        searched = place is origin
        holder = "" if finding is None else "Same lesion" if same else "In another finding"
        return Card(
            Request(place.index, place.camera, origin.box and place.box, closest=0.55),
            session.clock.describe(place.index),
            joined("Searched for" if searched else holder, session.name_camera(place.camera)),
            colour=theme.ACCENT if searched else theme.EDGE,
            verdict=Verdict.CONFIRMED if same and not searched else None,
            ring=not (searched or session.review.locked) and (same or finding is None),
        )
