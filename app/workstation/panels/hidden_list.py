"""What the machine could not see, each run with a few frames for the reader to look over."""

from PySide6.QtWidgets import QWidget

from app.widgets import theme
from app.widgets.controls import column, label
from app.workstation.panels.card import Card
from app.workstation.panels.card_list import CardList
from app.workstation.state.frame_cache import Request
from app.workstation.state.hidden import SHORTEST, Cause, HiddenRun, middle_frames
from app.workstation.state.session import Session
from app.workstation.state.steps import MOST_HIDDEN, Steps
from core.analysis import Status
from core.labels import Label
from core.words import counted, duration, joined

_COLOURS = {
    Cause.DEBRIS: Label.EXTRANEOUS.colour,
    Cause.BLANK: theme.FAINT,
    Cause.OUTSIDE: theme.OUTSIDE,
    Cause.UNREADABLE: theme.ALARM,
}


class HiddenPanel(QWidget):
    def __init__(self, session: Session, steps: Steps) -> None:
        super().__init__()
        self._session, self._steps = session, steps
        self.cards: CardList[HiddenRun] = CardList(
            "Runs of frames that the machine could not see",
            session.thumbnails,
            describe=self._card,
            key=lambda each: each.start,
        )
        self.cards.setSelectionMode(CardList.SelectionMode.SingleSelection)
        self.summary = label(role="muted", wrap=True)
        heading = label("What the machine could not see", "heading")
        head = column(heading, self.summary, gap=2, margins=(12, 8, 12, 4))
        self.setLayout(column(head, self.cards, gap=0, grow=self.cards))
        self.cards.chosen.connect(lambda each: session.playback.show_spread(each.samples))
        steps.hidden_changed.connect(self._refresh)
        session.trail.changed.connect(self.cards.viewport().update)
        self._refresh()

    def go_on(self) -> None:
        """Show the next of the longest runs that this reader has not looked at."""
        asked = self.cards.items[:MOST_HIDDEN]
        waiting = [row for row, each in enumerate(asked) if not self._steps.looked_at(each)]
        if waiting:
            self.cards.select(next((row for row in waiting if row > self.cards.row), waiting[0]))

    def _refresh(self) -> None:
        hidden, summary = self._steps.hidden, self._session.suggestions.summary
        self.cards.set_items(hidden.runs)
        where = "the small bowel’s" if hidden.small_bowel_only else "the study’s"
        sentences = []
        if pending := int(summary.overview.statuses[Status.PENDING].sum()) if summary else 0:
            sentences.append(f"Not analysed yet: {counted(pending, 'frame')}.")
        if summary:
            sentences.append(f"{hidden.share:.0%} of {where} frames were hidden or unreadable.")
            if not hidden.knows_debris:
                sentences.append("This method cannot tell what debris hides.")
        if hidden.runs:
            sentences.append("A lesion there would not be suggested. Check the longest runs.")
        self.summary.setText(" ".join(sentences) or "Nothing has been analysed yet.")
        complete = summary and summary.complete
        self.cards.empty_text = f"No run of {SHORTEST} frames or more." if complete else ""

    def _card(self, run: HiddenRun) -> Card:
        session, [middle] = self._session, middle_frames((run.start, run.stop), 1)
        seconds = session.clock.between(run.start, run.stop - 1)
        frames = counted(run.stop - run.start, "frame")
        return Card(
            Request(middle, 0),
            joined(run.cause, duration(seconds) if seconds else frames),
            joined(
                f"From {session.clock.describe(run.start)}",
                frames if seconds else "",
                session.transit.position(middle),
            ),
            "looked at" if self._steps.looked_at(run) else "",
            _COLOURS[run.cause],
        )
