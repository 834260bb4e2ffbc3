"""Learning from the unit's signed reviews in the window, and exporting their labels."""

from collections.abc import Callable, Generator
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QProgressBar, QWidget

from app.jobs import Job
from app.widgets.controls import label, named
from app.widgets.dialogs import Question, tell
from core.learning.label_export import Exported, export_labels
from core.learning.labelled_study import Step
from core.learning.learn import NewModel, learn
from core.learning.models import current_model, keep_model


class InProgress(Question):
    """Shows how far long work has come, and closes when it ends. Closing it stops the work."""

    def __init__[Result](
        self,
        parent: QWidget,
        title: str,
        work: Callable[[], Generator[Step | Result]],
        then: Callable[[Result], object],
    ) -> None:
        super().__init__(parent, title)
        self.words = label("Starting…", wrap=True)
        self.bar = named(QProgressBar(maximum=0, textVisible=False), title)
        self.ask(self.words, self.bar, answers={"Stop": None})
        done = partial(self._end, then)
        failed = partial(self._end, partial(tell, parent, title))
        job = Job(work, owner=self, on_progress=self._advance, on_done=done, on_failure=failed)
        self.rejected.connect(job.cancel)

    def _advance(self, step: object) -> None:
        if isinstance(step, Step):
            self.words.setText(f"{step.task}…")
            self.bar.setRange(0, step.total)
            self.bar.setValue(step.done)

    def _end[Result](self, then: Callable[[Result], object], result: Result) -> None:
        self.accept()
        then(result)


class Adopting(Question):
    """The current model beside the new one. Enter gives the answer that the test recommends."""

    adopted = Signal()

    def __init__(self, parent: QWidget, new: NewModel) -> None:
        super().__init__(parent, "The new model’s self-test")
        outcome, table = new.outcome, QGridLayout()
        table.setHorizontalSpacing(28)
        table.setColumnStretch(0, 1)
        for line, cells in enumerate(outcome.table):
            for place, cell in enumerate(cells):
                side = Qt.AlignmentFlag.AlignRight if place else Qt.AlignmentFlag.AlignLeft
                table.addWidget(label(cell, "" if line else "muted"), line, place, side)
        advice = label(outcome.recommendation, "" if outcome.recommended else "warning", wrap=True)
        advice.setMinimumWidth(520)
        details = label("\n".join([outcome.basis, *outcome.notes]), "small", wrap=True)
        keep, adopt = "Keep the current model", "Adopt the new model"
        self.ask(
            advice,
            table,
            details,
            answers={keep: None, adopt: self.adopted.emit},
            default=adopt if outcome.recommended else keep,
        )


def learn_and_offer(parent: QWidget, adopt: Callable[[Path], object]) -> None:
    """Learn from the unit's reviews, and ask whether to use the new model.

    Only on a yes is the model written, and ``adopt`` given its folder.
    """

    def offer(new: NewModel) -> None:
        failed = partial(tell, parent, "Learning")
        write = partial(keep_model, new.method)
        Adopting(parent, new).adopted.connect(
            lambda: Job(write, owner=parent, on_done=adopt, on_failure=failed)
        )

    InProgress(parent, "Learning", lambda: learn(current_model()), offer)


def export_to(parent: QWidget, folder: Path) -> None:
    def say(exported: Exported) -> None:
        tell(parent, "Export the labels", exported.summary)

    InProgress(parent, "Export the labels", lambda: export_labels(current_model(), folder), say)
