"""Who the patient is: asked on opening a study, and again in the report editor."""

from PySide6.QtWidgets import QPushButton

from app.hospital.lookup_dialog import LookupDialog
from app.hospital.servers import Service, stored_server
from app.widgets.controls import SPACER, row
from app.widgets.dialogs import tell
from app.widgets.fields import Form
from app.widgets.typed import parse_birth_date, parse_study_date
from core.hospital.search import Match
from core.review import Order, Patient

_PATIENT = ("name", "id", "birth_date", "sex")


class PatientForm(Form):
    def __init__(self) -> None:
        super().__init__()
        self._order: Order | None = None
        self.look_up = QPushButton("Look up in the hospital’s worklist…", autoDefault=False)
        self.add_row("", row(self.look_up, SPACER))
        self.rows.setRowVisible(0, stored_server(Service.WORKLIST) is not None)
        self.add_line("patient.name", "Name")
        self.add_line("patient.id", "Patient ID")
        self.add_date("patient.birth_date", "Date of birth", parse_birth_date)
        sexes = [("Not recorded", ""), ("Female", "F"), ("Male", "M"), ("Other", "O")]
        self.add_choice("patient.sex", "Sex", sexes)
        self.add_date("details.study_date", "Study date", parse_study_date)
        self.add_line("details.accession", "Accession")
        self.tie("details.order", lambda: self._order, self._keep_order)
        self.look_up.clicked.connect(self._look_up)

    def _keep_order(self, order: Order | None) -> None:
        self._order = order

    def _look_up(self) -> None:
        server = stored_server(Service.WORKLIST)
        if server is None:
            tell(self, "No worklist is set", "Name the hospital’s worklist in Settings.")
            return
        typed = self.values()
        patient = Patient(*(typed[f"patient.{name}"] for name in _PATIENT))
        dialog = LookupDialog(self, server, patient, typed["details.accession"])
        dialog.chosen.connect(self._take)
        dialog.open()

    def _take(self, match: Match) -> None:
        """Fill the form from an order. Every field is replaced, so no other patient's stays."""
        changes = {f"patient.{name}": getattr(match.patient, name) for name in _PATIENT}
        changes |= {"details.accession": match.order.accession, "details.order": match.order}
        for key, value in changes.items():
            _, show = self._fields[key]
            show(value)
            self.edited.emit(key, value)
