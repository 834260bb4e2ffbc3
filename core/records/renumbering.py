"""Moves entries to other frame numbers, so that each still speaks of the same pictures."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from core.errors import VillusError
from core.records.facts import PICTURES
from core.review import Coverage, Finding, Mark, Picture, Stretch
from core.review.findings import Judgement
from core.review.journal import Entry
from core.review.stretches import in_order
from core.review.subjects import plain_value, root_of, type_of, value_of
from core.spans import Spans, union
from core.study import Timing
from core.study.released import Point


@dataclass(frozen=True)
class Renumbering:
    indices: list[int]
    """For each old frame, the index of the same picture now; -1 if it is no longer there."""
    point: Callable[[int, Point], Point] = lambda _, point: point
    """Where a point of an old frame lies now."""

    def entry(self, entry: Entry) -> Entry | None:
        """The same entry under the same id; None if all that it speaks of is gone."""
        name, _, part = entry.subject.partition("/")
        if name == PICTURES:
            index, corner = self.indices[int(part)], (1.0, 2.0)
            same_picture = index >= 0 and self.point(int(part), corner) == corner
            return replace(entry, subject=f"{name}/{index}") if same_picture else None
        if entry.value is None or type_of(entry.subject) is None:
            return entry
        value = self._value(entry.subject, value_of(entry))
        return None if value is None else replace(entry, value=plain_value(entry.subject, value))

    def _value(self, subject: str, value: Any) -> Any:
        match value:
            case Judgement():
                return self._judgement(value)
            case Coverage():
                return replace(
                    value, seen=self._spans(value.seen), skimmed=self._spans(value.skimmed)
                )
            case Timing():
                return self._timing(value)
            case int() if root_of(subject) in ("landmarks", "position"):
                return self.indices[value] if self.indices[value] >= 0 else None
        return value

    def _timing(self, timing: Timing) -> Timing:
        moved = (replace(each, index=self.indices[each.index]) for each in timing.readings)
        try:
            return replace(timing, readings=tuple(each for each in moved if each.index >= 0))
        except VillusError:  # The frames have changed order, so that time would run backwards.
            return replace(timing, readings=())

    def _judgement(self, judgement: Judgement) -> Judgement | None:
        stretches = in_order(part for each in judgement.stretches for part in self._stretch(each))
        if not stretches:
            return self._stranded(judgement) if isinstance(judgement, Finding) else None
        if not isinstance(judgement, Finding):
            return replace(judgement, stretches=stretches)
        pictures = tuple(
            Picture(index, each.camera, tuple(self._mark(each.index, m) for m in each.marks))
            for each in judgement.pictures
            if (index := self.indices[each.index]) >= 0
        )
        best = Picture(stretches[0].best, stretches[0].camera)
        return replace(judgement, stretches=stretches, pictures=pictures or (best,))

    def _stranded(self, finding: Finding) -> Finding:
        """A finding whose frames have all gone, moved to the frame before them with a note.

        It is kept because a finding goes only when a person removes it.
        """
        before = Picture(max(0, *self.indices[: finding.picture + 1]))
        why = (
            f"Its picture was frame {finding.picture + 1:,} in Villus 0.1.0, and is no longer a "
            "frame of the study. The picture here is another."
        )
        return replace(
            finding,
            stretches=Finding.captured(finding.type, before).stretches,
            pictures=(before,),
            note=f"{finding.note}\n{why}".strip(),
            referred=True,
        )

    def _stretch(self, stretch: Stretch) -> Iterable[Stretch]:
        """A stretch in the new numbers, cut wherever its frames no longer follow one another."""
        frames = (at for at in range(stretch.start, stretch.stop) if self.indices[at] >= 0)
        for shift, run in groupby(frames, lambda at: self.indices[at] - at):
            for start, stop in union((at, at + 1) for at in run):
                part = stretch.part(start, stop)
                boxes = tuple(box and self._box(start, box) for box in part.boxes)
                yield replace(
                    part,
                    start=start + shift,
                    stop=stop + shift,
                    best=part.best + shift,
                    boxes=boxes,
                )

    def _box(self, index: int, box: tuple[float, ...]) -> tuple[float, float, float, float]:
        xs, ys = zip(
            self.point(index, (box[0], box[1])), self.point(index, (box[2], box[3])), strict=True
        )
        return min(xs), min(ys), max(xs), max(ys)

    def _mark(self, index: int, mark: Mark) -> Mark:
        return replace(mark, start=self.point(index, mark.start), end=self.point(index, mark.end))

    def _spans(self, spans: Spans) -> Spans:
        return union((at, at + 1) for a, b in spans for at in self.indices[a:b] if at >= 0)
