"""The regions that a worm map proposes, each with its outline and centre line."""

from dataclasses import dataclass

import cv2
import numpy as np

from core.arrays import Array, Points
from core.methods.default.network.outputs import MAP_SIZE
from core.methods.default.network.paths import shortest_paths

MOST_REGIONS = 8
_BELOW_PEAK = 2.5
"""A faint worm's region reaches this far below the map's highest logit."""
_BODY = 1.0
"""A clear worm's region is where its logit is above this."""


@dataclass(frozen=True, eq=False)
class Region:
    """One connected part of a worm map. Lengths and places are in pixels of the view."""

    logit: float
    """The mean of the highest logits in and just round it, so that a speck counts for little."""
    mean: float
    area: float
    outline: Points
    centre_line: Points


def propose(logits: Array, size: int, *, cells: int) -> list[Region]:
    """The regions of one worm map, scored by their highest ``cells``, the best first."""
    level = min(_BODY, float(logits.max()) - _BELOW_PEAK)
    count, parts = cv2.connectedComponents((logits > level).view(np.uint8))
    peaks = np.full(count, -np.inf, np.float32)
    np.maximum.at(peaks, parts.astype(np.intp), logits)
    best = np.argsort(-peaks[1:], kind="stable")[:MOST_REGIONS] + 1
    regions = (_region(logits, parts == part, level, size, cells) for part in best)
    return sorted(regions, key=lambda region: -region.logit)


def _region(logits: Array, cells: Array, level: float, size: int, highest: int) -> Region:
    step = size / MAP_SIZE
    # Each side of the level is kept clear of it, so that the body stays one piece when enlarged.
    alone = np.where(cells, np.maximum(logits - level, 1.5), np.clip(logits - level, -1, -0.1))
    body = cv2.GaussianBlur(cv2.resize(alone, (size, size)), (7, 7), 1.5) > 0
    contours, _ = cv2.findContours(body.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    outline = cv2.approxPolyDP(max(contours, key=cv2.contourArea), 0.7, closed=True)
    places = np.argwhere(cells)[:, ::-1].astype(np.float64)
    near = cv2.dilate(cells.view(np.uint8), np.ones((5, 5), np.uint8)).view(bool)
    return Region(
        logit=float(np.sort(logits[near])[-highest:].mean()),
        mean=float(logits[cells].mean()),
        area=len(places) * step**2,
        outline=outline[:, 0].astype(np.float32),
        centre_line=(_backbone(places, logits[cells] - level) + 0.5) * step - 0.5,
    )


def _backbone(places: Points, heights: Array) -> Points:
    """The ridge between a region's two farthest cells, smoothed."""
    points = places @ (1, 1j)
    apart = np.abs(points[:, None] - points)
    steps = np.where(apart < 1.5, apart, 0)
    start = int(shortest_paths(steps, int(heights.argmax()))[0].argmax())
    end = int(shortest_paths(steps, start)[0].argmax())
    _, previous = shortest_paths(steps / (heights + 0.5), start)
    path = [end]
    while path[-1] != start:
        path.append(previous[path[-1]])
    pull = np.exp(-(apart[path] ** 2) / 2) * heights
    return pull @ places / pull.sum(axis=1, keepdims=True)
