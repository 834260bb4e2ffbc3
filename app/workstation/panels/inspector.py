"""One event close up: a looping clip, the keys that decide it, and why a worm was suggested."""

from PySide6.QtWidgets import QWidget

from app.widgets.controls import SPACER, ElidedLine, column, grid, row
from app.workstation.actions import Act, Actions, key_table
from app.workstation.drawing.previews import ContextClip
from app.workstation.panels.card import VERDICTS
from app.workstation.panels.explanation import Explanation
from app.workstation.panels.judging import EVENT_BUTTONS
from app.workstation.panels.sightings import Sightings
from app.workstation.state.session import Session
from core.review import Judged
from core.words import counted, joined


class Inspector(QWidget):
    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__()
        self._session = session
        self.title, self.detail = ElidedLine("heading"), ElidedLine("small")
        self.why = actions.button(Act.REASONS, "Why?", keyed=True)
        self.clip = ContextClip(session)
        self.sightings = Sightings(session)
        self.explanation = Explanation(session)
        self._judged: Judged | None = None
        self.sightings.changed.connect(self._loop)

        buttons = grid(
            (actions.button(act, words, keyed=True) for act, words in EVENT_BUTTONS.items()), 2
        )
        self._buttons, self._hints = QWidget(), QWidget()
        buttons.setContentsMargins(0, 6, 0, 6)
        self._buttons.setLayout(buttons)
        keys = key_table((act.key, act.caption) for act in _HINTS)
        self._hints.setLayout(column(SPACER, row(SPACER, keys, SPACER), SPACER))
        parts = (
            row(self.title, self.why, grow=self.title),
            self.detail,
            2,
            self.clip,
            self.sightings,
            self._buttons,
            self._hints,
            self.explanation,
        )
        layout = column(*parts, gap=0, margins=(10, 3, 10, 2), grow=self.clip)
        layout.setStretchFactor(self._hints, 1)
        layout.addStretch()
        self.setLayout(layout)

    def show_event(self, judged: Judged | None, selected: int) -> None:
        for part in (self.title, self.why, self.detail, self.clip, self._buttons):
            part.setVisible(judged is not None)
        self._hints.setVisible(judged is None)
        self._judged = judged
        self.sightings.show_event(judged.event if judged else None)
        self.sightings.setVisible(len(self.sightings.items) > 1)
        if judged is None:
            return
        event = judged.event
        if selected > 1:
            self.title.setText(counted(selected, "event"))
            self.detail.setText("A decision applies to them all")
            return
        self.title.setText(judged.caption)
        if judged.verdict and judged.by:
            self.detail.setText(joined(VERDICTS[judged.verdict][0], judged.by.reader.caption))
        elif judged.capture:
            self.detail.setText("Captured already: confirming adds it to that finding")
        else:
            position = self._session.transit.position(event.best)
            self.detail.setText(position or f"Confidence {event.confidence:.2f}")

    def _loop(self) -> None:
        if judged := self._judged:
            event = judged.event
            one = self.sightings.current or event.best_sighting
            self.clip.loop(one.best, event.camera, range(one.start, one.stop), event.label.colour)


_HINTS = (Act.PLAY, Act.NEXT_UNDECIDED, Act.CONFIRM, Act.REJECT, Act.CAPTURE, Act.SHORTCUTS)
