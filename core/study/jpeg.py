"""Decodes JPEG strictly. Pillow and pydicom fill a damaged picture with grey and say nothing."""

import re

import simplejpeg

from core.arrays import Pixels

_DAMAGE = re.compile(r"premature end|bad Huffman|bad arithmetic|instead of RST", re.IGNORECASE)
_LEFT_OVER = re.compile(r"(\d+) extraneous bytes before marker 0xd(\d)")
_END = b"\xff\xd9"
_FEW_BYTES = 8
"""Many sound encoders leave as many after the picture's last block."""


def decode_jpeg(data: bytes) -> Pixels | None:
    """The picture, or None if it is unusual but sound. Raises ValueError if it is damaged."""
    try:
        return simplejpeg.decode_jpeg(data)
    except ValueError as complaint:
        if _is_damage(str(complaint), data):
            raise
        return None


def _is_damage(complaint: str, data: bytes) -> bool:
    if (left_over := _LEFT_OVER.search(complaint)) and int(left_over[1]) > _FEW_BYTES:
        last_bytes = data.rpartition(_END)[0][-int(left_over[1]) :]
        is_padding = left_over[2] == "9" and len(set(last_bytes)) == 1
        return not is_padding
    return bool(_DAMAGE.search(complaint))
