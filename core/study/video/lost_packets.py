"""Finds where damage has taken whole packets out of a file that has no index.

A jump in time alone may be a pause. It is a loss where the file also has bytes there that belong to
no packet, far more of them than it has anywhere else.
"""

import numpy as np

from core.arrays import Array

DEEPEST_REORDERING = 17
"""No frame is stored further than this from its place in the order of display."""
_SPAN = 8
"""MPG and WMV place a packet only to within some kilobytes, so places are averaged over so many."""
_SMALLEST_PACKET = 8


def lost_positions(stamps: Array, pos: Array, sizes: Array, *, in_blocks: bool) -> Array:
    """For each lost packet, the position of the first that was found after it.

    ``in_blocks`` is for WMV, which times each packet exactly but places it only in a block.
    """
    holes = _holes(stamps)
    jumps = np.flatnonzero(holes)
    placed = np.flatnonzero(pos >= 0)
    # Many jumps mean that the timestamps are simply uneven.
    if not 0 < len(jumps) <= 2 + len(stamps) // 50 or len(placed) < 2 * _SPAN:
        return np.zeros(0, int)
    stray = np.diff((pos - (np.cumsum(sizes) - sizes))[placed]).astype(float)
    stray -= _overhead(stray)
    # How much higher the mean count of stray bytes stands after each packet than before it.
    rise = np.convolve(stray, np.bartlett(2 * _SPAN + 1)[1:-1], "same")
    ends = placed[1:]
    near = [
        slice(*np.searchsorted(ends, (j - DEEPEST_REORDERING, j + DEEPEST_REORDERING)))
        for j in jumps
    ]
    elsewhere = np.ones(len(rise), bool)
    for window in near:
        elsewhere[max(0, window.start - _SPAN) : window.stop + _SPAN] = False
    if in_blocks:
        ordinary = 1.05 * np.gcd.reduce(np.diff(pos[placed]))
    else:
        ordinary = 2 * np.abs(rise[elsewhere] if elsewhere.sum() > _SPAN else rise).max() + 64
    lost: list[int] = []
    for jump, window in zip(jumps, near, strict=True):
        excess = rise[window].max(initial=0)
        if excess > ordinary and holes[jump] <= excess / _SMALLEST_PACKET:
            place = jump + 1 if in_blocks else ends[window][stray[window].argmax()]
            lost += [int(place)] * holes[jump]
    return np.array(lost, int)


def _holes(stamps: Array) -> Array:
    """How many frames would fit between each time and the next."""
    steps = np.diff(np.sort(stamps))
    if not len(steps) or (usual := np.median(steps)) <= 0:
        return np.zeros(0, int)
    even = steps[steps < 1.5 * usual].mean()  # Times are rounded, so the median is a little out.
    return (np.rint(steps / even).astype(int) - 1).clip(0)


def _overhead(stray: Array) -> float:
    """The bytes of headers that go with each packet."""
    return float(np.median(np.convolve(stray, np.full(_SPAN, 1 / _SPAN), "valid")))
