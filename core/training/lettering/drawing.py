"""Draws the kinds of text that vendors burn into frames, in many faces."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from random import Random
from string import ascii_letters, ascii_uppercase, digits

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from core.arrays import Array

TRAINING_FACES = (
    r"Liberation(Sans|SansNarrow|Serif|Mono)|DejaVu(Sans|Serif)(Condensed|Mono)?|Free(Serif|Mono)"
    r"|Noto(Sans|Serif)|Roboto(Condensed)?|Lato|Hack|Inter|URWGothic|URWBookman|C059|tahoma(bd)?"
)
LEFT_OUT_FACES = r"FreeSans|NimbusSans|OpenSans|Carlito|Cantarell|Go|Go-Mono|P052"
_WEIGHTS = r"(-?(Regular|Roman|Book|Medium|Demi|Bold|Black))?"
_WORDS = ("PillCam", "SB", "SB3", "COLON2", "Oct", "Jul", "May", "Dec", "ID", "ID:", "No.", "AM")


def faces_in(folders: Sequence[Path], families: str) -> list[Path]:
    """The upright font files of some families, in any of the folders or below them."""
    files = (file for folder in folders for file in folder.rglob("*.[ot]tf"))
    named = {f.stem: f for f in files if re.fullmatch(f"({families}){_WEIGHTS}", f.stem)}
    return [named[name] for name in sorted(named)]


def any_clock(random: Random) -> str:
    hours = random.choice((random.randrange(12), random.randrange(100)))
    return f"{hours:02}:{random.randrange(60):02}:{random.randrange(60):02}"


def any_word(random: Random) -> str:
    """Mostly a clock, or what could be taken for one."""
    kind = random.random()
    if kind < 0.42:
        return any_clock(random)
    if kind < 0.62:
        return any_clock(random).replace(":", random.choice("....//--,' "))
    if kind < 0.70:
        return "".join(random.choices(digits * 2 + ":::.-", k=random.randint(2, 11)))
    if kind < 0.76:
        return "".join(random.choices(digits, k=random.randint(1, 9)))
    if kind < 0.84:
        return random.choice(_WORDS)
    if kind < 0.90:
        return "".join(letter + "." for letter in random.choices(ascii_uppercase, k=2))
    # Without those letters that many faces draw just like a digit.
    letters = re.sub("[OIl]", "", ascii_letters)
    return "".join(random.choices(letters + digits, k=random.randint(2, 8)))


@cache
def font_of(face: Path, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(face, size, layout_engine=ImageFont.Layout.BASIC)


def ink_of(text: str, face: Path, size: int, random: Random) -> tuple[Array, int, int]:
    """How far ink covers each pixel, 0 to 255, and the rows of a digit's top and foot.

    There is a border of ``size`` pixels all round.
    """
    font = font_of(face, size)
    image = Image.new("L", (round(font.getlength(text)) + 2 * size, 3 * size))
    draw = ImageDraw.Draw(image)
    draw.fontmode = "1" if random.random() < 0.15 else "L"
    draw.text((size, 2 * size), text, 255, font, anchor="ls")
    return np.array(image), 2 * size + int(font.getbbox("1", anchor="ls")[1]), 2 * size


def compressed(picture: Array, quality: int) -> Array:
    """The picture after JPEG, whose blocks and ringing are also those of older video codecs."""
    order = np.s_[..., ::-1] if picture.ndim == 3 else np.s_[...]
    _, data = cv2.imencode(".jpg", picture[order], [cv2.IMWRITE_JPEG_QUALITY, quality])
    return np.ascontiguousarray(np.asarray(cv2.imdecode(data, cv2.IMREAD_UNCHANGED))[order])
