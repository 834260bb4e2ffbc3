"""A folder of videos is as often an archive as one patient's study, so the user is asked."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QIcon, QImage, QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from app.jobs import Job
from app.widgets import theme
from app.widgets.controls import label, named
from app.widgets.dialogs import Question
from app.workstation.state.frame_cache import CameraView
from core.errors import VillusError
from core.study import open_study
from core.words import counted

SIDE = 200


class JoinQuestion(Question):
    def __init__(
        self,
        parent: QWidget,
        clips: Sequence[Path],
        *,
        join: Callable[[], object],
        queue: Callable[[], object],
    ) -> None:
        folders = sum(clip.is_dir() for clip in clips)
        things = {0: "videos", len(clips): "folders"}.get(folders, "videos and folders")
        super().__init__(parent, f"Are these {len(clips):,} {things} all from one patient’s study?")
        self.clips = named(QListWidget(), "The first picture of each")
        self.clips.setViewMode(QListWidget.ViewMode.IconMode)
        self.clips.setMovement(QListWidget.Movement.Static)
        self.clips.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.clips.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.clips.setIconSize(QSize(SIDE, SIDE))
        self.clips.setGridSize(QSize(SIDE + 12, SIDE + 48))
        self.clips.setMinimumSize(4 * (SIDE + 12) + 20, 450 if len(clips) > 4 else SIDE + 52)
        blank = QPixmap(SIDE, SIDE)
        blank.fill(theme.RAISED)
        for clip in clips:
            QListWidgetItem(QIcon(blank), f"{clip.name}\n", self.clips)
        Job(
            partial(_first_pictures, clips, round(SIDE * self.devicePixelRatioF())),
            owner=self,
            on_progress=self._show,
            on_failure=self.problem.setText,
        )
        self.ask(
            label(
                "Check the lettering in each first picture. Joined, they play in this order.",
                "muted",
            ),
            self.clips,
            answers={"Cancel": None, "Yes, join them": join, "No, list them separately": queue},
        )

    def _show(self, result: tuple[int, QImage | None, str]) -> None:
        place, image, words = result
        item = self.clips.item(place)
        item.setText(item.text() + words)
        if image:
            item.setIcon(QIcon(QPixmap.fromImage(image)))


def _first_pictures(clips: Sequence[Path], side: int) -> Iterator[tuple[int, QImage | None, str]]:
    for place, clip in enumerate(clips):
        try:
            study = open_study(clip)
            with study.reader() as reader:
                image = CameraView(reader.read(0).pixels).reduced(side)
        except VillusError:
            yield place, None, "cannot be read"
        else:
            yield place, image, counted(study.frame_count, "frame")
