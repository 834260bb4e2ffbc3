"""The Study menu's commands for the study that is open."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from app.jobs import Job
from app.report.amending import ask_to_amend
from app.workstation import filing
from app.workstation.actions import Act, Actions
from app.workstation.readers.comparison_dialog import show_comparison
from app.workstation.readers.conflicts_dialog import ask_about_conflicts
from app.workstation.readers.hand_over import ask_hand_over, greet_physician
from app.workstation.reading.details_dialog import DetailsQuestion, ask_clock_reading
from app.workstation.reading.field_dialog import ask_about_field
from app.workstation.reading.reading_page import ReadingPage
from app.workstation.state.session import Session
from app.workstation.unit.follow_up.follow_up_window import show_follow_up
from core.records import StudyCard, earlier_review
from core.study import Timing


def bind_study_commands(page: ReadingPage, session: Session, actions: Actions) -> None:
    actions.bind(
        {
            Act.REPORT: partial(_open_report, page, session),
            Act.BACK_UP: partial(filing.save_review, page, session),
            Act.DETAILS: partial(DetailsQuestion, page, session),
            Act.CLOCK_READING: partial(ask_clock_reading, page, session),
            Act.HAND_OVER: partial(ask_hand_over, page, session),
            Act.COMPARE: partial(show_comparison, page, session),
            Act.FOLLOW_UP: partial(show_follow_up, page, session),
            Act.CONFLICTS: partial(ask_about_conflicts, page, session),
            Act.FIELD: partial(ask_about_field, page, session),
            Act.AMEND: lambda: ask_to_amend(page, session.case(), session.editor.edit),
            Act.IMPORT: partial(filing.load_review, page, session),
        }
    )


def welcome(page: ReadingPage, session: Session) -> None:
    """Show a hand-over; or for a new study, offer an earlier review or ask whose it is."""
    greet_physician(page, session)
    if session.review.coverage or session.review.locked or session.review.pre_read:
        return
    if session.study.synthetic:
        from core.synthetic.demo import RATE

        session.editor.note(lambda review: replace(review, timing=Timing(rate=RATE)))
        return
    if session.reader.role.blind and session.review.patient.name:
        return
    ask_details = partial(DetailsQuestion, page, session)

    def answered(earlier: StudyCard | None) -> None:
        if earlier:
            filing.offer_earlier(page, session, earlier, declined=ask_details)
        else:
            ask_details()

    search = partial(earlier_review, session.study)
    Job(search, owner=session, on_done=answered, on_failure=session.said.emit)


def _open_report(page: QWidget, session: Session) -> None:
    from app.report.editor import ReportEditor

    session.flush()
    dialog = ReportEditor(session.case(), page)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.edited.connect(session.editor.edit)
    dialog.signed.connect(session.editor.refresh)

    def follow() -> None:
        dialog.set_case(session.case())

    def stop_following() -> None:
        session.editor.saved.disconnect(follow)
        session.suggestions.summarised.disconnect(follow)

    session.editor.saved.connect(follow)
    session.suggestions.summarised.connect(follow)
    dialog.finished.connect(stop_following)
    dialog.open()
