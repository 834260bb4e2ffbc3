import os
import shutil
import sqlite3
from contextlib import closing
from dataclasses import fields, replace
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from core.analysis import analyse
from core.errors import VillusError
from core.home import study_folder
from core.methods import load_method
from core.review import (
    Patient,
    RecordInUse,
    Review,
    State,
    Verdict,
    decide,
    open_record,
    worklist,
)
from core.review.storage import changed_rows
from core.study import open_study
from tests.methods import ThresholdMethod, event
from tests.studies import index_in, make_dicom, make_video, numbered_picture


def stored(study):
    with open_record(study, read_only=True) as record:
        return record.review


def save(study, review):
    with open_record(study) as record:
        record.save(review)


def review_file(study):
    return study_folder(study.fingerprint) / "review.sqlite"


def test_everything_in_a_review_comes_back_and_stays_signed(study, full_review):
    assert all(getattr(full_review, f.name) != getattr(Review(), f.name) for f in fields(Review))
    save(study, full_review)
    assert stored(study) == full_review
    assert stored(study).signature.signer == "Dr Bo"


def test_a_review_of_format_1_opens_whole(study):
    review_file(study).parent.mkdir(parents=True)
    with closing(sqlite3.connect(review_file(study))) as sql:
        sql.executescript(Path(__file__).with_name("format-1.sql").read_text(encoding="utf-8"))
    review = stored(study)
    assert (review.patient.name, review.scores.lewis.score) == ("李 Zoë", 2352)
    assert [finding.type for finding in review.findings] == ["Tumour", "Ulcer"]
    # The digest covers all that a report says, so this fails if any of it is read differently.
    assert review.signature.acknowledgement == "10 frames unseen"
    assert review.viewed(30).sum() == 41


@settings(max_examples=10, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(st.integers(0, 25), st.sampled_from([*Verdict, None, "undo"]), st.text()))
)
def test_the_disk_holds_the_last_review_after_any_edits_and_undoing(study, edits):
    with open_record(study) as record:
        history = [record.review]
        for start, verdict, name in edits:
            review = record.review
            if verdict == "undo":
                review = review.restored(history[start % len(history)])
            else:
                review = decide(review, [event(start, start + 4)], verdict, name)
                review = replace(review, patient=Patient(name)).with_viewed(name, [start])
            record.save(review)
            history.append(review)
    assert stored(study) == history[-1]


def test_a_save_writes_only_what_changed():
    review = decide(Review(), [event(n, n + 1) for n in range(0, 999, 2)], Verdict.CONFIRMED, "Ann")
    edited = decide(review, [event(1, 2)], Verdict.REJECTED, "Ann")
    assert [row[:2] for row in changed_rows(review, edited)] == [("decisions", "lesion-1")]


def test_a_value_that_could_not_be_read_again_is_not_written(study):
    with pytest.raises(ValueError, match="sex"):
        save(study, Review(Patient(sex="unknown")))
    assert stored(study) == Review()


def test_a_moved_study_keeps_its_review_and_another_of_its_name_never_gets_it(study, full_review):
    save(study, full_review)
    moved = shutil.move(study.path, study.path.with_name("renamed.mp4"))
    assert stored(open_study(moved)) == full_review
    same_opening = [numbered_picture(index) for index in (*range(29), 99)]
    assert stored(open_study(make_video(study.path, same_opening))) == Review()


def test_a_new_review_begins_with_the_patient_that_dicom_names(tmp_path):
    said = {"PatientName": "Ng^Zoë^Li", "PatientID": "77", "PatientSex": "F"}
    study = open_study(make_dicom(tmp_path / "a.dcm", **said))
    assert stored(study).patient == Patient("Ng, Zoë Li", "77", None, "F")
    with open_record(study) as record:
        record.save(replace(record.review, patient=replace(record.review.patient, id="")))
    assert stored(study).patient == Patient("Ng, Zoë Li", "", None, "F")


def test_a_finding_keeps_its_picture_when_the_study_is_gone(study, full_review):
    with open_record(study) as record:
        record.save(full_review)
        assert list(record.keep_pictures()) == [1, 4, 6, 10, 28]
        study.path.unlink()
        assert index_in(record.picture(6)) == 6


def test_a_new_analysis_changes_no_review(study, full_review):
    save(study, full_review)
    list(analyse(study, ThresholdMethod(version="retrained"), force=True))
    assert stored(study) == full_review


def test_a_signed_report_is_kept_exactly_and_cannot_be_replaced(study, full_review):
    with open_record(study) as record:
        record.keep_signed(full_review.signature, b"%PDF first", "<p>first")
        record.keep_signed(full_review.signature, b"%PDF second", "<p>second")
        assert record.signed_report(full_review.signature) == (b"%PDF first", "<p>first")


def test_a_second_window_can_look_but_not_write(study, full_review):
    with open_record(study) as first:
        first.save(full_review)
        with pytest.raises(RecordInUse):
            open_record(study)
        with open_record(study, read_only=True) as second, pytest.raises(RecordInUse):
            second.save(replace(second.review, patient=Patient("Someone else")))
    assert stored(study) == full_review
    open_record(study).close()


@pytest.mark.parametrize(
    ("change", "message"),
    [("PRAGMA user_version = 2", "newer version"), ("UPDATE review SET json = '{'", "damaged")],
)
def test_a_newer_or_damaged_record_is_refused_untouched(study, full_review, change, message):
    save(study, full_review)
    with closing(sqlite3.connect(review_file(study))) as sql:
        sql.executescript(change)
    before = review_file(study).read_bytes()
    for _ in range(2):
        with pytest.raises(VillusError, match=message):
            open_record(study)
    assert review_file(study).read_bytes() == before


@pytest.mark.skipif(os.name != "posix", reason="Windows keeps a user's folders private itself")
def test_records_are_readable_by_their_owner_alone(study, full_review, home):
    save(study, full_review)
    list(analyse(study, ThresholdMethod(load_method().version)))
    modes = {path.name: path.stat().st_mode & 0o077 for path in home.rglob("*")}
    assert len(modes) > 5
    assert not any(modes.values()), modes


def test_the_worklist_follows_a_study_from_waiting_to_signed(study):
    def state():
        (entry,) = worklist()
        return entry.state

    with open_record(study) as record:
        opened = Review(Patient("Zoë Ng", "77")).with_viewed("Ann", [0], skimmed=True)
        record.save(opened.with_viewed("Ann", [0]))
        assert state() is State.WAITING
        list(analyse(study, ThresholdMethod()))
        assert state() is State.READY
        record.save(record.review.with_viewed("Ann", [1]))
        assert state() is State.IN_REVIEW
        record.save(record.review.handed_over("Ann"))
        assert state() is State.PRE_READ
        record.save(record.review.with_viewed("Dr Bo", [1]))
        assert state() is State.IN_REVIEW
        record.save(record.review.signed("Dr Bo"))
    (entry,) = worklist()
    assert entry.matches("ZOË signed") and not entry.matches("zoë 78")
