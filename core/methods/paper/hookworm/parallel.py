"""The centre lines of parallel edges (Wu 2016, section V-A, figure 4)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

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
_HALF_STEPS = np.arange(4, WINDOW)
"""Half pixels across a tube, so that a normal seldom slips between a diagonal edge's pixels."""
_AHEAD, _ASIDE = np.mgrid[1 : 2 * _LONGEST_GAP + 2, -2 * _SIDESTEP : 2 * _SIDESTEP + 1]
_SEARCHED = (_AHEAD + 1j * _ASIDE).ravel() / 2
"""Where a line that runs along x looks for its next point: rows across it, half a pixel apart."""
_ROW = _ASIDE.shape[1]
_MARGIN = 2 * _LONGEST_GAP
_SMOOTHING_REACH = 4

type CentrePoint = tuple[float, float, float]
"""A point of a centre line: x, y and the tube's width there."""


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
    found = []
    for region, polarity in zip(regions, (1, -1), strict=True):
        for line in _Linker(*centre_points(polarity * normals, region), region.shape).lines():
            knots, length = evenly_spaced(_smoothed(line[:, :2]))
            if length >= SHORTEST:
                found.append((knots, length, line[:, 2].mean()))
    lines, lengths, widths = (np.array([one[i] for one in found], np.float32) for i in range(3))
    return Tubes(lines.reshape(-1, KNOTS, 2), lengths, widths)


def centre_points(inward: Array, region: Mask) -> tuple[Array, Array]:
    """The points midway between each straight edge and the nearest that faces it.

    Gives their x and y, as (2, points), and the tube's direction and width there, as (3, points).
    ``inward`` is (height, width, 2): at each straight edge, the normal that points into a tube.
    """
    height, width = region.shape
    y, x = ((inward[..., 0] != 0) | (inward[..., 1] != 0)).nonzero()
    in_x, in_y = inward[y, x].T.astype(np.float64)
    far_x, far_y = (
        np.rint(start[:, None] + step[:, None] * _HALF_STEPS / 2).astype(int)
        for start, step in ((x, in_x), (y, in_y))
    )
    inside = (far_x >= 0) & (far_x < width) & (far_y >= 0) & (far_y < height)
    there = inward.reshape(-1, 2).take((far_y * width + far_x) * inside, axis=0)
    facing = -(in_x[:, None] * there[..., 0] + in_y[:, None] * there[..., 1])
    edge, step = (inside & (facing > PARALLEL)).nonzero()
    near, far = np.array([x[edge], y[edge]]), np.array([far_x[edge, step], far_y[edge, step]])

    crossing = np.flatnonzero(_crosses(region, near, far))
    nearest = crossing[np.unique(edge[crossing], return_index=True)[1]]
    edge, near, far = edge[nearest], near[:, nearest], far[:, nearest]
    tubes = np.array([-in_y[edge], in_x[edge], np.hypot(*(far - near))], np.float32)
    return np.rint((near + far) / 2).astype(int), tubes


def _crosses(region: Mask, near: Array, far: Array) -> Mask:
    """Whether a tubular region lies between each pair of edges, given as (2, pairs).

    The filter answers at the shoulders of a wide worm, or one with a dark gut, and not its middle.
    """
    first, middle, last = (
        region[*np.rint(near + share * (far - near)).astype(int)[::-1]]
        for share in (0.25, 0.5, 0.75)
    )
    return middle | (first & last)


class _Linker:
    """Links centre points into lines, over gaps. A point is used up by the line that takes it."""

    def __init__(self, places: Array, tubes: Array, shape: tuple[int, ...]) -> None:
        height, width = shape[0] + _MARGIN, shape[1] + _MARGIN
        self._strides = np.array([1.0, width])
        self._centres = dict(enumerate(zip(*places.tolist(), *tubes.tolist(), strict=True), 1))
        """Numbered from 1: x, y, the tube's direction as x and y, and its width."""
        self._numbers = np.zeros(height * width, int)
        """The centre point at each pixel, row by row, or 0. No search crosses the margin."""
        self._numbers[places[1] * width + places[0]] = list(self._centres)

    def lines(self) -> Iterator[Array]:
        """Each as (points, 3): x, y and width."""
        for pixel in np.flatnonzero(self._numbers).tolist():
            if number := self._numbers[pixel]:
                self._numbers[pixel] = 0
                x, y, along_x, along_y, width = self._centres[number]
                start, along = (x, y, width), complex(along_x, along_y)
                ahead, behind = self._follow(start, along), self._follow(start, -along)
                if len(line := [*reversed(behind), start, *ahead]) >= SHORTEST // 2:
                    yield np.array(line)

    def _follow(self, end: CentrePoint, along: complex) -> list[CentrePoint]:
        """The line's further points in one direction."""
        path: list[CentrePoint] = []
        # The row that touches the first point is not searched.
        while step := self._step(end, along, _SEARCHED if path else _SEARCHED[_ROW:]):
            end, turn = step
            along = (along + turn) / abs(along + turn)
            path.append(end)
        return path

    def _step(
        self, end: CentrePoint, along: complex, searched: Array
    ) -> tuple[CentrePoint, complex] | None:
        """The mean place and direction of the nearest row of points that run the line's way."""
        places = (searched * along + complex(end[0], end[1])).view(np.float64)
        pixels = np.rint(places).reshape(-1, 2).dot(self._strides).astype(int)
        points, sum_x, sum_y, sum_width, turn, last = 0, 0.0, 0.0, 0.0, 0j, len(searched)
        for place in self._numbers[pixels].nonzero()[0].tolist():
            if place >= last:
                break
            if number := self._numbers[pixel := pixels[place]]:
                x, y, tube_x, tube_y, width = self._centres[number]
                agreement = along.real * tube_x + along.imag * tube_y
                if abs(agreement) > _SAME_TUBE:
                    self._numbers[pixel], last = 0, (place // _ROW + 1) * _ROW
                    points, sum_x, sum_y = points + 1, sum_x + x, sum_y + y
                    sum_width, turn = sum_width + width, turn + agreement * complex(tube_x, tube_y)
        if not points:
            return None
        return (sum_x / points, sum_y / points, sum_width / points), turn / points


def _smoothed(line: Array) -> Array:
    """A moving average that narrows towards the ends, so that it does not shorten the line."""
    point = np.arange(len(line))
    reach = np.minimum(point, point[::-1]).clip(max=_SMOOTHING_REACH)
    sums = np.cumulative_sum(line, axis=0, include_initial=True)
    return (sums[point + reach + 1] - sums[point - reach]) / (2 * reach + 1)[:, None]


def evenly_spaced(line: Array) -> tuple[Array, float]:
    """A line of any number of points as 75 evenly spaced float32 ones, and its length."""
    steps = np.diff(line.astype(np.float64), axis=0)
    distance = np.cumulative_sum(np.hypot(*steps.T), include_initial=True)
    reach = distance[-1] * np.arange(KNOTS) / (KNOTS - 1)
    knots = [np.interp(reach, distance, axis) for axis in line.T]
    return np.stack(knots, axis=1, dtype=np.float32), float(distance[-1])
