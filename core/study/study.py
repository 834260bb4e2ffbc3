"""A study: one patient's frames, numbered through all the files that hold them."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Self

from core.study.errors import check_count
from core.study.field import Box, FieldOfView
from core.study.frame import NO_FIELD, Frame
from core.study.source import Cursor, Part, Patient, Source
from core.study.stored import digest_of


class Study:
    """Holds no file open, and is safe to share by threads. Made by ``open_study``."""

    def __init__(self, path: Path, sources: Sequence[Source], drawn: Sequence[Box] = ()) -> None:
        self.path = path
        self.drawn = tuple(drawn)
        """The box that a reader drew around each camera's field; empty if they drew none."""
        self.sources = tuple(sources)
        *starts, self.frame_count = accumulate((s.frame_count for s in sources), initial=0)
        check_count(path, self.frame_count)
        self.clip_starts: tuple[int, ...] = tuple(starts)
        """The index of each clip's first frame; (0,) for one video or a folder of stills."""
        self.fingerprint = digest_of(source.digest.encode() for source in sources)
        """Depends on the content alone, not on any name or date."""

    @property
    def name(self) -> str:
        return self.path.name

    def with_drawn(self, boxes: Sequence[Box]) -> Study:
        """The same study with the fields that a reader drew. With no boxes they are found again."""
        return Study(self.path, self.sources, boxes)

    @cached_property
    def cameras(self) -> int:
        """1 or 2. The first use decodes a few frames."""
        return len(self.drawn) or max(source.cameras for source in self.sources)

    @cached_property
    def is_screen_recording(self) -> bool:
        """Whether the pictures lie in a program's window. The first use decodes a few frames."""
        return any(source.is_screen_recording for source in self.sources)

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        """One for each file, in order. The first use reads every still of a folder."""
        return tuple(part for source in self.sources for part in source.parts())

    @property
    def synthetic(self) -> bool:
        return any(source.synthetic for source in self.sources)

    @property
    def missing_frames(self) -> int:
        """How many frames the headers promise beyond those that the files hold."""
        return sum(source.missing_frames for source in self.sources)

    @property
    def cut_short(self) -> bool:
        return self.missing_frames > 0

    @property
    def is_stills(self) -> bool:
        return all(source.is_stills for source in self.sources)

    @property
    def patient(self) -> Patient | None:
        return self.sources[0].patient

    def file_name(self, index: int) -> str:
        source, start = self.locate(index)
        return source.file(index - start).name

    def key_frame_before(self, index: int) -> int:
        """The nearest frame, this one or earlier, at which decoding is quick to start."""
        source, start = self.locate(index)
        return start + source.key_frame_before(index - start)

    def locate(self, index: int) -> tuple[Source, int]:
        """The source that holds a frame, and the index of that source's first."""
        if not 0 <= index < self.frame_count:
            raise IndexError(f"no frame at index {index} of {self.frame_count}")
        clip = bisect_right(self.clip_starts, index) - 1
        return self.sources[clip], self.clip_starts[clip]

    def reader(self) -> FrameReader:
        return FrameReader(self)


class FrameReader:
    """Reads frames for one thread at a time.

    Damage gives a frame without pixels. A drive that has gone raises ``StudyUnavailable``, and the
    same reader works again once it is back.
    """

    def __init__(self, study: Study) -> None:
        self._study = study
        self._source: Source | None = None
        self._cursor: Cursor | None = None

    def read(self, index: int) -> Frame:
        """Any frame. Those just before it are then quick to read too."""
        return self._read(int(index), remember=True)

    def frames(self, start: int = 0, stop: int | None = None) -> Iterator[Frame]:
        """A run of frames, none of which is kept in memory."""
        count = self._study.frame_count
        for index in range(start, count if stop is None else min(stop, count)):
            yield self._read(index, remember=False)

    def close(self) -> None:
        if self._cursor is not None:
            self._cursor.close()
        self._source = self._cursor = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _read(self, index: int, *, remember: bool) -> Frame:
        source, start = self._study.locate(index)
        if self._cursor is None or source is not self._source:
            self.close()
            self._source, self._cursor = source, source.cursor()
        pixels = self._cursor.read(index - start, remember=remember)
        fields: tuple[FieldOfView, ...] = ()
        if pixels is not None:
            drawn = tuple(FieldOfView(box, pane=box) for box in self._study.drawn)
            fields = drawn or source.fields_of(pixels)
        first, second, *_ = *fields, NO_FIELD, NO_FIELD
        return Frame(index, pixels, first, second if self._study.cameras == 2 else None)
