import threading
from dataclasses import replace
from datetime import date

import pytest
from pynetdicom import evt
from pynetdicom.sop_class import ModalityWorklistInformationFind, Verification

from core.errors import VillusError
from core.hospital import lookup
from core.hospital.lookup import check_worklist, find_orders
from core.hospital.search import Match, Search
from core.review import Order, Patient
from tests.hospital import ORDERS, dcmtk_worklist, order, orthanc, scripted


@pytest.fixture(scope="module", params=[orthanc, dcmtk_worklist])
def worklist(request, tmp_path_factory):
    with request.param(tmp_path_factory.mktemp("worklist")) as server:
        yield server


def answering(answers):
    return scripted(ModalityWorklistInformationFind, evt.EVT_C_FIND, answers)


def accessions(server, **parts):
    return [match.order.accession for match in find_orders(server, Search(**parts)).matches]


def test_an_order_comes_with_its_patient_and_study_uid(worklist):
    found = find_orders(worklist, Search(accession="A1001"))
    assert found.complete
    assert found.matches == (
        Match(
            Patient("Núñez, José", "H-204817", date(1961, 3, 4), "M"),
            Order("H-204817", "A1001", ORDERS[0].StudyInstanceUID),
            "Capsule endoscopy",
            "ES",
            date(2026, 3, 2),
        ),
    )


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ({"patient_id": "H-999"}, []),
        ({"patient_id": "H-1"}, ["A1002"]),
        ({"patient_id": "H-204817"}, ["A1001", "A0950"]),
        ({"patient_id": "H-204817", "modality": "es"}, ["A1001"]),
        ({"patient_id": "H-204817", "name": "jose nunez"}, ["A1001", "A0950"]),
        ({"patient_id": "H-204817", "name": "Smith"}, []),
        ({"scheduled": date(2026, 3, 3)}, ["A1004", "A1003"]),
        ({"name": "smith"}, ["A1003", "A1002"]),
        ({"name": "John Smith"}, ["A1002"]),
        ({"name": "núñez, josé"}, ["A1001", "A0950"]),
        ({"name": "Nu\u0301n\u0303ez"}, ["A1001", "A0950"]),
        ({"name": "o’brien"}, ["A1004"]),
        ({"name": "王"}, ["A1005"]),
    ],
    ids=str,
)
def test_a_search_finds_just_the_orders_that_fit(worklist, parts, expected):
    assert accessions(worklist, **parts) == expected


@pytest.mark.parametrize("name", ["*", "Sm*", "Sm?th", "Smith\\O'Brien"])
def test_a_typed_name_stays_text(worklist, name):
    assert accessions(worklist, name=name) == []


@pytest.mark.parametrize("text", ["*", "H-?", "H-1\\H-12"])
def test_a_number_that_would_widen_the_query_is_refused(text):
    for part in ("patient_id", "accession"):
        with pytest.raises(VillusError, match="Type it whole"):
            Search(**{part: text})


def test_the_test_passes_only_under_the_right_title(worklist):
    check_worklist(worklist)
    with pytest.raises(VillusError, match="refused the connection"):
        check_worklist(replace(worklist, title="OTHER"))


def test_a_stranger_is_refused_and_not_told_that_there_is_no_order(tmp_path):
    with orthanc(tmp_path) as server, pytest.raises(VillusError, match="allow STRANGER"):
        accessions(replace(server, own_title="STRANGER"), accession="A1001")


@pytest.mark.parametrize(
    "parts", [{}, {"name": " ,^"}, {"modality": "ES"}, {"accession": "1" * 17}]
)
def test_an_empty_or_impossible_search_is_never_sent(parts):
    with pytest.raises(VillusError):
        Search(**parts)


def test_a_server_that_ignores_the_query_brings_no_other_patient():
    with answering(lambda _: ((0xFF00, each) for each in ORDERS)) as server:
        assert accessions(server, accession="A1003") == ["A1003"]


def test_too_many_orders_are_cut_off_and_that_is_said():
    many = ((0xFF00, order("Doe^J", f"P{n}", f"A{n}")) for n in range(100_000))
    with answering(lambda _: many) as server:
        found = find_orders(server, Search(name="Doe"))
    assert (len(found.matches), found.complete) == (lookup.MOST_ANSWERS, False)


def test_a_failure_after_some_orders_is_no_result():
    with (
        answering(lambda _: iter([(0xFF00, ORDERS[0]), (0xA700, None)])) as server,
        pytest.raises(VillusError, match=r"refused the search.*resources \(status A700\)"),
    ):
        accessions(server, patient_id="H-204817")


def test_a_server_that_keeps_silent_is_given_up(monkeypatch):
    monkeypatch.setattr(lookup, "ANSWER_SECONDS", 0.2)
    over = threading.Event()

    def hang(_):
        over.wait(30)
        yield from ()

    with answering(hang) as server:
        with pytest.raises(VillusError, match=r"no answer in 0\.2 seconds"):
            accessions(server, patient_id="H-1")
        over.set()


def test_an_archive_without_a_worklist_is_named_as_such():
    with (
        scripted(Verification, evt.EVT_C_ECHO, lambda _: 0) as server,
        pytest.raises(VillusError, match="has no worklist"),
    ):
        check_worklist(server)


@pytest.mark.filterwarnings("ignore:Invalid value")
def test_malformed_parts_of_an_order_are_left_empty():
    entry = order("Doe^J", "P1", "A1")
    entry.PatientBirthDate, entry.PatientSex, entry.StudyInstanceUID = "19611399", "U", "1.02"
    del entry.ScheduledProcedureStepSequence
    with answering(lambda _: iter([(0xFF00, entry)])) as server:
        (match,) = find_orders(server, Search(patient_id="P1")).matches
    assert match == Match(Patient("Doe, J", "P1"), Order("P1", "A1", ""), "Capsule endoscopy")
