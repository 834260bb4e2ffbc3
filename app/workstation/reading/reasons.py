"""Why an event was flagged: its score by frame, and with the papers' method each stage."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QImage
from PySide6.QtWidgets import QWidget

from app.jobs import Job
from app.widgets import theme
from app.widgets.controls import SPACER, column, label, named, row
from app.widgets.dialogs import Question
from app.workstation.drawing.previews import FixedPicture
from app.workstation.state.display import to_image
from app.workstation.state.session import Session
from app.workstation.state.suggestions import Suggested
from core.analysis import Event, MethodName
from core.arrays import Array
from core.labels import LESIONS, Label
from core.report.overlay import frame_overlay
from core.study import Study
from core.words import listed

SIDE = 200
EACH_SIDE = 25
"""The plot runs this many frames beyond the sighting."""


class Reasons(Question):
    def __init__(self, parent: QWidget, session: Session, summary: Suggested, event: Event) -> None:
        super().__init__(parent, f"Why was this flagged? {event.caption}")
        self.stages: list[str] = []
        self._pictures = row(SPACER, gap=10)
        strip = QWidget()
        strip.setLayout(self._pictures)
        strip.setMinimumSize(5 * (SIDE + 10) if _is_paper(summary) else 640, SIDE + 24)
        self.words = label(_account(summary, event), wrap=True)
        Job(
            partial(_stages, session.study, summary, event),
            owner=self,
            on_progress=self._add,
            on_failure=self.words.setText,
        )
        key = label("The score from frame to frame. This event’s frames are shaded.", "small")
        self.ask(self.words, strip, _plot(summary, event), key, answers={"Close": None})

    def _add(self, stage: tuple[str, QImage]) -> None:
        name, image = stage
        parts = column(FixedPicture(image, SIDE, name), label(name, "small"), gap=2)
        self._pictures.insertLayout(len(self.stages), parts)
        self.stages.append(name)


def _is_paper(summary: Suggested) -> bool:
    return summary.method.name is MethodName.PAPER


def _account(summary: Suggested, event: Event) -> str:
    if not _is_paper(summary):
        return (
            f"The network scored frame {event.best + 1:,} at {event.confidence:.2f}, mostly for "
            "the place that is marked. That ranks events, and is not a probability."
        )
    if event.label is Label.HOOKWORM:
        return (
            "Wu’s detector looks for tubes with parallel edges, lays each straight, and has "
            f"boosted trees judge the brightness across it. Its score is {event.confidence:.2f}."
        )
    from core.methods.paper.synopsis.descriptors import DESCRIPTORS
    from core.methods.paper.synopsis.hmm import answers_in

    symbol = summary.analysis.camera_rows[event.camera]["symbols"][event.best, event.label.column]
    answers = zip(DESCRIPTORS, answers_in(int(symbol), len(DESCRIPTORS)), strict=True)
    agreeing = [name for name, yes in answers if yes]
    said = f"{listed(agreeing)} said yes" if agreeing else "none said yes"
    return (
        f"Zhao’s synopsis asks one SVM each about colour, edge and texture. On this frame {said}. "
        "A hidden Markov model then weighs those answers with the neighbouring frames’."
    )


def _stages(study: Study, summary: Suggested, event: Event) -> Iterator[tuple[str, QImage]]:
    with study.reader() as reader:
        frame = reader.read(event.best).cameras()[event.camera]
    if frame.pixels is None:
        return
    marked = frame_overlay(frame, summary.analysis, summary.synopsis)
    yield f"Frame {event.best + 1:,}", to_image(marked)
    if _is_paper(summary):
        from core.methods.paper.stage_pictures import hookworm_stages, synopsis_stages

        stages = hookworm_stages if event.label is Label.HOOKWORM else synopsis_stages
        yield from ((name, to_image(pixels)) for name, pixels in stages(frame).items())


def _plot(summary: Suggested, event: Event) -> QWidget:
    rows, one = summary.analysis.camera_rows[event.camera], event.best_sighting
    frames = np.arange(max(one.start - EACH_SIDE, 0), min(one.stop + EACH_SIDE, len(rows)))
    scores: Array = rows["scores"][frames, event.label.column]
    if event.label in LESIONS and not np.isnan(rows["disease"][event.best]):
        scores = rows["disease"][frames]
    plot = named(pg.PlotWidget(background=theme.GROUND, enableMenu=False), "Score by frame")
    plot.setFixedHeight(150)
    plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    plot.setMouseEnabled(False, False)
    plot.hideButtons()
    shade = QColor(event.label.colour)
    shade.setAlpha(60)
    for each in event.sightings:
        edges = each.start + 0.5, each.stop + 0.5
        plot.addItem(pg.LinearRegionItem(edges, movable=False, brush=shade, pen=pg.mkPen(None)))
    plot.plot(frames + 1, scores, pen=pg.mkPen(theme.TEXT, width=2), connect="finite")
    plot.setRange(xRange=(frames[0] + 0.5, frames[-1] + 1.5), yRange=(-0.03, 1.03), padding=0)
    widget: QWidget = plot
    return widget
