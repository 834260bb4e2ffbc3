"""Works out how Villus 0.1.0 read a study, so that its reviews stay on the same pictures.

The rules here are that release's, and must not follow later changes to the readers.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import accumulate
from pathlib import Path

import numpy as np

from core.arrays import Array
from core.study.file_clip import FileClip
from core.study.kinds import FileKind
from core.study.listing import DIRECTORY, Folder, chosen_kind
from core.study.names import natural
from core.study.released import GONE, Point, Released, Run
from core.study.source import Listed, SinglePictures, Source
from core.study.stills.sources import Stills
from core.study.stored import digest_of_pieces, file_digest

type DicomRuns = Callable[[list[Listed]], list[Run]]

_STILLS = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff")
_VIDEOS = (".avi", ".mp4", ".m4v", ".mov", ".mkv", ".mpg", ".mpeg", ".wmv", ".asf")
_ANY_POINT = (1.0, 2.0)


def released_files(folder: Folder, dicom_runs: DicomRuns | None) -> list[Run]:
    """The files that it took for the study, in its order. ``dicom_runs`` orders DICOM files."""
    files = folder.files
    if folder.folders and (folder.root / DIRECTORY).is_file():
        files = sorted([*files, *folder.files_below()], key=lambda file: natural(file.name))
    found: dict[FileKind, list[Listed]] = {kind: [] for kind in FileKind}
    for file in files:
        if kind := _kind_of(folder.root, file.name):
            found[kind].append(file)
    kind, chosen = chosen_kind(found)
    if not chosen:  # It tried a single file of any name as a video.
        return list(files) if len(files) == 1 else []
    if kind is FileKind.DICOM:
        return dicom_runs(chosen) if dicom_runs else []
    return [chosen] if kind is FileKind.STILL else list(chosen)


def as_released(
    root: Path, runs: list[Run], sources: Sequence[Source]
) -> tuple[str, Released | None]:
    """The study's fingerprint (empty for the usual one), and its old numbering if that differs.

    A study of the same files keeps the fingerprint that it had, whatever their order today.
    """
    if len(sources) == 1 and isinstance(sources[0], Stills) and runs == [sources[0].files]:
        return "", None  # The usual case, which is worth knowing quickly for 100,000 files.
    today = _Today(root, sources)
    pieces = [today.indices_of(run) for run in runs]
    if not pieces or any(piece is None for piece in pieces):
        return today.fingerprint, None
    indices = np.concatenate([piece for piece in pieces if piece is not None])
    if (indices == GONE).all() and not today.is_made_of(runs):
        return today.fingerprint, None
    then = today.fingerprint if runs == today.runs else _fingerprint(root, runs)
    fingerprint = then if today.is_made_of(runs) else today.fingerprint

    def point(index: int, point: Point) -> Point:
        return point if indices[index] == GONE else today.point(int(indices[index]), point)

    same_numbers = np.array_equal(indices, np.arange(today.frame_count))
    if then == fingerprint and same_numbers and not today.moves_points:
        return fingerprint, None
    return fingerprint, Released(then, indices, point)


class _Today:
    """Finds a file's frames in today's study."""

    def __init__(self, root: Path, sources: Sequence[Source]) -> None:
        self._root, self._sources = root, sources
        *self._starts, self.frame_count = accumulate((s.frame_count for s in sources), initial=0)
        self.fingerprint = digest_of_pieces(source.digest.encode() for source in sources)
        self.runs: list[Run] = []
        self._singles: dict[Listed, int] = {}
        self._clips: dict[Listed, tuple[int, FileClip]] = {}
        for start, source in zip(self._starts, sources, strict=True):
            if isinstance(source, SinglePictures):
                self.runs.append(list(source.files))
                self._singles.update(
                    zip(source.files, range(start, self.frame_count), strict=False)
                )
            elif isinstance(source, FileClip):
                file = Listed(source.stored.path.relative_to(root).as_posix(), source.stored.size)
                self.runs.append(file)
                self._clips[file] = start, source

    def is_made_of(self, runs: list[Run]) -> bool:
        if runs == self.runs:
            return True
        files = {file for run in runs for file in (run if isinstance(run, list) else [run])}
        return files == self._singles.keys() | self._clips.keys()

    def indices_of(self, run: Run) -> Array | None:
        """Today's index for each frame of a run. None for a clip that is no longer in the study."""
        if isinstance(run, list):
            return np.array([self._index_of(file) for file in run], int)
        if (found := self._clips.get(run) or self._clips.get(self._twin(run))) is None:
            return None
        start, clip = found
        own = clip.released_indices()
        return np.where(own == GONE, GONE, start + own)

    def point(self, index: int, point: Point) -> Point:
        place = bisect_right(self._starts, index) - 1
        return self._sources[place].from_released(index - self._starts[place], point)

    @property
    def moves_points(self) -> bool:
        return any(self.point(start, _ANY_POINT) != _ANY_POINT for start in self._starts)

    def _index_of(self, file: Listed) -> int:
        if (index := self._singles.get(file)) is not None:
            return index
        if file in self._clips and (indices := self.indices_of(file)) is not None:
            return int(indices[0])
        return self._singles.get(self._twin(file), GONE)

    def _twin(self, file: Listed) -> Listed:
        """Today's file of which this is a copy, or else itself."""
        alike = self._by_name_and_size.get(_name_and_size(file), [])
        copies = (e for e in alike if self._digest(e) == self._digest(file))
        return next(copies, file)

    def _digest(self, file: Listed) -> str:
        return file_digest(self._root / file.name)

    @cached_property
    def _by_name_and_size(self) -> dict[tuple[str, int], list[Listed]]:
        found = defaultdict(list)
        for file in (*self._singles, *self._clips):
            found[_name_and_size(file)].append(file)
        return found


def _name_and_size(file: Listed) -> tuple[str, int]:
    return file.name.rpartition("/")[2], file.size


def _fingerprint(root: Path, runs: list[Run]) -> str:
    digests = (
        Stills(root, run).digest if isinstance(run, list) else file_digest(root / run.name)
        for run in runs
    )
    return digest_of_pieces(digest.encode() for digest in digests)


def _kind_of(root: Path, name: str) -> FileKind | None:
    lowered = name.lower()
    if lowered.endswith(_STILLS):
        return FileKind.STILL
    if lowered.endswith(_VIDEOS):
        return FileKind.VIDEO
    if lowered.endswith(".dcm"):
        return FileKind.DICOM
    try:
        with (root / name).open("rb") as file:
            return FileKind.DICOM if file.read(132)[128:] == b"DICM" else None
    except PermissionError:
        return None
