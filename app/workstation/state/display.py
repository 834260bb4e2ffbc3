"""Adjustments to how a frame looks. They never reach analysis, findings or exports."""

from dataclasses import dataclass
from enum import StrEnum

import cv2
import numpy as np
from PySide6.QtGui import QImage

from core.arrays import Pixels

_BLUE_VIEW = np.array([(0.7, -0.35, 0.45), (-0.1, 1.25, 0.1), (-0.1, 1.0, 0.7)], np.float32)
"""Mucosa turns blue. Blood absorbs green and blue light, and so stays a dark red."""
_RED_GAIN = 2.6
_MOTTLING = 3
"""How much redder than usual healthy mucosa is in patches, in CIELAB's a*."""
_LIT = 40


class Colours(StrEnum):
    WHITE = "White light"
    RED = "Red-enhanced view"
    BLUE = "Blue view"

    @property
    def following(self) -> Colours:
        views = list(Colours)
        return views[(views.index(self) + 1) % len(views)]


@dataclass(frozen=True)
class Display:
    """Each number runs from -1 (sharpness from 0) to 1, and 0 changes nothing."""

    brightness: float = 0.0
    contrast: float = 0.0
    sharpness: float = 0.0
    colours: Colours = Colours.WHITE

    def apply(self, pixels: Pixels) -> Pixels:
        if self.colours is Colours.RED:
            pixels = _red_enhanced(pixels)
        elif self.colours is Colours.BLUE:
            pixels = cv2.transform(pixels, _BLUE_VIEW)
        if self.sharpness:
            amount = 2 * self.sharpness
            blurred = cv2.GaussianBlur(pixels, (7, 7), 1.5)
            pixels = cv2.addWeighted(pixels, 1 + amount, blurred, -amount, 0)
        if self.brightness or self.contrast:
            # Both curves pin black and white, so a dark lumen opens up and nothing is clipped.
            level = np.linspace(0, 1, 256) ** 2.0**-self.brightness
            steepness = 2.0**self.contrast
            level = level**steepness / (level**steepness + (1 - level) ** steepness)
            pixels = cv2.LUT(pixels, np.rint(255 * level).astype(np.uint8))
        return pixels


def _red_enhanced(pixels: Pixels) -> Pixels:
    """Fades the frame's usual colour, and strengthens whatever is redder than that."""
    light, red, yellow = cv2.split(cv2.cvtColor(pixels, cv2.COLOR_RGB2LAB))
    lit = red[::8, ::8][light[::8, ::8] > _LIT]
    # A frame full of blood must not set the standard, or it would fade too.
    usual = min(float(np.median(lit)) - 128 if lit.size else 0, 30)
    usual += _MOTTLING
    levels = np.arange(256) - 128
    redness = np.where(levels > usual, usual / 2 + _RED_GAIN * (levels - usual), levels / 2)
    red, yellow = (
        cv2.LUT(channel, np.clip(128 + curve, 0, 255).astype(np.uint8))
        for channel, curve in ((red, redness), (yellow, levels * 0.6))
    )
    return cv2.cvtColor(cv2.merge((light, red, yellow)), cv2.COLOR_LAB2RGB)


def to_image(pixels: Pixels) -> QImage:
    """A copy in the one format that Qt scales quickly."""
    height, width = pixels.shape[:2]
    image = QImage(width, height, QImage.Format.Format_RGB32)
    target = np.frombuffer(image.bits(), np.uint8).reshape(height, width, 4)
    cv2.cvtColor(pixels, cv2.COLOR_RGB2BGRA, dst=target)
    return image
