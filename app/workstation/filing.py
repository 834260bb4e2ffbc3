"""Backing up, importing, carrying over and deleting a study's records."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from app.widgets.controls import label
from app.widgets.dialogs import Question, ask_files, ask_where_to_save, tell
from app.workstation.actions import Act
from app.workstation.state.session import Session
from core.records import SUFFIX, Card, adopt_review, back_up, import_review
from core.words import counted, joined

KINDS = f"Villus reviews (*{SUFFIX})"


def save_review(parent: QWidget, session: Session) -> None:
    name = session.study.path.stem + SUFFIX
    for path in ask_where_to_save(parent, Act.BACK_UP.caption, name, KINDS):
        if path.suffix != SUFFIX:
            path = path.with_name(path.name + SUFFIX)
        _with_record(
            parent,
            session,
            "The review was not saved as a file",
            partial(back_up, session.editor.record, path),
            _saved,
        )


def load_review(parent: QWidget, session: Session) -> None:
    for path in ask_files(parent, Act.IMPORT.caption, KINDS):
        _with_record(
            parent,
            session,
            "The review was not imported",
            partial(import_review, session.editor.record, path),
            lambda new: "The review is imported." if new else "That file held nothing new.",
        )


def offer_earlier(
    parent: QWidget, session: Session, earlier: Card, declined: Callable[[], object]
) -> None:
    added = counted(session.study.frame_count - earlier.frame_count, "frame")
    whose = joined(earlier.patient.name, earlier.name)
    adopt = partial(
        _with_record,
        parent,
        session,
        "The earlier review was not carried over",
        partial(adopt_review, session.editor.record, earlier),
        lambda _: "The earlier review is carried over. The added frames are unseen.",
    )
    Question(parent, "Carry on with the earlier review?").ask(
        label(
            f"This folder holds every file of a study that was read before ({whose}), and {added} "
            "more. Its findings, decisions and landmarks can be carried over.",
            wrap=True,
        ),
        answers={"Start afresh": declined, "Carry it over": adopt},
    )


def confirm_deletion(parent: QWidget, name: str, delete: Callable[[], object]) -> None:
    Question(parent, "Delete this study’s records?").ask(
        label(
            f"The review, signed reports and analysis of {name} will be deleted for good. "
            "The study’s own files are not touched.",
            wrap=True,
        ),
        answers={"Delete": delete, "Keep": None},
    )


def _saved(left_out: list[str]) -> str:
    if left_out:
        return f"The file is saved, but lacks what could not be read. {' '.join(left_out)}"
    return "The review is saved as one file."


def _with_record(
    parent: QWidget,
    session: Session,
    failed: str,
    work: Callable[[], Any],
    say: Callable[[Any], str],
) -> None:
    def done(result: object) -> None:
        session.said.emit(say(result))

    if reason := session.flush():
        tell(parent, failed, reason)
    else:
        session.editor.use_record(work, on_done=done, on_failure=partial(tell, parent, failed))
