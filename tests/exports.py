"""Draws what vendors' programs make of a camera's picture: exports, and their own windows."""

from functools import cache
from pathlib import Path

import cv2
import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

FONTS = Path(matplotlib.get_data_path(), "fonts", "ttf")
BOLD = FONTS / "DejaVuSans-Bold.ttf"
UNSEEN = FONTS / "STIXGeneralBol.ttf"
"""A face that the lettering networks were not trained on."""
GREEN, YELLOW, WHITE = (0, 255, 0), (255, 255, 0), (255, 255, 255)

SHAPES = {
    "circle": lambda x, y: np.hypot(x, y) <= 1,
    "clipped circle": lambda x, y: np.hypot(x, y) <= 1.12,
    "octagon": lambda x, y: abs(x) + abs(y) <= 1.6,
    "rectangle": lambda x, y: abs(x) + abs(y) <= 2,
}


@cache
def inside(shape, width, height):
    y, x = np.indices((height, width)) + 0.5
    return SHAPES[shape](2 * x / width - 1, 2 * y / height - 1)


def picture(shape="clipped circle", width=256, height=256, seed=0):
    """Smooth light and shade in the colour of mucosa, different for each seed."""
    knots = np.random.default_rng(seed).uniform(0.5, 1, (6, 6, 1)) * (210, 130, 80)
    mucosa = cv2.resize(knots.astype(np.uint8), (width, height), interpolation=cv2.INTER_CUBIC)
    return mucosa * inside(shape, width, height)[..., None]


def scaled(pixels, side):
    how = cv2.INTER_AREA if side < len(pixels) else cv2.INTER_LINEAR
    return cv2.resize(pixels, (side, side), interpolation=how)


def compressed(pixels, quality=75):
    data = cv2.imencode(".jpg", pixels[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    return cv2.cvtColor(cv2.imdecode(data, cv2.IMREAD_COLOR), cv2.COLOR_BGR2RGB)


@cache
def _font(face, size):
    return ImageFont.truetype(face, size)


def lettered(pixels, *texts, face=BOLD, size=14, ink=WHITE):
    """Each text is (words, x, y of the baseline); a negative x is from the right."""
    image = Image.fromarray(pixels)
    for words, x, y in texts:
        anchor = "rs" if x < 0 else "ls"
        ImageDraw.Draw(image).text((x % image.width, y), words, ink, _font(face, size), anchor)
    return np.array(image)


def pillcam(view, clock, *, corner=0, date="13 Oct 21", face=BOLD, size=27, ink=WHITE):
    """A 576-pixel export. The clock's corner counts clockwise from the top left."""
    frame = np.pad(scaled(view, 512), ((32,), (32,), (0,)))
    corners = [(5, 30), (-5, 30), (-5, 570), (5, 570)]
    texts = [
        (text, *corners[(corner + at) % 4]) for at, text in enumerate((clock, date, "", "SB3"))
    ]
    x, y = corners[corner]
    initials = ("J.S.", x, y + 29 if y < 288 else y - 29)
    return lettered(frame, *texts, initials, face=face, size=size, ink=ink)


def paired(first, second, axis=1, gap=0):
    """Two pictures side by side, or for axis 0 one above the other."""
    between = np.zeros_like(first).take([0] * gap, axis)
    return np.concatenate([first, between, second], axis)


THEMES = {
    "dark": ((30, 32, 36), (58, 62, 70), (0, 0, 0), WHITE),
    "light": ((236, 233, 216), (200, 205, 215), (0, 0, 0), (0, 0, 0)),
    "blue": ((40, 70, 120), (90, 120, 170), None, WHITE),
    "black": ((0, 0, 0), (45, 45, 45), (0, 0, 0), (200, 200, 200)),
}
"""The colours of the window, its bars, the panel behind the picture and its lettering."""


def window(views, boxes, step, *, shape=(540, 960), theme="dark", clock="", thumbnails=()):
    """A reader's window with each view in its box. Its slider and pointer move with ``step``."""
    ground, bars, panel, ink = THEMES[theme]
    height, width = shape
    screen = np.full((height, width, 3), ground, np.uint8)
    bar, thumb = height // 16, height // 8
    screen[:bar] = bars
    for button in range(10):
        screen[4 : bar - 4, 8 + button * bar :][:, : bar - 8] = (
            25 * button,
            140,
            250 - 20 * button,
        )
    strip = screen[-thumb - bar : -thumb - bar // 3, 10:-10]
    strip[:] = cv2.resize(picture("rectangle", 40, 1), strip.shape[1::-1])
    strip[:, step * 3 % strip.shape[1] :][:, :3] = 255
    for at, view in enumerate(thumbnails or [picture(seed=step // 5 + at) for at in range(7)]):
        screen[-thumb:, 10 + at * (thumb + 4) :][:, :thumb] = scaled(view, thumb)
    for view, (left, top, right, bottom) in zip(views, boxes, strict=True):
        shown = scaled(view, right - left)
        if panel:
            screen[top - 6 : bottom + 6, left - 6 : right + 6] = panel
        np.copyto(screen[top:bottom, left:right], shown, where=shown.max(2, keepdims=True) > 12)
    pointer = np.add([(0, 0), (0, 17), (5, 13), (12, 13)], (step * 7 % width, height // 2))
    cv2.fillPoly(screen, [pointer], WHITE)
    texts = [("OKAFOR, Ada  ID 4471902", -10, bar - 10), ("09:41:07", -10, height - 6)]
    return lettered(screen, *texts, (clock, boxes[0][0], boxes[0][1] - 12), ink=ink)
