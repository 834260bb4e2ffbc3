"""A picture file of several pages, such as a TIFF stack or an animated PNG, as a clip."""

from contextlib import ExitStack, closing, suppress
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image

from core.arrays import Array, Pixels
from core.study.errors import MOST_FRAMES, check_count, reaching
from core.study.file_clip import FileClip
from core.study.released import GONE
from core.study.source import Cursor
from core.study.stills.decoding import StoredPicture, decode, open_picture, shared_bits
from core.study.stored import StoredFile

_THUMBNAIL_OR_MASK = 0b101
"""Bits of TIFF's NewSubfileType."""


class Pages(FileClip):
    def __init__(self, stored: StoredFile, pages: list[int], *, cut_short: bool) -> None:
        """``pages`` gives the file's page for each frame."""
        super().__init__(stored)
        self.pages = pages
        self.frame_count, self.missing_frames = len(pages), int(cut_short)

    def cursor(self) -> Cursor:
        return _PageCursor(self)

    @cached_property
    def bits(self) -> int:
        with closing(_PageCursor(self)) as cursor:
            return shared_bits(cursor.picture, self.frame_count)

    def released_indices(self) -> Array:
        """Today's index for the first page, which is all that the first release showed."""
        return np.array([GONE if self.pages[0] else 0])


def open_pages(path: Path) -> Pages | None:
    """A file's pages as a clip; None if it is one picture, or is too damaged to tell."""
    pages: list[int] = []
    cut_short = True
    with reaching(path), path.open("rb") as file, suppress(Exception):
        _list_pages(open_picture(file), pages)
        cut_short = False
    check_count(path, len(pages))
    if not pages or (pages == [0] and not cut_short):
        return None
    return Pages(StoredFile.at(path), pages, cut_short=cut_short)


def _list_pages(image: Image.Image, pages: list[int]) -> None:
    """Add the number of each page to ``pages``, which so keeps those before any damage."""
    if image.format == "MPO":  # A camera's JPEG, whose further pictures are previews.
        return
    if image.format != "TIFF":
        pages += range(min(getattr(image, "n_frames", 1), MOST_FRAMES + 1))
        return
    with suppress(EOFError):
        for page in count():
            image.seek(page)
            if not image.getexif().get(ExifTags.Base.NewSubfileType, 0) & _THUMBNAIL_OR_MASK:
                pages.append(page)


class _PageCursor:
    """Keeps the file open, since Pillow finds a page by walking through those before it."""

    def __init__(self, clip: Pages) -> None:
        self._clip = clip
        self._open = ExitStack()
        self._opened: tuple[Image.Image, BinaryIO] | None = None

    def read(self, index: int, *, remember: bool = False) -> Pixels | None:
        if (picture := self.picture(index)) is None:
            return None
        return picture.pixels(max(picture.bits, self._clip.bits) if picture.is_deep else 8)

    def picture(self, index: int) -> StoredPicture | None:
        stored = self._clip.stored
        stored.check()
        try:
            if self._opened is None:
                file = self._open.enter_context(stored.path.open("rb"))
                self._opened = open_picture(file), file
            self._opened[0].seek(self._clip.pages[index])
            return decode(*self._opened)
        except Exception:  # Pillow's plug-ins raise a dozen kinds on damaged files.
            self.close()
            stored.check()
            return None

    def close(self) -> None:
        self._opened = None
        self._open.close()
