"""Grading each tertile's cleanliness, from frames spread across it and the machine's proposal."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from app.widgets.controls import SPACER, column, disable_because, label, push_button, row
from app.workstation.actions import Act, Actions
from app.workstation.panels.card import ROW_HEIGHT, Card
from app.workstation.panels.card_list import CardList
from app.workstation.state.frame_cache import Request
from app.workstation.state.hidden import middle_frames
from app.workstation.state.session import Session
from app.workstation.state.steps import Steps
from core.review import Review, Verdict, propose_cleanliness
from core.review.landmarks import TERTILES
from core.review.scores import CLEANLINESS_GRADES
from core.spans import Spans
from core.words import joined

SAMPLES = 12
_DIGITS = [str(grade) for grade in range(len(CLEANLINESS_GRADES))]


class CleanlinessPanel(QWidget):
    def __init__(self, session: Session, steps: Steps, actions: Actions) -> None:
        super().__init__()
        self._session, self._steps = session, steps
        self._thirds: Spans = ()
        self._proposed: tuple[int | None, ...] = (None,) * 3
        self.cards: CardList[int] = CardList(
            "Tertiles", session.thumbnails, describe=self._card, key=int
        )
        self.cards.setSelectionMode(CardList.SelectionMode.SingleSelection)
        self.cards.setFixedHeight(3 * ROW_HEIGHT + 2)
        self.cards.empty_text = "Mark the duodenum and the caecum first."
        self.cards.installEventFilter(self)
        self.grades = [
            push_button(f"{grade} · {words}", f"Press {grade}")
            for grade, words in enumerate(CLEANLINESS_GRADES)
        ]
        for grade, button in enumerate(self.grades):
            button.clicked.connect(partial(self._clicked, grade))
        self.outcome = label(role="muted", wrap=True)
        accept = actions.button(Act.CONFIRM, "Accept the proposal", keyed=True)
        heading = label("How much of the mucosa is seen?", "heading")
        foot = row(*self.grades, gap=4), row(self.outcome, accept, grow=self.outcome)
        self.setLayout(
            column(
                column(heading, margins=(12, 8, 12, 4)),
                *(self.cards, column(*foot, gap=8, margins=(12, 6, 12, 6)), SPACER),
                gap=0,
            )
        )
        self.cards.chosen.connect(self._show_samples)
        session.suggestions.summarised.connect(self._propose)
        session.places_changed.connect(self._propose)
        session.editor.saved.connect(self._refresh)
        self._propose()

    def go_on(self, after: int = -1) -> None:
        """Show the next tertile that has no grade."""
        grades = self._session.review.scores.cleanliness
        waiting = [third for third in self.cards.items if grades[third] is None and third != after]
        if waiting:
            self.cards.select(next((each for each in waiting if each > after), waiting[0]))

    def accept_proposal(self) -> None:
        third = self.cards.current
        if third is not None and self._proposed[third] is None:
            self._session.said.emit("No grade is proposed. Press 0, 1, 2 or 3.")
        else:
            self.grade(self._proposed[third or 0] or 0)

    def grade(self, grade: int) -> None:
        session, third = self._session, self.cards.current

        def edit(review: Review) -> Review:
            old = review.scores.cleanliness
            grades: Any = tuple(grade if at == third else each for at, each in enumerate(old))
            return replace(review, scores=replace(review.scores, cleanliness=grades))

        if third is None:
            session.said.emit("Choose a tertile first." if self._thirds else self.cards.empty_text)
        elif not session.playback.settled:
            session.said.emit("The pictures were not on screen yet, so nothing was changed.")
        elif session.editor.edit("Grade cleanliness", edit, partial(self._revisit, third)):
            self.go_on(third)

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        """Take the digits as grades, where elsewhere they set the number of frames on screen."""
        if not (isinstance(event, QKeyEvent) and event.text() in _DIGITS):
            return False
        if event.type() == QEvent.Type.KeyPress and not event.isAutoRepeat():
            self.grade(int(event.text()))
        event.accept()
        return True

    def _clicked(self, grade: int, _checked: bool = False) -> None:
        self.grade(grade)

    def _revisit(self, third: int) -> None:
        if self.isVisible() and third in self.cards.items:
            self.cards.select(third)

    def _show_samples(self, third: int) -> None:
        self._session.playback.show_spread(middle_frames(self._thirds[third], SAMPLES))

    def _propose(self) -> None:
        self._thirds, summary = self._steps.thirds or (), self._session.suggestions.summary
        known = summary and self._thirds
        self._proposed = (
            propose_cleanliness(summary.analysis, self._thirds)
            if summary and known
            else (None,) * 3
        )
        self.cards.set_items(range(len(self._thirds)))
        self._refresh()

    def _refresh(self) -> None:
        review = self._session.review
        for button in self.grades:
            disable_because(
                button, review.locked or ("" if self._thirds else self.cards.empty_text)
            )
        outcomes = {True: "Adequate preparation.", False: "Inadequate preparation.", None: ""}
        by_frames = self._thirds and not self._session.transit.tertiles
        caveat = " Without study time, these are thirds of the frames." if by_frames else ""
        self.outcome.setText((outcomes[review.scores.adequately_clean] + caveat).strip())
        self.cards.viewport().update()

    def _card(self, third: int) -> Card:
        grade, proposed = self._session.review.scores.cleanliness[third], self._proposed[third]
        return Card(
            Request(middle_frames(self._thirds[third], 1)[0], 0),
            joined(f"{TERTILES[third].capitalize()} tertile", _words(grade) or "not graded"),
            f"Proposed: {_words(proposed)}" if proposed is not None else "No proposal",
            verdict=None if grade is None else Verdict.CONFIRMED,
        )


def _words(grade: int | None) -> str:
    return "" if grade is None else f"grade {grade}, {CLEANLINESS_GRADES[grade]} seen"
