"""Uncurled tubular regions and their histograms (Wu 2016, sections V-B and VI-A)."""

import cv2
import numpy as np

from core.arrays import Array
from core.methods.paper.hookworm.parallel import KNOTS, WINDOW

_TANGENT_REACH = 8
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)


def normals(centre_lines: Array) -> Array:
    """The unit normal at each point of lines given as (..., points, 2)."""
    point = np.arange(centre_lines.shape[-2])
    ahead, behind = (
        np.minimum(point + _TANGENT_REACH, point[-1]),
        np.maximum(point - _TANGENT_REACH, 0),
    )
    tangent = centre_lines[..., ahead, :] - centre_lines[..., behind, :]
    tangent /= np.maximum(np.hypot(tangent[..., :1], tangent[..., 1:]), 1e-6)
    return tangent[..., ::-1] * np.array([-1, 1], np.float32)


def uncurl(picture: Array, centre_lines: Array) -> Array:
    """Straighten the picture along float32 lines of (tubes, 75, 2), as (tubes, 25, 75, ...)."""
    shape = (len(centre_lines), WINDOW, KNOTS, *picture.shape[2:])
    if not len(centre_lines):
        return np.empty(shape, picture.dtype)
    across = np.arange(WINDOW, dtype=np.float32)[:, None, None] - WINDOW // 2
    places = centre_lines[:, None] + across * normals(centre_lines)[:, None]
    return cv2.remap(
        picture,
        places.reshape(len(centre_lines), -1, 2),
        None,
        cv2.INTER_LINEAR,
        borderMode=cv2.BORDER_REPLICATE,
    ).reshape(shape)


def average_colour(strips: Array) -> Array:
    """The mean of each row of RGB strips, as (tubes, 25, 3), from 0 to 255."""
    return np.full(KNOTS, 1 / KNOTS, np.float32) @ strips.astype(np.float32)


def average_intensity(strips: Array) -> Array:
    """The histogram of average intensity (equation 11) of RGB strips, as (tubes, 25)."""
    return average_colour(strips) @ _LUMA
