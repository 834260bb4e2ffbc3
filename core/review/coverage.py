"""Which frames a reader has really had on screen."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from core.arrays import Array
from core.review.readers import Reader
from core.spans import Spans, difference, mask_of, union

SKIM_RATE = 20
"""Above this many views a second, frames count as skimmed."""


class Viewed(IntEnum):
    UNSEEN = 0
    SKIMMED = 1
    SEEN = 2


@dataclass(frozen=True)
class Coverage:
    """One reader's frames. A frame that is in both lists was seen."""

    reader: Reader
    seen: Spans = ()
    skimmed: Spans = ()
    seconds: float = 0
    """The time that they spent reading."""

    @property
    def id(self) -> str:
        return self.reader.key

    def plus(self, others: Sequence[Coverage]) -> Coverage:
        return Coverage(
            self.reader,
            union(span for each in (self, *others) for span in each.seen),
            union(span for each in (self, *others) for span in each.skimmed),
            round(sum(each.seconds for each in (self, *others)), 3),
        )

    def minus(self, earlier: Coverage) -> Coverage:
        return Coverage(
            self.reader,
            difference(self.seen, earlier.seen),
            difference(self.skimmed, earlier.skimmed),
            max(0, round(self.seconds - earlier.seconds, 3)),
        )


def viewed_frames(coverage: Iterable[Coverage], frame_count: int) -> Array:
    """For each frame, the best that any of these readers did, as a ``Viewed`` value."""
    viewed = np.zeros(frame_count, np.uint8)
    for each in coverage:
        viewed[mask_of(each.skimmed, frame_count) & (viewed == Viewed.UNSEEN)] = Viewed.SKIMMED
        viewed[mask_of(each.seen, frame_count)] = Viewed.SEEN
    return viewed


def next_unseen(viewed: Array, index: int) -> int | None:
    """Where the next run that was not properly seen begins, going round past the end."""
    starts = np.flatnonzero(np.diff((viewed != Viewed.SEEN).view(np.int8), prepend=0) == 1)
    return (
        int(starts[np.searchsorted(starts, index, "right") % len(starts)]) if len(starts) else None
    )
