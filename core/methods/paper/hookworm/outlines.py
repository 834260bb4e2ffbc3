"""One outline for each worm, whose walls, gut and stretches are often found as separate tubes."""

from collections.abc import Iterable
from functools import partial

import cv2
import numpy as np

from core.arrays import Points
from core.groups import connected
from core.methods.paper.hookworm import SIZE
from core.methods.paper.hookworm.parallel import Tubes
from core.methods.paper.hookworm.uncurling import normals

REACH = 9
"""Tubes that come within this many pixels, running the same way, are parts of one worm."""
_SAME_WAY = float(np.cos(np.radians(35)))
_MARGIN = 4
_FINE = 2
"""Outlines are drawn this many times larger than the view, so that they are smooth."""
_BRIDGE = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (REACH * _FINE + 1,) * 2)


def worms_among(tubes: Tubes, chosen: Iterable[int]) -> list[list[int]]:
    """Group the chosen tubes by worm. Worms that cross stay apart."""
    return connected(chosen, partial(_run_together, tubes))


def joint_outline(tubes: Tubes, worm: list[int]) -> Points:
    """The polygon that runs just outside all the tubes of one worm."""
    body = np.zeros((SIZE * _FINE, SIZE * _FINE), np.uint8)
    for tube in worm:
        line = np.round((tubes.centre_lines[tube] + 0.5) * _FINE - 0.5).astype(np.int32)
        cv2.polylines(body, [line], False, 1, round((tubes.widths[tube] + _MARGIN) * _FINE))
    left, top, width, height = cv2.boundingRect(body)
    room = len(_BRIDGE)
    body = np.pad(body[top : top + height, left : left + width], room)
    whole = cv2.morphologyEx(body, cv2.MORPH_CLOSE, _BRIDGE)
    contours, _ = cv2.findContours(whole, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    corners = cv2.approxPolyDP(max(contours, key=cv2.contourArea), 0.8, True)[:, 0]
    return ((corners + np.array([left, top]) - room + 0.5) / _FINE - 0.5).clip(0, SIZE - 1)


def _run_together(tubes: Tubes, first: int, second: int) -> bool:
    lines = tubes.centre_lines[[first, second]]
    places = lines[..., 0] + 1j * lines[..., 1]
    near = np.abs(places[0, :, None] - places[1]) <= REACH
    if not near.any():
        return False
    one, other = normals(lines)
    return bool(np.abs(one @ other.T)[near].mean() > _SAME_WAY)
