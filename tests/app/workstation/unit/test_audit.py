from datetime import date

from pypdf import PdfReader

from app.workstation.actions import Act
from core.review import Landmarks
from tests.reviews import setting
from tests.unit import cells, command, filed, picking
from tests.workstation import until


def test_a_count_leads_to_its_studies_and_the_pdf_names_no_patient(reader, tmp_path, monkeypatch):
    ends = (
        Landmarks(caecal=20),
        Landmarks(caecum_not_reached=True),
        Landmarks(),
        Landmarks(caecal=9),
    )
    for number, marks in enumerate(ends):
        day = date(2025 if number == 3 else 2026, 3, 1)
        filed(tmp_path, number, f"Name{number}", "", setting(landmarks=marks), day=day, sign=True)
    shown = command(reader, Act.AUDIT).window.unit.audit
    until(lambda: shown.scope.text() == "4 signed studies")
    shown.ends[0].line.setText("1 Jan 26")
    shown.ends[0].finish()
    until(lambda: shown.scope.text() == "3 signed studies from 1 Jan 2026")

    pdf = picking(monkeypatch, tmp_path / "audit.pdf")
    shown.export.click()
    until(pdf.exists)
    [page] = PdfReader(pdf).pages
    text = " ".join(page.extract_text().split())
    for part in ("50.0% 1 of 2", "Not met (at least 80%)", "1 not recorded"):
        assert part in text
    assert "Name" not in text

    shown.links["Caecum seen: not recorded"].click()
    assert shown.isHidden() and cells(reader) == ["Name2"]
    reader.window.worklist.filters.chosen.click()
    assert len(cells(reader)) == 4
