"""What a frame looks like whatever the method: its colour, its change, and whether it is usable."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from core.arrays import Array, Pixels
from core.study import Frame

SIZE = 224
CELLS = 56
"""Frames are compared on a grid this many cells wide, so that the smallest lesion fills a cell."""
_SAMPLED = np.s_[1::3, 1::3]

# Levels are out of 255. Each limit lies well beyond every diseased frame that we have.
DARK = 32
FAINTEST_BLOOD = 8
GLARE = 235
COLOURLESS = 6
DAYLIGHT = 170
STRONG_BLUE = 70


@dataclass(frozen=True, eq=False)
class Appearance:
    grid: Pixels
    """The mean colour of each cell."""
    samples: Array
    """The red, green and blue of a few hundred cells in the field of view, (3, cells)."""

    @classmethod
    def of(cls, frame: Frame) -> Self:
        grid = cv2.resize(frame.view(SIZE), (CELLS, CELLS), interpolation=cv2.INTER_AREA)
        inside = frame.field.mask(CELLS)[_SAMPLED]
        return cls(grid, np.ascontiguousarray(grid[_SAMPLED][inside].T, np.int16))

    @property
    def colour(self) -> Array:
        return self.samples.mean(axis=1)

    @property
    def blank(self) -> bool:
        """Whether it is black or washed out. In doubt, a frame is kept."""
        red, green, _ = self.samples
        black = _share(self.samples.max(axis=0) < DARK) > 0.98
        washed_out = _share((red > GLARE) & (green > GLARE)) > 0.85
        return (black or washed_out) and not self._bloody()

    def change_from(self, before: Appearance) -> float:
        """The largest change in any cell of the grid since the frame before, from 0 to 1."""
        return cv2.norm(self.grid, before.grid, cv2.NORM_INF) / 255

    @property
    def unlike_the_gut(self) -> bool:
        """Whether its colours alone put the frame outside the body.

        Only methods that have not learnt what lies outside the body use this.

        Nothing in view has the warm colours of mucosa, bile or food. That alone is not enough,
        since pigmented mucosa is a dim slate blue.
        """
        red, green, blue = self.samples
        brightest = self.samples.max(axis=0)
        if _share((np.maximum(red, green) - blue > brightest // 8) & (brightest >= DARK)) > 0.1:
            return False
        grey = brightest - self.samples.min(axis=0) < COLOURLESS
        cold = _share(grey | (brightest > DAYLIGHT) | (blue - red > STRONG_BLUE)) > 0.6
        return cold and not self._bloody()

    def _bloody(self) -> bool:
        """Whether some of the view is blood red, even the near black of old blood."""
        red, green, blue = self.samples
        return _share((red >= FAINTEST_BLOOD) & (red > 2 * green) & (red > 2 * blue)) > 0.02


def _share(cells: Array) -> float:
    return np.count_nonzero(cells) / max(len(cells), 1)
