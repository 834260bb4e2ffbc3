"""What the keys do to events, whether they are listed one at a time or as a sheet."""

from collections.abc import Sequence
from functools import partial

from app.workstation.actions import Act
from app.workstation.panels.deciding import DecidingPanel
from app.workstation.state.steps import event_waits
from core.labels import Label
from core.review import Edit, Judged, Verdict, decide, merge_events, split_event
from core.words import joined

EVENT_BUTTONS = {
    Act.CONFIRM: "Confirm",
    Act.REJECT: "Reject",
    Act.RELABEL: "Relabel",
    Act.REFER: "Physician",
    Act.MERGE: "Merge",
    Act.SPLIT: "Split",
}
"""The caption of each button that decides an event."""


class JudgingPanel(DecidingPanel[Judged]):
    noun = "event"

    def waits(self, item: Judged) -> bool:
        return event_waits(self._session.reader, item)

    def place_of(self, item: Judged) -> tuple[int, int]:
        return item.event.best, item.event.camera

    def type_of(self, item: Judged) -> str:
        return item.caption

    def shows(self, item: Judged, index: int) -> bool:
        return any(one.start <= index < one.stop for one in item.event.sightings)

    def edit_for(
        self, items: Sequence[Judged], verdict: Verdict | None, relabel: str | None = None
    ) -> Edit:
        seen = self._session.index
        return partial(decide, items=items, verdict=verdict, relabel=relabel, picture=seen)

    def merge(self) -> None:
        if len(items := self.cards.selected) < 2:
            self._session.said.emit(
                f"To merge, select two or more {self.noun}s with Shift or Ctrl."
            )
        else:
            self._session.editor.edit(f"Merge {self.noun}s", partial(merge_events, items=items))

    def split(self) -> None:
        """Split the sighting on screen off its event. A lone sighting is cut at the frame."""
        index = self._session.index
        for item in [each for each in self.on_screen() if self.shows(each, index)][:1]:
            sightings = item.event.sightings
            if len(sightings) > 1:
                away = [one for one in sightings if one.start <= index < one.stop]
                edit = partial(split_event, item=item, away=away)
            else:
                edit = partial(split_event, item=item, at=index)
            self._session.editor.edit(f"Split {self.noun}", edit)

    def point_to(self, index: int, lane: Label | None = None) -> None:
        """Select the event that holds a frame, without moving the viewer."""

        def holds(each: Judged) -> bool:
            return self.shows(each, index) and lane in (None, each.event.label)

        def urgency(place: int) -> tuple[bool, bool, float]:
            event = items[place].event
            chosen = event.camera == self._session.viewing.camera
            return chosen, self.waits(items[place]), event.confidence

        items, current = self.cards.items, self.cards.current
        if current and holds(current):
            return
        near = (at for at, each in enumerate(items) if each.event.start <= index < each.event.stop)
        if found := [place for place in near if holds(items[place])]:
            self.cards.select(max(found, key=urgency), quietly=True)

    def tally(self, items: Sequence[Judged]) -> str:
        if not items:
            summary = self._session.suggestions.summary
            return f"No {self.noun}s" + ("" if summary and summary.complete else " so far")
        left = sum(map(self.waits, items))
        deferred = sum(each.verdict is Verdict.DEFERRED for each in items)
        return joined(
            f"{left:,} of {len(items):,} left" if left else f"All {len(items):,} decided",
            f"{deferred:,} for the physician" if deferred else "",
        )

    def why_none(self) -> str:
        """The words that an empty list shows."""
        summary = self._session.suggestions.summary
        if summary and summary.complete:
            return f"No {self.noun} was suggested.\nThat does not make the study normal."
        return f"{self.noun.title()}s appear here as analysis finds them.\nYou can read meanwhile."
