from datetime import date

import numpy as np
import pytest
from pydicom import Dataset, FileMetaDataset, uid

from core.errors import VillusError
from core.study import DicomPatient, Timing, find_studies, open_study, study_clock
from tests.studies import indices_in, make_dicom, numbered_picture


@pytest.mark.parametrize(
    ("encoding", "fragments"),
    [
        *[
            (name, 1)
            for name in ("raw", "implicit", "deflate", "rle", "jpeg", "jpeg2000", "h264", "mpeg2")
        ],
        ("jpeg", 3),
        ("h264", 4),
    ],
)
def test_every_frame_of_a_multi_frame_file_is_reached(encoding, fragments, tmp_path):
    study = open_study(make_dicom(tmp_path / "IM1", 14, encoding=encoding, fragments=fragments))
    assert indices_in(study) == list(range(14))
    assert indices_in(study, [13, 2, 11, 0]) == [13, 2, 11, 0]
    with study.reader() as reader:
        error = reader.read(0).pixels.astype(int) - numbered_picture(0)
    assert np.abs(error[8:14, 24:40]).mean() < 10


def test_twelve_bit_grey_is_scaled_and_inverted_grey_turned_round(tmp_path):
    grey = [np.full((8, 8), 1600, np.uint16)]
    for colours, expected in (("MONOCHROME2", 100), ("MONOCHROME1", 155)):
        path = make_dicom(
            tmp_path / "a.dcm", grey, BitsStored=12, HighBit=11, PhotometricInterpretation=colours
        )
        assert (open_study(path).reader().read(0).pixels == [expected] * 3).all()


def test_the_patient_comes_from_the_file(tmp_path):
    path = make_dicom(
        tmp_path / "a.dcm",
        PatientName="山田^太郎",
        PatientID="A7",
        PatientBirthDate="19600229",
        PatientSex="M",
        StudyDate="20250301",
        AccessionNumber="99",
    )
    assert open_study(path).patient == DicomPatient(
        "山田^太郎", "A7", date(1960, 2, 29), "M", date(2025, 3, 1), "1.2.3.4", "99"
    )


def test_single_frames_go_by_instance_number_and_are_timed_across_midnight(tmp_path):
    moments = ["20250301235959", "20250301235959.5", "20250302000003"]
    for index, name in enumerate(["c", "a.dcm", "1.2.840.7"]):
        make_dicom(tmp_path / name, first=index, AcquisitionDateTime=moments[index])
    report = Dataset()
    report.SOPClassUID, report.SOPInstanceUID = uid.EncapsulatedPDFStorage, "1.2"
    report.file_meta = FileMetaDataset()
    report.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    report.save_as(tmp_path / "report.dcm", enforce_file_format=True)

    study = open_study(tmp_path)

    assert find_studies(tmp_path) == [tmp_path]
    assert indices_in(study) == [0, 1, 2]
    assert study.file_name(0) == "c"
    assert study_clock(study).seconds.tolist() == [0, 0.5, 4]


def test_a_disc_is_read_through_its_folders(tmp_path):
    for index in range(3):
        make_dicom(tmp_path / "DICOM" / "S1" / f"I{index}", first=index)
    (tmp_path / "DICOMDIR").touch()
    assert indices_in(open_study(tmp_path)) == [0, 1, 2]


def test_a_damaged_file_in_a_folder_keeps_its_number(tmp_path):
    paths = [make_dicom(tmp_path / f"{index}.dcm", first=index) for index in range(5)]
    paths[1].write_bytes(paths[1].read_bytes()[:200])
    paths[3].write_bytes(paths[3].read_bytes()[:-100])
    assert indices_in(open_study(tmp_path)) == [0, None, 2, None, 4]


@pytest.mark.parametrize("join", [False, True])
@pytest.mark.parametrize("other", [{"StudyInstanceUID": "1.2.3.5"}, {"PatientID": "B"}])
def test_different_studies_are_never_joined(other, join, tmp_path):
    paths = [make_dicom(tmp_path / "a.dcm", 3), make_dicom(tmp_path / "b.dcm", 3, **other)]
    with pytest.raises(VillusError, match="different studies"):
        open_study(tmp_path, join=join)
    assert find_studies(tmp_path) == paths


@pytest.mark.parametrize(
    ("cine", "seconds"),
    [({"FrameTime": 500}, [0, 0.5, 1]), ({"FrameTimeVector": [0, 167, 500]}, [0, 0.167, 0.667])],
)
@pytest.mark.parametrize("encoding", ["raw", "h264"])
def test_time_comes_from_the_cine_module(cine, seconds, encoding, tmp_path):
    clock = study_clock(open_study(make_dicom(tmp_path / "a.dcm", 3, encoding=encoding, **cine)))
    assert clock.seconds.tolist() == pytest.approx(seconds)
    assert "DICOM" in clock.source


def test_a_players_rate_in_dicom_is_not_study_time_unless_the_user_says_so(tmp_path):
    study = open_study(make_dicom(tmp_path / "a.dcm", 3, FrameTime=40))
    assert not study_clock(study).known
    assert study_clock(study, Timing(file_timestamps=True)).duration == pytest.approx(0.08)


def test_clips_of_one_study_are_timed_each_from_its_own_start(tmp_path):
    for first, clock in ((0, "080000"), (2, "090000"), (4, "")):
        make_dicom(tmp_path / f"{first}.dcm", 2, first=first, FrameTime=500, ContentTime=clock)
    study = open_study(tmp_path)
    assert study.clip_starts == (0, 2, 4)
    np.testing.assert_equal(study_clock(study).seconds, [0, 0.5, 3600, 3600.5, np.nan, np.nan])


@pytest.mark.parametrize(
    ("attributes", "words"),
    [({"Rows": 4097}, "4,096 pixels"), ({"NumberOfFrames": 1_000_001}, "1,000,000 frames")],
)
def test_a_header_past_the_limits_is_refused(attributes, words, tmp_path):
    with pytest.raises(VillusError, match=words):
        open_study(make_dicom(tmp_path / "a.dcm", 2, **attributes))


def test_a_compression_that_cannot_be_read_is_named_as_the_cause(tmp_path):
    path = make_dicom(tmp_path / "a.dcm", encoding="jpeg")
    lossless = path.read_bytes().replace(uid.JPEGBaseline8Bit.encode(), b"1.2.840.10008.1.2.4.99")
    path.write_bytes(lossless)
    with pytest.raises(VillusError, match="Export it uncompressed"):
        open_study(path)
