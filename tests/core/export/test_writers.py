import csv
import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import av
import pydicom
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pydicom.uid import EncapsulatedPDFStorage, VLEndoscopicImageStorage

from core.errors import VillusError
from core.export import writers
from core.export.dicom import dicom_objects
from core.pictures import decode_png
from core.report.anonymity import anonymised
from core.report.contents import Contents
from core.report.gather import gather
from core.report.signing import report_of
from core.review import Mark, Shape
from core.study import open_study
from tests.reports import blank_pdf, edited, finding, signed, with_hookworm
from tests.studies import index_in

PDF = b"%PDF-1.4 of odd length\n"


@pytest.fixture
def read(case):
    arrow = Mark(Shape.ARROW, (2, 60), (12, 50))
    ulcer = finding(65, note='=1+1, "deep"\n小肠', marks=(arrow,))
    return with_hookworm(edited(case, findings=(ulcer,)))


def written(writer, folder, case, *more):
    return list(writer(folder, report_of(case), *more))


def test_the_json_holds_the_whole_contents(read, tmp_path):
    writers.write_json(tmp_path / "review.json", gather(read))
    data = (tmp_path / "review.json").read_bytes()
    assert Contents.model_validate_json(data) == gather(read)
    assert json.loads(data)["patient"]["birth_date"] == "1961-03-04"


def test_the_documented_schema_is_the_one_that_is_written():
    documented = Path(__file__).parents[3] / "docs" / "review.schema.json"
    assert json.loads(documented.read_text()) == json.loads(writers.json_schema())


def test_the_csv_has_a_row_a_finding_and_no_formula(read, tmp_path):
    writers.write_findings_csv(tmp_path / "findings.csv", gather(read))
    with (tmp_path / "findings.csv").open(encoding="utf-8-sig", newline="") as file:
        ulcer, hookworm = csv.DictReader(file)
    assert (hookworm["type"], hookworm["worms"], hookworm["last_frame"]) == ("Hookworm", "3", "101")
    assert (ulcer["frame"], ulcer["time_s"], ulcer["transit_index"]) == ("66", "6500.0", "0.5")
    assert ulcer["note"] == '\'=1+1, "deep"\n小肠'


def test_each_still_is_the_frame_that_its_name_says(case, tmp_path):
    case = edited(case, findings=(finding(65, "../Ulcer"),))
    files = written(writers.write_stills, tmp_path / "out", case)
    assert {file.name: index_in(decode_png(file.read_bytes())) for file in files} == {
        "finding-001-frame-000066.png": 65,
        "landmark-gastric-frame-000011.png": 10,
        "landmark-duodenal-frame-000021.png": 20,
        "landmark-caecal-frame-000111.png": 110,
    }


def test_a_clip_runs_from_before_its_finding_to_after_it(case, tmp_path):
    case = edited(case, findings=(finding(3), finding(65), finding(119)))
    shown = []
    for clip in written(writers.write_clips, tmp_path / "out", case):
        with av.open(clip) as video:
            shown.append([index_in(f.to_ndarray(format="rgb24")) for f in video.decode(video=0)])
    assert shown == [list(range(14)), list(range(55, 76)), list(range(109, 120))]


def test_a_clip_has_its_header_first_so_that_it_plays_while_it_loads(case, tmp_path) -> None:
    [clip] = written(writers.write_clips, tmp_path / "out", edited(case, findings=(finding(65),)))
    assert clip.read_bytes().index(b"moov") < clip.read_bytes().index(b"mdat")


def test_a_failed_export_leaves_no_file_and_harms_no_earlier_one(read, tmp_path):
    folder = tmp_path / "out"
    folder.mkdir()
    earlier = folder / "finding-001-frame-000066.png"
    earlier.write_text("earlier")
    files = writers.write_stills(folder, report_of(read))
    assert next(files) == earlier
    read.study.path.unlink()
    with pytest.raises(VillusError):
        list(files)
    assert {file: file.read_text() for file in folder.iterdir()} == {earlier: "earlier"}


def test_dicom_objects_form_one_study(read, tmp_path):
    report, *images = map(pydicom.dcmread, written(writers.write_dicom, tmp_path / "o", read, PDF))
    assert report.SOPClassUID == EncapsulatedPDFStorage
    assert report.EncapsulatedDocument[: report.EncapsulatedDocumentLength] == PDF
    assert {image.SOPClassUID for image in images} == {VLEndoscopicImageStorage}
    assert {image.StudyInstanceUID for image in images} == {report.StudyInstanceUID}
    assert len({each.SOPInstanceUID for each in (report, *images)}) == 8
    assert (report.PatientName, report.PatientBirthDate) == ("Núñez^José", "19610304")
    assert index_in(images[-1].pixel_array) == 110


def test_an_unread_study_gives_its_pre_read_with_empty_patient_fields(case):
    report, *images = (dataset for _, dataset in dicom_objects(report_of(case), PDF))
    assert (report.PatientName, report.PatientID, report.StudyDate) == ("", "", "")
    assert "pre-read" in report.DocumentTitle
    assert len(images) == 6 and all("UNCONFIRMED" in image.ImageComments for image in images)


def test_uids_change_only_when_the_report_does(read):
    def uids(case):
        _, report = next(dicom_objects(report_of(case), PDF))
        return report.StudyInstanceUID, report.SOPInstanceUID

    changed = uids(edited(read, read.review, details={"conclusion": "Other words"}))
    assert uids(read) == uids(read)
    assert changed[0] == uids(read)[0] and changed[1] != uids(read)[1]


def test_looking_at_a_signed_study_again_makes_no_new_objects(read):
    kept = signed(edited(read, read.review, coverage=()), blank_pdf)
    later = kept.with_review(kept.review.with_viewed([7]))
    first, second = (
        [each.SOPInstanceUID for _, each in dicom_objects(report_of(case), PDF)]
        for case in (kept, later)
    )
    assert first == second


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such a name")
def test_a_file_name_that_is_not_text_does_not_stop_an_export(read, tmp_path):
    moved = open_study(read.study.path.rename(tmp_path / os.fsdecode(b"caf\xe9.mp4")))
    writers.write_json(tmp_path / "review.json", gather(replace(read, study=moved)))
    assert json.loads((tmp_path / "review.json").read_bytes())["study"]["name"] == "caf?.mp4"


@pytest.mark.parametrize("patient_id", ["1" * 65, "12\\34"])
def test_an_id_that_dicom_cannot_hold_is_refused_rather_than_altered(case, patient_id):
    case = edited(case, patient={"id": patient_id})
    with pytest.raises(VillusError, match="patient ID"):
        next(dicom_objects(report_of(case), PDF))


def assert_valid(file):
    checked = subprocess.run(["dciodvfy", file], capture_output=True, errors="replace")
    assert "Error" not in checked.stderr and checked.returncode == 0, checked.stderr


needs_dciodvfy = pytest.mark.skipif(not shutil.which("dciodvfy"), reason="needs dicom3tools")


@needs_dciodvfy
def test_dciodvfy_finds_no_error(case, read, tmp_path):
    for each in (report_of(case), report_of(signed(read, blank_pdf)), anonymised(report_of(read))):
        for file in list(writers.write_dicom(tmp_path / "out", each, PDF))[:2]:
            assert_valid(file)


@needs_dciodvfy
@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(st.sampled_from("aé王क्ष😀 ,^=\\\t\n\x00\"'<"), max_size=90))
def test_dciodvfy_finds_no_error_whatever_was_typed(case, tmp_path, typed):
    changes = {"patient": {"name": typed}, "letterhead": {"hospital": typed}}
    case = edited(case, findings=(finding(65, typed),), **changes)
    assert_valid(written(writers.write_dicom, tmp_path / "out", case, PDF)[1])
