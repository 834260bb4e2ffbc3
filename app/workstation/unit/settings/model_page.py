"""The page of Settings that chooses the model and the method, and has the model learn."""

from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QRadioButton, QWidget

from app.widgets import fields
from app.widgets.controls import SPACER, LayoutPart, column, label, push_button, row
from app.widgets.dialogs import ask_folder
from app.workstation.analysis.queue import adopt_model
from app.workstation.unit.settings.learning import export_to, learn_and_offer
from core.analysis import MethodName
from core.errors import VillusError
from core.learning.models import kept_models
from core.methods.choice import Choice, chosen

_METHODS = {
    MethodName.DEFAULT: ("Villus’s own", "For everyday reading."),
    MethodName.PAPER: (
        "The two papers’",
        "The published synopsis and hookworm methods, for comparison. Far slower.",
    ),
}


class ModelPage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        shown = _stored() or Choice()
        self.methods = {name: QRadioButton(caption) for name, (caption, _) in _METHODS.items()}
        self.methods[shown.method].setChecked(True)
        self.model = fields.ChoiceBox("Model")
        self.offer(shown.model)
        browse = push_button("Another folder…")
        browse.clicked.connect(self._browse)
        parts: list[LayoutPart] = [label("Method", "section")]
        for name, button in self.methods.items():
            parts += [button, row(22, label(_METHODS[name][1], "small", wrap=True), gap=0)]
        note = (
            "After a change, studies that nobody has begun are analysed again, and the others when "
            "they are next opened. Findings, decisions and signed reports stay as they are."
        )
        parts += [12, label("Model", "section"), row(self.model, browse, grow=self.model)]
        parts += [label(note, "small", wrap=True), 12, *self._learning()]
        self.setLayout(column(*parts, SPACER))

    def offer(self, model: Path | None) -> None:
        """List the models that this computer has learnt, and choose this one."""
        learnt = kept_models()
        others = [(str(model), model)] if model and model not in learnt else []
        self.model.offer([("As shipped", None), *((each.name, each) for each in learnt), *others])
        self.model.show_value(model)

    def save(self) -> Callable[[], object] | None:
        method = next(name for name, button in self.methods.items() if button.isChecked())
        choice = Choice(method, self.model.value())
        return None if choice == _stored() else partial(adopt_model, choice)

    def _learning(self) -> list[LayoutPart]:
        self.learn = push_button("Learn from signed studies…")
        self.learn.clicked.connect(lambda: learn_and_offer(self, self._adopt))
        self.export = push_button("Export the labels…")
        self.export.clicked.connect(self._export)
        self.adopted = label(role="warning", wrap=True)
        self.adopted.hide()
        words = (
            "Villus can learn from what your physicians found and rejected. It tests the new model "
            "on patients that it left out, and you choose. To go back, choose the earlier model "
            "above. Nothing leaves this computer."
        )
        buttons = row(self.learn, self.export, SPACER)
        about = label(words, "small", wrap=True)
        return [label("Learning", "section"), about, buttons, self.adopted]

    def _adopt(self, model: Path) -> None:
        self.methods[MethodName.DEFAULT].setChecked(True)
        self.offer(model)
        self.adopted.setText(f"Press Save to read with “{model.name}” from now on.")
        self.adopted.show()

    def _export(self) -> None:
        for folder in ask_folder(self, "Choose where to make the folder of labels"):
            export_to(self, folder / f"villus-labels-{date.today()}")

    def _browse(self) -> None:
        for folder in ask_folder(self, "Choose a model’s folder"):
            self.offer(folder)


def _stored() -> Choice | None:
    """The stored choice of model; None if it is damaged, so that saving replaces it."""
    try:
        return chosen()
    except VillusError:
        return None
