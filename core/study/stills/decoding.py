"""Decodes one page of a picture file. Damage raises an exception, which may be of any kind."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import BinaryIO

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps

from core.arrays import Array, Pixels
from core.spans import spread
from core.study.bit_depth import bits_in_use, to_rgb
from core.study.errors import LONGEST_SIDE
from core.study.geometry import Geometry
from core.study.jpeg import decode_jpeg

_FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP", "GIF", "JPEG2000", "AVIF", "PPM")
_PNG_DEPTH_AT = 24
_TAGS = ExifTags.Base


@dataclass(frozen=True, eq=False)
class StoredPicture:
    """A picture the right way up, at the depth at which it is stored."""

    values: Array
    """Grey, RGB or RGBA."""
    stated_bits: int | None = None

    @property
    def is_deep(self) -> bool:
        return self.values.dtype != np.uint8

    @property
    def bits(self) -> int:
        """The depth that the file states if its values fit in it, or else the depth they need."""
        if self.stated_bits and int(self._colours.max()) < 1 << self.stated_bits:
            return self.stated_bits
        return bits_in_use(self._colours)

    def pixels(self, bits: int) -> Pixels:
        """8-bit RGB, shown over black."""
        pixels = to_rgb(self._colours, bits)
        if self.values.shape[2:] != (4,):
            return pixels
        alpha = self.values[..., 3:]
        # An alpha that is the same everywhere, zero included, is an unused fourth channel.
        if alpha.min() == alpha.max():
            return pixels
        return np.rint(pixels * (alpha / alpha.max())).astype(np.uint8)

    @property
    def _colours(self) -> Array:
        return self.values[..., :3] if self.values.ndim == 3 else self.values


def open_picture(file: BinaryIO) -> Image.Image:
    """Open a picture with Pillow, which unlike OpenCV reports one that is cut short."""
    return Image.open(file, formats=_FORMATS)


def decode(image: Image.Image, file: BinaryIO) -> StoredPicture:
    """The current page of an image that was opened from ``file``."""
    if max(image.size) > LONGEST_SIDE:
        raise ValueError("the picture is too large")
    is_jpeg = image.format in ("JPEG", "MPO") and image.mode in ("L", "RGB")
    if is_jpeg and (pixels := decode_jpeg(_whole(file))) is not None:
        return StoredPicture(_upright(pixels, image))
    if _is_deep_colour(image, file):
        return StoredPicture(_deep_colour(image, file), _stated_bits(image))
    upright = ImageOps.exif_transpose(image)
    if image.mode == "F":
        values = np.nan_to_num(np.asarray(upright))
        full_scale = 65535 if values.max() <= 1 else 1
        return StoredPicture((values * full_scale).clip(0, 65535).astype(np.uint16))
    if image.mode.startswith("I"):
        return StoredPicture(np.asarray(upright), _stated_bits(image))
    mode = "RGBA" if upright.has_transparency_data else "RGB"
    return StoredPicture(np.array(upright if upright.mode == mode else upright.convert(mode)))


def shared_bits(read: Callable[[int], StoredPicture | None], count: int) -> int:
    """The depth of a run of pictures, going by a few, so that a dark one is not brightened."""
    sampled = filter(None, map(read, spread(count, 8)))
    return max((picture.bits for picture in sampled if picture.is_deep), default=8)


def _is_deep_colour(image: Image.Image, file: BinaryIO) -> bool:
    """Whether a colour picture has over 8 bits a sample.

    Pillow keeps only the high byte of these, which leaves 12 bits in 16 nearly black.
    """
    if image.mode not in ("RGB", "RGBA"):
        return False
    if image.format == "PNG":
        file.seek(_PNG_DEPTH_AT)
        return file.read(1) == b"\x10"
    return image.format == "TIFF" and bool(np.max(image.getexif().get(_TAGS.BitsPerSample, 0)) > 8)


def _deep_colour(image: Image.Image, file: BinaryIO) -> Array:
    """Decode a colour picture of over 8 bits a sample.

    tifffile does so where it can, since OpenCV scrambles colours that are stored in separate
    planes.
    """
    if image.format == "TIFF":
        import tifffile

        with tifffile.TiffFile(file, offset=0) as tiff:
            page = tiff.pages[image.tell()].aspage()
            apart = page.planarconfig == tifffile.PLANARCONFIG.SEPARATE
            if apart or page.compression in tifffile.TIFF.DECOMPRESSORS:
                values = page.asarray(maxworkers=1)
                return _upright(np.moveaxis(values, 0, -1) if apart else values, image)
    image.copy()  # Raises if it is damaged, of which OpenCV would only print a warning.
    data, pages = np.frombuffer(_whole(file), np.uint8), (image.tell(), image.tell() + 1)
    _, (bgr,) = cv2.imdecodemulti(data, cv2.IMREAD_UNCHANGED, None, pages)
    values = bgr[..., [2, 1, 0, 3][: bgr.shape[2]]]
    return values if image.format == "TIFF" else _upright(values, image)


def _stated_bits(image: Image.Image) -> int | None:
    """The depth that TIFF's MaxSampleValue states, if it is a usual one below 16 bits.

    Some programs put 65535 there, or the brightest value.
    """
    largest = int(np.max(image.getexif().get(_TAGS.MaxSampleValue, 0)))
    return largest.bit_length() if largest in (255, 1023, 4095, 16383) else None


def _upright(values: Array, image: Image.Image) -> Array:
    return Geometry(image.size).turned_by_exif(image.getexif().get(_TAGS.Orientation)).show(values)


def _whole(file: BinaryIO) -> bytes:
    file.seek(0)
    return file.read()
