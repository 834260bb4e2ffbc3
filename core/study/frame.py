"""One numbered picture of a study."""

from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Self

import numpy as np

from core.arrays import Pixels
from core.study.field import FieldOfView, PixelBox, around, crop
from core.study.rim import find_field

NO_FIELD = FieldOfView((0, 0, 1, 1), found=False)
"""The field of a camera that gave no picture."""


@dataclass(frozen=True, eq=False)
class Frame:
    index: int
    pixels: Pixels | None
    """At its own size and uncropped; None if the frame is unreadable."""
    field: FieldOfView = NO_FIELD
    """The first camera's."""
    second_field: FieldOfView | None = None
    """The second camera's, in a study of two."""

    @classmethod
    def of(cls, pixels: Pixels, index: int = 0) -> Self:
        """A frame made from a bare picture, whose field of view is found from it alone."""
        return cls(index, pixels, find_field(pixels))

    @property
    def fields(self) -> tuple[FieldOfView, ...]:
        """One for each of the study's cameras."""
        return (self.field,) if self.second_field is None else (self.field, self.second_field)

    def cameras(self) -> tuple[Frame, ...]:
        """A frame for each of the study's cameras, with the same pixels and one field.

        A camera that is missing from the picture gives an unreadable frame.
        """
        if self.second_field is None:
            return (self,)
        return tuple(
            Frame(self.index, None if field == NO_FIELD else self.pixels, field)
            for field in self.fields
        )

    @property
    def box(self) -> PixelBox:
        """The part that a reader is shown: all but the other camera, or the rest of a screen."""
        height, width = (1, 1) if self.pixels is None else self.pixels.shape[:2]
        panes = [field.pane for field in self.fields if field != NO_FIELD] or [None]
        return around(pane or (0, 0, width, height) for pane in panes)

    def picture(self) -> Pixels | None:
        """The pixels in ``box``, or None if the frame is unreadable."""
        return None if self.pixels is None else np.ascontiguousarray(crop(self.pixels, self.box))

    def blank_margin(self) -> Pixels | None:
        """A copy of all the pixels, black outside the fields."""
        if self.pixels is None:
            return None
        fields = [field for field in self.fields if field != NO_FIELD]
        blanked = (field.blank_margin(self.pixels) for field in fields)
        return reduce(np.maximum, blanked, np.zeros_like(self.pixels))

    def view(self, size: int) -> Pixels:
        """The field's box scaled to (size, size, 3), black outside the field or if unreadable."""
        if self.pixels is None:
            return np.zeros((size, size, 3), np.uint8)
        if size not in self._views:
            self._views[size] = self.field.view(self.pixels, size)
        return self._views[size].copy()

    @cached_property
    def _views(self) -> dict[int, Pixels]:
        """The views made so far, by size, since several stages of analysis ask for the same."""
        return {}
