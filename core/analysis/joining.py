"""Joins the tracks that show one lesion, to which the capsule keeps swinging back."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from core.analysis.likeness import directions
from core.analysis.tracks import Track
from core.arrays import Array
from core.spans import spread_over

LONGEST_GAP = 500
"""What was out of sight for more frames than this is another lesion, however alike."""
LONGEST_WORM_GAP = 120
"""The same for a worm. It is shorter, because one worm looks much like the next."""
_GAPS, _NEEDED = (0, 40, LONGEST_GAP), (0.52, 0.56, 0.75)
"""The likeness that joins two tracks, at some gaps between them."""
_VIEWS = 6
"""How many of a track's frames stand for it."""
_REMEMBERED = 48
"""How many of a lesion's latest views a new track is compared with."""


@dataclass(eq=False)
class _Lesion:
    views: Array
    spots: Track = field(default_factory=list)


def join_tracks(rows: Array, tracks: Sequence[Track], *, worms: bool) -> list[Track]:
    """One track for each lesion. ``tracks`` come in the order of their first frames."""
    longest_gap = LONGEST_WORM_GAP if worms else LONGEST_GAP
    lesions: list[_Lesion] = []
    in_reach: list[_Lesion] = []
    for track in tracks:
        start, views = track[0].index, _views(rows, track)
        in_reach = [one for one in in_reach if start - one.spots[-1].index <= longest_gap]
        # Two things that are in view at once are not one.
        earlier = [one for one in in_reach if one.spots[-1].index < start] if views.any() else []
        margins = _margins(earlier, views, start)
        if earlier and margins.max() >= 0:
            lesion = earlier[margins.argmax()]
            lesion.views = np.vstack([lesion.views, views])[-_REMEMBERED:]
        else:
            lesions.append(lesion := _Lesion(views))
            in_reach += [lesion] if views.any() else []
        lesion.spots += track
    return [lesion.spots for lesion in lesions]


def _views(rows: Array, track: Track) -> Array:
    """The likeness of a few of a track's confident frames, from its first to its last."""
    sure = [spot.index for spot in track if spot.score >= 0.5] or [track[0].index]
    return directions(rows["likeness"][spread_over(np.array(sure), _VIEWS)])


def _margins(lesions: Sequence[_Lesion], views: Array, start: int) -> Array:
    """How far each lesion's likest view is above the likeness that its gap asks for."""
    if not lesions:
        return np.zeros(0)
    firsts = np.cumsum([0, *(len(one.views) for one in lesions[:-1])])
    alike = (np.vstack([one.views for one in lesions]) @ views.T).max(axis=1)
    gaps = start - np.array([one.spots[-1].index for one in lesions])
    return np.maximum.reduceat(alike, firsts) - np.interp(gaps, _GAPS, _NEEDED)
