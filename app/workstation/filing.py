"""Backing up, importing, carrying over and deleting a study's records."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QWidget

from app.jobs import Job
from app.widgets.controls import label
from app.widgets.dialogs import Question, ask_files, ask_where_to_save, tell
from app.workstation.actions import Act
from app.workstation.state.session import Session
from core.errors import VillusError
from core.records import (
    SUFFIX,
    BackupStep,
    StudyCard,
    adopt_review,
    back_up,
    find_record,
    import_review,
    open_by_id,
)
from core.records.transfer import saved_review, take_saved
from core.review import Reader
from core.words import counted, joined

KINDS = f"Villus reviews (*{SUFFIX})"


def save_review(parent: QWidget, session: Session) -> None:
    for path in _ask_for_backup(parent, session.study.name):
        _with_record(
            parent,
            session,
            "The review was not saved as a file",
            partial(back_up, session.editor.record, path),
            _saved,
        )


def save_listed(parent: QWidget, card: StudyCard) -> None:
    """Save the review of a study that is not open."""

    def save(path: Path) -> str:
        with open_by_id(card.fingerprint) as record:
            return _saved(back_up(record, path))

    say = partial(tell, parent, Act.BACK_UP.caption)
    for path in _ask_for_backup(parent, card.name):
        Job(partial(save, path), owner=parent, on_done=say, on_failure=say)


def import_listed(paths: Sequence[Path], reader: Reader | None) -> Iterator[BackupStep]:
    """Import each saved review into the listed study that it is of."""
    for done, path in enumerate(paths, 1):
        problem = ""
        try:
            with saved_review(path) as saved:
                if find_record(saved.fingerprint) is None:
                    raise VillusError(
                        f"{path.name} is the review of a study that is not listed here. "
                        "Open that study, then import it."
                    )
                with open_by_id(saved.fingerprint, reader, read_only=False) as record:
                    take_saved(record, saved)
        except VillusError as error:
            problem = str(error)
        yield BackupStep(done, len(paths), problem)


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
    parent: QWidget, session: Session, earlier: StudyCard, declined: Callable[[], object]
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


def _ask_for_backup(parent: QWidget, study: str) -> list[Path]:
    name = Path(study).stem + SUFFIX
    paths = ask_where_to_save(parent, Act.BACK_UP.caption, name, KINDS)
    return [each if each.suffix == SUFFIX else each.with_name(each.name + SUFFIX) for each in paths]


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
