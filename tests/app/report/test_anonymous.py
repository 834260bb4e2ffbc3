"""A name is planted wherever one can be, and then looked for in all that is written."""

import base64
import io
import re
from dataclasses import fields, replace
from datetime import UTC, date, datetime

import av
import cv2
import numpy as np
import pydicom
import pytest
from PIL import Image
from pypdf import PdfReader

from core.analysis import Status
from core.export.dicom import dicom_objects
from core.export.exporting import Export, export
from core.labels import Label
from core.pictures import encode_png
from core.records import open_record
from core.report import Case
from core.report.anonymity import anonymised
from core.report.signing import report_of
from core.review import (
    Details,
    Landmarks,
    Letterhead,
    Order,
    Patient,
    Reader,
    Review,
    Verdict,
    decide,
)
from core.study import open_study
from tests.methods import ThresholdMethod, analysis_of
from tests.reports import finding, pages_of, print_pdf, signed, unread_case

NAME = "Zebedee"
STUDY_UID = "1.2.826.0.1.3680043.8.498.424242"
WHEN = datetime(2019, 7, 23, 9, tzinfo=UTC)
FRAMES, GASTRIC, OVERWRITTEN, CAECAL = 16, 6, 10, 13
INK = (0, 255, 255)
"""The colour of the lettering and of the logo, which nothing else in a picture has."""


def lettered(index):
    """Its green gives its index. All have a name in the corners, and one over the mucosa too."""
    picture = np.zeros((256, 256, 3), np.uint8)
    cv2.circle(picture, (128, 128), 115, (200, 40 + 8 * index, 60), -1)
    picture[:22] = picture[-22:] = picture[:, :22] = picture[:, -22:] = 0
    for corner in ((1, 15), (170, 252), *[(80, 90)] * (index == OVERWRITTEN)):
        cv2.putText(picture, NAME, corner, cv2.FONT_HERSHEY_SIMPLEX, 0.6, INK, 1, cv2.LINE_AA)
    return picture


@pytest.fixture
def planted(qapp, tmp_path):
    """A DICOM study, read and signed."""
    other = unread_case(tmp_path)
    with other.record:
        _, still = list(dicom_objects(report_of(other), b""))[1]
    still.PatientName, still.PatientID, still.AccessionNumber = NAME, NAME, NAME
    still.StudyInstanceUID, still.StudyDate = STUDY_UID, "20190723"
    (tmp_path / NAME).mkdir()
    for index in range(FRAMES):
        still.set_pixel_data(lettered(index), "RGB", 8)
        still.InstanceNumber = index + 1
        still.save_as(tmp_path / NAME / f"{NAME}{index}.dcm", enforce_file_format=True)
    study = open_study(tmp_path / NAME)

    typed = {field.name: NAME for field in fields(Details)} | {"study_date": WHEN.date()}
    typed["order"] = Order(NAME, NAME, STUDY_UID)
    review = Review(
        Patient(NAME, NAME, date(1961, 3, 4), "M"),
        Details(**typed),
        Letterhead(NAME, encode_png(np.full((40, 40, 3), INK, np.uint8))),
        landmarks=Landmarks(GASTRIC, None, CAECAL),
        findings=tuple(
            finding(i, NAME, note=NAME, facts=((NAME, NAME),)) for i in (2, 8, OVERWRITTEN, 15)
        ),
        reader=Reader(NAME),
    ).with_viewed(range(FRAMES))
    analysis = analysis_of(FRAMES, {Label.POLYP: {1: 0.9, 12: 0.9}})
    analysis.rows["outside"] = np.nan
    with open_record(study, review.reader) as record:
        case = Case(study, record, review, analysis, ThresholdMethod())
        confirmed = decide(review, case.events[-1:], Verdict.CONFIRMED, relabel=NAME)
        yield signed(case.with_review(confirmed))


def anonymous(case):
    return anonymised(report_of(case))


def everything_written(report, folder):
    """All text, with what is compressed unpacked; and all square pictures."""
    texts, pictures = [], []

    def open_pdf(data):
        pdf = PdfReader(io.BytesIO(data))
        texts.extend([*pages_of(data), str(pdf.metadata)])
        pictures.extend(image.image for page in pdf.pages for image in page.images)

    for kind in Export:
        path = folder / f"{kind.name}{kind.suffix * (not kind.is_folder)}"
        list(export(report, {kind: path}, print_pdf))
        for file in path.glob("*") if kind.is_folder else [path]:
            data = file.read_bytes()
            embedded = re.findall(rb"base64,([^\"]+)", data) if kind is Export.HTML else []
            pictures += [Image.open(io.BytesIO(base64.b64decode(each))) for each in embedded]
            bare = re.sub(rb"base64,[^\"]+", b"", data).replace(b"\0", b"")
            texts += [file.name, bare.decode("latin-1")]
            if kind is Export.PDF:
                open_pdf(data)
            elif kind is Export.STILLS:
                pictures.append(Image.open(file))
            elif kind is Export.CLIPS:
                with av.open(file) as video:
                    pictures += [frame.to_image() for frame in video.decode(video=0)]
            elif kind is Export.DICOM and "PixelData" in (dataset := pydicom.dcmread(file)):
                pictures.append(Image.fromarray(dataset.pixel_array))
            elif kind is Export.DICOM:
                open_pdf(dataset.EncapsulatedDocument[: dataset.EncapsulatedDocumentLength])
    square = [np.array(each.convert("RGB")) for each in pictures if each.width == each.height]
    return "\n".join(texts), square


def has_ink(picture):
    red, _, blue = picture.astype(int).transpose(2, 0, 1)
    return (blue - red > 60).any()


def frames_in(pictures):
    return {round((each[len(each) // 2, len(each) // 2, 1] - 40.0) / 8) for each in pictures}


def test_the_search_finds_all_that_was_planted_in_an_ordinary_export(planted, tmp_path):
    text, pictures = everything_written(report_of(planted), tmp_path / "out")
    assert all(secret in text for secret in secrets(planted))
    assert all(map(has_ink, pictures)) and 2 in frames_in(pictures)


def test_an_anonymous_export_holds_none_of_it(planted, tmp_path):
    text, pictures = everything_written(anonymous(planted), tmp_path / "out")
    assert [secret for secret in (*secrets(planted), str(tmp_path)) if secret in text] == []
    assert not any(map(has_ink, pictures))
    assert frames_in(pictures) == set(range(GASTRIC, CAECAL + 1)) - {OVERWRITTEN}


def secrets(case):
    signed = case.review.signature.time
    dates = ("1961-03-04", "4 Mar 1961", "19610304", "2019-07-23", "23 Jul 2019", "20190723")
    today = (f"{signed:%Y-%m-%d}", f"{signed:%Y%m%d}", f"{signed:%b %Y}", "CreationDate")
    return (NAME, STUDY_UID, case.study.fingerprint, *dates, *today)


def test_without_landmarks_only_what_the_model_puts_inside_the_body_is_written(planted, tmp_path):
    case = planted.with_review(Review(findings=(finding(3), finding(8))))
    text, pictures = everything_written(anonymous(case), tmp_path / "unknown")
    assert pictures == [] and "Picture withheld" in text
    case.analysis.rows["outside"][7:10] = 0
    _, pictures = everything_written(anonymous(replace(case)), tmp_path / "known")
    assert frames_in(pictures) == {7, 8, 9}


def test_a_frame_that_the_model_puts_outside_the_body_is_withheld_between_landmarks(planted):
    planted.analysis.rows["status"][8] = Status.OUTSIDE
    case = planted.with_review(replace(planted.review, signature=None, findings=(finding(8),)))
    assert anonymous(case).contents.findings[0].pictures[0].withheld


def test_of_two_cameras_on_a_screen_each_export_has_its_own_field_and_says_which(qapp, tmp_path):
    screen = np.full((300, 600, 3), INK, np.uint8)
    screen[20:276, 20:276], screen[20:276, 320:576] = lettered(1), lettered(7)
    (folder := tmp_path / "screens").mkdir()
    for index in range(3):
        Image.fromarray(screen).save(folder / f"{index}.png")
    review = Review(
        drawn_fields=((73, 73, 223, 223), (373, 73, 523, 223)),
        findings=(finding(1, camera=1),),
    )
    with open_record(open_study(folder)) as record:
        case = Case(record.study, record, review, analysis_of(3), ThresholdMethod())
        text, pictures = everything_written(anonymous(case), tmp_path / "out")
    assert frames_in(pictures) == {7} and not any(map(has_ink, pictures))
    for said in (
        "frame-000002-camera-2.png",
        "frame 2, camera 2",
        '"camera": 2',
        "confirmed,camera",
    ):
        assert said in text
