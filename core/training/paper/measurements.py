"""What both papers measure of labelled frames, taken once for all the training that follows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from core.arrays import Array, Mask
from core.labels import Label
from core.manifests.frames import over_frames
from core.manifests.manifest import Sample, sequences
from core.methods.paper.hookworm import SIZE
from core.methods.paper.hookworm.detector import tube_features
from core.methods.paper.hookworm.parallel import Tubes
from core.methods.paper.hookworm.tubes import find_tubes
from core.methods.paper.synopsis.descriptors import describe
from core.progress import OnProgress, quietly
from core.study import Frame
from core.training.labelled_frames import Labelled
from core.training.model_labelled import traced_bodies

LONGEST_SEQUENCE = 30
"""The rest of a longer sequence is near copies, and is left out."""
CONTEXT = 2
"""Frames kept to either side of one whose contents were judged, for the HMMs."""
SEARCHED = 5000
"""How many frames without hookworms are searched for tubes, which is the slow part."""
WITH_STRIPS = 1000
"""How many of those keep their strips, on which other features are compared."""
ON_WORM = 4
CLEAR_OF_WORM = 12
"""Limits on the median distance from a tube to the nearest trace, in pixels of the view."""


@dataclass(frozen=True, eq=False)
class Searched:
    """The tubes of one frame. One that is neither on a worm nor clear of all is not learnt from."""

    features: Array
    on_worm: Mask
    clear: Mask
    strips: Array | None


@dataclass(frozen=True, eq=False)
class Measurements(Labelled):
    descriptors: Array
    searched: Sequence[Searched | None]

    def __getitem__(self, rows: Mask) -> Self:
        kept = np.flatnonzero(rows).tolist()
        return type(self)(
            [self.samples[row] for row in kept],
            self.descriptors[kept],
            [self.searched[row] for row in kept],
        )


def measure(samples: Sequence[Sample], on_progress: OnProgress = quietly) -> Measurements:
    """Describe the frames that are not near copies, and search a fixed draw of them for tubes."""
    samples = with_short_sequences(samples)
    worms = np.array([sample.truth(Label.HOOKWORM) for sample in samples], bool)
    order = np.where(worms, 0, np.random.default_rng(0).permutation(len(samples)))
    turns = dict(zip(samples, order.tolist(), strict=True))

    def measured(sample: Sample, frame: Frame) -> tuple[Array, Searched | None]:
        turn = turns[sample]
        searched = _search(sample, frame, turn < WITH_STRIPS) if turn < SEARCHED else None
        return describe(frame), searched

    answers = over_frames(measured, samples, "Measuring frames", on_progress)
    descriptors, searched = zip(*answers, strict=True)
    return Measurements(samples, np.array(descriptors), searched)


def with_short_sequences(samples: Sequence[Sample]) -> list[Sample]:
    """Cut long sequences short. Each run of frames that is left becomes a sequence of its own."""
    kept = [sample for sample in samples if sample.sequence is None]
    for run in sequences(samples):
        frames = [samples[position] for position in run]
        wanted = set(range(LONGEST_SEQUENCE))
        for place, sample in enumerate(frames):
            changed = place > 0 and sample.labels != frames[place - 1].labels
            if changed or sample.truth(Label.HOOKWORM):
                wanted.update(range(place - CONTEXT, place + LONGEST_SEQUENCE))
            elif sample.contents:
                wanted.update(range(place - CONTEXT, place + CONTEXT + 1))
        piece = 0
        for place, sample in enumerate(frames):
            if place in wanted:
                kept.append(replace(sample, sequence=f"{sample.sequence}/{piece}"))
            else:
                piece += 1
    return kept


def _search(sample: Sample, frame: Frame, keep_strips: bool) -> Searched:
    stages = find_tubes(frame.view(SIZE), frame.field.mask(SIZE))
    return Searched(
        tube_features(stages.tubes, stages.strips),
        *_label_tubes(sample, frame, stages.tubes),
        stages.strips if keep_strips else None,
    )


def _label_tubes(sample: Sample, frame: Frame, tubes: Tubes) -> tuple[Mask, Mask]:
    """Which tubes lie mostly on a traced worm, and which lie well clear of every worm."""
    none = np.zeros(len(tubes), bool)
    if not sample.truth(Label.HOOKWORM):
        return none, ~none
    bodies = traced_bodies(sample)
    if bodies is None:
        return tubes.lengths == tubes.lengths.max(initial=0), none
    if not bodies:
        return none, none
    traces = np.ones((SIZE, SIZE), np.uint8)
    lines = [frame.field.from_frame(body.points, SIZE).round().astype(np.int32) for body in bodies]
    cv2.polylines(traces, lines, False, 0)
    x, y = np.moveaxis(tubes.centre_lines.round().astype(int).clip(0, SIZE - 1), -1, 0)
    distances = np.median(cv2.distanceTransform(traces, cv2.DIST_L2, 3)[y, x], axis=1)
    return distances <= ON_WORM, distances > CLEAR_OF_WORM
