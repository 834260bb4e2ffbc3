import socket
import ssl
from dataclasses import replace

import pytest
from pynetdicom import evt
from pynetdicom.sop_class import Verification

from core.errors import VillusError
from core.hospital.association import check_connection
from core.hospital.lookup import find_orders
from core.hospital.search import Search
from core.hospital.server import Server, Tls
from tests.hospital import LOOPBACK, certificate, orthanc, scripted


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("encrypted")


@pytest.fixture(scope="module")
def server(folder):
    with orthanc(folder, encrypted=True) as server:
        yield server


def with_files(server, **files):
    return replace(server, tls=replace(server.tls, **files))


def test_an_order_is_looked_up_over_tls(server):
    (match,) = find_orders(server, Search(accession="A1001")).matches
    assert match.patient.name == "Núñez, José"


def test_the_files_may_come_in_the_forms_that_administrators_hand_out(server, folder, tmp_path):
    binary, both = tmp_path / "hospital.cer", tmp_path / "both.pem"
    binary.write_bytes(ssl.PEM_cert_to_DER_cert(server.tls.authority.read_text()))
    both.write_text(server.tls.certificate.read_text() + server.tls.key.read_text())
    for files in (
        {"authority": binary},
        {"authority": folder / "archive.crt"},
        {"certificate": both, "key": None},
    ):
        assert find_orders(with_files(server, **files), Search(accession="A1001")).matches


def test_a_certificate_from_an_unknown_issuer_is_refused(server, tmp_path):
    for authority in (None, certificate(tmp_path, "other")[0]):
        with pytest.raises(VillusError, match="is not trusted"):
            check_connection(with_files(server, authority=authority))


def test_a_trusted_certificate_for_another_address_is_refused(tmp_path):
    files, echoes = certificate(tmp_path, "other", address="127.0.0.2"), []
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*files)
    with (
        scripted(Verification, evt.EVT_C_ECHO, echoes.append, context) as plain,
        pytest.raises(VillusError, match="is for another address"),
    ):
        check_connection(replace(plain, tls=Tls(files[0])))
    assert not echoes


def test_a_server_that_wants_a_certificate_or_tls_gets_that_named(server):
    with pytest.raises(VillusError, match="a certificate from Villus"):
        check_connection(with_files(server, certificate=None, key=None))
    with pytest.raises(VillusError, match="needs TLS"):
        check_connection(replace(server, tls=None))


def test_villus_never_falls_back_to_plain_text(tmp_path, monkeypatch):
    monkeypatch.setattr("core.hospital.association.CONNECT_SECONDS", 1)
    with orthanc(tmp_path) as plain, pytest.raises(VillusError, match="did not agree to encrypt"):
        check_connection(replace(plain, tls=Tls()))


def test_a_wrong_file_is_named(server, folder, tmp_path):
    for files, words in (
        ({"authority": tmp_path / "gone.pem"}, "Cannot read .*gone.pem"),
        ({"authority": folder / "orthanc.json"}, "orthanc.json is not a certificate"),
        ({"authority": server.tls.key}, "villus.key is not a certificate"),
        ({"key": folder / "archive.key"}, "belong together"),
    ):
        with pytest.raises(VillusError, match=words):
            check_connection(with_files(server, **files))


@pytest.mark.parametrize("tls", [None, Tls()])
def test_a_port_where_nothing_listens_gets_a_plain_message(tls):
    with socket.socket() as ours:
        ours.bind((LOOPBACK, 0))
        with pytest.raises(VillusError, match="Nothing answers"):
            check_connection(Server(*ours.getsockname(), "ARCHIVE", tls=tls))


@pytest.mark.parametrize(
    "address", ["pacs", "A@pacs", "A@pacs:0", "A\\B@pacs:104", " @pacs:104", "A@my pacs:104"]
)
def test_an_address_is_checked_before_anything_is_contacted(address):
    with pytest.raises(VillusError):
        Server.parse(address)
