"""What a capsule films before it is swallowed: everyday photographs, drawn rooms and faces."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from skimage import data

from core.arrays import Array, Pixels
from core.errors import VillusError
from core.methods.default.network.outputs import SIZE
from core.study import open_study
from core.synthetic.sprites import noise, offsets, ramp

_KEPT_SIDE = 2 * SIZE


def read_photographs(folder: Path) -> list[Pixels]:
    """The stills in a folder, or the frames of a video, each scaled down to be cropped from."""
    with open_study(folder).reader() as reader:
        pictures = (frame.pixels for frame in reader.frames() if frame.pixels is not None)
        photographs = [_scaled(picture) for picture in pictures]
    if not photographs:
        raise VillusError(f"No picture in {folder} can be read. Give a folder of photographs.")
    return photographs


def outside_view(photographs: Sequence[Pixels], rng: np.random.Generator) -> Pixels:
    """One view from outside the body, often as warm and dim at the rim as the gut is."""
    drawn = not photographs or rng.random() < 0.12
    view = _room(rng) if drawn else _cropped(photographs[int(rng.integers(len(photographs)))], rng)
    if rng.random() < 0.2:
        view = _with_face(view, rng)
    if rng.random() < 0.2:
        grey = cv2.cvtColor(view, cv2.COLOR_RGB2GRAY)
        view = cv2.convertScaleAbs(grey[..., None] * _skin(rng) / 190)
    elif rng.random() < 0.2:
        view = np.ascontiguousarray(view[..., rng.permutation(3)])
    if rng.random() < 0.45:
        lamp = np.array([1.15, 0.8, 0.55]) ** rng.uniform(0.2, 1.3)
        falloff = 1 - rng.uniform(0, 0.7) * ramp(np.hypot(*offsets(SIZE)), 20, 160)
        view = cv2.convertScaleAbs(view * falloff[..., None] * lamp.astype(np.float32))
    return cv2.GaussianBlur(view, (0, 0), rng.uniform(0.8, 2.5)) if rng.random() < 0.25 else view


def _scaled(picture: Pixels) -> Pixels:
    scale = min(_KEPT_SIDE / min(picture.shape[:2]), 1)
    return cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def _cropped(picture: Pixels, rng: np.random.Generator) -> Pixels:
    shape = np.array(picture.shape[:2])
    height, width = np.minimum(
        shape.min() * rng.uniform(0.3, 1.2) * rng.uniform(0.9, 1.2, 2), shape
    )
    top, left = rng.uniform(0, shape - (height, width)).astype(int)
    part = picture[top : top + int(height) + 1, left : left + int(width) + 1]
    return cv2.resize(part, (SIZE, SIZE))


def _room(rng: np.random.Generator) -> Pixels:
    """Overlapping panels with straight edges, which the gut never has."""
    view = np.full((SIZE, SIZE, 3), rng.uniform(30, 240, 3), np.uint8)
    for _ in range(rng.integers(4, 30)):
        centre, size = rng.uniform(0, SIZE, 2).tolist(), (rng.exponential(60, 2) + 3).tolist()
        panel = centre, size, rng.normal(0, 12)
        colour = rng.uniform(15, 240) * np.exp(rng.normal((0.1, 0, -0.1), 0.2))
        corners = np.rint(cv2.boxPoints(panel)).astype(np.int32)
        cv2.fillConvexPoly(view, corners, colour.tolist(), cv2.LINE_AA)
    return cv2.convertScaleAbs(view * (1 + 0.12 * noise(rng, SIZE, 120))[..., None])


def _with_face(view: Pixels, rng: np.random.Generator) -> Pixels:
    """With a small grey portrait enlarged and given the colour of skin, as if out of focus."""
    side = int(SIZE * rng.uniform(0.4, 1.1))
    face = cv2.resize(
        _faces()[rng.integers(len(_faces()))], (side, side), None, 0, 0, cv2.INTER_CUBIC
    )
    oval = 1 - ramp(np.hypot(*offsets(side)) / side, 0.48, 0.56)
    placing = np.column_stack([np.eye(2), rng.uniform(0, 1, 2) * (SIZE - side)])
    face, oval = (cv2.warpAffine(part, placing, (SIZE, SIZE)) for part in (face, oval))
    return cv2.blendLinear(cv2.convertScaleAbs(face[..., None] * _skin(rng)), view, oval, 1 - oval)


def _skin(rng: np.random.Generator) -> Array:
    return rng.uniform(170, 290) * np.array([1, 0.74, 0.6]) ** rng.uniform(0.6, 1.4)


@cache
def _faces() -> Array:
    """The hundred portraits from Labeled Faces in the Wild that scikit-image carries."""
    return data.lfw_subset()[:100].astype(np.float32)
