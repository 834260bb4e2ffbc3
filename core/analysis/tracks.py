"""From one camera's flagged frames to tracks: one lesion or worm, followed from frame to frame."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import dist, isnan

import cv2
import numpy as np

from core.analysis.evidence import Box, Candidate
from core.analysis.likeness import directions
from core.arrays import Array
from core.groups import connected
from core.labels import Label, columns

ANOTHER_SCENE = 0.48
"""Two confident frames in a row show different lesions if their likeness is below this."""
WEAKEST_SHARE = 0.5
"""A candidate that scores less than this share of its frame's best is taken for a fold."""
FEWEST_VIEWS = 3
"""A further worm in view must show on this many frames, or it is taken for part of the first."""


@dataclass(frozen=True, slots=True)
class Spot:
    """What one frame shows of a lesion or a worm."""

    index: int
    score: float
    box: Box | None


type Track = list[Spot]


def lesion_spots(rows: Array, frames: range, labels: Sequence[Label]) -> Track:
    """The spots on a run of frames. Where a method gives only a place, that is the box."""
    own = rows[frames.start : frames.stop]
    by_label = np.nan_to_num(own["scores"][:, columns(labels)]).max(axis=1)
    gated = len(labels) > 1
    places = own["places"][:, labels[0].column]
    scores, boxes = (own["disease"], own["box"]) if gated else (by_label, np.tile(places, 2))
    return [
        Spot(index, score, None if isnan(box[0]) else tuple(box))
        for index, score, box in zip(frames, scores.tolist(), boxes.tolist(), strict=True)
    ]


def scenes(rows: Array, spots: Track) -> Iterator[Track]:
    """A run of spots, cut wherever the finding is plainly another than the one before.

    Faint frames have no finding to compare, so a cut between two confident ones falls halfway.
    """
    sure = [at for at, spot in enumerate(spots) if spot.score >= 0.5]
    likeness = directions(rows["likeness"][[spots[at].index for at in sure]])
    unlike = ((likeness[1:] * likeness[:-1]).sum(axis=1) < ANOTHER_SCENE) & likeness[1:].any(axis=1)
    cuts = [(sure[at] + sure[at + 1] + 1) // 2 for at in np.flatnonzero(unlike)]
    for start, stop in pairwise([0, *cuts, len(spots)]):
        yield spots[start:stop]


def worm_tracks(scene: Track, candidates: Sequence[Sequence[Candidate]]) -> list[Track]:
    """One track for each worm in a scene, given each of its frames' candidates, best first.

    A worm may cross the whole view between two frames, so there are only as many as are seen at
    once, and each view goes to the worm that was last nearest to it.
    """
    views = [_worms_on(spot.index, found) for spot, found in zip(scene, candidates, strict=True)]
    counts = sorted(map(len, views), reverse=True)
    most = max(counts[FEWEST_VIEWS - 1], 1) if len(counts) >= FEWEST_VIEWS else 1
    tracks: list[Track] = []
    for spot, worms in zip(scene, views, strict=True):
        free = list(tracks)
        for worm in worms[:most] or [spot]:
            if not free:
                tracks.append([worm])
                continue
            nearest = min(free, key=lambda track: _apart(track[-1], worm))
            nearest.append(worm)
            free.remove(nearest)
    return tracks


def _apart(before: Spot, now: Spot) -> float:
    return dist(before.box, now.box) if before.box and now.box else now.index - before.index


def _worms_on(index: int, candidates: Sequence[Candidate]) -> list[Spot]:
    """A spot for each worm among a frame's candidates, best first.

    Candidates that touch are pieces of one worm, so two worms that cross count as one.
    """
    likely = [one for one in candidates if one.score >= WEAKEST_SHARE * candidates[0].score]
    worms = []
    for pieces in connected(likely, _touch):
        points = np.vstack([piece.outline for piece in pieces])
        (left, top), (right, bottom) = points.min(0).tolist(), points.max(0).tolist()
        worms.append(Spot(index, max(piece.score for piece in pieces), (left, top, right, bottom)))
    return sorted(worms, key=lambda worm: -worm.score)


def _touch(one: Candidate, other: Candidate) -> bool:
    return _reaches(one, other) or _reaches(other, one)


def _reaches(one: Candidate, other: Candidate) -> bool:
    """Whether one's centre line comes within half a body's width of the other's outline."""
    outline = other.outline
    half_width = cv2.contourArea(outline) / max(cv2.arcLength(outline, True), 1)
    steps = np.linspace(0, len(one.centre_line) - 1, min(len(one.centre_line), 12), dtype=int)
    points = one.centre_line[steps].tolist()
    return any(cv2.pointPolygonTest(outline, point, True) >= -half_width for point in points)
