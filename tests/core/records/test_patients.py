from datetime import date

import pytest

from core.records import (
    State,
    back_up,
    earlier_studies,
    import_review,
    open_by_id,
    open_record,
    patients,
    refile,
    worklist,
)
from core.review import Order, Patient, Refused, conflicts
from core.study import open_study
from tests.records import contents_of, enter, file_study, only_row, stored
from tests.reviews import NURSE, PHYSICIAN, capturing, fill, setting
from tests.studies import make_dicom

BORN = date(1970, 3, 4)
WRONG, RIGHT = Patient("Wrongname", "W-1234", date(1955, 5, 5)), Patient("Zoë Ng", "77", BORN)


def grouped(*people):
    for number, patient in enumerate(people):
        file_study(number, setting(patient=patient), signing=False)
    groups = patients(worklist())
    return sorted((sorted(int(r.card.id, 16) for r in g.rows), g.mismatched) for g in groups)


def test_one_id_joins_studies_however_the_name_was_typed_and_a_name_alone_never_does():
    same = RIGHT, Patient("NG,  Zoe\u0308", " 77"), Patient("", "77", BORN)
    others = Patient("Zoë Ng", "", BORN), Patient("Zoë Ng", "", BORN), Patient("Zoë Ng", "077")
    assert grouped(*same, *others) == [([0, 1, 2], False), ([3], False), ([4], False), ([5], False)]


@pytest.mark.parametrize(
    "other", [Patient("Zoë Li", "77", BORN), Patient("", "77", date(1971, 3, 4))]
)
def test_one_id_with_another_name_or_birth_date_is_pointed_out_and_kept_apart(other):
    assert grouped(RIGHT, other, RIGHT) == [([0, 2], True), ([1], True)]


def test_the_earlier_studies_are_the_same_patients_and_not_later_the_latest_first():
    for year, patient in (
        (2020, RIGHT),
        (2022, RIGHT),
        (2024, RIGHT),
        (2026, RIGHT),
        (2021, WRONG),
    ):
        file_study(year, setting(patient=patient, details={"study_date": date(year, 1, 1)}))
    rows = worklist()
    (card,) = (row.card for row in rows if row.card.study_date.year == 2024)
    assert [row.card.study_date.year for row in earlier_studies(card, rows)] == [2022, 2020]


def traces(*folders):
    files = {path: data for folder in folders for path, data in contents_of(folder).items()}
    words = b"Wrongname", b"W-1234", b"1955-05-05", b"ACC-9"
    return [path for path, data in files.items() if any(word in data for word in words)]


def test_a_wrong_patient_is_erased_everywhere_and_an_old_backup_does_not_bring_it_back(
    study, unit, home, tmp_path
):
    order = {"order": Order("W-1234", "ACC-9", "1.2.3"), "accession": "ACC-9"}
    enter(study, lambda review: setting(patient=WRONG, details=order)(fill(review)), reader=NURSE)
    before = stored(study)
    with open_by_id(only_row().card.id, PHYSICIAN, read_only=False) as record:
        back_up(record, tmp_path / "old.villus")
        refile(record, RIGHT)
        assert traces(unit) == []
        import_review(record, tmp_path / "old.villus")
    assert (only_row().card.patient, only_row().card.damage) == (RIGHT, "")
    assert traces(unit, home) == []
    after = stored(study)
    assert (after.findings, after.study_uid, conflicts(after)) == (before.findings, "", [])


def test_a_computer_that_has_the_study_open_meanwhile_loses_nothing(study, unit, sit_at, tmp_path):
    sit_at("nurse")
    with open_record(study, NURSE) as nurse:
        nurse.edit(setting(patient=WRONG))
        nurse.sync()
        sit_at("physician")
        with open_record(study, PHYSICIAN) as physician:
            refile(physician, RIGHT)
        sit_at("nurse")
        nurse.edit(capturing(3))
        nurse.sync()
        assert (nurse.review.patient, nurse.damage) == (RIGHT, "")
    assert (len(stored(study).findings), only_row().card.damage) == (1, "")
    assert traces(tmp_path) == []


def test_the_name_that_dicom_gave_is_struck_out_too(tmp_path, home):
    study = open_study(make_dicom(tmp_path / "a.dcm", PatientName="Wrongname", PatientID="W-1234"))
    with open_record(study, NURSE) as record:
        refile(record, RIGHT)
    assert enter(study).patient == only_row().card.patient == RIGHT
    assert traces(home) == []


def test_a_signed_study_is_refiled_by_amending_it_and_its_signed_version_stays(study):
    signature = enter(study, setting(patient=WRONG), signing=True).signature
    with open_record(study, NURSE) as record, pytest.raises(Refused, match="physician"):
        refile(record, RIGHT, "Wrong patient")
    with open_record(study, PHYSICIAN) as record:
        refile(record, RIGHT, "Wrong patient")
    with open_by_id(study.fingerprint) as record:
        assert record.signed_review(signature).patient == WRONG
    assert (only_row().card.patient, only_row().state) == (RIGHT, State.AMENDING)
