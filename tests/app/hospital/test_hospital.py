from dataclasses import replace
from datetime import date

import pytest
from PySide6.QtCore import Qt

from app.hospital.lookup_dialog import LookupDialog
from app.hospital.patient_form import PatientForm
from app.hospital.servers import Service, store_server, stored_modality, stored_server
from app.hospital.servers_page import HospitalSettings
from app.widgets.fields import changed
from core.errors import VillusError
from core.hospital.server import Server
from core.review import Patient, Review
from tests.hospital import ORDERS, fill, orthanc
from tests.workstation import until

NUNEZ = Patient("Núñez, José", "H-204817", date(1961, 3, 4), "M")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with orthanc(tmp_path_factory.mktemp("orthanc"), encrypted=True) as server:
        yield server


@pytest.fixture
def page(qtbot):
    qtbot.addWidget(page := HospitalSettings())
    return page


@pytest.fixture
def form(server, qtbot):
    store_server(Service.WORKLIST, server)
    qtbot.addWidget(form := PatientForm())
    form.show()
    return form


def searched(form, **typed):
    form.look_up.click()
    dialog = form.findChildren(LookupDialog)[-1]
    for name, text in typed.items():
        getattr(dialog, name).setText(text)
    dialog.search.click()
    until(lambda: not dialog.status.text().startswith("Asking"))
    return dialog


def choose(dialog, place):
    dialog.table.setCurrentItem(dialog.table.topLevelItem(place))


def test_both_servers_are_tested_and_saved(page, server):
    for form in page.forms.values():
        assert form.encrypted.isChecked()
        fill(form, server)
        form.test.click()
        until(form.test.isEnabled)
        assert form.result.text() == "It works, encrypted."
    page.modality.setText("es")
    assert stored_server(Service.PACS) is None
    page.save()
    assert [stored_server(service) for service in Service] == [server, server]
    assert stored_modality() == "ES"
    form.port.setValue(1)
    assert form.result.text() == ""


def test_a_wrong_field_stores_nothing_and_an_empty_form_removes_its_server(page, server):
    store_server(Service.PACS, server)
    fill(page.forms[Service.WORKLIST], server)
    page.forms[Service.WORKLIST].host.setText("ris:104")
    with pytest.raises(VillusError, match="Hospital worklist: 'ris:104' is not an address"):
        page.save()
    assert stored_server(Service.PACS) == server
    fill(page.forms[Service.WORKLIST], server)
    page.save()
    assert stored_server(Service.PACS) is None


def test_the_pacs_that_the_first_release_stored_is_kept(home):
    (home / "settings.ini").write_text("[pacs]\nhost=pacs\nown_title=GI\nport=11112\ntitle=A\n")
    assert stored_server(Service.PACS) == Server("pacs", 11112, "A", "GI")


def test_look_up_is_offered_only_where_a_worklist_is_set(qtbot):
    qtbot.addWidget(form := PatientForm())
    form.show()
    assert not form.look_up.isVisible()


def test_a_chosen_order_fills_the_form_and_holds_only_for_that_patient(form):
    edits = {}
    form.edited.connect(edits.__setitem__)
    form.show_review(Review(Patient(id="H-204817")))
    dialog = searched(form)
    assert (dialog.status.text(), dialog.use.isEnabled()) == ("2 orders.", False)
    choose(dialog, 0)
    dialog.use.click()
    review = changed(Review(), form.values())
    assert changed(Review(), edits) == review
    assert (review.patient, review.details.accession) == (NUNEZ, "A1001")
    assert review.study_uid == ORDERS[0].StudyInstanceUID
    for correction in ({"patient.id": "H-1"}, {"details.accession": "A2"}):
        assert changed(review, correction).study_uid == ""


def test_another_patients_order_needs_a_second_look(form, qtbot):
    form.show_review(Review(NUNEZ))
    dialog = searched(form, patient_id="", name="Jane Smith")
    choose(dialog, 0)
    assert "filed under Núñez, José · H-204817" in dialog.warning.text()
    qtbot.keyClick(dialog.table, Qt.Key.Key_Return)
    assert changed(Review(), form.values()).patient == NUNEZ
    dialog.use.click()
    assert form.values()["patient.name"] == "Smith, Jane"


def test_no_match_and_a_failure_are_told_apart(form, server):
    assert searched(form, patient_id="H-999").status.text().startswith("No order matches")
    assert searched(form).status.text().startswith("Type a patient ID")
    store_server(Service.WORKLIST, replace(server, title="OTHER"))
    assert "refused the connection" in searched(form, patient_id="H-1").status.text()
