"""A finding's pictures, and the buttons that add, reorder and drop them."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from app.widgets import theme
from app.widgets.controls import STRETCH, column, named, row
from app.workstation.actions import Act, Actions
from app.workstation.panels.sightings import PictureStrip
from app.workstation.state import marking
from app.workstation.state.pictures import Request
from app.workstation.state.session import Session
from core.review import Finding, Picture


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
        buttons = row(add, more, STRETCH, *tools, actions.button(Act.DELETE_FINDING), gap=1)
        self.setLayout(column(self.strip, buttons, gap=0))

    def show_finding(self, finding: Finding | None) -> None:
        self._finding = finding
        self.strip.set_items(finding.pictures if finding else ())
        self.strip.setVisible(len(self.strip.items) > 1)

    def add(self) -> None:
        self._change("Add picture", Finding.with_picture)

    def _make_main(self) -> None:
        self._change("Change picture", lambda finding, own: finding.with_picture(own, first=True))

    def _remove(self) -> None:
        self._change("Remove picture", Finding.without_picture, known=True)

    def _clear_marks(self) -> None:
        self._change(
            "Clear marks", lambda found, own: found.with_picture(replace(own, marks=())), known=True
        )

    def _change(
        self, description: str, how: Callable[[Finding, Picture], Finding], *, known: bool = False
    ) -> None:
        """Act on the frame on screen, which for ``known`` must be a picture of the finding."""
        session, finding, camera = self._session, self._finding, self._session.look.camera
        if finding is None:
            session.said.emit("Choose a finding first.")
        elif shown := session.hold():
            index = shown.index

            def change(finding: Finding) -> Finding:
                own = marking.picture_in(finding, index, camera) or Picture(index, camera)
                return how(finding, own)

            if known and not marking.picture_in(finding, index, camera):
                session.said.emit("Go to one of this finding’s pictures first.")
            else:
                marking.change_finding(session, finding, description, change)
