"""Finds a landmark from sheets of pictures: each choice leaves a far shorter range to search."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from core.analysis import Analysis, Status
from core.arrays import Array
from core.review import Landmark, Landmarks

PICTURES = 18
LOOKS_BACK = 2
"""Pictures from before the range. The capsule can fall back, so it may have got there earlier."""
HINTS = 2


@dataclass(frozen=True)
class LandmarkSearch:
    """A search for the first frame, from ``start`` up to ``stop``, that is past a landmark."""

    landmark: Landmark
    start: int
    stop: int
    past: int | None = None
    """The earliest frame that the reader has said is past it."""
    before: frozenset[int] = frozenset()
    """The frames that they passed over."""

    @classmethod
    def between(cls, landmarks: Landmarks, landmark: Landmark, frame_count: int) -> LandmarkSearch:
        """The range that the other landmarks leave for one."""
        order = list(Landmark).index
        marked = landmarks.marked.items()
        start = max((at + 1 for each, at in marked if order(each) < order(landmark)), default=0)
        later = (at for each, at in marked if order(each) > order(landmark))
        return cls(landmark, start, min(later, default=frame_count))

    @property
    def left(self) -> range:
        """The frames that may still be the landmark."""
        stop = self.stop if self.past is None else self.past + 1
        return range(max((at + 1 for at in self.before if at < stop), default=self.start), stop)

    @property
    def found(self) -> int | None:
        return self.past if len(self.left) == 1 else None

    def chosen(self, sheet: Sequence[int], index: int) -> LandmarkSearch:
        """The search that is left once ``index`` is chosen as the first that is past."""
        passed = frozenset(each for each in (*self.before, *sheet) if each < index)
        return replace(self, past=index, before=passed)

    def sheet(self, analysis: Analysis | None = None, proposed: int | None = None) -> list[int]:
        """The frames to show, in order. The last is the last of those ``left``."""
        left = self.left
        if len(left) <= PICTURES:
            return list(range(max(left.stop - PICTURES, self.start), left.stop))
        if self.past is None and proposed is not None and proposed in left:
            extra = {left.start, max(proposed - PICTURES, left.start), proposed}
        elif self.past is None:
            extra = {left.start, *_changes(analysis, left, self.landmark)}
        else:
            back = np.linspace(left.start - len(left), left.start - 1, LOOKS_BACK + 2)[1:-1]
            extra = {int(each) for each in back if each >= self.start}
        count = PICTURES - len(extra)
        # The stomach is reached within minutes, so there the first sheet looks early and closely.
        early = self.past is None and self.landmark is Landmark.GASTRIC
        spread = np.geomspace(min(8, len(left) / count), len(left), count) if early else None
        steps = np.linspace(0, len(left), count + 1)[1:] if spread is None else spread
        frames = sorted({left.start + max(round(step), 1) - 1 for step in steps.tolist()})
        clear = (_clearest(analysis, *pair) for pair in pairwise([left.start, *frames[:-1]]))
        return sorted({*extra, *clear, frames[-1]})


def _clearest(analysis: Analysis | None, previous: int, index: int) -> int:
    """The frame that shows most mucosa, of those so near that the sheet stays about even."""
    reach = (index - previous) // 8
    if analysis is None or not reach:
        return index
    rows = analysis.rows[index - reach : index + 1][::-1]
    clear = np.where(rows["status"] == Status.OK, np.nan_to_num(rows["visibility"], nan=0.5), -1)
    return index - int(clear.round(1).argmax())


def _changes(analysis: Analysis | None, left: range, landmark: Landmark) -> list[int]:
    """A frame on each side of the places where the picture changes most, and for good."""
    if analysis is None or not analysis.complete:
        return []
    rows = analysis.rows[left.start : left.stop]
    if landmark is Landmark.GASTRIC:
        values, hints = (rows["status"] == Status.OK)[:, None] * 1.0, 1
    else:
        colour = rows["colour"] + 1.0
        values, hints = colour / colour.sum(axis=1, keepdims=True), HINTS
    window = len(left) // (1000 if landmark is Landmark.GASTRIC else 50)
    margin = max(window // 25, 4)
    if window <= margin:
        return []
    change = _step_sizes(values, window)
    frames = []
    for _ in range(hints):
        if change[at := int(change.argmax())] > 0.01:
            frames += [left.start + window + at + side for side in (-margin, margin)]
        change[max(at - window, 0) : at + window] = 0
    return frames


def _step_sizes(values: Array, window: int) -> Array:
    """How far the mean of the window after each place lies from that of the window before."""
    totals = np.cumsum(np.vstack([np.zeros_like(values[:1]), values]), axis=0)
    means = (totals[window:] - totals[:-window]) / window
    sizes: Array = np.linalg.norm(means[window:] - means[:-window], axis=1)
    return sizes
