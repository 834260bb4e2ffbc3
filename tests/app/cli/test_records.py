import csv
from datetime import date

from core.home import study_folder
from core.review import Landmarks, Patient
from core.study import Timing
from tests.records import file_study
from tests.reviews import capturing, fill, setting

READ = (
    setting(
        patient=Patient("=1+1", "H-77", date(1970, 3, 4), "F"),
        details={"study_date": date(2025, 5, 6), "indication": "Anaemia, per Dr 李"},
        timing=Timing(rate=0.1),
        landmarks=Landmarks(6, 60, 960),
        scores={"cleanliness": (3, 2, None)},
    ),
    capturing(100),
    capturing(200, "ulcer"),
    capturing(300, "Zoë’s clip"),
    lambda review: review.with_viewed(range(50), seconds=90),
)


def table(villus, path, *options):
    assert villus("records", "table", "-o", path, *options).status == 0
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_table_has_a_row_a_study_and_leaves_empty_what_is_not_known(villus, tmp_path):
    assert table(villus, tmp_path / "t.csv") == []
    id = file_study(1, *READ)[:12]
    file_study(2, signing=False)
    read, unread = sorted(table(villus, tmp_path / "t.csv"), key=lambda row: row["id"])
    expected = {"id": id, "patient_id": "H-77", "patient_name": "'=1+1", "state": "signed"}
    expected |= {"indication": "Iron-deficiency anaemia", "physician": "Dr Bo"}
    expected |= {"gastric_transit_min": "9.0", "small_bowel_transit_min": "150.0"}
    expected |= {"caecum_reached": "yes", "cleanliness_2": "2", "adequately_clean": ""}
    expected |= {"findings": "3", "ulcer": "2", "polyp": "0", "other_findings": "1"}
    expected |= {"lewis": "", "reading_min": "1.5", "study_date": "2025-05-06"}
    assert expected.items() <= read.items()
    assert (unread["findings"], unread["caecum_reached"], unread["state"]) == ("", "", "waiting")


def test_the_anonymous_table_has_no_name_id_date_path_or_typed_text(villus, tmp_path):
    fingerprint = file_study(1, *READ)
    (row,) = table(villus, tmp_path / "t.csv", "--anonymous")
    said = " ".join(row.values())
    for word in ("1+1", "H-77", "1970", "202", "李", "Bo", "Zoë", "study 1", fingerprint[:12]):
        assert word not in said
    assert (row["findings"], row["indication"]) == ("3", "Iron-deficiency anaemia")


def test_a_unit_is_backed_up_and_restored_onto_an_empty_computer(villus, tmp_path, monkeypatch):
    file_study(1, *READ)
    listed, backup = villus("records", "list").out, tmp_path / "unit.zip"
    assert "verified" in villus("records", "backup-unit", "-o", backup).out
    monkeypatch.setenv("VILLUS_HOME", str(tmp_path / "empty"))
    assert villus("records", "restore-unit", tmp_path / "missing.zip").status == 1
    assert villus("records", "restore-unit", backup).status == 0
    assert villus("records", "list").out == listed


def test_a_damaged_review_is_listed_as_such_until_it_is_repaired(villus, tmp_path):
    fingerprint = file_study(1, fill, signing=False)
    (study_folder(fingerprint) / "journal" / "copy.jsonl").touch()
    listed = villus("records", "list")
    assert "\tdamaged\t" in listed.out and f"records repair {fingerprint[:12]}" in listed.err
    for command in (("backup", fingerprint[:12]), ("backup-unit",)):
        assert villus("records", *command, "-o", tmp_path / "a.zip").status == 1
    assert villus("records", "repair", fingerprint[:12]).status == 0
    assert "\tin review\t" in villus("records", "list").out


def test_a_backup_alone_brings_a_review_to_a_computer_that_never_had_the_study(
    villus, tmp_path, monkeypatch
):
    id = file_study(7, capturing(3))[:12]
    assert villus("records", "backup", id, "-o", tmp_path / "saved.villus").status == 0
    monkeypatch.setenv("VILLUS_HOME", str(tmp_path / "empty"))
    assert villus("records", "import", tmp_path / "saved.villus").status == 0
    assert villus("records", "list").out.startswith(f"{id}\tsigned")
    assert villus("report", id, "-o", tmp_path / "signed.pdf").status == 0
    assert (tmp_path / "signed.pdf").read_bytes() == b"%PDF first"
