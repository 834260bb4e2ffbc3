from dataclasses import astuple, replace

import pydicom
import pytest
from pydicom.uid import VLEndoscopicImageStorage
from pynetdicom import evt

from app.cli import main
from app.hospital.servers import Service, store_server, stored_server
from app.report.pacs_dialog import PacsDialog
from core.errors import VillusError
from core.export.pacs import outcome, send_report
from core.hospital.association import check_connection
from core.hospital.lookup import find_orders
from core.hospital.search import Search
from core.report.signing import report_of
from core.review import Patient
from tests import hospital
from tests.reports import edited, finding, pages_of, print_pdf
from tests.workstation import until


@pytest.fixture(scope="module")
def orthanc(tmp_path_factory):
    """A real archive that takes only TLS, and the folder of its files."""
    folder = tmp_path_factory.mktemp("orthanc")
    with hospital.orthanc(folder, encrypted=True) as server:
        yield server, folder / "files"


@pytest.fixture
def read(case):
    return edited(case, findings=(finding(65),))


def send_to_pacs(case, server):
    return send_report(report_of(case), server, print_pdf)


def stored(folder, patient_id):
    files = (file for file in folder.rglob("*") if file.is_file() and pydicom.misc.is_dicom(file))
    return [each for each in map(pydicom.dcmread, files) if each.PatientID == patient_id]


def test_orthanc_files_the_report_and_its_pictures_once(orthanc, read):
    server, folder = orthanc
    check_connection(server)
    for _ in range(2):
        assert [each.refusal for each in send_to_pacs(read, server)] == [None] * 5
    objects = stored(folder, "H-204817")
    assert len(objects) == 5 and len({each.StudyInstanceUID for each in objects}) == 1
    (report,) = (each for each in objects if each.Modality == "DOC")
    assert "Núñez, José" in pages_of(report.EncapsulatedDocument)[0]


def test_a_report_is_filed_under_the_order_that_was_looked_up(orthanc, read):
    server, folder = orthanc
    (match,) = find_orders(server, Search(name="Jane Smith")).matches
    details = replace(read.review.details, accession=match.order.accession, order=match.order)
    case = read.with_review(replace(read.review, patient=match.patient, details=details))
    assert not any(each.refusal for each in send_to_pacs(case, server))
    objects, order = stored(folder, "H-12"), hospital.ORDERS[3]
    for keyword in ("PatientName", "PatientBirthDate", "AccessionNumber", "StudyInstanceUID"):
        assert {str(each.get(keyword)) for each in objects} == {str(order.get(keyword))}
    (report,) = (each for each in objects if each.Modality == "DOC")
    text = "".join("".join(pages_of(report.EncapsulatedDocument)).split())
    assert "A1003" in text and order.StudyInstanceUID in text


def test_a_wrong_title_is_refused_with_the_reason(orthanc):
    with pytest.raises(VillusError, match="Called AE title not recognised"):
        check_connection(replace(orthanc[0], title="OTHER"))


def test_each_object_from_an_unknown_sender_is_reported_as_refused(orthanc, read):
    server, folder = orthanc
    case = edited(read, read.review, patient={"id": "unknown-sender"})
    deliveries = list(send_to_pacs(case, replace(server, own_title="STRANGER")))
    assert len(deliveries) == 5 and all(each.refusal for each in deliveries)
    assert stored(folder, "unknown-sender") == []


def test_the_dialog_sends_and_remembers_the_server(orthanc, read, qtbot):
    server, folder = orthanc
    case = edited(read, read.review, patient={"id": "by-dialog"})
    qtbot.addWidget(dialog := PacsDialog(report_of(case)))
    hospital.fill(dialog.form, server)
    dialog.send.click()
    until(dialog.send.isEnabled)
    assert "stored 5 of 5" in dialog.status.text()
    assert len(stored(folder, "by-dialog")) == 5
    assert stored_server(Service.PACS) == server


def test_the_command_line_sends_over_tls_to_a_server_that_it_trusts(orthanc, read, capsys):
    server, folder = orthanc
    read.record.edit(lambda review: replace(review, patient=Patient(id="by-command")))
    words = ["export", read.record.id, "--pacs", f"{server.title}@{server.host}:{server.port}"]
    assert main([*words, "--tls"]) == 1
    assert "is not trusted" in capsys.readouterr().err
    files = zip(("trust", "certificate", "key"), astuple(server.tls), strict=True)
    assert main([*words, *(f"--tls-{name}={file}" for name, file in files)]) == 0
    assert stored(folder, "by-command")


def archive_of_pictures(*statuses):
    """A server that takes no PDF, and answers each picture with the next of these."""
    answers = iter(statuses)
    return hospital.scripted(VLEndoscopicImageStorage, evt.EVT_C_STORE, lambda _: next(answers))


def test_the_dialog_offers_the_last_archive_and_warns_of_refusals(read, qtbot) -> None:
    with archive_of_pictures(0xA700, 0, 0, 0) as server:
        store_server(Service.PACS, server)
        qtbot.addWidget(dialog := PacsDialog(report_of(read)))
        assert dialog.form.isHidden()
        dialog.send.click()
        until(dialog.send.isEnabled)
    assert "stored 3 of 5" in dialog.status.text() and dialog.status.property("role") == "warning"
    assert "was refused: Out of Resources" in dialog.log.toPlainText()
    dialog.change.click()
    assert not dialog.form.isHidden()


def test_each_refusal_is_reported_and_the_rest_are_still_sent(read):
    with archive_of_pictures(0xA700, 0, 0xB000, 0) as server:
        deliveries = list(send_to_pacs(read, server))
        with pytest.raises(VillusError, match="refused the test"):
            check_connection(server)
    report, full, _, coerced, _ = map(str, deliveries)
    assert report == "report was refused: the PACS does not take Encapsulated PDF Storage"
    assert "finding-001" in full and "Out of Resources (status A700)" in full
    assert "was stored, with a warning" in coerced
    assert "stored 3 of 5" in outcome(server, deliveries)
