"""An event: one lesion or one worm, with every sighting of it, its name and its priority."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np

from core.analysis.evidence import Box
from core.analysis.tracks import Track
from core.arrays import Array
from core.calibration import log_odds_of
from core.labels import LESION_KINDS, Label, columns

SURE = 0.6
"""A kind is named if it has this share of all the kinds' scores, over an event's frames."""
_PLAIN = 8.0
"""A frame this far above its threshold, in log odds, could not be plainer."""


@dataclass(frozen=True)
class Sighting:
    """A run of frames that show one lesion."""

    start: int
    stop: int
    best: int
    """The frame with the highest score."""
    confidence: float
    boxes: tuple[Box | None, ...] = ()
    """Where the lesion lies on each frame. Empty if the method cannot tell."""

    def box_on(self, index: int) -> Box | None:
        return self.boxes[index - self.start] if self.boxes else None


@dataclass(frozen=True)
class Event:
    """One lesion or one worm, with every sighting of it."""

    label: Label
    kind: Label | None
    """The kind of a lesion, where the method is sure of it."""
    sightings: tuple[Sighting, ...]
    """In frame order. They do not overlap."""
    camera: int = 0
    rank: int = 1
    """Its place among the study's events, from 1 for the gravest confident one."""
    priority: float = 0.0
    """Its gravity times the logarithm of all the evidence for it. It decides the rank."""
    type: str = ""
    """The name of a lesion that is of a further type, which a unit has taught the model."""

    @property
    def caption(self) -> str:
        return self.type or (self.kind or self.label).caption

    @property
    def start(self) -> int:
        return self.sightings[0].start

    @property
    def stop(self) -> int:
        return self.sightings[-1].stop

    @property
    def frames(self) -> list[int]:
        return [index for one in self.sightings for index in range(one.start, one.stop)]

    @cached_property
    def best_sighting(self) -> Sighting:
        return max(self.sightings, key=lambda sighting: sighting.confidence)

    @property
    def best(self) -> int:
        return self.best_sighting.best

    @property
    def confidence(self) -> float:
        return self.best_sighting.confidence

    @property
    def box(self) -> Box | None:
        """Where the lesion lies on the best frame."""
        return self.best_sighting.box_on(self.best)

    @property
    def place(self) -> tuple[float, float] | None:
        """The middle of `box`."""
        if self.box is None:
            return None
        left, top, right, bottom = self.box
        return (left + right) / 2, (top + bottom) / 2


def event_of(rows: Array, track: Track, labels: Sequence[Label], camera: int) -> Event:
    """The event that a track shows, under the likeliest of these labels."""
    own = rows[[spot.index for spot in track]]
    margins = log_odds_of(np.array([spot.score for spot in track])).clip(0, _PLAIN)
    margins[1:] *= ~own["repeat"][1:]
    scores = (margins + 0.1) @ np.nan_to_num(own["scores"])
    label = labels[int(scores[columns(labels)].argmax())]
    kinds = scores[columns(LESION_KINDS)]
    sure = label is Label.LESION and kinds.max() > SURE * kinds.sum()
    kind = LESION_KINDS[int(kinds.argmax())] if sure else None
    types, counts = np.unique(own["type"][margins >= margins.max() / 2], return_counts=True)
    type = types[counts.argmax()].decode() if Label.LESION in labels else ""
    label, kind = (Label.LESION, None) if type else (label, kind)
    runs = groupby(enumerate(track), key=lambda placed: placed[1].index - placed[0])
    sightings = tuple(_sighting([spot for _, spot in run]) for _, run in runs)
    priority = (kind or label).gravity * float(np.log(2 + margins.sum()))
    return Event(label, kind, sightings, camera, priority=priority, type=type)


def _sighting(spots: Track) -> Sighting:
    best = max(spots, key=lambda spot: spot.score)
    boxes = tuple(spot.box for spot in spots)
    return Sighting(spots[0].index, spots[-1].index + 1, best.index, best.score, boxes)
