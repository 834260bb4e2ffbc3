"""The report as HTML, with its pictures held apart so that a long one stays small in memory."""

import base64
import hashlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

_EMBEDDED = re.compile(rb'<img src="data:image/(png|jpeg);base64,([^"]*)"')
_REFERENCE = re.compile(r'(?<=<img src=")([0-9a-f]+\.(?:png|jpeg))(?=")')


def reference(file: bytes, kind: str) -> str:
    """The name by which markup refers to a PNG or JPEG file."""
    return f"{hashlib.sha256(file).hexdigest()[:24]}.{kind}"


def references(markup: str) -> list[str]:
    return _REFERENCE.findall(markup)


@dataclass(frozen=True, eq=False)
class Page:
    markup: str
    images: Mapping[str, bytes]
    """By the names that the markup gives them."""

    @classmethod
    def read(cls, html: bytes) -> Self:
        """Take a self-contained page apart again."""
        images = {}

        def taken_out(embedded: re.Match[bytes]) -> bytes:
            file = base64.b64decode(embedded[2])
            name = reference(file, embedded[1].decode())
            images[name] = file
            return f'<img src="{name}"'.encode()

        return cls(_EMBEDDED.sub(taken_out, html).decode(), images)

    def self_contained(self) -> Iterator[bytes]:
        """The pieces of one HTML file that holds its own pictures."""
        for number, piece in enumerate(_REFERENCE.split(self.markup)):
            if number % 2:
                yield f"data:image/{piece.partition('.')[2]};base64,".encode()
                yield base64.b64encode(self.images[piece])
            else:
                yield piece.encode()
