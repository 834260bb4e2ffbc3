"""What is wrong with the study, its analysis or its saving, for as long as it is wrong."""

from PySide6.QtWidgets import QWidget

from app.widgets.controls import column
from app.workstation.actions import Act, Actions
from app.workstation.analysis.queue import AnalysisQueue, StudyAddress
from app.workstation.notices import Notice
from app.workstation.state.session import Session
from core.analysis import Status
from core.words import counted, listed


class Warnings(QWidget):
    def __init__(self, session: Session, queue: AnalysisQueue, actions: Actions) -> None:
        super().__init__()
        self._session, self._queue = session, queue
        self._source = StudyAddress.of(session.study)
        self.unsaved = Notice()
        self.unreachable = Notice("Try again", self._retry)
        self.unanalysed = Notice("Try again", self._retry)
        self.damage = Notice("Dismiss")
        self.unit = Notice()
        self.lost = Notice("Import a backup…", actions[Act.IMPORT].trigger, lasting=True)
        self.conflicts = Notice("Settle…", actions[Act.CONFLICTS].trigger, lasting=True)
        self.field = Notice("Check the field…", actions[Act.FIELD].trigger, optional=True)
        self.redrawn = Notice("Open it again", session.outdated.emit)
        of_record = self.unsaved, self.unit, self.lost, self.conflicts
        of_study = self.unreachable, self.unanalysed, self.damage, self.field, self.redrawn
        notices = *of_record, *of_study
        self.setLayout(column(*notices, gap=1))

        session.editor.trouble.connect(self._show_saving)
        session.playback.showing.connect(self._show_reading)
        session.suggestions.summarised.connect(self._show_damage)
        session.suggestions.failed.connect(self.unanalysed.say)
        queue.changed.connect(self._show_analysis)
        session.sharing.changed.connect(self._show_sharing)
        session.editor.refreshed.connect(self._show_redrawn)
        self._show_damage()
        self._show_sharing()
        self._show_field()

    def _show_sharing(self) -> None:
        sharing = self._session.sharing
        self.unit.say(sharing.trouble)
        self.lost.say(sharing.damage)
        about = listed([each.caption for each in sharing.conflicts[:2]])
        more = f", and {len(sharing.conflicts) - 2:,} more" if len(sharing.conflicts) > 2 else ""
        self.conflicts.say(about and f"Readers disagree, which stops signing: {about}{more}.")

    def _show_field(self) -> None:
        """Ask the first reader to check the field, in a screen recording or with two cameras."""
        study, review = self._session.study, self._session.review
        if not (study.drawn or review.coverage or review.locked):
            if study.is_screen_recording:
                self.field.say(
                    "This is a recording of a screen. Only the capsule’s picture is shown."
                )
            elif study.cameras > 1:
                self.field.say("Two cameras were found in this study, and are shown side by side.")

    def _show_redrawn(self) -> None:
        if self._session.review.drawn_fields != self._session.study.drawn:
            self.redrawn.say("Another reader has corrected this study’s field of view.")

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
