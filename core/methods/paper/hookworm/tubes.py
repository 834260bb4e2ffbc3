"""Wu's stages in order, from a picture to its uncurled candidates."""

from dataclasses import dataclass

import cv2
import numpy as np

from core.arrays import Array, Mask, Pixels, Points
from core.methods.paper.hookworm import SIZE
from core.methods.paper.hookworm.edges import find_edges, straight_normals
from core.methods.paper.hookworm.enhancement import enhance, intensity
from core.methods.paper.hookworm.matched_filter import tubular_regions, tubular_response
from core.methods.paper.hookworm.parallel import Tubes, evenly_spaced, parallel_regions
from core.methods.paper.hookworm.uncurling import average_intensity, uncurl
from core.study import Frame
from core.study.inpainting import without_rim

_EDGE_REACH = np.ones((11, 11), np.uint8)


@dataclass(frozen=True, eq=False)
class Stages:
    """What each stage made of one picture."""

    enhanced: Array
    response: Array
    regions: Mask
    edges: Mask
    tubes: Tubes
    strips: Array


def find_tubes(view: Pixels, field: Mask) -> Stages:
    """Find and uncurl the tubes in a view of 256 pixels, or in any part cut from one.

    ``field`` is true inside the field of view. Wu et al. 2016, doi:10.1109/TMI.2016.2527736.
    """
    picture, inside = without_rim(view, field)
    enhanced = enhance(intensity(picture))
    response = tubular_response(enhanced)
    regions = tubular_regions(response, inside)
    edges, gradient = find_edges(enhanced, _near(regions) & inside)
    tubes = parallel_regions(straight_normals(edges, gradient), regions)
    return Stages(enhanced, response, regions, edges, tubes, uncurl(picture, tubes.centre_lines))


def explain(frame: Frame, centre_line: Points) -> tuple[Pixels, Array]:
    """A candidate's uncurled strip, 25 by 75, and its 25 average intensities, from 0 to 255."""
    picture, _ = without_rim(frame.view(SIZE), frame.field.mask(SIZE))
    line = frame.field.from_frame(centre_line, SIZE)
    knots, _ = evenly_spaced(line)
    strips = uncurl(picture, knots[None])
    return strips[0], average_intensity(strips)[0]


def _near(regions: Mask) -> Mask:
    return cv2.dilate((regions[0] | regions[1]).view(np.uint8), _EDGE_REACH).view(bool)
