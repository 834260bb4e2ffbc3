"""What this reader can undo and redo."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from core.records import Record
from core.review import Action, Edit, Refused, Review

type Revisit = Callable[[], object]
"""Shows what an edit was about, once that edit is undone."""


@dataclass(frozen=True)
class Change:
    description: str
    action: Action
    revisit: Revisit | None

    @property
    def words(self) -> str:
        """The description, for the middle of a sentence."""
        return self.description[:1].lower() + self.description[1:]


class History:
    """Makes edits and keeps them for undoing. Each change blocks until it is on the disk."""

    def __init__(self, record: Record) -> None:
        self._record = record
        self._done: list[Change] = []
        self._undone: list[Change] = []

    @property
    def next_undo(self) -> str:
        return "".join(change.description for change in self._done[-1:])

    @property
    def next_redo(self) -> str:
        return "".join(change.description for change in self._undone[-1:])

    def edit(
        self, edit: Edit, on_screen: Review, description: str = "", revisit: Revisit | None = None
    ) -> None:
        """Enter an edit in the record. One without a description cannot be undone."""
        action = self._record.edit(edit, on_screen=on_screen)
        if description and action.undoable:
            self._done.append(Change(description, action, revisit))
            self._undone.clear()

    def undo(self) -> Change:
        return self._reverse(self._done, self._undone, "undo")

    def redo(self) -> Change:
        return self._reverse(self._undone, self._done, "redo")

    def _reverse(self, source: list[Change], target: list[Change], verb: str) -> Change:
        if not source:
            raise Refused(f"There is nothing to {verb}.")
        change = source[-1]
        try:
            target.append(replace(change, action=self._record.undo(change.action)))
        except Refused:
            if not self._record.review.locked:
                source.pop()  # another reader has had the last word, and earlier steps may still go
            raise
        return source.pop()
