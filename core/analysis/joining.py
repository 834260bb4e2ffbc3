"""Joins the tracks that show one lesion, to which the capsule keeps swinging back."""

from collections.abc import Sequence
from itertools import accumulate, chain, pairwise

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


def join_tracks(rows: Array, tracks: Sequence[Track], *, worms: bool) -> list[Track]:
    """One track for each lesion. ``tracks`` come in the order of their first frames.

    A track joins the lesion whose recent view is most alike, if that is alike enough for the gap
    since the lesion was last seen.
    """
    longest_gap = LONGEST_WORM_GAP if worms else LONGEST_GAP
    chosen = [_view_frames(track) for track in tracks]
    frames = np.fromiter(chain.from_iterable(chosen), int)
    views, latest = directions(rows["likeness"][frames]), np.maximum.accumulate(frames)
    lesion_of, last_seen = np.zeros(len(frames), int), np.zeros(len(tracks), int)
    lesions: list[Track] = []
    for track, (first, end) in zip(
        tracks, pairwise(accumulate(map(len, chosen), initial=0)), strict=True
    ):
        start = track[0].index
        recent = np.s_[latest[:first].searchsorted(start - longest_gap) : first]
        gaps = start - last_seen[lesion_of[recent]]
        margins = (views[recent] @ views[first:end].T).max(axis=1) - np.interp(gaps, _GAPS, _NEEDED)
        # Two things that are in view at once are not one.
        margins[(gaps <= 0) | (gaps > longest_gap)] = -1
        if margins.max(initial=-1) >= 0:
            lesion = int(lesion_of[recent][margins.argmax()])
        else:
            lesion = len(lesions)
            lesions.append([])
        lesions[lesion] += track
        lesion_of[first:end], last_seen[lesion] = lesion, track[-1].index
    return lesions


def _view_frames(track: Track) -> list[int]:
    """A few of a track's confident frames, from its first to its last."""
    sure = [spot.index for spot in track if spot.score >= 0.5] or [track[0].index]
    return spread_over(np.array(sure), _VIEWS)
