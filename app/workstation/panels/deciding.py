"""What the lists of events and of worms have in common: decide, and move on to the next."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from itertools import chain

from PySide6.QtWidgets import QWidget

from app.widgets.controls import choice
from app.workstation.actions import Act
from app.workstation.panels.card import VERDICTS
from app.workstation.panels.card_list import CardList
from app.workstation.state.editor import Edit
from app.workstation.state.pictures import Request
from app.workstation.state.session import Session
from core.review import Verdict
from core.words import counted, joined

_VERBS = {Verdict.CONFIRMED: "Confirm", Verdict.REJECTED: "Reject", Verdict.DEFERRED: "Leave"}
_FILTERS: dict[str, tuple[Verdict | None, ...]] = {
    "Any state": (None, *Verdict),
    "Undecided": (None,),
    **{words: (verdict,) for verdict, (words, _, _) in VERDICTS.items()},
}


class DecidingPanel[Item](QWidget):
    noun: str
    cards: CardList[Item]

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._unsaved: set[Hashable] = set()
        """Decided a moment ago, and still shown as they were."""
        self.verdict_filter = choice(f"Show {self.noun}s by decision", _FILTERS)

    def verdict_of(self, item: Item) -> Verdict | None:
        raise NotImplementedError

    def frame_of(self, item: Item) -> int:
        raise NotImplementedError

    def shows(self, item: Item, index: int) -> bool:
        raise NotImplementedError

    def edit_for(self, items: Sequence[Item], verdict: Verdict) -> Edit:
        raise NotImplementedError

    def visit(self, item: Item) -> None:
        """Show an item's frame, and have the next ones ready for when it is decided."""
        self._session.playback.go_to(self.frame_of(item))
        coming = self.cards.items[self.cards.row + 1 : self.cards.row + 3]
        self._session.frames.want(
            self, (Request(self.frame_of(each)) for each in coming), last=True
        )

    def decide(self, verdict: Verdict) -> None:
        if items := self.on_screen():
            self.apply(_VERBS[verdict], items, self.edit_for(items, verdict))

    def on_screen(self) -> list[Item]:
        """The selected items if the viewer rests on one of them. Otherwise say why not."""
        session, items = self._session, self.cards.selected
        if session.playback.direction:
            session.playback.hold()
            session.said.emit("Paused, and nothing was decided. Check the picture and press again.")
        elif picture := session.hold():
            if any(self.shows(item, picture.index) for item in items):
                return items
            session.said.emit(
                f"No chosen {self.noun} is on screen, so nothing was changed. "
                f"{Act.NEXT_UNDECIDED.key} goes to the next undecided."
            )
        return []

    def apply(self, verb: str, items: Sequence[Item], edit: Edit) -> None:
        if self._session.editor.edit(f"{verb} {counted(len(items), self.noun)}", edit):
            self._unsaved.update(map(self.cards.key, items))
            self.next_undecided()

    def next_undecided(self) -> None:
        """Where only what was left for the physician is listed, that is what is still open."""
        items, after = self.cards.items, self.cards.row + 1
        open_ones = (Verdict.DEFERRED,) if self._shown_verdicts == (Verdict.DEFERRED,) else (None,)
        for row in chain(range(after, len(items)), range(after)):
            item = items[row]
            if self.verdict_of(item) in open_ones and self.cards.key(item) not in self._unsaved:
                self.cards.select(row)
                return
        self._session.said.emit(f"No undecided {self.noun} is left in this list.")

    def show_items(self, items: Iterable[Item]) -> None:
        shown = self._shown_verdicts
        listed = [item for item in items if self.verdict_of(item) in shown]
        if self._session.editor.busy:
            self._unsaved -= {self.cards.key(item) for item in listed if self.verdict_of(item)}
        else:
            self._unsaved.clear()
        self.cards.set_items(listed)

    def tally(self, items: Sequence[Item]) -> str:
        verdicts = Counter(map(self.verdict_of, items))
        left, deferred = verdicts[None], verdicts[Verdict.DEFERRED]
        return (
            joined(
                f"{left:,} of {len(items):,} left" if left else f"All {len(items):,} decided",
                f"{deferred:,} for the physician" if deferred else "",
            )
            if items
            else ""
        )

    @property
    def _shown_verdicts(self) -> tuple[Verdict | None, ...]:
        return _FILTERS[self.verdict_filter.currentText()]
