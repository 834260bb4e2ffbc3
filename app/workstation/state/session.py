"""One open study: all the state that its widgets share."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from operator import attrgetter
from typing import Any, Literal

import numpy as np
from PySide6.QtCore import QCoreApplication, QObject, Signal

from app.jobs import Job
from app.workstation.state.display import Display
from app.workstation.state.frame_cache import DecodedFrame, FrameCache
from app.workstation.state.playback import Playback
from app.workstation.state.review_editor import Editor
from app.workstation.state.sharing import Sharing
from app.workstation.state.suggestions import Suggestions
from app.workstation.state.trail import Trail
from core.analysis import ReadingMode
from core.analysis.evidence import Box
from core.arrays import Array
from core.errors import VillusError
from core.records import Record
from core.report import Case
from core.review import Review, Shape
from core.study import Clock, study_clock

FRAME_BYTES = 48 << 20
THUMBNAIL_BYTES = 24 << 20
THUMBNAIL_SIZE = 288

Tool = Shape | Literal["box"]
"""What the next drag draws: a mark, or a box round something to search for."""


@dataclass(frozen=True)
class ViewerSettings:
    """How the viewer is set. None of it is saved with the review."""

    display: Display = field(default_factory=Display)
    overlays: bool = True
    magnifier: bool = False
    tool: Tool | None = None
    range_start: int | None = None
    """Where the range that the next capture ends began."""
    spotlight: tuple[int, Box] | None = None
    """A frame, and the place on it that a side panel is about."""
    camera: int = 0
    """The camera to which a capture applies, and which the filmstrip follows."""


class Session(QObject):
    viewing_changed = Signal()
    mode_changed = Signal()
    places_changed = Signal()
    """The clock or the landmarks have changed, and with them how each frame is described."""
    outdated = Signal()
    """The field of view has been redrawn, so the study must be opened again."""
    leaving = Signal()
    """The review is about to be saved whole: anything half typed should be entered now."""
    said = Signal(str)
    """A passing word for the reader."""

    def __init__(self, record: Record) -> None:
        super().__init__()
        assert record.study is not None, "a record is read with its study"
        self.study = study = record.study
        self.record, self.reader = record, record.reader
        self.editor = Editor(record)
        self.viewing = ViewerSettings()
        self.mode = ReadingMode.ALL
        self._burnt_in: Array | None = None
        self._place_frames()
        self.frames = FrameCache(study, budget=FRAME_BYTES)
        self.thumbnails = FrameCache(study, budget=THUMBNAIL_BYTES, size=THUMBNAIL_SIZE)
        self.playback = Playback(
            self.frames, self.thumbnails, study.frame_count, self.review.position
        )
        self.trail = Trail(self.editor, self.playback)
        self.suggestions = Suggestions(study, self.editor)
        self.sharing = Sharing(self.editor)

        for part in (self.editor, self.playback, self.trail, self.suggestions, self.sharing):
            part.setParent(self)
        self.editor.saved.connect(self._review_changed)
        self.editor.said.connect(self.said)
        self.suggestions.summarised.connect(self._follow_mode)
        self.suggestions.summarised.connect(self._take_clock)

    @property
    def review(self) -> Review:
        return self.editor.review

    @property
    def index(self) -> int:
        """The frame that the reader is looking at."""
        current = self.playback.current
        return current.index if current else self.playback.index

    @property
    def busy(self) -> bool:
        """Whether anything asked for is still on its way to the screen."""
        working = self.editor.busy or self.suggestions.busy or self.sharing.busy
        return working or not self.playback.settled

    def go_to(self, index: int, camera: int | None = None) -> None:
        """Show a frame, with the keys turned to one of its cameras."""
        if camera not in (None, self.viewing.camera) and camera in range(self.study.cameras):
            self.set_viewing(camera=camera)
        self.playback.go_to(index)

    def hold(self) -> DecodedFrame | None:
        """Stop on the picture that a key is to act on. If there is none, say why and give None."""
        picture = self.playback.hold()
        if picture is None:
            self.said.emit("The picture was not on screen yet, so nothing was changed.")
        elif picture.views[self.viewing.camera].pixels is None:
            self.said.emit("This frame cannot be shown, so nothing was changed.")
            return None
        return picture

    def case(self) -> Case:
        """A snapshot for the report."""
        summary = self.suggestions.summary
        evidence = (summary.analysis, summary.method) if summary else (None, None)
        return Case(self.study, self.record, self.review, *evidence)

    def describe(self, index: int) -> str:
        """A frame's time, if it has one, and its number."""
        number = f"frame {index + 1:,}"
        return (
            number if self.clock.at(index) is None else f"{self.clock.describe(index)} · {number}"
        )

    def name_camera(self, camera: int) -> str:
        """“camera 2”, or nothing in a study of one."""
        return f"camera {camera + 1}" if self.study.cameras > 1 else ""

    def set_viewing(self, **changes: Any) -> None:
        self.viewing = replace(self.viewing, **changes)
        self.viewing_changed.emit()

    def frames_in(self, mode: ReadingMode) -> Array | None:
        """The frames that a mode shows; None if it needs an analysis that has not begun."""
        if summary := self.suggestions.summary:
            return summary.selections[mode]
        return np.arange(self.study.frame_count) if mode is ReadingMode.ALL else None

    def set_mode(self, mode: ReadingMode) -> None:
        frames = self.frames_in(mode)
        if frames is None or not len(frames):
            self.said.emit(f"“{mode.caption}” holds no frames so far.")
        else:
            self.mode = self.trail.mode = mode
            self.playback.set_order(frames)
            if self.playback.index not in frames:
                self.playback.go_to(frames[frames.searchsorted(self.playback.index) % len(frames)])
        self.mode_changed.emit()

    def set_sensitivity(self, sensitivity: float) -> None:
        self.suggestions.set_sensitivity(sensitivity)
        self.editor.note(lambda review: replace(review, sensitivity=sensitivity))

    def retry_reading(self) -> None:
        self.frames.retry()
        self.thumbnails.retry()

    def flush(self) -> str:
        """Save everything now. Gives the reason if that fails."""
        self.playback.pause()
        self.leaving.emit()
        self.trail.save()
        return self.editor.flush()

    def close(self) -> Job:
        """Stop all work on the study. Gives the job that closes its record."""
        summary = self.suggestions.summary
        final = summary and summary.complete and not self.review.locked
        closing = partial(_close, self.record, self.clock if final else None)
        self.playback.pause()
        self.trail.close()
        self.suggestions.close()
        self.frames.close()
        self.thumbnails.close()
        self.sharing.close()
        self.editor.stop()
        self.deleteLater()
        program = QCoreApplication.instance()
        assert program is not None
        return Job(closing, owner=program, on_failure=lambda _: None)

    def _follow_mode(self) -> None:
        frames = self.frames_in(self.mode)
        if self.mode is not ReadingMode.ALL and frames is not None:
            self.playback.set_order(frames)

    def _review_changed(self, before: Review) -> None:
        placing = attrgetter("timing", "landmarks", "excerpts")
        if placing(self.review) != placing(before):
            self._place_frames()
            self.places_changed.emit()

    def _take_clock(self) -> None:
        summary = self.suggestions.summary
        if summary is None or (read := summary.clock) is None:
            return
        if self._burnt_in is None or not np.array_equal(read, self._burnt_in, equal_nan=True):
            self._burnt_in = read
            self._place_frames()
            self.places_changed.emit()

    def _place_frames(self) -> None:
        self.clock = study_clock(self.study, self.review.timing, self._burnt_in)
        self.transit = self.review.transit(self.clock)


def _close(record: Record, clock: Clock | None) -> None:
    """Keep what the record needs without the study's files. What fails is done next time."""
    with record, suppress(VillusError):
        if clock:
            record.keep_clock(clock)
        list(record.keep_pictures())
