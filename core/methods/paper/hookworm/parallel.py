"""The centre lines of parallel edges (Wu 2016, section V-A, figure 4)."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from core.arrays import Array, Mask

WINDOW = 25
"""The sliding window's width, which reaches 12 pixels to either side of an edge."""
PARALLEL = float(np.cos(np.radians(15)))
KNOTS = 75
"""A centre line is given as this many evenly spaced points, one for each column of its strip."""
SHORTEST = 14
"""The least length of a centre line, in pixels."""
_LONGEST_GAP = 10
_SIDESTEP = 2
_SAME_TUBE = float(np.cos(np.radians(35)))


@dataclass(frozen=True, eq=False)
class Tubes:
    """The regions of one picture that have parallel edges."""

    centre_lines: Array
    """(tubes, 75, 2)"""
    lengths: Array
    widths: Array

    def __len__(self) -> int:
        return len(self.lengths)


def parallel_regions(normals: Array, regions: Mask) -> Tubes:
    """Pair the straight edges that face each other across the bright and the dark regions."""
    found = np.concatenate(
        [
            _link_centres(centre_points(normals, region, polarity))
            for region, polarity in zip(regions, (1, -1), strict=True)
        ]
    )
    return Tubes(found[:, :KNOTS], lengths=found[:, KNOTS, 0], widths=found[:, KNOTS, 1])


@njit(nogil=True, cache=True)
def centre_points(normals: Array, region: Mask, polarity: int) -> Array:
    """Midway between parallel edges, the tube's direction and width: (height, width, 3)."""
    height, width = region.shape
    centres = np.zeros((height, width, 3), np.float32)
    for y in range(height):
        for x in range(width):
            in_x, in_y = polarity * normals[y, x, 0], polarity * normals[y, x, 1]
            if in_x == 0 and in_y == 0:
                continue
            # Half steps, so that the normal seldom slips between a diagonal edge's pixels.
            for half_steps in range(4, WINDOW):
                far_x, far_y = round(x + in_x * half_steps / 2), round(y + in_y * half_steps / 2)
                if not (0 <= far_x < width and 0 <= far_y < height):
                    break
                facing = in_x * normals[far_y, far_x, 0] + in_y * normals[far_y, far_x, 1]
                if -polarity * facing > PARALLEL and _crosses(region, x, y, far_x, far_y):
                    mid_x, mid_y = round((x + far_x) / 2), round((y + far_y) / 2)
                    centres[mid_y, mid_x, 0], centres[mid_y, mid_x, 1] = -in_y, in_x
                    centres[mid_y, mid_x, 2] = np.hypot(far_x - x, far_y - y)
                    break
    return centres


@njit(nogil=True, cache=True)
def _crosses(region: Mask, x: int, y: int, far_x: int, far_y: int) -> bool:
    """Whether a tubular region lies between two edges.

    The filter answers at the shoulders of a wide worm, or one with a dark gut, and not its middle.
    """
    middle = region[round((y + far_y) / 2), round((x + far_x) / 2)]
    near = region[round((3 * y + far_y) / 4), round((3 * x + far_x) / 4)]
    far = region[round((y + 3 * far_y) / 4), round((x + 3 * far_x) / 4)]
    return middle or (near and far)


@njit(nogil=True, cache=True)
def _link_centres(centres: Array) -> Array:
    """Link centre points over gaps. Each line is 75 points, and then its length and width."""
    rows, columns = np.nonzero(centres[:, :, 2])
    middle = len(rows)
    path = np.empty((2 * middle + 1, 3), np.float64)
    found = np.empty((middle // 3 + 1, KNOTS + 1, 2), np.float32)
    count = 0
    for seed in range(middle):
        x, y = columns[seed], rows[seed]
        along_x, along_y, width = centres[y, x, 0], centres[y, x, 1], centres[y, x, 2]
        if width == 0:
            continue
        centres[y, x, 2] = 0
        path[middle, 0], path[middle, 1], path[middle, 2] = x, y, width
        last = _follow(centres, path, middle, 1, along_x, along_y)
        line = path[_follow(centres, path, middle, -1, -along_x, -along_y) : last + 1]
        if len(line) < SHORTEST // 2:
            continue
        found[count, :KNOTS], length = evenly_spaced(_smoothed(line))
        if length >= SHORTEST:
            found[count, KNOTS, 0], found[count, KNOTS, 1] = length, line[:, 2].mean()
            count += 1
    return found[:count]


@njit(nogil=True, cache=True)
def _follow(centres: Array, path: Array, end: int, way: int, along_x: float, along_y: float) -> int:
    """Extend ``path`` from ``end``, using up the centre points that lie ahead. Gives its end."""
    height, width = centres.shape[:2]
    ahead = 1
    while ahead <= 2 * _LONGEST_GAP:
        ahead += 1
        points = 0
        sum_x = sum_y = sum_width = turn_x = turn_y = 0.0
        for aside in range(-2 * _SIDESTEP, 2 * _SIDESTEP + 1):
            x = round(path[end, 0] + (ahead * along_x - aside * along_y) / 2)
            y = round(path[end, 1] + (ahead * along_y + aside * along_x) / 2)
            if not (0 <= x < width and 0 <= y < height and centres[y, x, 2]):
                continue
            agreement = along_x * centres[y, x, 0] + along_y * centres[y, x, 1]
            if abs(agreement) > _SAME_TUBE:
                points, sum_x, sum_y = points + 1, sum_x + x, sum_y + y
                sum_width += centres[y, x, 2]
                turn_x += agreement * centres[y, x, 0]
                turn_y += agreement * centres[y, x, 1]
                centres[y, x, 2] = 0
        if points:
            end += way
            path[end, 0], path[end, 1] = sum_x / points, sum_y / points
            path[end, 2] = sum_width / points
            along_x, along_y = along_x + turn_x / points, along_y + turn_y / points
            size = np.hypot(along_x, along_y)
            along_x, along_y, ahead = along_x / size, along_y / size, 0
    return end


@njit(nogil=True, cache=True)
def _smoothed(line: Array) -> Array:
    """A moving average that narrows towards the ends, so that it does not shorten the line."""
    smooth = np.empty((len(line), 2))
    for point in range(len(line)):
        reach = min(4, point, len(line) - 1 - point)
        for axis in range(2):
            smooth[point, axis] = line[point - reach : point + reach + 1, axis].mean()
    return smooth


@njit(nogil=True, cache=True)
def evenly_spaced(line: Array) -> tuple[Array, float]:
    """A float64 line of any number of points as 75 evenly spaced ones, and its length."""
    distance = np.zeros(len(line))
    for point in range(1, len(line)):
        step = np.hypot(line[point, 0] - line[point - 1, 0], line[point, 1] - line[point - 1, 1])
        distance[point] = distance[point - 1] + step
    knots = np.empty((KNOTS, 2), np.float32)
    point = 0
    for knot in range(KNOTS):
        reach = distance[-1] * knot / (KNOTS - 1)
        while point + 2 < len(line) and distance[point + 1] < reach:
            point += 1
        after = min(point + 1, len(line) - 1)
        share = (reach - distance[point]) / max(distance[after] - distance[point], 1e-9)
        for axis in range(2):
            knots[knot, axis] = line[point, axis] + share * (line[after, axis] - line[point, axis])
    return knots, distance[-1]
