"""The three landmarks, and the transit times and positions that follow from them."""

from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from core.arrays import Array
from core.errors import VillusError
from core.spans import Spans
from core.study import Clock

TERTILES = ("first", "second", "third")


class Landmark(StrEnum):
    GASTRIC = "gastric"
    DUODENAL = "duodenal"
    CAECAL = "caecal"

    @property
    def caption(self) -> str:
        return f"First {self} image"


@dataclass(frozen=True)
class Landmarks:
    """The index of the first frame in each organ, where it is marked."""

    gastric: int | None = None
    duodenal: int | None = None
    caecal: int | None = None
    caecum_not_reached: bool = False

    def __post_init__(self) -> None:
        for (first, at), (second, then) in pairwise(self.marked.items()):
            if at >= then:
                raise VillusError(
                    f"The first {second} image (frame {then + 1:,}) must come after the first "
                    f"{first} image (frame {at + 1:,}). Move or clear one of them."
                )
        if self.caecum_not_reached and self.caecal is not None:
            raise VillusError(
                f"The caecum is marked as reached at frame {self.caecal + 1:,}. Clear that first."
            )

    @property
    def marked(self) -> dict[Landmark, int]:
        indices = zip(Landmark, (self.gastric, self.duodenal, self.caecal), strict=True)
        return {landmark: index for landmark, index in indices if index is not None}

    def moved(self, landmark: Landmark, index: int | None) -> Self:
        """Mark a landmark, or clear it with None. An impossible order is refused."""
        match landmark:
            case Landmark.GASTRIC:
                return replace(self, gastric=index)
            case Landmark.DUODENAL:
                return replace(self, duodenal=index)
            case Landmark.CAECAL:
                return replace(self, caecal=index, caecum_not_reached=False)


@dataclass(frozen=True, eq=False)
class Transit:
    """The capsule's journey. What needs a missing landmark or an unknown time is None."""

    landmarks: Landmarks
    clock: Clock

    @property
    def gastric_seconds(self) -> float | None:
        return self._between(self.landmarks.gastric, self.landmarks.duodenal)

    @property
    def small_bowel_seconds(self) -> float | None:
        return self._between(self.landmarks.duodenal, self.landmarks.caecal)

    @property
    def small_bowel(self) -> tuple[int, int] | None:
        """Its frames: up to the caecum, or to the end where that was not reached."""
        marks = self.landmarks
        stop = len(self.clock.seconds) if marks.caecum_not_reached else marks.caecal
        return None if marks.duodenal is None or stop is None else (marks.duodenal, stop)

    @cached_property
    def tertiles(self) -> Spans | None:
        """The frames in each third of the small bowel's transit time."""
        return self.parts(3)

    def parts(self, count: int) -> Spans | None:
        """The frames in each of some equal parts of the small bowel's transit time."""
        if self.small_bowel is None:
            return None
        start, stop = self.small_bowel
        times = self.clock.seconds[start : stop + 1]
        if np.isnan(times).any() or times[-1] <= times[0]:
            return None
        passed = times - times[0]
        cuts = np.searchsorted(count * passed, np.arange(1, count) * passed[-1])
        return tuple(pairwise([start, *(start + cuts).tolist(), stop]))

    def tertile(self, index: int) -> int | None:
        """1, 2 or 3 for a frame in the small bowel."""
        for number, (start, stop) in enumerate(self.tertiles or (), 1):
            if start <= index < stop:
                return number
        return None

    def transit_index(self, index: int) -> float | None:
        """The share of the small bowel's transit time that had passed at a frame inside it."""
        bowel, whole = self.small_bowel, self.small_bowel_seconds
        if bowel is None or not whole or not bowel[0] <= index < bowel[1]:
            return None
        passed = self._between(bowel[0], index)
        return None if passed is None else passed / whole

    @cached_property
    def shares(self) -> Array:
        """For each frame of the small bowel, how far through it is: by time, or else by frames."""
        start, stop = self.small_bowel or (0, 0)
        if self.tertiles is None:
            return np.linspace(0, 1, stop - start, endpoint=False)
        passed = self.clock.seconds[start : stop + 1] - self.clock.seconds[start]
        return np.asarray(passed[: stop - start] / passed[-1])

    def share(self, index: int) -> float | None:
        """Where a frame lies on a map of the small bowel, from 0 to 1; None outside it."""
        start, stop = self.small_bowel or (0, 0)
        return float(self.shares[index - start]) if start <= index < stop else None

    def position(self, index: int) -> str:
        """Where a frame is, in words; empty where the landmarks do not say."""
        marks = self.landmarks
        if marks.caecal is not None and index >= marks.caecal:
            return "Colon"
        if marks.duodenal is not None and index >= marks.duodenal:
            if tertile := self.tertile(index):
                return f"Small bowel, {TERTILES[tertile - 1]} tertile"
            return "Small bowel" if self.small_bowel else "Beyond the stomach"
        if marks.gastric is None:
            return "" if marks.duodenal is None else "Before the small bowel"
        if index < marks.gastric:
            return "Before the stomach"
        return "" if marks.duodenal is None else "Stomach"

    def _between(self, first: int | None, second: int | None) -> float | None:
        return None if first is None or second is None else self.clock.between(first, second)
