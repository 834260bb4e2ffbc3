"""Drops the readings of a study's clock that do not fit the order of time."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from core.arrays import Array, Mask
from core.spans import spans_of

DAY = 24 * 3600
LONGEST_STANDSTILL = 64
"""A time that stands on more frames than this, and on nearly all of a clip, is not a clock."""
CLEAR_MAJORITY = 3
"""Readings are believed against others if they are so many times as many."""
_HOUR = 3600


def trusted_times(seconds: Array, clip_starts: Sequence[int] = (0,)) -> Array:
    """A copy of each frame's reading, with NaN for those in doubt. Each clip is judged alone."""
    trusted = np.array(seconds, float)
    for start, stop in pairwise([*clip_starts, len(trusted)]):
        read = start + np.flatnonzero(~np.isnan(trusted[start:stop]))
        if len(read):
            trusted[read[~_believable(past_midnight(trusted[read]))]] = np.nan
    return trusted


def past_midnight(times: Array) -> Array:
    """The times with a day added from where a clock that shows the time of day starts again."""
    late, early = times >= DAY - _HOUR, times < _HOUR
    turns = np.flatnonzero(late[:-1] & early[1:])
    # One misread hour is no midnight: the clock does not come back to it, or go on from before it.
    for turn in turns.tolist():
        if times[: turn + 1].min() > times[turn + 1 :].max():
            return np.concatenate([times[: turn + 1], times[turn + 1 :] + DAY])
    return times


def _believable(times: Array) -> Mask:
    if len(times) > LONGEST_STANDSTILL and np.mean(times == np.median(times)) > 0.95:
        return np.zeros(len(times), bool)
    kept = np.ones(len(times), bool) if (np.diff(times) >= 0).all() else _in_order(times)
    places = np.flatnonzero(kept)
    kept[places[_stray_ends(times[places])]] = False
    return kept


def _in_order(times: Array) -> Mask:
    """The most readings that never go back, less those beside one that contradicts them.

    Of two neighbours in the wrong order, either may be the one that was misread.
    """
    kept = np.zeros(len(times), bool)
    kept[_longest_rise(times.tolist())] = True
    run = np.cumsum(np.diff(times, prepend=times[0]) != 0)
    back = np.flatnonzero(np.diff(times) < 0)
    return kept & ~np.isin(run, [run[back], run[back + 1]]) & ~_rivalled(times, kept)


def _rivalled(times: Array, kept: Mask) -> Mask:
    """The kept readings that do not clearly outnumber advancing ones that contradict them.

    A misread minute runs on in good order for as long as the true one that follows it.
    """
    places = np.flatnonzero(kept)
    rising, rivalled = times[places], np.zeros(len(times), bool)
    for start, stop in spans_of(~kept):
        at = int(places.searchsorted(start))
        first = min(at, int(rising.searchsorted(times[start:stop].min())))
        end = max(at, int(rising.searchsorted(times[start:stop].max(), "right")))
        if np.ptp(times[start:stop]) and end - first < CLEAR_MAJORITY * (stop - start):
            # The time next to each end fits either side, so it may belong to the misread one.
            earliest, latest = rising[max(first - 1, 0)], rising[min(end, len(rising) - 1)]
            doubted = slice(rising.searchsorted(earliest), rising.searchsorted(latest, "right"))
            rivalled[places[doubted]] = True
    return rivalled


def _longest_rise(times: Sequence[float]) -> list[int]:
    """The places of a longest subsequence that never falls, by patience sorting."""
    tops: list[float] = []
    places: list[int] = []
    before: list[int] = []
    for place, time in enumerate(times):
        pile = bisect_right(tops, time)
        before.append(places[pile - 1] if pile else -1)
        tops[pile : pile + 1], places[pile : pile + 1] = [time], [place]
    rise = [places[-1]]
    while before[rise[-1]] >= 0:
        rise.append(before[rise[-1]])
    return rise


def _stray_ends(times: Array) -> Mask:
    """The first time if it is far too early, and the last if far too late: order allows both."""
    stray = np.zeros(len(times), bool)
    steps = np.diff(np.unique(times))
    if len(steps) > 4:
        longest = 10 * steps[1:-1].max()
        stray |= (times == times[0]) & (steps[0] > longest)
        stray |= (times == times[-1]) & (steps[-1] > longest)
    return stray
