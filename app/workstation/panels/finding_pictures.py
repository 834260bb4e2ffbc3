"""A finding's pictures, and the buttons that add, reorder and drop them."""

from collections.abc import Iterable
from dataclasses import replace

from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from app.widgets import theme
from app.widgets.controls import SPACER, column, named, row
from app.workstation.actions import Act, Actions
from app.workstation.panels.sightings import PictureStrip
from app.workstation.state import marking
from app.workstation.state.frame_cache import Request
from app.workstation.state.session import Session
from core.analysis import Event
from core.review import Finding, Picture, Review, add_sighting, remove_sighting
from core.review.decisions import SightingChange


class FindingPictures(QWidget):
    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__()
        self._session = session
        self._finding: Finding | None = None
        self.strip: PictureStrip[Picture] = PictureStrip(
            "Pictures of the finding",
            session,
            lambda picture: Request(picture.index, picture.camera),
            lambda picture, index: picture.index == index,
        )
        self.menu = QMenu(self)
        for words, edit in (
            ("Make this frame the main picture", self._make_main),
            ("Remove this picture", self._remove),
            ("Clear this picture’s marks", self._clear_marks),
        ):
            self.menu.addAction(words, edit)
        more = named(QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup), "More")
        more.setIcon(theme.icon("down"))
        more.setToolTip("More for this picture")
        more.setMenu(self.menu)
        tools = (actions.button(act) for act in (Act.ARROW, Act.CIRCLE, Act.ATLAS))
        add = actions.button(Act.ADD_PICTURE, "Add frame", keyed=True)
        buttons = row(add, more, SPACER, *tools, actions.button(Act.DELETE_FINDING), gap=1)
        self.setLayout(column(self.strip, buttons, gap=0))

    def show_finding(self, finding: Finding | None) -> None:
        self._finding = finding
        self.strip.set_items(finding.pictures if finding else ())
        self.strip.setVisible(len(self.strip.items) > 1)

    def add(self) -> None:
        self._change("Add picture", add_sighting)

    def _make_main(self) -> None:
        self._change("Change picture", _as_main)

    def _remove(self) -> None:
        self._change("Remove picture", remove_sighting, known=True)

    def _clear_marks(self) -> None:
        self._change("Clear marks", _unmarked, known=True)

    def _change(self, description: str, how: SightingChange, *, known: bool = False) -> None:
        """Act on the frame on screen, which for ``known`` must be a picture of the finding."""
        session, finding, camera = self._session, self._finding, self._session.viewing.camera
        if finding is None:
            session.said.emit("Choose a finding first.")
        elif shown := session.hold():
            index, events = shown.index, session.suggestions.suggested

            def edit(review: Review) -> Review:
                saved = review.finding(finding.id)
                own = marking.picture_in(saved, index, camera) or Picture(index, camera)
                return how(review, saved, own, events)

            if known and not marking.picture_in(finding, index, camera):
                session.said.emit("Go to one of this finding’s pictures first.")
            else:
                session.editor.edit(description, edit)


def _as_main(review: Review, finding: Finding, picture: Picture, events: Iterable[Event]) -> Review:
    return add_sighting(review, finding.with_picture(picture, first=True), picture, events)


def _unmarked(review: Review, finding: Finding, picture: Picture, _events: object) -> Review:
    return review.with_finding(finding.with_picture(replace(picture, marks=())))
