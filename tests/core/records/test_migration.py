"""``format-1.tar.xz`` was written by Villus 0.1.0, on a study of 120 numbered pictures.

It holds that study, a pre-reader's ``.villus`` file, and the records of the computer on which a
physician then signed twice.
"""

import sqlite3
import tarfile
from contextlib import closing
from datetime import date
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock

from core.errors import VillusError
from core.labels import WORMS
from core.records import (
    HTML,
    PDF,
    State,
    import_review,
    move_into_unit,
    open_by_id,
    open_record,
)
from core.review import Letterhead, Mark, Patient, Shape, Viewed, conflicts, judge
from core.study import Study, open_study
from core.study.released import GONE, Released
from tests.records import contents_of, enter, only_row, stored
from tests.reviews import CONFIRMED, DEFERRED, PHYSICIAN, REJECTED, capturing, worm
from tests.studies import index_in, make_stills


@pytest.fixture
def study(tmp_path, sit_at):
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(tmp_path)
    sit_at("home")
    return open_study(tmp_path / "stills")


@pytest.fixture
def original(study, tmp_path):
    return tmp_path / "home" / "studies" / study.fingerprint / "review.sqlite"


def sql(path, query):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(query).fetchall()


def test_the_form_landmarks_findings_worms_decisions_and_frames_seen_all_come_over(study):
    review = stored(study)
    assert review.patient == Patient("Núñez, José", "H-204817", date(1961, 3, 4), "M")
    assert review.letterhead == Letterhead("General", b"\x89PNG\xff", "Letter")
    assert (review.details.conclusion, review.details.accession) == ("Two\nlines", "A77120")
    scores = review.scores
    assert (scores.cleanliness, scores.lewis.score, scores.cecdai.score) == ((3, None, 2), 2352, 3)
    assert (review.timing.rate, review.sensitivity, review.position) == (0.01, 0.25, 12)
    assert list(review.landmarks.marked.values()) == [10, 20, 110]
    assert [(each.picture, each.type, each.author) for each in review.findings] == [
        (30, "Hookworm", "Nurse"),
        (30, "Hookworm", "Nurse"),
        (61, "Ulcer", "Nurse"),
        (76, "Tumour", "Dr Bo"),
        (100, "Hookworm", "Nurse"),
    ]
    tumour = review.finding(review.details.target)
    assert (tumour.start, tumour.stop, tumour.bleeding_potential) == (75, 78, "P2")
    assert (tumour.note, tumour.marks) == ("=1+1\n李", (Mark(Shape.ARROW, (1, 2), (3.5, 4)),))
    assert {(each.start, each.verdict) for each in review.decisions} == {
        (3, REJECTED),
        (40, REJECTED),
        (90, DEFERRED),
    }
    worms = worm(range(30, 32), 2, 2), worm(range(30, 32), 40, 40), worm(range(40, 41), 20, 20)
    cards = [each for each in judge(review, worms) if each.label in WORMS]
    assert [each.verdict for each in cards] == [CONFIRMED, CONFIRMED, REJECTED]
    assert np.bincount(review.viewed(120, PHYSICIAN)).tolist() == [69, 1, 50]
    assert (review.viewed(120) == Viewed.SEEN).all() and review.pre_read


def test_each_signed_version_and_picture_comes_byte_for_byte_with_the_study_gone(study, original):
    reports = sql(original, "SELECT pdf, CAST(html AS BLOB) FROM reports ORDER BY signature")
    study.path.rename(study.path.with_name("gone"))
    with open_by_id(only_row().card.id) as record:
        review = record.review
        kept = [
            tuple(record.signed_file(s, name) for name in (PDF, HTML)) for s in review.signatures
        ]
        assert kept == reports and len(kept) == 2
        assert all(index_in(record.picture(index)) == index for index in review.pictures)
    assert (review.signature.version, review.signature.signer) == (2, "Dr Bo")
    assert review.signature.acknowledgement == "2 events left undecided"


def test_listing_changes_nothing_and_opening_keeps_the_original_marked(study, original):
    data, rows = original.read_bytes(), sql(original, "SELECT * FROM review")
    listed = only_row()
    assert (listed.state, listed.card.summary.small_bowel_seconds) == (State.SIGNED, 9000)
    assert original.read_bytes() == data
    enter(study)
    files = contents_of(original.parent / "journal")
    enter(study)
    assert contents_of(original.parent / "journal") == files
    assert sql(original, "SELECT * FROM review") == rows
    assert sql(original, "PRAGMA user_version") == [(2,)]
    assert only_row().card.summary == listed.card.summary


def test_two_computers_migrate_alike_and_a_migrated_review_can_be_amended(
    study, original, sit_at, tmp_path
):
    copy = tmp_path / "copy.villus"
    copy.write_bytes(data := original.read_bytes())
    migrated = enter(study)
    sit_at("another")
    with open_record(study, PHYSICIAN) as record:
        import_review(record, copy)
        assert record.review == migrated
    assert copy.read_bytes() == data
    review = enter(study, lambda review: capturing(5)(review.amended("One more")), signing=True)
    assert (review.signature.version, len(review.findings)) == (3, 6)


def test_a_marked_original_that_is_copied_by_itself_still_opens(study, original, sit_at, tmp_path):
    migrated = enter(study)
    (folder := tmp_path / "another" / "studies" / study.fingerprint).mkdir(parents=True)
    original.copy_into(folder)
    sit_at("another")
    assert (only_row().state, stored(study)) == (State.SIGNED, migrated)


def test_the_pre_readers_earlier_copy_leaves_the_study_signed(study, tmp_path):
    with open_record(study, PHYSICIAN) as record:
        before = record.review
        import_review(record, tmp_path / "pre-read.villus")
        assert record.review == before and not conflicts(record.review)


def test_a_review_that_was_edited_after_signing_is_not_shown_as_signed(study, original):
    sql(original, """UPDATE review SET json = '"Changed"' WHERE key = 'conclusion'""")
    review = stored(study)
    assert (review.signature, len(review.signatures), review.next_version) == (None, 2, 3)
    assert only_row().state is State.AMENDING


def test_it_moves_into_a_unit(study, unit, sit_at):
    assert list(move_into_unit()) == [study.fingerprint]
    sit_at("another")
    assert (only_row().state, only_row().card.name) == (State.SIGNED, "stills")


@pytest.mark.parametrize("size", [0, 100, 20_000])
def test_a_file_that_a_failed_copy_cut_short_is_named_and_left_alone(study, original, size):
    whole = original.read_bytes()
    original.write_bytes(whole[:size])
    assert only_row().state is State.DAMAGED
    with open_record(study) as record:
        assert str(original) in record.damage
    assert original.read_bytes() == whole[:size]
    original.write_bytes(whole)
    assert only_row().state is State.SIGNED and stored(study).signature


def test_a_row_that_cannot_be_read_costs_only_itself(study, original):
    sql(original, "UPDATE review SET json = '{' WHERE json LIKE '%Tumour%'")
    before = original.read_bytes()
    with open_record(study) as record:
        assert "rows cannot be read" in record.damage
        assert (len(record.review.findings), record.review.signature) == (4, None)
    assert original.read_bytes() == before


def test_a_review_that_the_earlier_villus_has_open_is_left_to_it(study, original):
    with FileLock(original.with_name("review.lock")), pytest.raises(VillusError, match="earlier"):
        open_record(study)
    assert sql(original, "PRAGMA user_version") == [(1,)]


@pytest.mark.parametrize("same_files", [True, False])
def test_where_frames_are_numbered_differently_today_each_entry_follows_its_picture(
    study, tmp_path, same_files
):
    shifted = Released(study.fingerprint, np.arange(120) + 5, lambda _, at: (at[0] * 2, at[1]))
    sources = open_study(make_stills(tmp_path / "longer", 125)).sources
    fingerprint = study.fingerprint if same_files else "b" * 32
    today = Study(study.path, sources, fingerprint=fingerprint, released=shifted)
    for review in (enter(today), stored(today), open_by_id(fingerprint).review):
        assert [each.picture for each in review.findings] == [35, 35, 66, 81, 105]
        assert review.findings[3].marks[0].end == (7, 4)
        assert list(review.landmarks.marked.values()) == [15, 25, 115]
        assert len(review.signatures) == 2
        assert review.signature if same_files else "5 frames" in review.amending
    state = State.SIGNED if same_files else State.AMENDING
    assert (only_row().card.fingerprint, only_row().state) == (fingerprint, state)


def test_a_review_that_was_made_today_is_not_taken_for_one_of_format_1(tmp_path):
    today = open_study(make_stills(tmp_path / "today", 10))
    enter(today, capturing(3), signing=True)
    released = Released(today.fingerprint, np.arange(10), lambda _, point: point)
    other = Study(today.path, today.sources, fingerprint="b" * 32, released=released)
    assert enter(other).findings == ()


def test_a_finding_on_a_picture_that_is_no_longer_a_frame_is_not_dropped_in_silence(study):
    indices = np.arange(120)
    indices[60:62] = GONE
    released = Released(study.fingerprint, indices, lambda _, point: point)
    today = Study(study.path, study.sources, fingerprint=study.fingerprint, released=released)
    (ulcer,) = (each for each in enter(today).findings if each.type == "Ulcer")
    assert "frame 62" in ulcer.note and ulcer.referred
