"""A study: one patient's frames, numbered through all the files that hold them."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from copy import copy
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Self

from core.arrays import Pixels
from core.errors import VillusError
from core.spans import spread
from core.study.errors import check_count
from core.study.field import FieldOfView, PixelBox, around
from core.study.field_search import FEWEST_PIXELS
from core.study.frame import NO_FIELD, Frame
from core.study.layout import CameraLayout
from core.study.released import Released
from core.study.source import Cursor, DicomPatient, Part, Source
from core.study.stored import digest_of_pieces
from core.study.survey import Survey

SURVEYED_CLIPS = 8
"""How many clips of a joined study settle its number of cameras."""


class Study:
    """One patient's recording, as ``open_study`` gives it.

    It holds no file open, and is safe to share by threads.
    """

    def __init__(
        self,
        path: Path,
        sources: Sequence[Source],
        *,
        fingerprint: str = "",
        released: Released | None = None,
    ) -> None:
        self.path = path
        self.released = released
        """How the first release numbered this study, if it did so differently."""
        self.drawn: tuple[PixelBox, ...] = ()
        """The box that a reader drew around each camera's field; empty if they drew none."""
        self._surveys = {id(source): Survey(source) for source in sources}
        self.sources = tuple(sources)
        *starts, self.frame_count = accumulate((s.frame_count for s in sources), initial=0)
        check_count(path, self.frame_count)
        self.clip_starts: tuple[int, ...] = tuple(starts)
        """The index of each clip's first frame; (0,) for one video or a folder of stills."""
        self.fingerprint = fingerprint or digest_of_pieces(
            source.digest.encode() for source in sources
        )
        """Depends on the content alone, not on any name or date."""

    @property
    def name(self) -> str:
        return self.path.name

    def with_drawn(self, boxes: Sequence[PixelBox]) -> Study:
        """The same study with the fields that a reader drew. With no boxes they are found again."""
        drawn = tuple((int(x), int(y), int(right), int(bottom)) for x, y, right, bottom in boxes)
        if len(drawn) > 2:
            raise VillusError("A capsule has at most two cameras. Draw one box around each field.")
        if any(min(right - x, bottom - y) < FEWEST_PIXELS for x, y, right, bottom in drawn):
            raise VillusError("That box is too small for a field. Drag across the whole picture.")
        study = copy(self)
        study.drawn = drawn
        return study

    @property
    def cameras(self) -> int:
        """1 or 2. The first use decodes a few frames."""
        return len(self.drawn) or max([1, *(len(layout.fields) for layout in self._layouts)])

    @property
    def is_screen_recording(self) -> bool:
        """Whether the pictures lie in a program's window. The first use decodes a few frames."""
        return any(layout.on_screen for layout in self._layouts)

    @property
    def paned_fields(self) -> tuple[FieldOfView, ...]:
        """The fields that were found, if each keeps to its own part of every frame."""
        found = {layout.fields for layout in self._layouts}
        return tuple(field for field in found.pop() if field.pane) if len(found) == 1 else ()

    @cached_property
    def _layouts(self) -> list[CameraLayout]:
        sampled = (self.sources[clip] for clip in spread(len(self.sources), SURVEYED_CLIPS))
        return [layout for source in sampled for layout in self.survey(source).layouts()]

    def survey(self, source: Source) -> Survey:
        """What samples of one of its sources say about the rest."""
        return self._surveys[id(source)]

    def frame_of(self, index: int, pixels: Pixels | None) -> Frame:
        """A frame with as many fields as the study has cameras."""
        source, _ = self.locate(index)
        fields = () if pixels is None else self.survey(source).fields_of(pixels, self.drawn)
        if len(fields) > self.cameras:
            fields = (FieldOfView(around(field.box for field in fields), found=False),)
        first, second, *_ = *fields, NO_FIELD, NO_FIELD
        return Frame(index, pixels, first, second if self.cameras == 2 else None)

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
    def patient(self) -> DicomPatient | None:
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
        """Read any frame. Those just before it are then quick to read too."""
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
        return self._study.frame_of(index, self._cursor.read(index - start, remember=remember))
