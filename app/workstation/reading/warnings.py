"""What is wrong with the study, its analysis or its saving, for as long as it is wrong."""

from PySide6.QtWidgets import QWidget

from app.widgets.controls import column
from app.workstation.analysis.queue import AnalysisQueue, Source
from app.workstation.notices import Notice
from app.workstation.state.session import Session
from core.analysis import Status
from core.words import counted


class Warnings(QWidget):
    def __init__(self, session: Session, queue: AnalysisQueue) -> None:
        super().__init__()
        self._session, self._queue = session, queue
        self._source = Source.of(session.study)
        self.unsaved = Notice()
        self.unreachable = Notice("Try again", self._retry)
        self.unanalysed = Notice("Try again", self._retry)
        self.damage = Notice("Dismiss")
        notices = self.unsaved, self.unreachable, self.unanalysed, self.damage
        self.setLayout(column(*notices, gap=1))

        session.editor.trouble.connect(self._show_saving)
        session.playback.showing.connect(self._show_reading)
        session.suggestions.summarised.connect(self._show_damage)
        session.suggestions.failed.connect(self.unanalysed.say)
        queue.changed.connect(self._show_analysis)
        self._show_damage()

    def _retry(self) -> None:
        self._session.retry_reading()
        if self._source in self._queue.failures:
            self._queue.put_first(self._source)

    def _show_saving(self, reason: str) -> None:
        self.unsaved.say(
            reason and f"Your latest work is not saved yet, and Villus keeps trying. {reason}"
        )

    def _show_reading(self) -> None:
        problem = next((each.problem for each in self._session.playback.screen if each.problem), "")
        if problem:
            self.unreachable.say(problem)
            self.unanalysed.hide()

    def _show_analysis(self) -> None:
        if (reason := self._queue.failures.get(self._source)) and self.unreachable.isHidden():
            self.unanalysed.say(f"Analysis stopped. {reason}")

    def _show_damage(self) -> None:
        study, summary = self._session.study, self._session.suggestions.summary
        damaged = int(summary.overview.statuses[Status.UNREADABLE].sum()) if summary else 0
        sentences = []
        if study.cut_short:
            missing = counted(study.missing_frames, "frame")
            sentences.append(f"The file is cut short by {missing}. Export or copy it again.")
        if damaged:
            sentences.append(
                f"{counted(damaged, 'frame')} cannot be read, shown in red under “Not assessed”."
            )
        if (words := " ".join(sentences)) != self.damage.words.text():
            self.damage.say(words)
