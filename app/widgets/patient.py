"""Who the patient is: asked on opening a study, and again in the report editor."""

from app.widgets.fields import Form
from app.widgets.typed import parse_birth_date, parse_study_date


class PatientForm(Form):
    def __init__(self) -> None:
        super().__init__()
        self.add_line("patient.name", "Name")
        self.add_line("patient.id", "Patient ID")
        self.add_date("patient.birth_date", "Date of birth", parse_birth_date)
        sexes = [("Not recorded", ""), ("Female", "F"), ("Male", "M"), ("Other", "O")]
        self.add_choice("patient.sex", "Sex", sexes)
        self.add_date("details.study_date", "Study date", parse_study_date)
        self.add_line("details.accession", "Accession")
