"""Picture files as sources of frames."""

import io
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from pathlib import Path
from statistics import median

from PIL import Image

from core.arrays import Pixels
from core.spans import spread
from core.study.errors import LONGEST_SIDE, Foreign, StudyUnavailable, check_size, reaching
from core.study.source import Listed, SinglePictures, Source
from core.study.stills.decoding import StoredPicture, decode, open_picture, shared_bits
from core.study.stills.multipage import Pages, open_pages
from core.study.stored import CHANGED

_LARGEST_FILE = 10 * LONGEST_SIDE**2
"""Room for 16-bit RGBA at the greatest size, uncompressed."""
_FEW_FILES = 64
"""In a folder of no more, every file is checked for further pages."""
_SAMPLED = 8


class Stills(SinglePictures):
    """Files of one picture each."""

    def read(self, index: int, *, remember: bool = False) -> Pixels | None:
        if (picture := self._picture(index)) is None:
            return None
        return picture.pixels(max(picture.bits, self._bits) if picture.is_deep else 8)

    @cached_property
    def _bits(self) -> int:
        return shared_bits(self._picture, self.frame_count)

    def _picture(self, index: int) -> StoredPicture | None:
        path, size = self.file(index), self.files[index].size
        if size > _LARGEST_FILE:
            return None
        with reaching(path):
            data = path.read_bytes()
        if len(data) != size:
            raise StudyUnavailable(path, CHANGED)
        try:
            file = io.BytesIO(data)
            return decode(open_picture(file), file)
        except Exception:  # Pillow's plug-ins raise a dozen kinds on damaged files.
            return None


def still_sources(folder: Path, files: Sequence[Listed]) -> list[Source]:
    """A source for each run of single pictures, and one for each file of several pages."""
    _check_headers([folder / files[index].name for index in spread(len(files), _SAMPLED)], files)
    paged = _with_pages(folder, files)
    sources: list[Source] = []
    for pages, run in groupby(files, lambda file: paged.get(file.name)):
        sources.append(pages or Stills(folder, list(run)))
    return sources


def _with_pages(folder: Path, files: Sequence[Listed]) -> dict[str, Pages]:
    """The files that hold several pages, by name.

    Opening 50,000 files would be slow. Unless a sample finds such a file, only the unusually large
    are opened.
    """

    def opened(some: Sequence[Listed]) -> dict[str, Pages]:
        return {file.name: pages for file in some if (pages := open_pages(folder / file.name))}

    if len(files) > _FEW_FILES:
        if not opened([files[index] for index in spread(len(files), _SAMPLED)]):
            large = 1.5 * median(file.size for file in files)
            files = [file for file in files if file.size > large]
        files = [file for file in files if not file.name.lower().endswith((".jpg", ".jpeg"))]
    return opened(files)


def _check_headers(sampled: list[Path], files: Sequence[Listed]) -> None:
    """Refuses pictures past the limit, going by a few. Any other such picture is unreadable."""
    sizes = [_size(path) for path in sampled]
    for path, size in zip(sampled, sizes, strict=True):
        check_size(path, *size or (0, 0))
    if len(sampled) == len(files) and not any(sizes):
        raise Foreign(sampled[0])


def _size(path: Path) -> tuple[int, int] | None:
    with reaching(path), path.open("rb") as file:
        try:
            return open_picture(file).size
        except Image.DecompressionBombError:
            return LONGEST_SIDE + 1, LONGEST_SIDE + 1
        except Exception:
            return None
