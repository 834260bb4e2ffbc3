"""Sets of frames, as sorted half-open ranges that neither overlap nor touch."""

from bisect import bisect_right
from collections.abc import Iterable
from operator import itemgetter

import numpy as np

from core.arrays import Array, Mask

Span = tuple[int, int]
Spans = tuple[Span, ...]


def spans_of(chosen: Mask) -> Spans:
    """The runs of true values."""
    edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False)).tolist()
    return tuple(zip(edges[::2], edges[1::2], strict=True))


def mask_of(spans: Iterable[Span], length: int) -> Mask:
    """True for each frame in any of the spans, which here may overlap."""
    chosen = np.zeros(length, bool)
    for start, stop in spans:
        chosen[start:stop] = True
    return chosen


def union(spans: Iterable[Span]) -> Spans:
    """The frames of any of these ranges, which here may overlap and come in any order."""
    joined: list[Span] = []
    for start, stop in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(stop, joined[-1][1])
        elif start < stop:
            joined.append((start, stop))
    return tuple(joined)


def difference(spans: Spans, others: Spans) -> Spans:
    """The frames of ``spans`` that are not in ``others``."""
    left = []
    for start, stop in spans:
        place = bisect_right(others, start, key=itemgetter(1))
        while place < len(others) and others[place][0] < stop:
            left.append((start, others[place][0]))
            start, place = others[place][1], place + 1
        left.append((start, stop))
    return tuple((start, stop) for start, stop in left if start < stop)


def spread(count: int, most: int) -> list[int]:
    """At most so many of ``range(count)``, evenly spaced from the first to the last.

    Studies' fingerprints are made from the frames and blocks that this picks, so it cannot change.
    """
    taken = min(count, most)
    return [step * (count - 1) // max(1, taken - 1) for step in range(taken)]


def spread_over(values: Array, most: int) -> list[int]:
    """At most so many of the values, evenly spaced from the first to the last."""
    return list(values[spread(len(values), most)].tolist())
