import shutil
import zipfile

import pytest

from core.errors import VillusError
from core.files import write_file
from core.home import home
from core.methods.choice import Choice, choose, chosen
from core.records import (
    PDF,
    State,
    back_up,
    back_up_unit,
    choose_unit,
    import_review,
    open_by_id,
    open_listed,
    open_record,
    restore_unit,
    unit_backup,
    worklist,
)
from core.report.phrases import Topic, phrases, save_phrase
from core.review import remove_findings
from tests.records import DOCUMENTS, contents_of, enter, file_holding, file_study, stored
from tests.reviews import capturing, fill, setting

OWN_FILES = {
    "settings.ini": b'[General]\nhospital=Z\xc3\xbcrich\nreaders=Ann, Bo\n\n[pacs]\nname="a=b;%"\n',
    "model.json": b"{}",
    "phrases/conclusion/1.txt": b"Normal study.",
    "models/learnt 1/model.json": b"{}",
}


def problems(steps):
    return [step.problem for step in steps if step.problem]


@pytest.fixture
def backup(study, tmp_path):
    enter(study, fill)
    file_study(1, capturing(3))
    for name, data in {**OWN_FILES, "villus.log": b"x"}.items():
        write_file(home() / name, data)
    *_, last = steps = list(back_up_unit(path := tmp_path / "unit.zip"))
    assert (problems(steps), last.done) == ([], last.total)
    return path


@pytest.mark.parametrize("shared", [False, True])
def test_an_empty_computer_gets_everything(study, backup, sit_at, request, shared):
    cards, review = {row.card for row in worklist()}, stored(study)
    sit_at("empty")
    shelf = request.getfixturevalue("unit") if shared else home()
    assert problems(restore_unit(backup)) == []
    assert {row.card for row in worklist()} == cards
    assert stored(open_listed(study.fingerprint)) == review
    for name, data in OWN_FILES.items():
        assert ((shelf if name.startswith("phrases") else home()) / name).read_bytes() == data
    assert not (home() / "villus.log").exists()
    if shared:
        sit_at("a third")
    with open_by_id(f"{1:012x}") as record:
        assert record.signed_file(record.review.signature, PDF) == DOCUMENTS[PDF]


def test_restoring_loses_nothing_newer_and_twice_is_the_same_as_once(study, backup):
    newer = enter(study, setting(patient={"name": "New"}), lambda r: remove_findings(r, r.findings))
    write_file(home() / "settings.ini", b"[General]\nhospital=Basel\nnew=1\n")
    write_file(home() / "model.json", b"[]")
    shutil.rmtree(home() / "phrases")
    assert problems(restore_unit(backup)) == []
    assert stored(study) == newer
    assert (home() / "settings.ini").read_bytes().split() == (
        b'[General] hospital=Basel readers=Ann, Bo new=1 [pacs] name="a=b;%"'.split()
    )
    assert (home() / "model.json").read_bytes() == b"[]" and (home() / "phrases").exists()
    once = set(contents_of(home()).values())
    assert problems(restore_unit(backup)) == []
    assert {data for data in contents_of(home()).values() if b"crc32" in data} <= once


def test_a_damaged_review_is_named_by_the_backup_and_mended_by_an_earlier_one(
    study, backup, tmp_path
):
    file_holding(study, "Tumour").write_bytes(b"")
    (problem,) = problems(back_up_unit(tmp_path / "later.zip"))
    assert problem.startswith("stills: ") and "damaged" in problem
    assert problems(restore_unit(backup)) == []
    assert {row.state for row in worklist()} == {State.IN_REVIEW, State.SIGNED}


def test_a_units_lost_folder_is_restored_for_every_computer_which_names_only_what_is_newer(
    study, unit, sit_at, tmp_path
):
    sit_at("nurse")
    file_study(1, capturing(3))
    with open_record(study) as record:
        record.edit(capturing(3))
        record.sync()
        sit_at("office")
        list(back_up_unit(tmp_path / "unit.zip"))
        sit_at("nurse")
        record.edit(capturing(5))
    shutil.rmtree(unit / "studies")
    sit_at("office")
    choose_unit(unit)
    assert problems(restore_unit(tmp_path / "unit.zip")) == []
    sit_at("nurse")
    (problem,) = problems(restore_unit(tmp_path / "unit.zip"))
    assert "cut short" in problem and len(stored(study).findings) == 1
    assert {row.card.name: row.state for row in worklist()} == {
        "study 1.mp4": State.SIGNED,
        "stills": State.DAMAGED,
    }


def test_a_backup_that_is_stopped_or_does_not_read_back_leaves_the_earlier_one(backup, monkeypatch):
    before = contents_of(backup.parent)
    next(steps := back_up_unit(backup))
    steps.close()
    monkeypatch.setattr(unit_backup, "pack", lambda record, archive: [])
    with pytest.raises(VillusError, match="did not read back"):
        list(back_up_unit(backup))
    assert contents_of(backup.parent) == before


def test_a_damaged_part_of_a_backup_costs_only_that_part(backup, sit_at):
    backup.write_bytes(backup.read_bytes().replace(b"%PDF first", b"%PDF fiRst"))
    sit_at("empty")
    (problem,) = problems(restore_unit(backup))
    assert f"{1:012x}" in problem
    assert [row.state for row in worklist()] == [State.IN_REVIEW]


@pytest.mark.parametrize(
    "name", ["home/../outside", "home/models/../../outside", "home/unit.txt", "cards/../a.json"]
)
def test_a_backup_that_holds_any_other_file_is_refused_whole(backup, sit_at, name):
    with zipfile.ZipFile(backup, "a") as archive:
        archive.writestr(name, b"x")
    sit_at("empty")
    with pytest.raises(VillusError, match="not a unit’s backup"):
        list(restore_unit(backup))
    assert not home().exists()


def test_the_two_kinds_of_backup_are_told_apart_and_one_review_can_be_taken_out(
    study, backup, sit_at, tmp_path
):
    with zipfile.ZipFile(backup) as archive:
        one = tmp_path / archive.extract(f"reviews/{study.fingerprint}.villus", tmp_path)
    sit_at("empty")
    with pytest.raises(VillusError, match="one study’s review"):
        list(restore_unit(one))
    with open_record(study) as record:
        with pytest.raises(VillusError, match="whole unit’s backup"):
            import_review(record, backup)
        assert import_review(record, one)


def test_the_units_phrases_and_a_model_that_lies_elsewhere_are_restored(unit, sit_at, tmp_path):
    for phrase in ("Second opinion.", "Normal study.", "Repeat in a year."):
        save_phrase(Topic.CONCLUSION, phrase)
    write_file(tmp_path / "ours" / "default" / "model.json", b"{}")
    choose(Choice(model=tmp_path / "ours"))
    said, version = phrases(Topic.CONCLUSION), chosen().version
    assert problems(back_up_unit(backup := tmp_path / "unit.zip")) == []
    shutil.rmtree(tmp_path / "ours")
    shutil.rmtree(unit / "phrases")

    sit_at("empty")
    assert problems(restore_unit(backup)) == []
    assert chosen().version == version
    sit_at("another")
    assert sorted(phrases(Topic.CONCLUSION)) == sorted(said)


def test_no_backup_takes_the_place_of_the_only_one_that_holds_something(study, backup, tmp_path):
    saved = tmp_path / "study.villus"
    with open_record(study) as record, open_by_id(file_study(2)) as other:
        assert back_up(record, saved) == back_up(record, saved) == []
        for refused in (lambda: back_up(other, saved), lambda: back_up(record, backup)):
            with pytest.raises(VillusError, match="something else"):
                refused()
    with pytest.raises(VillusError, match="something else"):
        list(back_up_unit(saved))

    good = {saved.read_bytes(), backup.read_bytes()}
    file_holding(study, "Zo").write_bytes(b"")
    with open_record(study, read_only=True) as record:
        assert "is kept as" in back_up(record, saved)[-1]
    assert "is kept as" in problems(back_up_unit(backup))[-1]
    assert {path.read_bytes() for path in tmp_path.glob("*-2*.*")} == good
