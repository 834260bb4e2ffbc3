"""Opening a signed study for its next version."""

from PySide6.QtWidgets import QWidget

from app.widgets.dialogs import ask_text
from app.workstation.state.session import Session


def ask_to_amend(parent: QWidget, session: Session) -> None:
    def amend(reason: str) -> None:
        session.review.amended(reason)  # so that a refusal is shown in the question
        session.editor.edit("Amend", lambda review: review.amended(reason))

    ask_text(
        parent,
        "Why is the report amended?",
        f"The signed version is kept as it is. Your changes make version "
        f"{session.review.next_version}, which gives this reason and must be signed too.",
        amend,
    )
