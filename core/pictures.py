"""Pictures as PNG files, which lose nothing."""

import io

import cv2
import numpy as np
from PIL import Image, PngImagePlugin

from core.arrays import Pixels

WRITTEN_BY_VILLUS = b"Software\0Villus"
"""Near the start of every PNG that Villus writes for a user, to tell it from a study's still."""


def encode_png(pixels: Pixels) -> bytes:
    return cv2.imencode(".png", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR))[1].tobytes()


def exported_png(pixels: Pixels, comment: str = "") -> bytes:
    """A PNG that names Villus as its writer."""
    text = PngImagePlugin.PngInfo()
    text.add_text("Software", "Villus")
    if comment:
        text.add_text("Comment", comment)
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG", pnginfo=text, compress_level=3)
    return file.getvalue()


def decode_png(png: bytes) -> Pixels | None:
    return cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR_RGB)
