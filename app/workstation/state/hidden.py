"""The runs of frames in which the machine could not judge the mucosa, and why."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from core.analysis import Analysis, Status
from core.arrays import Mask
from core.review import Transit
from core.spans import Span, spans_of

HALF_HIDDEN = 0.5
"""A frame counts as hidden when less of its mucosa is seen: SB-CLEAR's lowest grade."""
SHORTEST = 60
"""Frames. The next picture usually shows what a shorter run hid."""
_SMOOTHING = 21
_LONG = 600


class Cause(StrEnum):
    DEBRIS = "Hidden by bubbles, debris or blood"
    BLANK = "Black or washed out"
    OUTSIDE = "Taken for outside the body"
    UNREADABLE = "Unreadable"


@dataclass(frozen=True)
class HiddenRun:
    start: int
    stop: int
    cause: Cause

    @property
    def samples(self) -> list[int]:
        """The frames of this run that the reader is shown."""
        if self.cause is Cause.UNREADABLE:
            return [self.start]
        return middle_frames((self.start, self.stop), 12 if self.stop - self.start >= _LONG else 4)


@dataclass(frozen=True)
class Hidden:
    runs: tuple[HiddenRun, ...] = ()
    """The longest first."""
    share: float = 0
    """Of the frames that were searched, short runs included."""
    small_bowel_only: bool = False
    knows_debris: bool = True
    """False for a method that gives no visibility."""


def hidden_in(analysis: Analysis, transit: Transit) -> Hidden:
    """The hidden runs of the small bowel or, until that is marked, from the stomach on."""
    start, stop = transit.small_bowel or (transit.landmarks.gastric or 0, len(analysis.rows))
    frames = slice(start, stop)
    # With two cameras, a frame is hidden only if it is hidden from both.
    seen = [
        np.where(analysis.assessable(camera)[frames], rows["visibility"][frames], np.nan)
        for camera, rows in enumerate(analysis.camera_rows)
    ]
    visibility = np.fmax.reduce(seen)
    causes = {
        Cause.DEBRIS: visibility < HALF_HIDDEN,
        Cause.BLANK: analysis.frames_that_are(Status.NOT_ASSESSABLE)[frames],
        Cause.OUTSIDE: analysis.frames_that_are(Status.OUTSIDE)[frames] & bool(transit.small_bowel),
    }
    obscured: Mask = np.logical_or.reduce(list(causes.values()))
    unreadable = analysis.frames_that_are(Status.UNREADABLE)[frames]
    found = [HiddenRun(start + a, start + b, Cause.UNREADABLE) for a, b in spans_of(unreadable)]
    if not analysis.stills and len(visibility) >= SHORTEST:
        mostly = np.convolve(obscured, np.ones(_SMOOTHING), "same") > _SMOOTHING / 2
        for a, b in spans_of(mostly):
            if b - a >= SHORTEST:
                counts = {cause: int(mask[a:b].sum()) for cause, mask in causes.items()}
                found.append(HiddenRun(start + a, start + b, max(counts, key=counts.__getitem__)))
    return Hidden(
        tuple(sorted(found, key=lambda each: each.start - each.stop)),
        float((obscured | unreadable).mean()) if len(visibility) else 0,
        transit.small_bowel is not None,
        not np.isnan(visibility).all(),
    )


def middle_frames(span: Span, count: int) -> list[int]:
    """The middle frame of each of some equal parts."""
    start, stop = span
    return sorted({start + (2 * part + 1) * (stop - start) // (2 * count) for part in range(count)})
