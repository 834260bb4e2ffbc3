"""What this reader can undo and redo."""

from core.records import Record
from core.review import Action, Edit, Refused, Review


class History:
    """Makes edits and keeps them for undoing. Each change blocks until it is on the disk."""

    def __init__(self, record: Record) -> None:
        self._record = record
        self._done: list[tuple[str, Action]] = []
        self._undone: list[tuple[str, Action]] = []

    @property
    def next_undo(self) -> str:
        return "".join(description for description, _ in self._done[-1:])

    @property
    def next_redo(self) -> str:
        return "".join(description for description, _ in self._undone[-1:])

    def edit(self, edit: Edit, on_screen: Review, description: str = "") -> None:
        """Enter an edit in the record. One without a description cannot be undone."""
        action = self._record.edit(edit, on_screen=on_screen)
        if description and action.undoable:
            self._done.append((description, action))
            self._undone.clear()

    def undo(self) -> str:
        return f"Undone: {self._reverse(self._done, self._undone, 'undo')}"

    def redo(self) -> str:
        return f"Redone: {self._reverse(self._undone, self._done, 'redo')}"

    def _reverse(
        self, source: list[tuple[str, Action]], target: list[tuple[str, Action]], verb: str
    ) -> str:
        if not source:
            raise Refused(f"There is nothing to {verb}.")
        description, action = source[-1]
        try:
            target.append((description, self._record.undo(action)))
        except Refused:
            if not self._record.review.locked:
                source.pop()  # another reader has had the last word, and earlier steps may still go
            raise
        source.pop()
        return description[:1].lower() + description[1:]
