"""Finding a listed study's files when they have moved, or were opened on another computer."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QWidget

from app.widgets.controls import label
from app.widgets.dialogs import Question, ask_files, ask_folder
from app.workstation.analysis.queue import StudyAddress
from app.workstation.worklist.worklist_table import source_of
from core.records import WorklistRow


def is_in_place(row: WorklistRow) -> bool:
    """Whether a study is still at its path. It is slow where a drive has gone."""
    return bool(row.card.path) and Path(row.card.path).exists()


def ask_where(parent: QWidget, row: WorklistRow, then: Callable[[StudyAddress], object]) -> None:
    """Ask where a study has moved to.

    The address that ``then`` gets keeps the fingerprint, so another study at that path is refused.
    """
    card = row.card

    def find(ask: Callable[[QWidget, str], list[Path]]) -> None:
        for path in ask(parent, f"Find {card.name}"):
            then(replace(source_of(row), path=path))

    why = (
        f"It is no longer at {card.path}. Its drive may not be connected."
        if card.path
        else "This computer has not opened it yet."
    )
    Question(parent, "Where is the study?").ask(
        label(f"Show Villus where {card.name} is. {why}", wrap=True),
        answers={
            "Cancel": None,
            "Find a folder…": lambda: find(ask_folder),
            "Find a file…": lambda: find(ask_files),
        },
        default="Find a folder…" if card.is_stills or card.join else None,
    )
