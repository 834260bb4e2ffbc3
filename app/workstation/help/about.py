"""About Villus: its version, the model in use, and the libraries with their licences."""

import platform
from importlib.metadata import Distribution, distributions, version

from PySide6.QtWidgets import QApplication, QPlainTextEdit, QPushButton, QWidget

from app.jobs import Job
from app.log import log_path
from app.widgets.controls import SPACER, label, named, row
from app.widgets.dialogs import Question
from app.workstation.actions import Act
from app.workstation.help.manual import show_manual
from core.home import home
from core.methods.choice import chosen

_MODEL_CARD = "../resources/models/README.md"


class About(Question):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Act.ABOUT.caption)
        self.facts = named(QPlainTextEdit(readOnly=True), "Versions and licences")
        self.facts.setMinimumSize(600, 300)
        buttons = []
        for caption, action in {
            "Licences": lambda: show_manual(self, "licences.md"),
            "The shipped model": lambda: show_manual(self, _MODEL_CARD),
            "Copy": lambda: QApplication.clipboard().setText(self.facts.toPlainText()),
        }.items():
            buttons.append(QPushButton(caption, autoDefault=False))
            buttons[-1].clicked.connect(action)
        purpose = label(
            "Villus is a workstation for reading capsule endoscopy studies. It is not a certified "
            "medical device: its suggestions are for a qualified reader to judge.",
            wrap=True,
        )
        self.ask(purpose, self.facts, row(*buttons, SPACER), answers={"Close": None})
        Job(_facts, owner=self, on_done=self.facts.setPlainText, on_failure=self.facts.setPlainText)


def _facts() -> str:
    choice = chosen()
    libraries = {each.name: each for each in distributions() if each.name != "villus"}
    return "\n".join(
        [
            f"Villus {version('villus')}, under the MIT licence",
            f"Method: {choice.method}",
            f"Model: {choice.model or 'the shipped one'}, version {choice.version or 'unreadable'}",
            f"Records: {home()}",
            f"Log: {log_path()}",
            f"Python {platform.python_version()} on {platform.platform()}",
            "",
            *(_library(libraries[name]) for name in sorted(libraries, key=str.lower)),
        ]
    )


def _library(library: Distribution) -> str:
    """A library's name, version and licence.

    A package states its licence in one of three fields, the last of which may hold its text.
    """
    said = library.metadata
    classified = (each for each in said.get_all("Classifier", ()) if each.startswith("License ::"))
    licence = (
        said.get("License-Expression")
        or ", ".join(each.rpartition(":: ")[2] for each in classified)
        or said.get("License", "").strip().partition("\n")[0][:80]
    )
    return f"{library.name} {library.version}: {licence or 'licence not stated'}"
