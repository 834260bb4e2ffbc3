"""Real DICOM servers, started on this computer's loopback, and certificates for them."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from pydicom import Dataset
from pydicom.dataset import FileMetaDataset
from pydicom.uid import ExplicitVRLittleEndian, generate_uid
from pynetdicom import AE
from pynetdicom.sop_class import ModalityWorklistInformationFind

from core.hospital.server import Server, Tls

LOOPBACK = "127.0.0.1"
ORTHANC = shutil.which("Orthanc") or shutil.which("Orthanc", path="/usr/sbin")
WORKLIST_PLUGIN = Path("/usr/share/orthanc/plugins/libModalityWorklists.so")


def order(name, patient_id, accession, *, day="20260302", modality="ES", charset="ISO_IR 100"):
    """A worklist entry with every attribute that DCMTK requires."""
    entry, step = Dataset(), Dataset()
    entry.SpecificCharacterSet = charset
    entry.PatientName, entry.PatientID, entry.AccessionNumber = name, patient_id, accession
    entry.PatientBirthDate, entry.PatientSex = "19610304", "M"
    entry.StudyInstanceUID = generate_uid(entropy_srcs=[accession])
    entry.RequestedProcedureID = step.ScheduledProcedureStepID = "1"
    entry.RequestedProcedureDescription = "Capsule endoscopy" if modality == "ES" else "Abdomen"
    step.Modality, step.ScheduledStationAETitle = modality, "VILLUS"
    step.ScheduledProcedureStepStartDate, step.ScheduledProcedureStepStartTime = day, "080000"
    step.ScheduledProcedureStepDescription = "Ingestion"
    entry.ScheduledProcedureStepSequence = [step]
    return entry


ORDERS = (
    order("Núñez^José", "H-204817", "A1001"),
    order("Núñez^José", "H-204817", "A0950", day="20260210", modality="CT"),
    order("SMITH^JOHN^PAUL", "H-1", "A1002"),
    order("Smith^Jane", "H-12", "A1003", day="20260303"),
    order("O'Brien^Aoife", "H-2", "A1004", day="20260303"),
    order("王^小东", "H-3", "A1005", day="20260304", charset="ISO_IR 192"),
)


def _write_orders(folder):
    folder.mkdir(parents=True)
    (folder / "lockfile").touch()
    for entry in ORDERS:
        entry.file_meta = FileMetaDataset()
        entry.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
        entry.file_meta.MediaStorageSOPClassUID = ModalityWorklistInformationFind
        entry.file_meta.MediaStorageSOPInstanceUID = entry.StudyInstanceUID
        entry.save_as(folder / f"{entry.AccessionNumber}.wl", enforce_file_format=True)


def certificate(folder, name, *, address=LOOPBACK, issuer=None):
    """The files of a certificate and its key. One without an issuer can issue others."""
    if not shutil.which("openssl"):
        pytest.skip("needs openssl")
    files = folder / f"{name}.crt", folder / f"{name}.key"
    command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2"]
    command += ["-subj", f"/CN={name}", "-addext", f"subjectAltName=IP:{address}"]
    command += ["-out", files[0], "-keyout", files[1]]
    if issuer:
        command += ["-CA", issuer[0], "-CAkey", issuer[1]]
    subprocess.run(command, check=True, capture_output=True)
    return files


@contextmanager
def orthanc(folder, *, encrypted=False):
    """An archive and worklist that serves only VILLUS. It stores in ``folder / "files"``.

    An encrypted one asks for a certificate, and the server that is yielded has the right files.
    """
    if not (ORTHANC and WORKLIST_PLUGIN.exists()):
        pytest.skip("needs Debian's orthanc")
    _write_orders(folder / "orders")
    port, tls = _free_port(), None
    settings = {
        "StorageDirectory": str(folder / "files"),
        "IndexDirectory": str(folder),
        "HttpServerEnabled": False,
        "DefaultEncoding": "Utf8",
        "DicomAet": "ARCHIVE",
        "DicomPort": port,
        "DicomCheckCalledAet": True,
        "DicomAlwaysAllowStore": False,
        "DicomModalities": {"villus": ["VILLUS", LOOPBACK, port]},
        "Plugins": [str(WORKLIST_PLUGIN)],
        "Worklists": {"Enable": True, "Database": str(folder / "orders")},
    }
    if encrypted:
        issuer = certificate(folder, "hospital")
        own = certificate(folder, "archive", issuer=issuer)
        tls = Tls(issuer[0], *certificate(folder, "villus", issuer=issuer))
        settings |= {
            "DicomTlsEnabled": True,
            "DicomTlsCertificate": str(own[0]),
            "DicomTlsPrivateKey": str(own[1]),
            "DicomTlsTrustedCertificates": str(issuer[0]),
        }
    (folder / "orthanc.json").write_text(json.dumps(settings))
    with _serving([ORTHANC, folder / "orthanc.json"], folder, port):
        yield Server(LOOPBACK, port, "ARCHIVE", tls=tls)


@contextmanager
def dcmtk_worklist(folder):
    """Unlike Orthanc, it compares bytes: letter case and character set both count."""
    if not shutil.which("wlmscpfs"):
        pytest.skip("needs Debian's dcmtk")
    _write_orders(folder / "ORDERS")
    port = _free_port()
    options = ["--single-process", "--disable-host-lookup", "--keep-char-set", "-dfp", folder]
    with _serving(["wlmscpfs", *options, str(port)], folder, port):
        yield Server(LOOPBACK, port, "ORDERS")


@contextmanager
def scripted(sop_class, event, answer, ssl_context=None):
    """A server that answers as a test tells it to, for the faults that a real one will not have."""
    entity = AE()
    entity.add_supported_context(sop_class)
    server = entity.start_server(
        (LOOPBACK, 0), block=False, evt_handlers=[(event, answer)], ssl_context=ssl_context
    )
    try:
        yield Server(LOOPBACK, server.server_address[1], "ARCHIVE")
    finally:
        server.shutdown()


def fill(form, server):
    """Type a server into its form."""
    form.host.setText(server.host)
    form.port.setValue(server.port)
    form.title.setText(server.title)
    form.encrypted.setChecked(server.tls is not None)
    for name in ("authority", "certificate", "key"):
        getattr(form, name).line.setText(str(getattr(server.tls, name, None) or ""))


def _free_port():
    with socket.create_server((LOOPBACK, 0)) as free:
        return free.getsockname()[1]


@contextmanager
def _serving(command, folder, port):
    environment, log = _on_loopback_only(folder), folder / "server.log"
    listening, deadline = f"0100007F:{port:04X} 00000000:0000 0A", time.monotonic() + 60
    with (
        log.open("w") as output,
        subprocess.Popen(command, env=environment, stdout=output, stderr=output) as process,
    ):
        try:
            while listening not in Path("/proc/net/tcp").read_text():
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.02)
            yield
        finally:
            process.kill()


def _on_loopback_only(folder):
    """An environment in which a program that binds to every address gets only loopback."""
    if not (shutil.which("cc") and sys.platform == "linux"):
        pytest.skip("needs Linux and a C compiler, to keep the server on loopback")
    library, source = folder / "loopback.so", Path(__file__).with_name("loopback.c")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source, "-ldl"], check=True)
    environment = {**os.environ, "LD_PRELOAD": str(library)}
    trial = "import socket; s = socket.socket(); s.bind(('', 0)); print(s.getsockname()[0])"
    bound = subprocess.check_output([sys.executable, "-c", trial], env=environment, text=True)
    assert bound.strip() == LOOPBACK
    return environment
