"""One event close up: a looping clip, the keys that decide it, and why a worm was suggested."""

from PySide6.QtWidgets import QWidget

from app.widgets.controls import STRETCH, Line, column, grid, row
from app.workstation.actions import Act, Actions, key_table
from app.workstation.panels.card import VERDICTS
from app.workstation.panels.explanation import Explanation
from app.workstation.reading.previews import ContextClip
from app.workstation.state.session import Session
from app.workstation.state.suggestions import Judged
from core.words import counted, joined


class Inspector(QWidget):
    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__()
        self._session = session
        self.title, self.detail = Line("heading"), Line("small")
        self.clip = ContextClip(session)
        self.explanation = Explanation(session)

        captions = {
            Act.CONFIRM: "Confirm",
            Act.REJECT: "Reject",
            Act.RELABEL: "Relabel",
            Act.REFER: "Physician",
        }
        buttons = grid(
            (actions.button(act, words, keyed=True) for act, words in captions.items()), 2
        )
        self._buttons, self._hints = QWidget(), QWidget()
        buttons.setContentsMargins(0, 6, 0, 6)
        self._buttons.setLayout(buttons)
        keys = key_table((act.key, act.caption) for act in _HINTS)
        self._hints.setLayout(column(STRETCH, row(STRETCH, keys, STRETCH), STRETCH))
        parts = (
            self.title,
            self.detail,
            5,
            self.clip,
            self._buttons,
            self._hints,
            self.explanation,
        )
        layout = column(*parts, gap=0, margins=(10, 6, 10, 6), grow=self.clip)
        layout.setStretchFactor(self._hints, 1)
        layout.addStretch()
        self.setLayout(layout)

    def show_event(self, judged: Judged | None, selected: int) -> None:
        for part in (self.title, self.detail, self.clip, self._buttons):
            part.setVisible(judged is not None)
        self._hints.setVisible(judged is None)
        if judged is None:
            return
        event, decision = judged.event, judged.decision
        self.clip.loop(event.best, event.camera, range(event.start, event.stop), event.label.colour)
        if selected > 1:
            self.title.setText(counted(selected, "event"))
            self.detail.setText("A decision applies to them all")
            return
        self.title.setText(judged.caption)
        if decision:
            self.detail.setText(joined(VERDICTS[decision.verdict][0], decision.author))
        else:
            position = self._session.transit.position(event.best)
            self.detail.setText(position or f"Confidence {event.confidence:.2f}")


_HINTS = (Act.PLAY, Act.NEXT_UNDECIDED, Act.CONFIRM, Act.REJECT, Act.CAPTURE, Act.SHORTCUTS)
