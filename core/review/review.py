"""All that people have entered about one study, as one value that is never changed in place."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache, cached_property
from math import nan
from operator import attrgetter
from typing import Any, Self

from pydantic import TypeAdapter

from core.analysis import ReadingMode
from core.arrays import Array
from core.review.coverage import Coverage, viewed_frames
from core.review.details import Details, Letterhead, Patient
from core.review.findings import Decision, Finding, Worm, now
from core.review.landmarks import Landmark, Landmarks, Transit
from core.review.scores import Scores
from core.study import Clock, Timing

LISTS = {
    "decisions": attrgetter("start", "label"),
    "findings": attrgetter("start", "id"),
    "worms": attrgetter("id"),
    "coverage": attrgetter("reader"),
    "signatures": attrgetter("version", "time"),
}
"""The fields of a review that hold many items, and the order in which each keeps them."""

READING = ("coverage", "mode", "sensitivity", "position", "pre_read", "signatures")
"""The fields that tell of the reading itself: undo leaves them, and they void no signature."""


@dataclass(frozen=True)
class Signature:
    version: int
    signer: str
    time: datetime
    digest: str
    """Of the review as it was signed."""
    acknowledgement: str = ""
    """What the signer accepted as unseen or undecided."""

    @property
    def id(self) -> str:
        return f"{self.version}-{self.time.timestamp():.6f}"


@dataclass(frozen=True)
class Review:
    """Plain fields are edited with ``dataclasses.replace``, and lists by the functions for them."""

    patient: Patient = field(default_factory=Patient)
    details: Details = field(default_factory=Details)
    letterhead: Letterhead = field(default_factory=Letterhead)
    scores: Scores = field(default_factory=Scores)
    timing: Timing = field(default_factory=Timing)
    excerpts: bool = False
    """The study is not a whole recording."""
    landmarks: Landmarks = field(default_factory=Landmarks)
    decisions: tuple[Decision, ...] = ()
    findings: tuple[Finding, ...] = ()
    worms: tuple[Worm, ...] = ()
    """Only those that a reader decided, merged or split."""
    coverage: tuple[Coverage, ...] = ()
    mode: ReadingMode = ReadingMode.ALL
    sensitivity: float = 0.0
    position: int = 0
    """The frame at which the study was left."""
    pre_read: bool = False
    """The pre-reader has finished, and the study waits for the physician."""
    signatures: tuple[Signature, ...] = ()

    def with_items(self, name: str, items: Iterable[Any]) -> Self:
        """Replace one of the ``LISTS``. Of items with one id, the last stays."""
        unique = {item.id: item for item in items}
        changes: dict[str, Any] = {name: tuple(sorted(unique.values(), key=LISTS[name]))}
        return replace(self, **changes)

    def with_finding(self, finding: Finding) -> Self:
        """Add a finding, or replace the one with its id."""
        return self.with_items("findings", [*self.findings, finding])

    def with_landmark(self, landmark: Landmark, index: int | None) -> Self:
        return replace(self, landmarks=self.landmarks.moved(landmark, index))

    def with_viewed(self, reader: str, indices: Iterable[int], *, skimmed: bool = False) -> Self:
        own = next((each for each in self.coverage if each.reader == reader), Coverage(reader))
        more = own.adding(((int(index), int(index) + 1) for index in indices), skimmed=skimmed)
        return self if more == own else self.with_items("coverage", [*self.coverage, more])

    def viewed(self, frame_count: int, reader: str | None = None) -> Array:
        """A ``Viewed`` value for each frame: for one reader, or for all together."""
        chosen = (each for each in self.coverage if reader in (None, each.reader))
        return viewed_frames(chosen, frame_count)

    def transit(self, clock: Clock) -> Transit:
        timing = self.timing
        counted = not timing.readings and (timing.rate or timing.capsule or timing.file_timestamps)
        # Counting frames says nothing of the time that was cut out between excerpts.
        if self.excerpts and counted:
            clock = replace(clock, seconds=clock.seconds * nan)
        return Transit(self.landmarks, clock)

    def handed_over(self, pre_reader: str) -> Self:
        return replace(self, pre_read=True, details=replace(self.details, pre_reader=pre_reader))

    def restored(self, other: Review) -> Review:
        """Undo or redo: take what ``other`` says, but keep the record of the reading."""
        return replace(other, **{name: getattr(self, name) for name in READING})

    def signed(self, signer: str, acknowledgement: str = "") -> Self:
        version = 1 + max((each.version for each in self.signatures), default=0)
        signature = Signature(version, signer, now(), self._digest, acknowledgement)
        return self.with_items("signatures", [*self.signatures, signature])

    @property
    def signature(self) -> Signature | None:
        """The latest signature, unless the review has been edited since."""
        current = self.signatures and self.signatures[-1].digest == self._digest
        return self.signatures[-1] if current else None

    @property
    def pictures(self) -> set[int]:
        """The frames whose pictures the record keeps."""
        indices = *(each.picture for each in self.findings), *self.landmarks.marked.values()
        return set(map(int, indices))

    def fits(self, frame_count: int) -> bool:
        """Whether every frame that it names is in a study of this length."""
        ranges = [(each.start, each.stop) for each in self.decisions]
        ranges += [(each.start, each.stop) for each in self.findings]
        ranges += [(each.start, each.stop) for each in self.worms]
        ranges += [(index, index + 1) for index in (*self.pictures, self.position)]
        ranges += [(each.index, each.index + 1) for each in self.timing.readings]
        return all(0 <= start < stop <= frame_count for start, stop in ranges)

    @cached_property
    def _digest(self) -> str:
        # Of the review as it is read back, since 2 may return as 2.0; and without defaults, so
        # that a field which a later version adds voids no signature.
        stored = adapter(Review).validate_json(to_json(self, exclude=set(READING)))
        return hashlib.sha256(to_json(stored, exclude_defaults=True)).hexdigest()


@cache
def adapter(kind: Any) -> TypeAdapter[Any]:
    """Reads and writes a type as JSON, and gives its schema."""
    return TypeAdapter(kind)


def to_json(value: Any, kind: Any = Review, **options: Any) -> bytes:
    """NumPy's numbers, which frame indices often are, are written as plain ones."""
    return adapter(kind).dump_json(
        value, warnings=False, fallback=lambda number: number.item(), **options
    )
