"""Why a candidate looks like a hookworm: its body laid straight, and the brightness across it."""

from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtWidgets import QSizePolicy, QWidget

from app.jobs import Latest
from app.widgets import theme
from app.widgets.controls import ElidedLine, column
from app.workstation.state.frame_cache import DecodedFrame
from app.workstation.state.session import Session
from core.analysis import Candidate
from core.arrays import Array, Pixels
from core.labels import Label
from core.study import Frame

HINT = (
    "Left: the candidate, straightened. Right: its mean brightness from edge to edge.\n"
    "This curve is part of how the detector tells a worm from a fold or a bubble."
)


class Explanation(QWidget):
    """Shows the candidate that was clicked, or else the best one on a frame at rest."""

    def __init__(self, session: Session) -> None:
        super().__init__(accessibleName="Why this candidate", toolTip=HINT)
        self.candidate: Candidate | None = None
        self._picture: DecodedFrame | None = None
        self._session = session
        self._working = Latest(self, on_done=self._draw, on_failure=session.said.emit)
        self.caption = ElidedLine("small")
        plots = pg.GraphicsLayoutWidget()
        plots.setBackground(theme.GROUND)
        plots.setFixedHeight(62)
        plots.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        plots.ci.setContentsMargins(0, 0, 0, 0)
        self.strip = pg.ImageItem(axisOrder="row-major", levels=(0, 255))
        self.curve = pg.PlotCurveItem(pen=pg.mkPen(Label.HOOKWORM.colour, width=2), antialias=True)
        # Side by side, each row of the strip lies level with its own point of the curve.
        for place, (item, share, padding) in enumerate(((self.strip, 3, 0), (self.curve, 1, 0.08))):
            box = plots.addViewBox(
                invertY=True, enableMouse=False, enableMenu=False, defaultPadding=padding
            )
            box.addItem(item)
            box.setYRange(0, 1, padding=0)
            plots.ci.layout.setColumnStretchFactor(place, share)
        self.setLayout(column(self.caption, plots, gap=3))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.hide()
        session.playback.showing.connect(self._follow)
        session.playback.changed.connect(self._follow)
        session.suggestions.summarised.connect(self._follow)

    def explain(self, picture: DecodedFrame, candidate: Candidate) -> None:
        self._picture, self.candidate = picture, candidate
        for view in picture.views:
            line = candidate.centre_line - view.corner
            if view.pixels is not None and 0 <= line[:, 0].mean() < view.pixels.shape[1]:
                self._working.run(partial(_uncurled, picture, candidate, view.pixels, line))

    def _follow(self) -> None:
        playback = self._session.playback
        picture = None if playback.direction else playback.current
        if picture is self._picture and self.candidate:
            return
        self._picture = self.candidate = None
        candidates = self._session.suggestions.candidates(picture.index) if picture else []
        if picture and (worms := [each for each in candidates if each.label is Label.HOOKWORM]):
            self.explain(picture, worms[0])
        else:
            self.hide()

    def _draw(self, result: tuple[DecodedFrame, Candidate, Pixels, Array]) -> None:
        picture, candidate, strip, curve = result
        if candidate is self.candidate:
            self.caption.setText(f"Uncurled · frame {picture.index + 1:,} · {candidate.score:.2f}")
            self.strip.setImage(strip, levels=(0, 255), rect=QRectF(0, 0, 1, 1))
            self.curve.setData(curve, (np.arange(len(curve)) + 0.5) / len(curve))
            self.show()


def _uncurled(
    picture: DecodedFrame, candidate: Candidate, pixels: Pixels, centre_line: Array
) -> tuple[DecodedFrame, Candidate, Pixels, Array]:
    from core.methods.paper.hookworm.tubes import explain

    return picture, candidate, *explain(Frame.of(pixels), centre_line)
