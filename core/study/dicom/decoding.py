"""Has pydicom and its plug-ins decode one frame, and rejects what they would get wrong."""

import io
from functools import cached_property
from typing import Any

import libjpeg
import numpy as np
import openjpeg
from PIL import Image
from pydicom import encaps, uid
from pydicom.pixels.decoders.base import get_decoder
from pydicom.pixels.processing import apply_color_lut
from pydicom.pixels.utils import as_pixel_options

from core.arrays import Array, Pixels
from core.errors import VillusError
from core.study.bit_depth import to_rgb
from core.study.dicom.header import Header
from core.study.jpeg import decode_jpeg

_LOSSY_JPEG = (uid.JPEGBaseline8Bit, uid.JPEGExtended12Bit)
_GREY = ("MONOCHROME1", "MONOCHROME2")
_END = b"\xff\xd9"


def check_decodable(header: Header) -> None:
    try:
        decodable = get_decoder(header.syntax).is_available
    except NotImplementedError:
        decodable = False
    if not decodable:
        raise VillusError(
            f"{header.path} is compressed in a way that Villus cannot read. Export it "
            "uncompressed, or as JPEG, JPEG-LS, JPEG 2000, RLE, MPEG-2 or H.264."
        )


class FrameDecoder:
    def __init__(self, header: Header) -> None:
        self._header, self._syntax = header, header.syntax

    def decode(self, data: bytes) -> Pixels | None:
        """A frame's pixels; None if it is damaged, or its kind of colour cannot be shown."""
        try:
            return self._header.geometry.show(self._decode(data))
        except Exception:  # pydicom and its plug-ins raise a dozen kinds on damaged files.
            return None

    @cached_property
    def _options(self) -> dict[str, Any]:
        header = self._header
        options = as_pixel_options(header.dataset, number_of_frames=1, pixel_keyword="PixelData")
        options.pop("extended_offsets", None)
        # Exporters leave out what seems obvious to them.
        obvious = {
            "bits_stored": options["bits_allocated"],
            "pixel_representation": 0,
            "planar_configuration": 0,
        }
        stated = {name: value for name, value in options.items() if value is not None}
        return obvious | stated | {"pixel_vr": header.pixels.vr}

    def _decode(self, data: bytes) -> Pixels:
        options = self._options
        is_ordinary_jpeg = self._syntax in _LOSSY_JPEG and options["bits_allocated"] == 8
        if is_ordinary_jpeg and (pixels := self._ordinary_jpeg(data)) is not None:
            return pixels
        if self._syntax.is_compressed:
            options = options | self._for_compressed(data)
            data = encaps.encapsulate([data])
        values, described = get_decoder(self._syntax).as_array(data, **options)
        colours, bits = described["photometric_interpretation"], int(described["bits_stored"])
        if colours == "PALETTE COLOR":
            return self._from_palette(values)
        if colours in _GREY and values.ndim == 2:
            return ~to_rgb(values, bits) if colours == "MONOCHROME1" else to_rgb(values, bits)
        if values.shape[2:] != (3,) or (colours != "RGB" and options.get("as_rgb", True)):
            raise ValueError("pydicom does not turn these colours into RGB")
        return to_rgb(values, bits)

    def _for_compressed(self, data: bytes) -> dict[str, Any]:
        """The options for one frame. Raises if the frame is damaged or not of the stated size."""
        if self._syntax == uid.RLELossless:
            return {}
        # The plug-ins decode what there is of a frame that was cut short, and say nothing.
        if _END not in data[-1024:]:
            raise ValueError("the frame has no end")
        # Compressed colours lie as the codec says, whatever Planar Configuration does.
        options: dict[str, Any] = {"planar_configuration": 0}
        codec = openjpeg if self._syntax in uid.JPEG2000TransferSyntaxes else libjpeg
        described = codec.get_parameters(data)
        self._check_size(described["columns"], described["rows"])
        # Lossless coding keeps RGB as it is, though a JFIF marker makes pydicom think otherwise.
        if self._syntax not in _LOSSY_JPEG and self._options["photometric_interpretation"] == "RGB":
            options["as_rgb"] = False
        return options

    def _ordinary_jpeg(self, data: bytes) -> Pixels | None:
        """Decode the commonest kind of JPEG; None for another, which is left to pydicom.

        It raises if the frame is damaged or not of the stated size. pydicom takes five times as
        long, and never reports damage.
        """
        image = Image.open(io.BytesIO(data), formats=["JPEG"])
        self._check_size(*image.size)
        pixels = decode_jpeg(data)
        # JPEG's decoder takes colours for YCbCr unless a marker says otherwise; DICOM goes by
        # the header unless a marker says YCbCr.
        transform = image.info.get("adobe_transform")
        stated = str(self._options["photometric_interpretation"])
        is_ycc = transform == 1 or "jfif" in image.info or (transform is None and "YBR" in stated)
        return pixels if is_ycc and image.mode == "RGB" else None

    def _check_size(self, *size: object) -> None:
        if size != self._header.size:
            raise ValueError("the frame is not of the size that the header gives")

    def _from_palette(self, indices: Array) -> Pixels:
        colours = apply_color_lut(indices, self._header.dataset)[..., :3]
        return to_rgb(colours, self._palette_bits)

    @cached_property
    def _palette_bits(self) -> int:
        """The palette's real depth. Some programs put 8-bit colours into 16 bits unscaled."""
        every_index = np.arange(1 << min(16, self._options["bits_stored"]))
        return 16 if apply_color_lut(every_index, self._header.dataset).max() > 255 else 8
