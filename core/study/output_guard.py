"""The guard that every output passes: whatever it is named, it changes no study and no record."""

import mimetypes
from collections.abc import Iterable
from contextlib import suppress
from enum import Enum
from pathlib import Path

from PIL import Image

from core.errors import VillusError
from core.home import studies_folder, study_folder, unit_folder
from core.pictures import WRITTEN_BY_VILLUS
from core.study.kinds import FileKind, by_kind, kind_of_head
from core.study.listing import chosen_kind, read_folder
from core.study.opening import open_own_files

_HEAD = 16_384
_FEWEST_STILLS = 3
_STILLS_SAMPLED = 12


class Output(Enum):
    """What is to be written. A file replaces only text, or a file that starts as it would."""

    TEXT = ()
    PDF = (b"%PDF",)
    BACKUP = (b"PK\3\4", b"SQLite format 3")
    PNG = (b"\x89PNG",)


def check_outputs(
    *paths: Path | None, kind: Output = Output.TEXT, inputs: Iterable[Path] = ()
) -> None:
    """Raise ``VillusError`` if writing these files could harm an input, any study or a record.

    ``inputs`` are the files and folders that the command reads. Call it before the long work.
    """
    outputs, inputs = [path for path in paths if path], list(inputs)
    for number, path in enumerate(outputs):
        if any(_same(path, other) for other in outputs[:number]):
            raise VillusError(f"Two outputs are named {path}. Give each its own name.")
        if path.is_dir():
            raise VillusError(f"{path} is a folder. Give the name of a file.")
        if any(_same(path, each) for each in inputs):
            raise VillusError(f"{path} is one of the inputs. Choose another name for the output.")
        _refuse_records(path)
        if path.is_file() and not _replaceable(path, kind):
            raise VillusError(
                f"{path} already exists, and may be part of a study or another kind of file. "
                "Choose another name for the output, or delete that file first."
            )
        folder = path.resolve().parent
        if (kind is Output.PNG or _named_as_pictures(path)) and _holds_study(folder, inputs):
            raise _would_change(folder)


def check_output_folder(folder: Path, *, inputs: Iterable[Path] = ()) -> None:
    """Raise ``VillusError`` if new files in this folder could harm a study or a record."""
    if folder.exists() and not folder.is_dir():
        raise VillusError(f"{folder} is a file. Give a folder.")
    _refuse_records(folder)
    if _within_input(folder, inputs) or _has_records(folder):
        raise _would_change(folder)


def holds_pictures(file: Path) -> bool:
    """Whether a file is a picture, a video or DICOM, and so could be part of a study."""
    return _named_as_pictures(file) or kind_of_head(head_of(file)) is not None


def head_of(file: Path) -> bytes:
    """A file's first bytes; none if it cannot be read."""
    with suppress(OSError), file.open("rb") as opened:
        return opened.read(_HEAD)
    return b""


def _would_change(folder: Path) -> VillusError:
    return VillusError(f"New files in {folder} would change the study. Choose another folder.")


def _same(first: Path, second: Path) -> bool:
    with suppress(OSError):
        return first.samefile(second)
    return first.resolve() == second.resolve()


def _refuse_records(path: Path) -> None:
    unit = unit_folder()
    folders = [studies_folder(), *([unit / studies_folder().name] if unit else [])]
    if any(path.resolve().is_relative_to(folder.resolve()) for folder in folders):
        raise VillusError(f"{path} lies among Villus's own records. Choose another folder.")


def _named_as_pictures(path: Path) -> bool:
    return _media_type(path).startswith(("image/", "video/", "application/dicom"))


def _replaceable(file: Path, kind: Output) -> bool:
    head = head_of(file)
    if not head:
        return file.stat().st_size == 0
    if kind is Output.PNG or holds_pictures(file):
        return kind is Output.PNG and WRITTEN_BY_VILLUS in head
    return head.startswith(kind.value) or (b"\0" not in head and not head.startswith(b"%PDF"))


def _holds_study(folder: Path, inputs: list[Path]) -> bool:
    """Whether a new picture in this folder could become a frame of a study."""
    return _within_input(folder, inputs) or _looks_like_stills(folder) or _has_records(folder)


def _within_input(folder: Path, inputs: Iterable[Path]) -> bool:
    """Whether a folder lies in an input folder, whose study could take in new files there."""
    above = [folder, *folder.resolve().parents]
    return any(_same(parent, each) for each in inputs if each.is_dir() for parent in above)


def _looks_like_stills(folder: Path) -> bool:
    """Whether a folder would open as stills that are of one size, and not written by Villus."""
    pictures, sizes = _files_of(folder, "image/"), []
    for file in pictures[:: max(1, len(pictures) // _STILLS_SAMPLED)]:
        if WRITTEN_BY_VILLUS not in head_of(file):
            with suppress(OSError, Image.DecompressionBombError), Image.open(file) as picture:
                sizes.append(picture.size)
    if len(sizes) < _FEWEST_STILLS or len(set(sizes)) > 1:
        return False
    kind, _ = chosen_kind(by_kind(folder, read_folder(folder).files))
    return kind is FileKind.STILL


def _has_records(folder: Path) -> bool:
    """Whether this folder's stills or DICOM files have been read or analysed as one study."""
    # A snapshot beside a video, or beside any study that is one file, is no part of it.
    if not _files_of(folder, "video/") and any(map(holds_pictures, _files_of(folder))):
        with suppress(VillusError):
            study = open_own_files(folder)
            several_files = study.file_name(0) != study.file_name(study.frame_count - 1)
            return several_files and study_folder(study.fingerprint).is_dir()
    return False


def _files_of(folder: Path, media: str = "") -> list[Path]:
    with suppress(OSError):
        named = (file for file in folder.iterdir() if _media_type(file).startswith(media))
        return [file for file in named if file.is_file()]
    return []


def _media_type(path: Path) -> str:
    return mimetypes.guess_file_type(path)[0] or ""
