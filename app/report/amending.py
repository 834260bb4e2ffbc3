"""The question that opens a signed study for its next version, in the window and in the editor."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from app.jobs import Job
from app.widgets.dialogs import ask_text, tell
from core.report import Case
from core.report.signing import amendment
from core.review import Edit

_TITLE = "Amend the report"


def ask_to_amend(parent: QWidget, case: Case, enter: Callable[[str, Edit], object]) -> None:
    """Ask why a signed study is to be amended.

    ``enter`` is then given the words for the undo list, and the edit.
    """

    def amend(reason: str) -> None:
        case.review.amended(reason)  # so that a refusal is shown in the question
        Job(
            partial(amendment, case, reason),
            owner=parent,
            on_done=partial(enter, _TITLE),
            on_failure=partial(tell, parent, _TITLE),
        )

    words = (
        "Why is a new version needed? The signed one is kept as it is. "
        f"Version {case.review.next_version} prints this reason, and must be signed too."
    )
    ask_text(parent, _TITLE, words, amend)
