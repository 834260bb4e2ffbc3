import json
import shutil
import zipfile

import pytest

from core.errors import VillusError
from core.records import (
    PDF,
    State,
    adopt_review,
    back_up,
    earlier_review,
    import_review,
    open_by_id,
    open_record,
    transfer,
)
from core.review import Review, Viewed, conflicts, judge, remove_findings
from core.study import open_study
from tests.methods import event
from tests.records import DOCUMENTS, contents_of, enter, only_row, stored
from tests.reviews import CONFIRMED, PHYSICIAN, TRAINEE, capturing, fill, setting
from tests.studies import index_in, make_stills, make_video


def saved(study, path):
    with open_by_id(study.fingerprint) as record:
        assert back_up(record, path) == []
    return path


def imported(study, path):
    with open_record(study, PHYSICIAN) as record:
        return import_review(record, path)


def test_a_backup_brings_everything_to_another_computer(study, sit_at, tmp_path):
    review = enter(study, fill, signing=True)
    file = saved(study, tmp_path / "a.villus")
    sit_at("another")
    assert imported(study, file) and not imported(study, file)
    with open_by_id(study.fingerprint, PHYSICIAN) as record:
        assert record.review == review
        assert index_in(record.picture(6)) == 6
        assert record.signed_file(review.signature, PDF) == DOCUMENTS[PDF]


def test_importing_an_old_backup_undoes_no_later_edit_or_removal(study, tmp_path):
    enter(study, fill)
    file = saved(study, tmp_path / "old.villus")
    later = enter(study, setting(patient={"name": "X"}), lambda r: remove_findings(r, r.findings))
    assert imported(study, file) == 0
    assert stored(study) == later


def test_a_trainees_file_leaves_a_study_signed(study, sit_at, tmp_path):
    sit_at("trainee")
    enter(study, capturing(3), setting(patient={"name": "Guess"}), reader=TRAINEE)
    file = saved(study, tmp_path / "a.villus")
    sit_at("physician")
    signed = enter(study, fill, signing=True)
    assert imported(study, file)
    assert (stored(study), only_row().state) == (signed, State.SIGNED)


def test_two_computers_that_each_signed_keep_both_versions_and_show_it(study, sit_at, tmp_path):
    for name in ("one", "other"):
        sit_at(name)
        enter(study, setting(details={"conclusion": name}), signing=True)
        saved(study, tmp_path / f"{name}.villus")
    imported(study, tmp_path / "one.villus")
    with open_by_id(study.fingerprint) as record:
        both = map(record.signed_review, record.review.signatures)
        assert {each.details.conclusion for each in both} == {"one", "other"}
        assert (only_row().state, len(conflicts(record.review))) == (State.CONFLICT, 1)


def test_another_patients_review_or_a_foreign_file_is_refused(study, tmp_path):
    other = open_study(make_video(tmp_path / "other.mp4", 30, first=50))
    enter(other, fill)
    whole = saved(other, tmp_path / "other.villus").read_bytes()
    (tmp_path / "empty").touch()
    (tmp_path / "cut").write_bytes(whole[: len(whole) // 2])
    refusals = {"other.villus": "another study", "missing": "no file", "cut": "damaged"}
    for name, message in {**refusals, "empty": "not a Villus", "other.mp4": "not a"}.items():
        with pytest.raises(VillusError, match=message):
            imported(study, tmp_path / name)
    assert stored(study) == Review()


NEWER = json.dumps({"villus": "review", "format": 3, "study": ""}).encode()


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("../outside", b"x", "no part of a review"),
        ("journal/../../outside.jsonl", b"x", "no part of a review"),
        ("journal/..\\outside.jsonl", b"x", "no part of a review"),
        ("journal/large.jsonl", bytes(200_000), "far more than any review"),
        ("journal/bad.jsonl", b"not a journal\n", "damaged"),
        (f"blobs/{'0' * 64}", b"not what its name says", "damaged"),
        ("villus.json", NEWER, "newer version"),
    ],
    ids=range(7),
)
@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_a_file_that_is_unsound_or_past_a_limit_adds_no_entry(
    study, sit_at, tmp_path, monkeypatch, name, data, message
):
    monkeypatch.setattr(transfer, "MOST_JOURNAL_BYTES", 100_000)
    enter(study, capturing(3))
    with zipfile.ZipFile(file := saved(study, tmp_path / "a.villus"), "a") as archive:
        archive.writestr(name, data, zipfile.ZIP_DEFLATED)
    sit_at("another")
    with pytest.raises(VillusError, match=message):
        imported(study, file)
    assert stored(study) == Review()
    assert not [path for path in contents_of(tmp_path) if "outside" in path.name]


def test_after_stills_are_added_the_earlier_review_follows_its_pictures(tmp_path):
    folder = make_stills(tmp_path / "stills", 30, first=5)
    before = enter(open_study(folder), fill, signing=True)
    make_stills(folder, 5)
    shutil.move(make_stills(tmp_path / "late", 1, first=90) / "91.png", folder / "17b.png")
    study = open_study(folder)
    with open_record(study) as record:
        adopt_review(record, earlier_review(study))
        review = record.review
        assert [index_in(record.picture(f.picture)) for f in review.findings] == [11, 15]
    assert (review.patient, review.signatures) == (before.patient, ())
    assert review.landmarks.marked == {"gastric": 6, "duodenal": 9, "caecal": 34}
    assert review.viewed(36)[[4, 5, 17]].tolist() == [Viewed.UNSEEN, Viewed.SEEN, Viewed.UNSEEN]
    verdicts = [judge(review, [each])[0].verdict for each in (event(15, 21), event(15, 17))]
    assert verdicts == [None, CONFIRMED]
    assert earlier_review(study) is None


def test_a_clips_review_is_offered_when_it_is_joined_but_not_to_a_lookalike(tmp_path):
    enter(open_study(make_video(tmp_path / "clips" / "1.mp4", 30)), fill)
    make_video(tmp_path / "clips" / "2.mp4", 10, first=30)
    assert earlier_review(open_study(tmp_path / "clips", join=True)).name == "1.mp4"
    make_video(tmp_path / "clips" / "1.mp4", 31)
    assert earlier_review(open_study(tmp_path / "clips", join=True)) is None
