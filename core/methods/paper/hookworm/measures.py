"""Wu's stages, run on one region that something else has proposed."""

import numpy as np

from core.arrays import Array, Mask, Pixels, Points
from core.methods.paper.hookworm.detector import tube_features
from core.methods.paper.hookworm.parallel import WINDOW, Tubes, evenly_spaced
from core.methods.paper.hookworm.tubes import find_tubes
from core.methods.paper.hookworm.uncurling import uncurl

_ON_THE_LINE = 5
"""A parallel-edged tube within this many pixels of the centre line belongs to the region."""
_CORE = np.s_[WINDOW // 2 - 2 : WINDOW // 2 + 3]


def measure_region(view: Pixels, field: Mask, centre_line: Points, area: float) -> Array:
    """A region's matched-filter response, its parallel edges, and the histograms of its strip.

    Only the part of the 256-pixel view that holds the region is filtered.
    """
    left, top = np.maximum(centre_line.min(axis=0).astype(int) - WINDOW, 0)
    right, bottom = centre_line.max(axis=0).astype(int) + WINDOW
    part = np.s_[top:bottom, left:right]
    stages = find_tubes(np.ascontiguousarray(view[part]), np.ascontiguousarray(field[part]))

    line, length = evenly_spaced(centre_line)
    in_part = (line - np.array([left, top], np.float32))[None]
    responses = [uncurl(plane, in_part)[0, _CORE].max(axis=0) for plane in stages.response]
    tube_points = stages.tubes.centre_lines[:, ::3].reshape(-1, 1, 2)
    apart = np.linalg.norm(tube_points - in_part, axis=2).min(axis=0, initial=np.inf)
    tube = Tubes(line[None], np.array([length]), np.array([area / max(length, 1)]))
    return np.concatenate(
        [
            *(np.quantile(response, [0.2, 0.5, 0.8]) for response in responses),
            [np.mean(apart < _ON_THE_LINE), len(stages.tubes)],
            tube_features(tube, uncurl(view, line[None]))[0],
        ]
    )
