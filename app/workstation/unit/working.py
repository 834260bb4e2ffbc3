"""Shows long work on the unit's records as it goes, and then what came of it."""

from collections.abc import Callable, Iterator

from PySide6.QtWidgets import QPlainTextEdit, QProgressBar, QWidget

from app.jobs import Job
from app.widgets.controls import label, named, restyle
from app.widgets.dialogs import Question, fit_height
from core.records import BackupStep


class Working(Question):
    """A dialog that shows long work. Closing it stops the work at its next step."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        work: Callable[[], Iterator[BackupStep]],
        outcome: Callable[[int], str],
    ) -> None:
        """``outcome`` says what was done, given the number of steps that had no problem."""
        super().__init__(parent, title)
        self._outcome = outcome
        self._steps, self._problems = 0, list[str]()
        self.words = label("Working…", wrap=True)
        self.bar = named(QProgressBar(maximum=0, textVisible=False), title)
        self.bar.setMinimumWidth(500)
        self.problems = named(QPlainTextEdit(readOnly=True), "Problems")
        self.ask(self.words, self.bar, self.problems, answers={"Stop": None})
        self.problems.setFixedHeight(110)
        self.problems.hide()
        self._set_default(False)
        fit_height(self)
        self.job = Job(
            work, owner=self, on_progress=self._advance, on_done=self._done, on_failure=self._failed
        )

    def _advance(self, step: BackupStep) -> None:
        self._steps = step.done
        self.bar.setRange(0, step.total)
        self.bar.setValue(step.done)
        self.words.setText(f"{step.done / max(step.total, 1):.0%} done")
        if step.problem:
            self._problems.append(step.problem)
            self.problems.appendPlainText(step.problem)
            self.problems.show()
            fit_height(self)

    def _done(self, _last: object) -> None:
        said = self._outcome(max(self._steps - len(self._problems), 0))
        self._end("finished, with problems" if self._problems else "finished", said)

    def _failed(self, reason: str) -> None:
        restyle(self.words, "warning")
        self._end("failed", reason)

    def _end(self, how: str, words: str) -> None:
        self.heading.setText(f"{self.windowTitle()} {how}")
        self.words.setText(words)
        self.bar.hide()
        self.buttons["Stop"].setText("Close")
        self._set_default(True)
        fit_height(self)

    def _set_default(self, default: bool) -> None:
        """Set whether the button stands out and answers to Enter. It must not while it is Stop."""
        button = self.buttons["Stop"]
        button.setDefault(default)
        button.setProperty("primary", default)
        button.style().polish(button)
