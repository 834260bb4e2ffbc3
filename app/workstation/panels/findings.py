"""What people have confirmed or captured, with a form for the chosen finding."""

from operator import attrgetter

from PySide6.QtWidgets import QWidget

from app.widgets import theme
from app.widgets.controls import beside, column
from app.workstation.actions import Act, Actions
from app.workstation.panels.card import Card
from app.workstation.panels.card_list import CardList
from app.workstation.panels.finding_form import FindingForm
from app.workstation.state import marking
from app.workstation.state.pictures import Request
from app.workstation.state.session import Session
from core.review import Finding, Mark, Review
from core.words import joined


class FindingsPanel(QWidget):
    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__()
        self._session = session
        self._awaited: Finding | None = None
        """Captured a moment ago; it is selected once it is saved."""
        self.cards = CardList(
            "Findings", session.thumbnails, describe=self._card, key=attrgetter("id")
        )
        self.cards.empty_text = (
            f"No findings yet.\nConfirm an event, or press {Act.CAPTURE.key} to capture any frame."
        )
        self.form = FindingForm(session, actions)
        self.setLayout(beside(self.form, column(self.cards, margins=(0, 4, 0, 0))))
        self.setFocusProxy(self.cards)

        self.cards.chosen.connect(lambda finding: session.playback.go_to(finding.picture))
        self.cards.changed.connect(self._show)
        self.form.finished.connect(self.cards.setFocus)
        session.editor.saved.connect(self._review_changed)
        session.places_changed.connect(self._refresh)
        self._refresh()

    def capture(self) -> None:
        if picture := self._session.hold():
            self._await(marking.capture(self._session, picture.index))

    def add_mark(self, index: int, mark: Mark) -> None:
        """A mark joins the finding that this frame illustrates, or else begins one."""
        self._session.set_look(tool=None)
        findings = (self._awaited, self.cards.current, *self.cards.items)
        if finding := next((each for each in findings if each and each.picture == index), None):
            marking.amend(self._session, finding, "Draw mark", marks=(*finding.marks, mark))
            self._select(finding)
        else:
            self._await(marking.capture(self._session, index, (mark,)))

    def delete(self) -> None:
        if self.isVisible() and (findings := self.cards.selected):
            marking.remove(self._session, findings)
        else:
            self._session.said.emit("To delete a finding, choose it under Findings first.")

    def _await(self, finding: Finding | None) -> None:
        if finding:
            # The type can be typed at once, without waiting for the disk.
            self.cards.clearSelection()
            self._awaited = finding
            self.form.show_finding(finding)
            self.form.begin_typing()

    def _select(self, finding: Finding) -> bool:
        ids = [each.id for each in self.cards.items]
        if finding.id in ids:
            self.cards.select(ids.index(finding.id), quietly=True)
        return finding.id in ids

    def _review_changed(self, before: Review) -> None:
        if self._session.review.findings is not before.findings:
            self._refresh()

    def _refresh(self) -> None:
        self.cards.set_items(self._session.review.findings)
        if self._awaited and self._select(self._awaited):
            self._awaited = None
            self._show()

    def _show(self) -> None:
        self.form.show_finding(self._awaited or self.cards.current)

    def _card(self, finding: Finding) -> Card:
        session = self._session
        return Card(
            Request(finding.picture),
            finding.type,
            joined(
                session.clock.describe(finding.picture), session.transit.position(finding.picture)
            ),
            finding.bleeding_potential or "",
            finding.label.colour if finding.label else theme.FOUND,
        )
