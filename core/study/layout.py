"""Tells an ordinary export from one of two cameras, and both from a recording of a screen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

import cv2
import numpy as np

from core.arrays import Pixels
from core.study.field import FieldOfView, PixelBox, around, crop
from core.study.field_search import Clues, halves, is_field_shaped, without_other_windows
from core.study.rim import (
    LIT,
    area_of,
    contrast_with_margin,
    find_field,
    find_shared_field,
    lit_outlines,
)

FILLING = 0.7
"""A field whose box takes this share of the frame leaves no room for a window or another camera."""
FURNITURE = 0.025
"""Toolbars and thumbnails take more than this share of a screen. A vendor's logo takes less."""


@dataclass(frozen=True)
class CameraLayout:
    """Where the cameras' pictures lie in all the frames of one size."""

    fields: tuple[FieldOfView, ...] = ()
    """Empty where each frame's field is to be found from that frame alone."""
    on_screen: bool = False


def is_filled(pictures: Sequence[Pixels]) -> bool:
    """Whether one round field plainly fills the frames. A quick test, which most studies pass."""
    brightest = reduce(np.maximum, pictures)
    field = find_field(brightest)
    left, top, right, bottom = field.box
    square = abs((right - left) / (bottom - top) - 1) < 0.08
    if not (field.found and square and area_of(field.box) >= FILLING * brightest[..., 0].size):
        return False
    lit = cv2.resize(crop(contrast_with_margin(brightest), field.box), (32, 32)) > LIT
    return field.diagonal < 1.9 and bool(lit[field.mask(32)].mean() > 0.75)


def find_layout(pictures: Sequence[Pixels], ordinary: FieldOfView | None) -> CameraLayout | None:
    """The layout of frames of one size, or None if they are an ordinary export of one camera.

    ``ordinary`` is the field that they would then have.
    """
    clues = Clues(pictures)
    moving = clues.moving_fields()
    if not moving and len(usual := without_other_windows(pictures)) < len(pictures):
        return find_layout(usual, ordinary)
    fields = _main_fields(moving or clues.standing_fields())
    on_screen = bool(fields) and _has_furniture(clues, fields)
    if len(fields) == 1 and moving:
        # A camera that shows one picture throughout is believed only where nothing else is shown.
        pair = _main_fields([*moving, *clues.standing_fields()])
        if len(pair) == 2 and not _has_furniture(clues, pair):
            fields, on_screen = pair, False
    if len(fields) == 2 and not on_screen:
        return CameraLayout(
            tuple(
                _in_export(pictures, *one)
                for one in zip(_panes(clues, *fields), fields, strict=True)
            )
        )
    if len(fields) < 2 and (panes := _halves_with_pictures(clues)):
        layout = layout_of_panes(pictures, panes)
        if len(_main_fields([f for f in layout.fields if f.found and is_field_shaped(f.box)])) == 2:
            return layout
    if len(fields) == 1:
        agreed = ordinary is not None and _agree(ordinary, fields[0])
        if (agreed and not on_screen) or area_of(fields[0].box) >= FILLING * clues.warm.size:
            return None
        fields = [ordinary] if ordinary and agreed else fields
    if len(fields) > 2:
        return CameraLayout((FieldOfView((0, 0, clues.width, clues.height), found=False),))
    return CameraLayout(tuple(replace(f, pane=f.box) for f in fields), True) if fields else None


def layout_of_panes(pictures: Sequence[Pixels], panes: Sequence[PixelBox]) -> CameraLayout:
    """The layout of frames whose panes are each an ordinary export of one camera."""
    return CameraLayout(tuple(_by_rim(pictures, pane) for pane in panes))


def drawn_field(pictures: Sequence[Pixels], box: PixelBox) -> FieldOfView:
    """The field in a box that a reader drew: the rim just inside it, or else the box itself."""
    clues = Clues([crop(picture, box) for picture in without_other_windows(pictures)])
    for field in clues.moving_fields() or clues.standing_fields():
        if area_of(field.box) > area_of(box) / 2:
            field = _moved(field, box)
            return replace(field, pane=field.box)
    return FieldOfView(box, pane=box)


def _main_fields(candidates: Sequence[FieldOfView]) -> list[FieldOfView]:
    """The first field and any others of its size, from left to right or from the top down."""
    fields = list(candidates[:1])
    for field in candidates[1:]:
        same_size = np.allclose(_size(field.box), _size(fields[0].box), rtol=0.06)
        if same_size and not any(_overlap(field.box, other.box) for other in fields):
            fields.append(field)
    if len(fields) == 2:
        axis = _axis_between(*fields)
        fields.sort(key=lambda field: field.box[1 - axis])
    return fields


def _has_furniture(clues: Clues, fields: Sequence[FieldOfView]) -> bool:
    """Whether more than a flat margin and lettering lies around the fields."""
    grey = cv2.cvtColor(clues.typical, cv2.COLOR_RGB2GRAY)
    outside = np.ones(grey.shape, bool)
    for field in fields:
        crop(outside, field.box)[:] = False
    if not outside.any():
        return False
    unlike = cv2.absdiff(grey, np.full_like(grey, np.median(grey[outside]))) > LIT
    stroke = np.ones((max(3, min(grey.shape) // 50),) * 2, np.uint8)
    solid = cv2.morphologyEx((unlike & outside).view(np.uint8), cv2.MORPH_OPEN, stroke)
    return bool(solid.mean() > FURNITURE)


def _halves_with_pictures(clues: Clues) -> tuple[PixelBox, PixelBox] | None:
    """The frame's halves, if each has a picture of its own whose rim darkness partly hides."""
    whole = (0, 0, clues.width, clues.height)
    for axis in (1, 0):
        panes = halves(whole, axis)
        if (
            is_field_shaped(panes[0])
            and all(_covers_middle(clues, pane) for pane in panes)
            and clues.is_divided(whole, axis)
        ):
            return panes
    return None


def _covers_middle(clues: Clues, pane: PixelBox) -> bool:
    """Whether a piece of gut reaches well past the middle of a pane, in every direction."""
    size = np.array(_size(pane))
    for outline in lit_outlines(crop(clues.warmth, pane)):
        if (outline.min(axis=0) < 0.36 * size).all() and (outline.max(axis=0) > 0.64 * size).all():
            return True
    return False


def _panes(clues: Clues, first: FieldOfView, second: FieldOfView) -> tuple[PixelBox, PixelBox]:
    """The frame cut between two fields: in half, if that passes between them."""
    axis = _axis_between(first, second)
    end, start = first.box[3 - axis], second.box[1 - axis]
    cut = (clues.height, clues.width)[axis] // 2
    if not end - 2 <= cut <= start + 2:
        cut = (end + start) // 2
    if axis:
        return (0, 0, cut, clues.height), (cut, 0, clues.width, clues.height)
    return (0, 0, clues.width, cut), (0, cut, clues.width, clues.height)


def _in_export(pictures: Sequence[Pixels], pane: PixelBox, field: FieldOfView) -> FieldOfView:
    """The very field that an export of this camera alone would have, if that is about right."""
    alone = _by_rim(pictures, pane)
    if alone.found and _agree(alone, field):
        return alone
    return replace(field, pane=around([pane, field.box]))


def _by_rim(pictures: Sequence[Pixels], pane: PixelBox) -> FieldOfView:
    parts = [crop(picture, pane) for picture in pictures]
    return replace(_moved(find_shared_field(parts) or find_field(parts[0]), pane), pane=pane)


def _agree(one: FieldOfView, other: FieldOfView) -> bool:
    slack = max(2, 0.02 * min(_size(one.box)))
    same_box = np.allclose(one.box, other.box, rtol=0, atol=slack)
    return same_box and abs(one.diagonal - other.diagonal) < 0.1


def _axis_between(one: FieldOfView, other: FieldOfView) -> int:
    """The axis along which two fields lie: 1 if side by side, and 0 if one above the other."""
    return int(abs(one.box[0] - other.box[0]) >= abs(one.box[1] - other.box[1]))


def _overlap(one: PixelBox, other: PixelBox) -> bool:
    """Whether two boxes of one size share more than an edge."""
    return bool((np.abs(np.subtract(one, other)[:2]) < 0.95 * np.array(_size(one))).all())


def _moved(field: FieldOfView, into: PixelBox) -> FieldOfView:
    """A field that was found in a part of the frame, in the whole frame's pixels."""
    (left, top, right, bottom), (x, y, _, _) = field.box, into
    return replace(field, box=(left + x, top + y, right + x, bottom + y))


def _size(box: PixelBox) -> tuple[int, int]:
    return box[2] - box[0], box[3] - box[1]
