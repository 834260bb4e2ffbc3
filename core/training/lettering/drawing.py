"""Draws the kinds of text that vendors burn into frames, in many faces."""

import re
from collections.abc import Sequence
from pathlib import Path
from random import Random
from string import ascii_letters, ascii_uppercase, digits

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from core.arrays import Array

TRAINING_FACES = (
    r"Liberation(Sans|SansNarrow|Serif|Mono)|DejaVu(Sans|Serif)(Condensed|Mono)?|tahoma(bd)?|Hack"
    r"|Free(Sans|Serif|Mono)|Nimbus(Sans|SansNarrow|Roman|MonoPS)|Noto(Sans|Serif)|OpenSans|Lato"
    r"|Roboto(Condensed)?|Inter|URWGothic|URWBookman|C059|Oxygen-Sans|OxygenMono|B612|Andika"
    r"|Cabin|CharisSIL|ClearSans|Comfortaa|Dosis|FantasqueSansMono|FiraCode|GilliusADF|Inconsolata"
    r"|JetBrainsMono|Jura|Karla|LeagueSpartan|Manrope|Monoid|OCRB|OSP-DIN|Play|Quicksand|Sora|Tuffy"
    r"|SwitzeraADF|UniversalisADFStd|VeranaSans|mononoki"
)
LEFT_OUT_FACES = r"Carlito|Cantarell|Go|Go-Mono|P052|PT[SN][57][57]F"
"""Kept for measuring."""
LIKE_PILLCAM = r"(LiberationSans|NimbusSans|FreeSans)-?Bold"
_WEIGHTS = r"(-?(Light|Regular|Roman|Book|Medium|Demi|Semi[Bb]old|Bold|Black))?"
_WORDS = ("PillCam", "SB", "SB3", "COLON2", "Oct", "Jul", "May", "Dec", "ID", "ID:", "No.", "AM")
_COSINES = cv2.dct(np.eye(8, dtype=np.float32), flags=cv2.DCT_ROWS).T


def faces_in(folders: Sequence[Path], families: str) -> list[Path]:
    """The upright font files of some families, in any of the folders or below them."""
    files = (file for folder in folders for file in folder.rglob("*.[ot]tf"))
    named = {f.stem: f for f in files if re.fullmatch(f"({families}){_WEIGHTS}", f.stem)}
    return [named[name] for name in sorted(named)]


def any_clock(random: Random) -> str:
    return clock_of(random.randrange(3600 * random.choice((12, 100))))


def clock_of(seconds: int) -> str:
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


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


class Pen:
    """Writes in one face and size, with or without smooth edges."""

    def __init__(self, face: Path, size: int, *, smooth: bool) -> None:
        self.size = size
        self._font = ImageFont.truetype(face, size, layout_engine=ImageFont.Layout.BASIC)
        self._mode = "L" if smooth else "1"
        self._glyphs: dict[str, tuple[Array, float]] = {}
        self.foot = 2 * size
        self.top = self.foot + int(self._font.getbbox("1", anchor="ls")[1])
        """The rows between which a digit stands."""

    def write(self, text: str, spacing: float = 0) -> Array:
        """How far ink covers each pixel, 0 to 255, with a border of ``size`` pixels all round.

        ``spacing`` is the further room between characters, as a share of the size.
        """
        size, glyphs = self.size, [self._glyph(character) for character in text]
        starts = np.cumsum([0, *(advance + spacing * size for _, advance in glyphs)])
        *places, end = np.round(starts).astype(int).tolist()
        ink = np.zeros((3 * size, end + 3 * size), np.uint8)
        for (glyph, _), place in zip(glyphs, places, strict=True):
            under = ink[:, place : place + 3 * size]
            np.maximum(under, glyph, out=under)
        return ink[:, :-size]

    def _glyph(self, character: str) -> tuple[Array, float]:
        if character not in self._glyphs:
            image = Image.new("L", (3 * self.size,) * 2)
            draw = ImageDraw.Draw(image)
            draw.fontmode = self._mode
            draw.text((self.size, self.foot), character, 255, self._font, anchor="ls")
            self._glyphs[character] = np.array(image), self._font.getlength(character)
        return self._glyphs[character]


def any_pen(faces: Sequence[Path], size: int, random: Random) -> Pen:
    """A pen in a random face. One in seven writes like PillCam, if there is such a face."""
    likely = [face for face in faces if re.fullmatch(LIKE_PILLCAM, face.stem)]
    face = random.choice(likely if likely and random.random() < 1 / 7 else faces)
    return Pen(face, size, smooth=random.random() > 0.15)


def compressed(picture: Array, quality: int) -> Array:
    """The picture after JPEG."""
    order = np.s_[..., ::-1] if picture.ndim == 3 else np.s_[...]
    _, data = cv2.imencode(".jpg", picture[order], [cv2.IMWRITE_JPEG_QUALITY, quality])
    return np.ascontiguousarray(np.asarray(cv2.imdecode(data, cv2.IMREAD_UNCHANGED))[order])


def as_video(frames: Array, quantiser: float, offset: tuple[int, int]) -> Array:
    """Grey frames, (count, height, width), coded as WMV and MPEG code them.

    Each holds only the larger changes from the one before, so a coarse quantiser leaves a ghost of
    the last digit under the next. ``offset`` is where the frames begin within a block.
    """
    (count, height, width), (y, x) = frames.shape, offset
    padded = np.pad(frames, ((0, 0), (y, -(height + y) % 8), (x, -(width + x) % 8)), "edge")
    blocks = padded.reshape(count, -1, 8, padded.shape[2] // 8, 8).swapaxes(2, 3)
    cosines = _COSINES @ blocks.astype(np.float32) @ _COSINES.T
    shown = np.zeros_like(cosines[0])
    shown[..., 0, 0] = cosines[0, ..., 0, 0]
    for at, wanted in enumerate(cosines):
        change = wanted - shown
        levels = np.floor((np.abs(change) - bool(at) * quantiser / 2) / (2 * quantiser))
        cosines[at] = shown = shown + np.sign(change) * (levels > 0) * (2 * levels + 1) * quantiser
    decoded = (_COSINES.T @ cosines @ _COSINES).swapaxes(2, 3).reshape(padded.shape)
    return np.asarray(decoded[:, y : y + height, x : x + width].clip(0, 255), np.uint8)
