"""Which files of a disc or a folder are the study, in what order, and when they were taken."""

import shutil

import pytest
from pydicom import Dataset

from core.errors import VillusError
from core.study import find_studies, open_study, study_clock
from tests.studies import indices_in, make_dicom, make_directory, make_stills, make_video


@pytest.fixture
def disc(tmp_path):
    for index in range(3):
        make_dicom(tmp_path / "P1" / f"IM{index}", first=index, PatientID="A")
    make_dicom(tmp_path / "VIEWER" / "SAMPLE.DCM", 9, StudyInstanceUID="1.9", PatientID="DEMO")
    make_stills(tmp_path / "VIEWER", 12, size=128)
    make_video(tmp_path / "WELCOME.AVI", 3)
    return make_directory(tmp_path, [f"P1/IM{index}" for index in range(3)])


def test_a_disc_is_what_its_dicomdir_lists(disc):
    assert find_studies(disc) == [disc]
    assert indices_in(open_study(disc)) == indices_in(open_study(disc / "DICOMDIR")) == [0, 1, 2]


def test_a_disc_may_be_mounted_in_lower_case(disc):
    for path in sorted(disc.rglob("*"), reverse=True):
        path.rename(path.with_name(path.name.lower()))
    assert indices_in(open_study(disc)) == [0, 1, 2]


def test_a_listed_file_that_is_missing_is_reported_and_a_blank_one_keeps_its_number(disc):
    (disc / "P1" / "IM1").write_bytes(bytes(500))
    assert indices_in(open_study(disc)) == [0, None, 2]
    (disc / "P1" / "IM1").unlink()
    assert open_study(disc).missing_frames == 1


def test_files_of_the_same_study_count_though_they_are_not_listed_but_copies_do_not(disc):
    make_dicom(disc / "P1" / "IM3", first=3, PatientID="A")
    shutil.copytree(disc / "P1", disc / "BACKUP")
    make_dicom(disc / "EXPORT" / "1.dcm", first=9, PatientID="A", Manufacturer="Villus")
    assert indices_in(open_study(disc)) == [0, 1, 2, 3]


def test_sub_folders_are_searched_without_a_dicomdir_and_a_logo_is_not_the_study(disc):
    for name in ("DICOMDIR", "WELCOME.AVI", "VIEWER/SAMPLE.DCM"):
        (disc / name).unlink()
    make_stills(disc, 1, first=50)
    assert indices_in(open_study(disc)) == [0, 1, 2]


def test_each_patient_of_a_disc_is_a_study(tmp_path):
    names = [f"{patient}/S1/IM{index}" for patient in "AB" for index in range(2)]
    for name in names:
        make_dicom(tmp_path / name, PatientID=name[0])
    make_directory(tmp_path, names)
    assert find_studies(tmp_path) == [tmp_path / "A" / "S1", tmp_path / "B" / "S1"]
    with pytest.raises(VillusError, match="never joined"):
        open_study(tmp_path, join=True)


@pytest.mark.parametrize(
    ("other", "same"),
    [
        ({"PatientName": "ROE^JANE^M^^"}, True),
        ({"PatientName": "", "PatientBirthDate": ""}, True),
        ({"PatientName": "Roe^Richard"}, False),
        ({"PatientBirthDate": "19700102"}, False),
        ({"IssuerOfPatientID": "Another hospital"}, False),
    ],
)
def test_two_patients_are_never_one_study_though_they_share_an_id(other, same, tmp_path):
    jane = {"PatientName": "Roe^Jane", "PatientBirthDate": "19700101", "IssuerOfPatientID": "Ours"}
    make_dicom(tmp_path / "1.dcm", PatientID="7", **jane | other)
    make_dicom(tmp_path / "2.dcm", PatientID="7", first=1, **jane)
    if same:
        assert open_study(tmp_path).patient.name.lower().startswith("roe^jane")
    else:
        with pytest.raises(VillusError, match="never joined"):
            open_study(tmp_path)


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ({"SeriesTime": "0900", "SeriesNumber": 2}, {"SeriesTime": "1000", "SeriesNumber": 1}),
        ({"ContentTime": "090000", "SeriesTime": "13"}, {"ContentTime": "10", "SeriesTime": "12"}),
        ({"ContentTime": "230000"}, {"ContentTime": "003000"}),
        ({"SeriesNumber": 1, "ContentTime": "10"}, {"SeriesNumber": 2}),
        (
            {"AcquisitionDateTime": "20250301100000", "TimezoneOffsetFromUTC": "+0200"},
            {"AcquisitionDateTime": "20250301090000+0000"},
        ),
    ],
    ids=["series time", "own time", "midnight", "number", "time zone"],
)
def test_series_go_by_time_and_are_not_interleaved(earlier, later, tmp_path):
    for name, first, attributes in (("a", 2, later), ("b", 0, earlier)):
        shared = {"SeriesInstanceUID": f"1.2.{first}", "StudyTime": "0800", **attributes}
        for number in (0, 1):
            path = tmp_path / f"{name}{number}.dcm"
            make_dicom(path, first=first + number, InstanceNumber=number + 1, **shared)
    assert indices_in(open_study(tmp_path)) == [0, 1, 2, 3]


def test_frame_increment_pointer_says_which_times_count(tmp_path):
    cine = {"FrameTime": 500, "FrameTimeVector": [0, 100, 100], "FrameIncrementPointer": 0x181063}
    assert study_clock(open_study(make_dicom(tmp_path / "a.dcm", 3, **cine))).duration == 1


def test_an_enhanced_object_times_each_frame(tmp_path):
    frames = [Dataset() for _ in range(3)]
    for frame, seconds in zip(frames, ("00", "00.5", "04"), strict=True):
        frame.FrameContentSequence = [Dataset()]
        frame.FrameContentSequence[0].FrameAcquisitionDateTime = f"202503010900{seconds}"
    study = open_study(make_dicom(tmp_path / "a.dcm", 3, PerFrameFunctionalGroupsSequence=frames))
    assert study_clock(study).seconds.tolist() == [0, 0.5, 4]
