"""Tells whether a file is a video, DICOM or a still, by its content.

Its suffix counts only where the content is not recognised, so that a damaged file is reported as
damaged and not passed over.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from enum import Enum, auto
from pathlib import Path

from core.spans import spread
from core.study.source import Listed
from core.study.video.file import is_video


class FileKind(Enum):
    VIDEO = auto()
    DICOM = auto()
    STILL = auto()


_BY_SUFFIX = {
    **dict.fromkeys(("jpg", "jpeg", "jfif", "png", "bmp", "tif", "tiff", "webp"), FileKind.STILL),
    **dict.fromkeys(
        ("avi", "mp4", "m4v", "mov", "mkv", "mpg", "mpeg", "wmv", "asf"), FileKind.VIDEO
    ),
    **dict.fromkeys(("m2ts", "mts", "vob", "webm"), FileKind.VIDEO),
    "dcm": FileKind.DICOM,
}
_COPIES_AND_PREVIEWS = (
    "~",
    ".bak",
    ".crdownload",
    ".lrv",
    ".old",
    ".orig",
    ".part",
    ".thm",
    ".tmp",
)
_PICTURE = re.compile(
    rb"\xff\xd8\xff|\x89PNG|BM....\0\0\0\0|II[*+]\0|MM\0[*+]|RIFF....WEBP|GIF8[79]a"
    rb"|\0\0\0\x0cjP  |\xff\x4f\xff\x51|....ftypavif|P[56]\n(#[^\n]*\n)*\d+\s\d+\s\d+\s",
    re.DOTALL,
)
_DICOM = re.compile(rb".{128}DICM|(\x02\0|\x08\0|\0\x08).{4,400}1\.2\.840\.10008\.", re.DOTALL)
"""With the standard's preamble, or starting at its first element as older programs write it."""
_NEXT_JPEG = b"\xff\xd9\xff\xd8\xff"
_HEAD = 512
_FEW_FILES = 64


def kind_of_head(head: bytes) -> FileKind | None:
    """DICOM or a still, from a file's first bytes. Only FFmpeg can tell a video."""
    if _DICOM.match(head):
        return FileKind.DICOM
    return FileKind.STILL if _PICTURE.match(head) else None


def kind_of(path: Path, *, try_ffmpeg: bool = True) -> FileKind | None:
    """Whether a file is a video, DICOM or a still; None if it is none of them.

    Without ``try_ffmpeg``, which is slow, a video is known only by its suffix.
    """
    named = _BY_SUFFIX.get(_suffix(path.name))
    try:
        with path.open("rb") as file:
            head = file.read(_HEAD)
            kind = kind_of_head(head)
            if kind is FileKind.STILL and try_ffmpeg and named is not FileKind.STILL:
                is_motion_jpeg = (head + file.read(1 << 20)).count(_NEXT_JPEG) > 1
                return FileKind.VIDEO if is_motion_jpeg else kind
        if kind:
            return kind
        return (
            FileKind.VIDEO if named is FileKind.VIDEO or (try_ffmpeg and is_video(path)) else named
        )
    except PermissionError:  # Such as the system's own files on a drive.
        return named


def by_kind(
    folder: Path, files: Sequence[Listed], *, try_ffmpeg: bool = True
) -> dict[FileKind, list[Listed]]:
    """The files of each kind, in the order given."""
    alike = defaultdict(list)
    for file in files:
        if not file.name.lower().endswith(_COPIES_AND_PREVIEWS):
            alike[_suffix(file.name)].append(file.name)
    kinds: dict[str, FileKind | None] = {}
    for suffix, names in alike.items():
        kinds |= _kinds(folder, names, _BY_SUFFIX.get(suffix), try_ffmpeg)
    return {kind: [file for file in files if kinds.get(file.name) is kind] for kind in FileKind}


def _kinds(
    folder: Path, names: list[str], named: FileKind | None, try_ffmpeg: bool
) -> dict[str, FileKind | None]:
    """The kind of each of some files with one suffix.

    Of many, only a few are opened, to see whether the suffix is true.
    """
    if len(names) > _FEW_FILES:
        sampled = {
            kind_of(folder / names[index], try_ffmpeg=try_ffmpeg) for index in spread(len(names), 8)
        }
        if named and sampled == {named}:
            return dict.fromkeys(names, named)
        try_ffmpeg = try_ffmpeg and FileKind.VIDEO in sampled
    return {name: kind_of(folder / name, try_ffmpeg=try_ffmpeg) for name in names}


def _suffix(name: str) -> str:
    """A name's suffix in lower case; empty if it has none, or ends in a number as a UID does."""
    _, dot, suffix = name.rpartition(".")
    return suffix.lower() if dot and "/" not in suffix and not suffix.isdigit() else ""
