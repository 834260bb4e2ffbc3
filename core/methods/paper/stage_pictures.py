"""What each stage of the papers' methods makes of a frame, as pictures for a person to look at."""

import cv2
import numpy as np

from core.arrays import Array, Pixels
from core.methods.paper.hookworm import SIZE
from core.methods.paper.hookworm.tubes import find_tubes
from core.methods.paper.synopsis import descriptors
from core.study import Frame
from core.study.inpainting import without_rim

_BRIGHT, _DARK = (1, 0.62, 0), (0.2, 0.55, 1)
_CENTRE_LINE = (230, 159, 0)


def hookworm_stages(frame: Frame) -> dict[str, Pixels]:
    """Wu's stages before uncurling, by name. Bright tubes are orange, and dark ones blue."""
    field = frame.field.mask(SIZE)
    stages = find_tubes(frame.view(SIZE), field)
    response = stages.response / max(np.quantile(stages.response, 0.998), 1e-6)
    edges = _pixels(stages.edges * 0.6)
    lines = list(np.rint(stages.tubes.centre_lines).astype(np.int32))
    cv2.polylines(edges, lines, False, _CENTRE_LINE, 1, cv2.LINE_AA)
    return {
        "Enhanced": _pixels(stages.enhanced * field),
        "Bright and dark response": _polarities(response.clip(0, 1) * field),
        "Tubular regions": _polarities(stages.regions),
        "Edges and centre lines": edges,
    }


def synopsis_stages(frame: Frame) -> dict[str, Pixels]:
    """Zhao's three descriptors, by name."""
    field = frame.field.mask(descriptors.SIZE)
    view, _ = without_rim(frame.view(descriptors.SIZE), field)
    values = descriptors.describe(frame)
    colour, edge, _ = (values[at] for at in descriptors.DESCRIPTORS.values())
    palette = colour.reshape(-1, 4)[:, :3].copy()
    luv = cv2.cvtColor(view.astype(np.float32) / 255, cv2.COLOR_RGB2Luv)
    nearest = np.linalg.norm(luv[:, :, None] - palette, axis=-1).argmin(axis=-1)
    rebuilt = cv2.cvtColor(palette[nearest], cv2.COLOR_Luv2RGB) * field[..., None]
    histogram = edge.reshape(16, 5).repeat(10, axis=0).repeat(32, axis=1)
    grey = cv2.cvtColor(view, cv2.COLOR_RGB2GRAY).astype(np.float32)
    fine, coarse = np.split(np.array(descriptors.gabor_responses(grey)) * field, 2)
    gabor = np.block([list(fine), list(coarse)])
    return {
        "Six dominant colours": _pixels(rebuilt),
        "Edge histogram": _pixels(histogram / max(histogram.max(), 1e-6)),
        "Six Gabor responses": _pixels(gabor / max(gabor.max(), 1e-6)),
    }


def _polarities(planes: Array) -> Pixels:
    return _pixels(planes[0, ..., None] * _BRIGHT + planes[1, ..., None] * _DARK)


def _pixels(levels: Array) -> Pixels:
    """From grey or coloured levels of 0 to 1."""
    coloured = levels if levels.ndim == 3 else np.dstack([levels] * 3)
    return np.ascontiguousarray(np.rint(255 * coloured.clip(0, 1)), np.uint8)
