import json
import os
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pydicom
import pytest
from pydicom.uid import VLEndoscopicImageStorage
from pynetdicom import AE, evt

from app.report.pacs_dialog import PacsDialog
from core.errors import VillusError
from core.export.pacs import Server, check_connection, outcome, send_report
from core.report.signing import report_of
from tests.reports import edited, finding, pages_of, print_pdf
from tests.workstation import until

LOOPBACK = "127.0.0.1"
ORTHANC = shutil.which("Orthanc") or shutil.which("Orthanc", path="/usr/sbin")


def on_loopback_only(folder):
    """An environment in which a program that binds to every address gets only loopback."""
    library, source = folder / "loopback.so", Path(__file__).with_name("loopback.c")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source, "-ldl"], check=True)
    environment = {**os.environ, "LD_PRELOAD": str(library)}
    trial = "import socket; s = socket.socket(); s.bind(('', 0)); print(s.getsockname()[0])"
    bound = subprocess.check_output([sys.executable, "-c", trial], env=environment, text=True)
    assert bound.strip() == LOOPBACK
    return environment


@pytest.fixture(scope="module")
def orthanc(tmp_path_factory):
    """A real archive that stores only what VILLUS sends, and the folder of its files."""
    if not (ORTHANC and shutil.which("cc") and sys.platform == "linux"):
        pytest.skip("needs Debian's orthanc, and a C compiler to keep it on loopback")
    folder = tmp_path_factory.mktemp("orthanc")
    with socket.create_server((LOOPBACK, 0)) as free:
        port = free.getsockname()[1]
    settings = {
        "StorageDirectory": str(folder / "files"),
        "IndexDirectory": str(folder),
        "HttpServerEnabled": False,
        "DicomAet": "ARCHIVE",
        "DicomPort": port,
        "DicomCheckCalledAet": True,
        "DicomAlwaysAllowStore": False,
        "DicomModalities": {"villus": ["VILLUS", LOOPBACK, port]},
    }
    (folder / "orthanc.json").write_text(json.dumps(settings))
    command, environment = [ORTHANC, folder / "orthanc.json"], on_loopback_only(folder)
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert any("Orthanc has started" in line for line in process.stderr)
            assert f"0100007F:{port:04X} 00000000:0000 0A" in Path("/proc/net/tcp").read_text()
            yield Server(LOOPBACK, port, "ARCHIVE"), folder / "files"
        finally:
            process.kill()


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


def test_a_wrong_title_is_refused_with_the_reason(orthanc):
    with pytest.raises(VillusError, match="Called AE title not recognised"):
        check_connection(replace(orthanc[0], title="OTHER"))


def test_each_object_from_an_unknown_sender_is_reported_as_refused(orthanc, read):
    server, folder = orthanc
    case = edited(read, read.review, patient={"id": "unknown-sender"})
    deliveries = list(send_to_pacs(case, replace(server, own_title="STRANGER")))
    assert len(deliveries) == 5 and all(each.refusal for each in deliveries)
    assert stored(folder, "unknown-sender") == []


def test_the_dialog_tests_sends_and_remembers_the_server(orthanc, read, qtbot):
    server, folder = orthanc
    case = edited(read, read.review, patient={"id": "by-dialog"})
    qtbot.addWidget(dialog := PacsDialog(report_of(case)))
    dialog.host.setText(server.host)
    dialog.port.setValue(server.port)
    dialog.title.setText(server.title)
    for button, answer in ((dialog.test, "works"), (dialog.send, "stored 5 of 5")):
        button.click()
        until(button.isEnabled)
        assert answer in dialog.log.toPlainText()
    assert len(stored(folder, "by-dialog")) == 5
    qtbot.addWidget(again := PacsDialog(report_of(case)))
    assert (again.host.text(), again.port.value()) == (server.host, server.port)


@contextmanager
def archive_of_pictures(*statuses):
    """A server that takes no PDF, and answers each picture with the next of these."""
    answers = iter(statuses)
    entity = AE()
    entity.add_supported_context(VLEndoscopicImageStorage)
    handlers = [(evt.EVT_C_STORE, lambda _: next(answers))]
    server = entity.start_server((LOOPBACK, 0), block=False, evt_handlers=handlers)
    try:
        yield Server(LOOPBACK, server.server_address[1], "ARCHIVE")
    finally:
        server.shutdown()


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


def test_a_port_where_nothing_listens_gets_a_plain_message():
    with socket.socket() as ours:
        ours.bind((LOOPBACK, 0))
        with pytest.raises(VillusError, match="Nothing answers"):
            check_connection(Server(*ours.getsockname(), "ARCHIVE"))


@pytest.mark.parametrize("address", ["pacs", "A@pacs", "A@pacs:0", "A\\B@pacs:104", " @pacs:104"])
def test_an_address_is_checked_before_anything_is_contacted(address):
    with pytest.raises(VillusError):
        Server.parse(address)
