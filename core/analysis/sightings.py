"""Worm candidates on flagged frames, and which of them are repeat views of one worm."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from math import hypot

import cv2
import numpy as np

from core.analysis.events import Synopsis
from core.analysis.evidence import Candidate
from core.analysis.results import Analysis
from core.groups import connected
from core.labels import WORMS, Label

LONGEST_GAP = 3
"""A worm that is out of sight for more frames than this counts as another when it returns."""
REACH = 1.5
"""How far a worm may move between two views, in its own lengths."""
WEAKEST_SHARE = 0.5
"""A candidate that scores less than this share of its frame's best is taken for a fold."""


@dataclass(frozen=True)
class Sighting:
    """One view of a worm."""

    index: int
    label: Label
    box: tuple[float, float, float, float]
    """Left, top, right and bottom, in the frame's own pixels."""
    score: float

    @property
    def length(self) -> float:
        left, top, right, bottom = self.box
        return max(hypot(right - left, bottom - top), 1.0)

    def distance_to(self, other: Sighting) -> float:
        """Between the two centres, in lengths of the longer worm."""
        left, top, right, bottom = (a - b for a, b in zip(self.box, other.box, strict=True))
        return hypot(left + right, top + bottom) / 2 / max(self.length, other.length)


@lru_cache(maxsize=1)
def find_worms(analysis: Analysis, synopsis: Synopsis) -> tuple[tuple[Sighting, ...], ...]:
    """The views of each worm. The answer is remembered, since every verdict asks for it again."""
    return tuple(map(tuple, _group(_sightings(analysis, synopsis), analysis)))


def _sightings(analysis: Analysis, synopsis: Synopsis) -> list[Sighting]:
    """The likely worms on the frames that show a worm's label, in frame order."""
    sightings = []
    for label in WORMS:
        for index in np.flatnonzero(synopsis.lanes[:, label.column]).tolist():
            candidates = [each for each in analysis.candidates(index) if each.label is label]
            likely = [c for c in candidates if c.score >= WEAKEST_SHARE * candidates[0].score]
            # Candidates that touch are pieces of one worm, so two that cross count as one.
            for pieces in connected(likely, _touch):
                points = np.vstack([piece.outline for piece in pieces])
                (left, top), (right, bottom) = points.min(0).tolist(), points.max(0).tolist()
                score = max(piece.score for piece in pieces)
                sightings.append(Sighting(index, label, (left, top, right, bottom), score))
    return sorted(sightings, key=lambda sighting: sighting.index)


def _touch(one: Candidate, other: Candidate) -> bool:
    return _reaches(one, other) or _reaches(other, one)


def _reaches(one: Candidate, other: Candidate) -> bool:
    """Whether one's centre line comes within half a body's width of the other's outline."""
    outline = other.outline
    half_width = cv2.contourArea(outline) / max(cv2.arcLength(outline, True), 1)
    steps = np.linspace(0, len(one.centre_line) - 1, min(len(one.centre_line), 12), dtype=int)
    points = one.centre_line[steps].tolist()
    return any(cv2.pointPolygonTest(outline, point, True) >= -half_width for point in points)


def _group(sightings: Iterable[Sighting], analysis: Analysis) -> list[list[Sighting]]:
    """Chain each sighting, in frame order, to the nearest worm seen just before it."""
    worms: list[list[Sighting]] = []
    in_sight: list[list[Sighting]] = []
    for sighting in sightings:
        earliest = sighting.index if analysis.stills else sighting.index - LONGEST_GAP - 1
        earliest = max(earliest, *(at for at in (0, *analysis.clip_starts) if at <= sighting.index))
        in_sight = [worm for worm in in_sight if worm[-1].index >= earliest]
        distances = {
            place: sighting.distance_to(worm[-1])
            for place, worm in enumerate(in_sight)
            if worm[-1].label is sighting.label and worm[-1].index < sighting.index
        }
        nearest = min(distances, key=distances.__getitem__, default=None)
        if nearest is not None and distances[nearest] <= REACH:
            in_sight[nearest].append(sighting)
        else:
            worms.append([sighting])
            in_sight.append(worms[-1])
    return worms
