"""What the lists of events and of findings have in common: decide, and move on to the next."""

from collections.abc import Hashable, Sequence
from functools import partial
from itertools import chain

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from app.workstation.actions import Act
from app.workstation.panels.card_list import CardList
from app.workstation.panels.relabelling import ask_type
from app.workstation.state.frame_cache import Request, Urgency
from app.workstation.state.session import Session
from core.review import Edit, Verdict
from core.words import counted

_VERBS = {Verdict.CONFIRMED: "Confirm", Verdict.REJECTED: "Reject", Verdict.DEFERRED: "Leave"}


class DecidingPanel[Item](QWidget):
    noun: str
    cards: CardList[Item]

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._unsaved: set[Hashable] = set()
        """Decided a moment ago, and still shown as they were."""
        self._undone: Item | None = None
        """Its decision was undone a moment ago, and it is chosen once the cards show that."""
        for signal in (session.editor.history_changed, session.suggestions.events_changed):
            signal.connect(self._forget_saved)

    def waits(self, item: Item) -> bool:
        """Whether this reader has still to decide it."""
        raise NotImplementedError

    def place_of(self, item: Item) -> tuple[int, int]:
        """The frame and the camera that stand for it."""
        raise NotImplementedError

    def type_of(self, item: Item) -> str:
        raise NotImplementedError

    def shows(self, item: Item, index: int) -> bool:
        raise NotImplementedError

    def edit_for(self, items: Sequence[Item], verdict: Verdict, relabel: str | None = None) -> Edit:
        raise NotImplementedError

    def merge(self) -> None:
        raise NotImplementedError

    def split(self) -> None:
        raise NotImplementedError

    def visit(self, item: Item) -> None:
        """Show an item's frame, and have the next ones ready for when it is decided."""
        self._session.go_to(*self.place_of(item))
        coming = self.cards.items[self.cards.row + 1 : self.cards.row + 3]
        requests = (Request(self.place_of(each)[0]) for each in coming)
        self._session.frames.want(self, requests, Urgency.LATER)

    def decide(self, verdict: Verdict) -> None:
        if items := self.on_screen():
            self.apply(_VERBS[verdict], items, self.edit_for(items, verdict))

    def relabel(self) -> None:
        """Confirm as something else."""
        if items := self.on_screen():
            ask_type(self.cards, partial(self._relabel, items))

    def on_screen(self) -> list[Item]:
        """The selected items, if the viewer rests on one and the others' cards are in view.

        Otherwise it says why not.
        """
        session, items = self._session, self.cards.selected
        if session.playback.direction:
            session.playback.hold()
            session.said.emit("Paused, and nothing was decided. Check the picture and press again.")
        elif picture := session.hold():
            others = [each for each in items if not self.shows(each, picture.index)]
            in_view = set(map(self.cards.key, self.cards.in_view())) if others else set()
            if len(others) == len(items):
                session.said.emit(
                    f"No chosen {self.noun} is on screen, so nothing was changed. "
                    f"{Act.NEXT_UNDECIDED.key} goes to the next undecided."
                )
            elif not in_view.issuperset(map(self.cards.key, others)):
                session.said.emit(
                    f"Some of the selected {self.noun}s are out of view, so nothing was changed. "
                    f"Select fewer, or use the sheet ({Act.SHEET.key})."
                )
            else:
                return items
        return []

    def apply(self, verb: str, items: Sequence[Item], edit: Edit) -> None:
        if self.enter(verb, items, edit):
            self.next_undecided()

    def enter(self, verb: str, items: Sequence[Item], edit: Edit) -> bool:
        description = f"{verb} {counted(len(items), self.noun)}"
        made = self._session.editor.edit(description, edit, partial(self._revisit, items[0]))
        if made:
            self._unsaved.update(map(self.cards.key, items))
        return made

    def turn_to(self, item: Item | None) -> bool:
        """Select an item's card without moving the viewer. False if it has none."""
        keys = list(map(self.cards.key, self.cards.items))
        if listed := item is not None and (key := self.cards.key(item)) in keys:
            self.cards.select(keys.index(key), quietly=True)
        return listed

    def next_undecided(self) -> None:
        items, after = self.cards.items, self.cards.row + 1
        for row in chain(range(after, len(items)), range(after)):
            if self.is_undecided(items[row]):
                self.cards.select(row)
                return
        self.say_none_left()

    def resume(self) -> None:
        """Show the chosen item again if it is still undecided, or else the next that is."""
        if (item := self.cards.current) is not None and self.is_undecided(item):
            self.visit(item)
        else:
            self.next_undecided()

    def is_undecided(self, item: Item) -> bool:
        return self.waits(item) and self.cards.key(item) not in self._unsaved

    def say_none_left(self) -> None:
        self._session.said.emit(
            f"No undecided {self.noun} is left in this list. {Act.NEXT_STEP.key} goes on."
        )

    def _relabel(self, items: Sequence[Item], kind: str) -> None:
        self.apply("Relabel", items, self.edit_for(items, Verdict.CONFIRMED, kind))

    def _forget_saved(self) -> None:
        if not self._session.suggestions.behind:
            self._unsaved.clear()
            if self._undone is not None:
                QTimer.singleShot(0, self, self._choose_undone)  # after the cards are refreshed

    def _revisit(self, item: Item) -> None:
        """Deciding moved on to the next item, so a key after an undo would decide the wrong one."""
        self._undone = item

    def _choose_undone(self) -> None:
        item, self._undone = self._undone, None
        if item is not None and self.isVisible() and self.turn_to(item):
            self.visit(item)
