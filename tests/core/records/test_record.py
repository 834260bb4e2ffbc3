import os
import shutil
from dataclasses import fields

import numpy as np
import pytest

from core.analysis import analyse
from core.errors import VillusError
from core.methods import load_method
from core.records import (
    PDF,
    State,
    delete_records,
    find_record,
    open_by_id,
    open_listed,
    open_record,
    signed_examples,
    worklist,
)
from core.review import Landmarks, Patient, Refused, Review, conflicts
from core.study import Clock, Timing, open_study
from tests.methods import ThresholdMethod
from tests.records import DOCUMENTS, contents_of, enter, only_row, sign, stored
from tests.reviews import NURSE, PHYSICIAN, TRAINEE, capturing, fill, setting
from tests.studies import index_in, make_dicom, make_stills, make_video, numbered_picture


def test_everything_in_a_review_comes_back_and_stays_signed(study):
    enter(study, fill, lambda review: review.handed_over("Look"), reader=NURSE)
    enter(study, setting(position=3, urgent=True, retained=False), signing=True)
    review = enter(study, lambda review: review.amended("Why"), signing=True)
    compared = [each.name for each in fields(Review) if each.compare]
    assert [name for name in compared if getattr(review, name) == getattr(Review(), name)] == []
    assert stored(study) == review
    assert (review.signature.version, review.signature.reason) == (2, "Why")


@pytest.mark.parametrize(
    "edit",
    [
        setting(patient={"sex": "unknown"}),
        setting(patient={"name": "\ud800"}),
        setting(landmarks={"caecal": 30}),
        capturing(-1),
    ],
)
def test_a_value_that_could_not_be_read_again_is_not_written(study, edit):
    with pytest.raises(Refused, match="cannot be stored"):
        enter(study, edit)
    assert stored(study) == Review()
    assert not only_row().card.damage


def test_a_moved_study_keeps_its_review_and_another_of_its_name_never_gets_it(tmp_path):
    study = open_study(make_video(tmp_path / "a.mp4", 30))
    review = enter(study, fill)
    moved = shutil.move(study.path, tmp_path / "renamed.mp4")
    make_video(study.path, [numbered_picture(index) for index in (*range(29), 99)])
    with pytest.raises(VillusError, match="another study"):
        open_listed(study.fingerprint)
    assert stored(open_listed(study.fingerprint, moved)) == review
    assert stored(open_study(study.path)) == Review()


def test_a_new_review_begins_with_the_patient_that_dicom_names(tmp_path):
    said = {"PatientName": "Ng^Zoë^Li", "PatientID": "77", "PatientSex": "F"}
    study = open_study(make_dicom(tmp_path / "a.dcm", **said))
    for _ in range(2):
        assert (
            stored(study).patient
            == only_row().card.patient
            == Patient("Ng, Zoë Li", "77", None, "F")
        )
    enter(study, setting(patient={"id": ""}))
    assert stored(study).patient == Patient("Ng, Zoë Li", "", None, "F")
    assert not conflicts(stored(study))


def test_with_the_study_gone_its_id_gives_the_review_pictures_and_signed_report(tmp_path):
    study = open_study(make_video(tmp_path / "a.mp4", 30))
    review = enter(study, fill, signing=True)
    study.path.unlink()
    with open_by_id(only_row().card.id.upper(), PHYSICIAN) as record:
        assert (record.review, record.facts.name) == (review, "a.mp4")
        assert [index_in(record.picture(at)) for at in sorted(review.pictures)] == [1, 4, 6, 10, 28]
        assert record.picture(2) is None
        assert record.signed_file(review.signature, PDF) == DOCUMENTS[PDF]
        with pytest.raises(Refused, match="viewing only"):
            record.edit(setting(position=1))
    assert find_record("0" * 12) is find_record("../studies") is None


def test_times_that_only_the_studys_files_give_are_kept_for_when_they_are_gone(tmp_path):
    study = open_study(make_video(tmp_path / "a.mp4", 30, rate=2))
    enter(study, setting(timing=Timing(file_timestamps=True), landmarks=Landmarks(1, 5, 25)))
    assert only_row().card.summary.small_bowel_seconds == 10
    with open_record(study) as record:
        record.edit(setting(timing=Timing()))
        assert not record.clock().known
        burnt_in = Clock(np.arange(30.0) ** 2, "the clock on the frames")
        record.keep_clock(burnt_in)
        sign(record)
    study.path.unlink()
    with open_by_id(study.fingerprint) as record:
        assert (record.clock().at(3), record.clock().source) == (9, burnt_in.source)
    assert only_row().card.summary.small_bowel_seconds == 600


def test_a_signed_version_outlasts_a_new_analysis_the_slider_and_the_next_version(study):
    first = enter(study, fill, signing=True)
    list(analyse(study, ThresholdMethod(version="retrained"), force=True))
    with open_record(study, PHYSICIAN) as record:
        as_signed = record.signed_review(first.signature)
        record.edit(setting(sensitivity=-1.0))
        assert record.review.signature == first.signature
        record.edit(lambda review: capturing(2)(review.amended("One more")))
        second = sign(record, {PDF: b"%PDF second"})
        assert record.signed_review(first.signature) == as_signed
        assert as_signed.findings == first.findings != record.review.findings
        assert record.signed_file(first.signature, PDF) == DOCUMENTS[PDF]
        assert record.signed_file(second, PDF) == b"%PDF second"


def test_an_edit_does_not_replace_what_arrived_after_the_reader_last_looked(study):
    with open_record(study, NURSE) as one, open_record(study, PHYSICIAN) as other:
        on_screen = other.review
        one.edit(setting(details={"conclusion": "Normal"}))
        assert other.sync() and not other.sync()
        other.edit(setting(details={"conclusion": "Ulcer"}), on_screen=on_screen)
    (conflict,) = conflicts(stored(study))
    assert {side.text for side in conflict.sides} == {"Normal", "Ulcer"}


@pytest.mark.skipif(os.name != "posix", reason="Windows keeps a user's folders private itself")
def test_records_are_readable_by_their_owner_alone(study, home):
    enter(study, fill, signing=True)
    worklist()
    modes = {path.name: path.stat().st_mode & 0o077 for path in home.rglob("*")}
    assert len(modes) > 10
    assert not any(modes.values()), modes


def test_the_worklist_follows_a_study_from_waiting_to_signed(study):
    def state_after(*edits, **options):
        enter(study, *edits, **options)
        return only_row().state

    opened = setting(patient=Patient("Zoë Ng", "77")), lambda review: review.with_viewed([0])
    assert state_after(*opened, reader=NURSE) is State.WAITING
    list(analyse(study, ThresholdMethod(load_method().version)))
    assert state_after(capturing(3), reader=TRAINEE) is State.READY
    assert state_after(lambda review: review.with_viewed([1]), reader=NURSE) is State.IN_REVIEW
    assert state_after(lambda review: review.handed_over(), reader=NURSE) is State.PRE_READ
    assert state_after(lambda review: review.with_viewed([1])) is State.IN_REVIEW
    assert only_row().days_waiting == 0
    assert state_after(signing=True) is State.SIGNED
    row = only_row()
    assert row.matches("ZOË signed") and not row.matches("zoë 78")
    assert (set(row.card.readers), row.days_waiting) == ({"Ann", "Dr Bo"}, None)
    assert state_after(lambda review: review.amended("Why")) is State.AMENDING


def test_deleting_leaves_nothing_of_the_records_and_all_of_the_study(study, home):
    with open_record(study) as record:
        record.edit(fill)
        worklist()
        with pytest.raises(VillusError, match="open in another window"):
            delete_records(study.fingerprint)
    delete_records(study.fingerprint)
    assert worklist() == []
    assert set(contents_of(home).values()) <= {b"{}"}
    assert len(list(study.path.iterdir())) == 30


def test_the_atlas_shows_only_other_studies_signed_findings_of_that_type(study, tmp_path):
    enter(study, capturing(3), capturing(5, "Polyp"), capturing(7, "ulcer"), signing=True)
    enter(open_study(make_stills(tmp_path / "unsigned", 3, first=40)), capturing(1))
    assert [index_in(pixels) for _, pixels in signed_examples("Ulcer")] == [3, 7]
    assert [found.picture for found, _ in signed_examples("Ulcer", most=1)] == [3]
    assert list(signed_examples("Ulcer", apart_from=study.fingerprint)) == []
