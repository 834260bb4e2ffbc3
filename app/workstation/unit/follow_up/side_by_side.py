"""Two studies of one patient, moved through together."""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QWidget

from app.jobs import Latest
from app.widgets.controls import ElidedLine, column, label, push_button, row
from app.workstation.readers.snapshot import Snapshot
from app.workstation.state.frame_cache import CameraView, FrameCache
from app.workstation.state.session import Session
from app.workstation.unit.follow_up.earlier import Earlier, kept_view
from app.workstation.unit.follow_up.study_map import Tracks
from core.report.dates import day
from core.review import Alignment, Finding, Picture, Review
from core.words import joined

EARLIER, NOW = 0, 1
_FRAME_BYTES = 40 << 20
_PLAY_MS = 100
_NO_FILE = "The earlier study’s file is not here. Its findings’ pictures can still be shown."


class SideBySide(QWidget):
    """Two studies of one patient, played in step.

    Nothing shown here counts as seen. Call ``close_study`` when done.
    """

    def __init__(self, session: Session, earlier: Earlier) -> None:
        super().__init__()
        self._earlier = earlier
        self._reviews = earlier.review, session.review
        self._transits = earlier.transit, session.transit
        self._alignment = Alignment(*self._transits)
        self._frames = FrameCache(earlier.study, budget=_FRAME_BYTES) if earlier.study else None
        self.indices = [0, 0]
        self.snapshots = (
            Snapshot(self._frames, "Earlier study"),
            Snapshot(session.frames, "This study"),
        )
        self.captions = ElidedLine("small"), ElidedLine("small")
        self.tracks = Tracks(self._alignment, [each.findings for each in self._reviews])
        self.together = QCheckBox("Move together")
        self.together.setChecked(True)
        self.together.setToolTip("Untick to match a place by eye")
        self.together.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._track = NOW
        self._kept = Latest(
            self, on_done=self._show_kept, on_failure=self.captions[EARLIER].setText
        )
        self._playing = QTimer(self, interval=_PLAY_MS)
        self._playing.timeout.connect(self._play_on)
        self.tracks.picked.connect(self.go_to)
        play, finding = (
            push_button("Play", "Play or pause  (Space)"),
            push_button("Next finding", "N"),
        )
        play.setCheckable(True)
        play.toggled.connect(lambda on: self._playing.start() if on else self._playing.stop())
        finding.clicked.connect(self._next_finding)
        self._play = play
        for button in (play, finding):
            button.setAutoDefault(False)
        keys = {"Right": partial(self._step, 1), "Left": partial(self._step, -1)}
        for key, command in (keys | {"N": self._next_finding, "Space": play.toggle}).items():
            QShortcut(QKeySequence(key), self).activated.connect(command)
        sides = row(gap=12)
        for track, name in enumerate(("Earlier study", "This study")):
            title = label(joined(name, *_described(self._reviews[track])), "section")
            picture = self.snapshots[track]
            sides.addLayout(column(title, picture, self.captions[track], gap=4, grow=picture), 1)
        basis = label(self._alignment.basis, "small", wrap=True)
        controls = row(play, finding, 8, self.together, 16, basis, grow=basis)
        self.setLayout(column(sides, self.tracks, controls, gap=8, grow=sides))
        self.go_to(NOW, session.index)

    def go_to(self, track: int, index: int) -> None:
        self._track, self.indices[track] = track, index
        self._show(track)
        if self.together.isChecked():
            pair = self._alignment.earlier_frame if track == NOW else self._alignment.later_frame
            self.indices[1 - track] = pair(index)
            self._show(1 - track)
        self.tracks.show_frames(*self.indices)

    def close_study(self) -> None:
        self._playing.stop()
        if self._frames:
            self._frames.close()

    def _step(self, frames: int) -> None:
        last = len(self._alignment.places[self._track]) - 1
        self.go_to(self._track, min(max(self.indices[self._track] + frames, 0), last))

    def _play_on(self) -> None:
        """Play one frame on, once both pictures have come, so that none is passed unshown."""
        if self.indices[self._track] == len(self._alignment.places[self._track]) - 1:
            self._play.setChecked(False)
        elif not any(each.waiting for each in self.snapshots):
            self._step(1)

    def _next_finding(self) -> None:
        """Go to the next finding of either study along the bowel; after the last, to the first."""
        self._play.setChecked(False)
        places = self._alignment.places
        stops = sorted(
            (places[track][each.picture], track, each.picture)
            for track, review in enumerate(self._reviews)
            for each in review.findings
        )
        index = self.indices[self._track]
        here = places[self._track][index], self._track, index
        if stops:
            self.go_to(*next((stop for stop in stops if stop > here), stops[0])[1:])

    def _show(self, track: int) -> None:
        index, transit = self.indices[track], self._transits[track]
        found = [each for each in self._reviews[track].findings if _holds(each, index)]
        pictures = (
            picture for each in found for picture in each.pictures if picture.index == index
        )
        picture = next(pictures, Picture(index, found[0].camera if found else 0))
        if track == NOW or self._frames:
            self.snapshots[track].show_picture(picture)
        else:
            self.snapshots[track].show_view(None, blank=_NO_FILE)
            if index in self._earlier.review.pictures:
                self._kept.run(partial(kept_view, self._earlier, picture))
        share = transit.share(index)
        self.captions[track].setText(
            joined(
                *(each.type for each in found),
                transit.position(index)
                if share is None
                else f"{share:.0%} through the small bowel",
                f"frame {index + 1:,}",
            )
        )

    def _show_kept(self, kept: tuple[CameraView | None, Picture]) -> None:
        view, picture = kept
        if picture.index == self.indices[EARLIER]:
            self.snapshots[EARLIER].show_view(view, picture.marks, _NO_FILE)


def _holds(finding: Finding, index: int) -> bool:
    return any(each.start <= index < each.stop for each in finding.stretches)


def _described(review: Review) -> tuple[str, str]:
    when = review.details.study_date
    return day(when) if when else "no date", "signed" if review.signature else "not signed"
