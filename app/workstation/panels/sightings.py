"""A row of small pictures: an event's sightings, or a finding's own pictures."""

from collections.abc import Callable, Hashable, Sequence

from PySide6.QtCore import Qt

from app.workstation.panels.card import CAPTION_HEIGHT, Card
from app.workstation.panels.card_list import CardList
from app.workstation.state.frame_cache import Request, Urgency
from app.workstation.state.session import Session
from core.analysis import Event, Sighting
from core.labels import WORMS

SIDE = 54


def close_up(event: Event, sighting: Sighting, index: int | None = None) -> Request:
    """A frame of a sighting, cropped to the lesion. A worm is small, and is enlarged more."""
    index = sighting.best if index is None else index
    closest = 0.25 if event.label in WORMS else 0.55
    return Request(index, event.camera, sighting.box_on(index), closest=closest)


class PictureStrip[Item: Hashable](CardList[Item]):
    """A row of pictures. The one in the viewer is selected, and choosing one shows it."""

    urgency = Urgency.ASIDE

    def __init__(
        self,
        name: str,
        session: Session,
        picture: Callable[[Item], Request],
        holds: Callable[[Item, int], bool],
    ) -> None:
        super().__init__(
            name,
            session.thumbnails,
            describe=lambda item: Card(picture(item), f"{picture(item).frame + 1:,}"),
            key=lambda item: item,
            cell=SIDE,
        )
        self._session, self._holds = session, holds
        self.setWrapping(False)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.setHorizontalScrollMode(CardList.ScrollMode.ScrollPerPixel)
        self.setFixedHeight(SIDE + CAPTION_HEIGHT + 10)
        self.setSelectionMode(CardList.SelectionMode.SingleSelection)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.chosen.connect(lambda item: session.go_to(picture(item).frame, picture(item).camera))
        session.playback.showing.connect(self._follow_viewer)

    def card_side(self) -> int:
        return SIDE

    def set_items(self, items: Sequence[Item]) -> None:
        super().set_items(items)
        self._follow_viewer()

    def _follow_viewer(self) -> None:
        if not self._session.playback.direction:
            index = self._session.index
            rows = [row for row, item in enumerate(self.items) if self._holds(item, index)]
            if not rows:
                self.clearSelection()
            elif self.row not in rows:
                self.select(rows[0], quietly=True)


class Sightings(PictureStrip[Sighting]):
    def __init__(self, session: Session) -> None:
        self._event: Event | None = None
        super().__init__(
            "Sightings of the chosen event",
            session,
            self._close_up,
            lambda one, index: one.start <= index < one.stop,
        )

    def show_event(self, event: Event | None) -> None:
        self._event = event
        self.set_items(event.sightings if event else ())

    def _close_up(self, sighting: Sighting) -> Request:
        return close_up(self._event, sighting) if self._event else Request(sighting.best)
