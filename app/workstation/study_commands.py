"""The Study menu's commands for the study that is open."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from app.jobs import Job
from app.workstation import filing
from app.workstation.actions import Act, Actions
from app.workstation.reading.details import DetailsQuestion, ask_clock_reading
from app.workstation.state.session import Session
from core.review import Card, Review, earlier_review
from core.study import Timing


def bind_study_commands(page: QWidget, session: Session, actions: Actions) -> None:
    actions.bind(
        {
            Act.REPORT: partial(_open_report, page, session),
            Act.BACK_UP: partial(filing.save_review, page, session),
        }
    )
    if not session.editor.record.read_only:
        actions.bind(
            {
                Act.DETAILS: partial(DetailsQuestion, page, session),
                Act.CLOCK_READING: partial(ask_clock_reading, page, session),
                Act.PRE_READ: partial(_toggle_pre_read, session),
                Act.IMPORT: partial(filing.load_review, page, session),
            }
        )


def welcome(page: QWidget, session: Session) -> None:
    """For a study that nobody has looked at: offer an earlier review, or ask whose it is."""
    if session.review.coverage or session.editor.record.read_only:
        return
    if session.study.synthetic:
        from core.synthetic.demo import RATE

        session.editor.note(lambda review: replace(review, timing=Timing(rate=RATE)))
        return
    ask_details = partial(DetailsQuestion, page, session)

    def answered(earlier: Card | None) -> None:
        if earlier:
            filing.offer_earlier(page, session, earlier, declined=ask_details)
        else:
            ask_details()

    search = partial(earlier_review, session.study)
    Job(search, owner=session, on_done=answered, on_failure=session.said.emit)


def _toggle_pre_read(session: Session) -> None:
    reader = session.reader

    def toggle(review: Review) -> Review:
        return replace(review, pre_read=False) if review.pre_read else review.handed_over(reader)

    session.editor.note(toggle)


def _open_report(page: QWidget, session: Session) -> None:
    from app.report.editor import ReportEditor

    session.flush()
    dialog = ReportEditor(session.case(), page)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.edited.connect(session.editor.edit)

    def follow() -> None:
        dialog.set_case(session.case())

    def stop_following() -> None:
        session.editor.saved.disconnect(follow)
        session.suggestions.summarised.disconnect(follow)

    session.editor.saved.connect(follow)
    session.suggestions.summarised.connect(follow)
    dialog.finished.connect(stop_following)
    dialog.open()
