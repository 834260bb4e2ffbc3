"""Deciding which tubes are hookworms (Wu 2016, section VI)."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Array, Points
from core.calibration import Calibration
from core.methods.paper.hookworm import SIZE
from core.methods.paper.hookworm.outlines import joint_outline, worms_among
from core.methods.paper.hookworm.parallel import WINDOW, Tubes
from core.methods.paper.hookworm.rusboost import Trees
from core.methods.paper.hookworm.tubes import find_tubes
from core.methods.paper.hookworm.uncurling import average_colour, average_intensity
from core.study import Frame

_DARK = 8
"""Added to grey levels before ratios are taken, so that noise in the dark is not contrast."""


@dataclass(frozen=True, eq=False)
class WormRegion:
    """What may be a hookworm, in the frame's own pixels."""

    score: float
    outline: Points
    centre_line: Points


@dataclass(frozen=True, eq=False)
class Detector:
    trees: Trees
    calibration: Calibration

    def detect(self, frame: Frame) -> tuple[float, list[WormRegion]]:
        """The frame's score, and the regions that any sensitivity would flag, best first."""
        stages = find_tubes(frame.view(SIZE), frame.field.mask(SIZE))
        tubes = stages.tubes
        votes = self.trees.vote(tube_features(tubes, stages.strips))
        scores = self.calibration.score(votes[:, None])
        worth_drawing = np.flatnonzero(self.calibration.flags(scores, sensitivity=1))
        regions = [
            WormRegion(
                float(scores[worm].max()),
                frame.field.to_frame(joint_outline(tubes, worm), SIZE),
                frame.field.to_frame(tubes.centre_lines[worm[tubes.lengths[worm].argmax()]], SIZE),
            )
            for worm in worms_among(tubes, worth_drawing.tolist())
        ]
        regions.sort(key=lambda region: -region.score)
        return self.frame_score(votes), regions

    def frame_score(self, votes: Array) -> float:
        """A frame is positive if any region is: it scores as its best, or as one with no vote."""
        return float(self.calibration.score(np.array([[votes.max(initial=0)]]))[0])


def tube_features(tubes: Tubes, strips: Array) -> Array:
    """The histograms of average intensity, in the form that trees learn from best.

    A tree tests one value at a time, so it cannot see the shape of a curve whose level varies.
    Each curve is therefore divided by its mean, laid with its brighter side first, and given with
    its slope and bend. Its tint is relative too, so that a hospital's colour balance is no clue.
    """
    curves, colours = average_intensity(strips), average_colour(strips)
    turn = curves[:, : WINDOW // 2].sum(axis=1) < curves[:, -(WINDOW // 2) :].sum(axis=1)
    curves[turn], colours[turn] = curves[turn, ::-1], colours[turn, ::-1]
    shape = np.log((curves + _DARK) / (curves.mean(axis=1, keepdims=True) + _DARK))
    tints = np.log((colours[..., ::2] + _DARK) / (colours[..., 1:2] + _DARK))
    tints -= tints.mean(axis=1, keepdims=True)
    return np.column_stack(
        [
            shape,
            np.diff(shape),
            np.diff(shape, 2),
            tints[..., 0],
            tints[..., 1],
            tubes.lengths,
            tubes.widths,
        ]
    )
