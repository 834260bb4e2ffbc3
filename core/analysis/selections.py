"""Which frames each way of reading shows."""

from enum import StrEnum

import numpy as np

from core.analysis.evidence import Status
from core.analysis.joining import LONGEST_GAP
from core.analysis.likeness import VIEW, directions
from core.analysis.method import NEVER_DETECTED, LearnsTypes, Method
from core.analysis.results import Analysis
from core.analysis.synopsis import Synopsis
from core.arrays import Array, Mask
from core.calibration import log_odds_of
from core.labels import DISEASES, columns
from core.words import listed

TOP = 100
VISIBLE_CHANGE = 0.1
"""A region has changed once one of its colours has moved by this share of the full range."""
SAME_PLACE = 0.83
"""Two views of this likeness show the same mucosa, though the capsule may have moved a little."""
LONGEST_SKIP = 4
"""A frame that has visibly changed is left out only this soon after the last one kept."""
_RISE = 1.0
_UNSUSPICIOUS = -4.0
"""A frame is kept if its suspicion, counted from this floor, has risen so far in log odds."""
_NEIGHBOURS = 2
"""So many frames to either side of one in the top 100 show the same thing."""


class ReadingMode(StrEnum):
    ALL = "all"
    SKIP_SIMILAR = "skip_similar"
    FLAGGED = "flagged"
    TOP = "top_100"

    @property
    def caption(self) -> str:
        return _CAPTIONS[self]

    @property
    def trusts_the_model(self) -> bool:
        """Whether a lesion that the model misses stays unseen."""
        return self in (ReadingMode.FLAGGED, ReadingMode.TOP)


_CAPTIONS = {
    ReadingMode.ALL: "All frames",
    ReadingMode.SKIP_SIMILAR: "Skip similar",
    ReadingMode.FLAGGED: "Flagged only",
    ReadingMode.TOP: f"Top {TOP}",
}


def caveat(method: Method) -> str:
    """What a reader who sees only the model's choice of frames should know."""
    missed = ", ".join(
        f"{share:.0%} of {label.caption.lower()} frames" for label, share in method.missed.items()
    )
    measured = f"In tests the model missed {missed}." if missed else "The model is untested."
    learnt = method.learnt_types if isinstance(method, LearnsTypes) else ()
    never = [name for name, type in NEVER_DETECTED.items() if type not in learnt]
    return f"{measured} It never detects {listed(never, 'or')}." if never else measured


def select_frames(mode: ReadingMode, analysis: Analysis, synopsis: Synopsis) -> Array:
    """The indices of the frames to show, ascending."""
    match mode:
        case ReadingMode.ALL:
            return np.arange(len(analysis.rows))
        case ReadingMode.SKIP_SIMILAR:
            return _dissimilar(analysis, synopsis)
        case ReadingMode.FLAGGED:
            return np.flatnonzero(synopsis.flagged)
        case ReadingMode.TOP:
            return _top(analysis, synopsis)


def _dissimilar(analysis: Analysis, synopsis: Synopsis) -> Array:
    """Leave out a frame that shows what the last frame kept does, and is no more suspicious."""
    if analysis.stills:
        return np.arange(len(analysis.rows))
    needed = synopsis.flagged.copy()
    needed[list(analysis.clip_starts)] = True
    return np.unique(np.concatenate([_news(rows, needed) for rows in analysis.camera_rows]))


def _news(rows: Array, needed: Mask) -> list[int]:
    """One camera's frames that are needed, or that show something new.

    A frame shows nothing new if no region of it can have changed visibly, with the changes since
    the last frame kept added up so that a slow drift hides nothing. Nor does one that is still
    alike to that frame, a few frames on.
    """
    changes = np.nan_to_num(rows["change"], nan=1.0)
    views = directions(rows["likeness"], VIEW) * (rows["status"] == Status.OK)[:, None]
    levels = np.maximum(log_odds_of(suspicion(rows)), _UNSUSPICIOUS)
    alike_lags = np.zeros(len(rows), int)
    for lag in range(1, LONGEST_SKIP + 1):
        alike = np.einsum("fa,fa->f", views[lag:], views[:-lag]) >= SAME_PLACE
        alike_lags[lag:] |= (alike & (levels[lag:] - levels[:-lag] < _RISE)) << lag
    kept, drift = [0], 0.0
    frames = zip(changes.tolist(), alike_lags.tolist(), needed.tolist(), strict=True)
    for index, (change, lags, wanted) in enumerate(frames):
        drift += change
        if wanted or (drift >= VISIBLE_CHANGE and not lags >> (index - kept[-1]) & 1):
            kept.append(index)
            drift = 0.0
    return kept


def _top(analysis: Analysis, synopsis: Synopsis) -> Array:
    """The best frame of each event, by rank; then the most suspicious frames of other places."""
    ranked = sorted(synopsis.events, key=lambda event: event.rank)
    chosen = list(dict.fromkeys(event.best for event in ranked))[:TOP]
    highest = np.max([suspicion(rows) for rows in analysis.camera_rows], axis=0)
    left = analysis.frames_that_are(Status.OK) & ~synopsis.flagged
    views = directions(analysis.rows["likeness"], VIEW)

    def set_aside(index: int) -> None:
        left[index] = False
        if not analysis.stills:
            near = np.s_[max(index - LONGEST_GAP, 0) : index + LONGEST_GAP]
            left[near] &= views[near] @ views[index] < SAME_PLACE
            left[max(index - _NEIGHBOURS, 0) : index + _NEIGHBOURS + 1] = False

    for index in chosen:
        set_aside(index)
    while len(chosen) < TOP and left.any():
        chosen.append(int(np.where(left, highest, -1).argmax()))
        set_aside(chosen[-1])
    return np.array(sorted(chosen), int)


def suspicion(rows: Array) -> Array:
    """Each frame's highest score for a disease."""
    scores = np.column_stack([rows["disease"], rows["scores"][:, columns(DISEASES)]])
    return np.nan_to_num(np.fmax.reduce(scores, axis=1))
