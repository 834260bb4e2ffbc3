"""The foot of the window: how analysis is going, who is reading, and how far they are."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QProgressBar, QStatusBar, QToolButton, QWidget

from app.widgets import theme
from app.widgets.controls import SPACER, label, named, row
from app.workstation.actions import Act, Actions
from app.workstation.analysis.queue import AnalysisQueue, StudyAddress
from app.workstation.frame_states import coverage
from app.workstation.state.session import Session
from core.review import Reader
from core.words import duration, joined


class StatusBar(QStatusBar):
    def __init__(self, actions: Actions, queue: AnalysisQueue) -> None:
        super().__init__(sizeGripEnabled=False)
        self._queue = queue
        self._session: Session | None = None
        self.analysis, self.reading, self.position = (label(role="small") for _ in range(3))
        self.bar = named(QProgressBar(textVisible=False), "Analysis")
        self.bar.setFixedWidth(130)
        self.pause = actions.button(Act.PAUSE_ANALYSIS)
        self._pause_action = actions[Act.PAUSE_ANALYSIS]
        self.pause.setIconSize(QSize(14, 14))
        self.pause.setFixedSize(20, 20)
        left, right = QWidget(minimumHeight=20), QWidget()
        left.setLayout(row(8, self.analysis, self.bar, self.pause, SPACER, gap=8))
        self.reader = named(QToolButton(), "Reader")
        self.reader.setToolTip(Act.READER.caption)
        self.reader.setProperty("role", "quiet")
        self.reader.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.reader.clicked.connect(actions[Act.READER].trigger)
        right.setLayout(row(self.reader, self.reading, self.position, gap=14))
        self.addWidget(left, 1)
        self.addPermanentWidget(right)
        queue.changed.connect(self._show_analysis)
        self._show_analysis()

    def show_reader(self, reader: Reader | None) -> None:
        words = f"Reader: {reader.caption}" if reader else "Who is reading?"
        self.reader.setText(words.replace("&", "&&"))

    def follow(self, session: Session | None) -> None:
        self._session = session
        self.reader.setVisible(session is None)  # an open study has the reader in its header
        if session:
            session.playback.showing.connect(self._show_position)
            session.trail.changed.connect(self._show_reading)
            session.suggestions.summarised.connect(self._show_analysis)
        # With both sides fixed, a new number does not have the whole window laid out again.
        metrics = self.position.fontMetrics()
        self.position.setFixedSize(
            metrics.horizontalAdvance(self._position(-1)) + 8, metrics.height()
        )
        self._show_position()
        self._show_reading()
        self._show_analysis()

    def _position(self, index: int) -> str:
        count = self._session.study.frame_count if self._session else 0
        return f"Frame {index % count + 1:,} of {count:,}" if count else ""

    def _show_position(self) -> None:
        self.position.setText(self._position(self._session.index if self._session else 0))

    def _show_reading(self) -> None:
        session = self._session
        self.reading.setText(coverage(session.trail.own) if session else "")

    def _show_analysis(self) -> None:
        queue, session = self._queue, self._session
        self.bar.setVisible(bool(queue.waiting))
        self.pause.setVisible(bool(queue.waiting))
        self._pause_action.setIcon(theme.icon("play" if queue.paused else "pause"))
        summary = session and session.suggestions.summary
        done = "Analysis complete" if summary and summary.complete else ""
        if not queue.waiting:
            self.analysis.setText(done)
            return
        progress, left = queue.progress, queue.seconds_left
        percent = 100 * progress.done // progress.total if progress else 0
        own = session and queue.waiting[0] == StudyAddress.of(session.study)
        what = "" if own else " another study" if session else f" {queue.waiting[0].path.name}"
        self.bar.setValue(percent)
        self.analysis.setText(
            joined(
                done,
                f"Analysis paused at {percent}%"
                if queue.paused
                else f"Analysing{what}: {percent}%",
                f"{duration(left)} left" if left and not queue.paused else "",
                f"{len(queue.waiting) - 1:,} more waiting" if len(queue.waiting) > 1 else "",
            )
        )
