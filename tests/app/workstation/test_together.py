"""Several readers of one study: who is reading, checking a pre-read, signing, the unit's folder."""

import threading

import pytest

from app.workstation.actions import Act
from app.workstation.state import sharing
from app.workstation.state.steps import GuideStep
from core.labels import Label
from core.records import Record, open_record
from core.review import Landmark, Role, Verdict
from core.study import open_study
from tests.reviews import NURSE, PHYSICIAN, capturing
from tests.studies import make_video
from tests.unit import become
from tests.workstation import until

EVENTS = {Label.LESION: {10: 0.9, 50: 0.9, 90: 0.9, 130: 0.9}}


@pytest.fixture
def unit(tmp_path, monkeypatch):
    monkeypatch.setenv("VILLUS_UNIT", str(tmp_path / "unit"))
    return tmp_path / "unit"


def sign(record):
    record.sign(record.review.signed("Dr Bo"), {})


def test_the_physician_checks_a_pre_read_with_the_keys_for_events(read, reader):
    reader.window.reader = NURSE
    read(EVENTS).press(Act.NEXT_UNDECIDED, Act.CONFIRM, Act.CONFIRM, Act.REFER, Act.REJECT)
    assert "Ann · pre-reader" in reader.header.reader.text()
    assert reader.steps.standings[GuideStep.EVENTS].done

    become(reader, PHYSICIAN).analysed()
    assert "Dr Bo · physician" in reader.header.reader.text()
    assert reader.strip.buttons[GuideStep.EVENTS].text() == "Events · 1 left"
    assert reader.strip.buttons[GuideStep.FINDINGS].text() == "Findings (2) · 2 to check"
    reader.press(Act.FINDINGS, Act.NEXT_UNDECIDED, Act.CONFIRM, Act.REJECT)
    assert reader.press(Act.NEXT_UNDECIDED).index == 90
    reader.press(Act.CONFIRM, Act.FINDINGS)
    assert {(f.picture, f.role) for f in reader.review.findings} == {
        (10, Role.PHYSICIAN),
        (90, Role.PHYSICIAN),
    }
    findings = reader.panels.findings
    assert findings.cards.card(2).spoken == "Lesion · Dr Bo: rejected · overruled · Rejected"
    findings.cards.select(2)
    assert "Ann (pre-reader) entered “Lesion”" in findings.form.history.text()
    assert len(reader.settle().press(Act.CONFIRM).review.findings) == 3


def test_a_signed_study_is_read_only_until_it_is_amended(read):
    reader = read(EVENTS).press(Act.NEXT_UNDECIDED, Act.CONFIRM)
    sign(reader.record)
    reader.editor.refresh()
    assert "Signed by Dr Bo" in reader.strip.locked.text()
    assert not reader.window.commands[Act.CONFIRM].isEnabled()
    assert not reader.panels.findings.form.type.isEnabled()
    signed = reader.review.signature
    for act in (Act.REJECT, Act.CAPTURE, Act.GASTRIC, Act.MORE, Act.UNDO):
        reader.toast.clear()
        assert "This study is signed" in reader.press(act).toast.text()
    assert reader.press(Act.STEP).review.signature == signed

    reader.strip.amend.click()
    assert "needs a reason" in reader.press("Return").question.problem.text()
    reader.type("A second look")
    until(reader.press("Return").header.chips["Amending"].isVisible)
    assert reader.review.details.conclusion_basis.startswith("Lesion")
    reader.press(Act.NEXT_UNDECIDED, Act.CONFIRM)
    assert (len(reader.review.findings), reader.review.next_version) == (2, 2)


def test_another_readers_work_arrives_and_a_conflict_is_shown_until_it_is_settled(
    unit, read, video
):
    reader = read()
    with open_record(open_study(video), NURSE) as other:
        reader.go_to(30).press(Act.DUODENAL)
        other.edit(lambda review: review.with_landmark(Landmark.DUODENAL, 60))
        other.edit(capturing(70))
        other.sync()
        reader.sharing.sync()
        until(reader.warnings.conflicts.isVisible)
    assert "First duodenal image" in reader.warnings.conflicts.words.text()
    assert "Ann (pre-reader)" in reader.header.others.text()
    assert reader.panels.findings.cards.card(0).title == "Ulcer"
    reader.editor.edit("Settle", reader.sharing.conflicts[0].sides[0].choose)
    assert not reader.settle().warnings.conflicts.isVisible()


def test_the_reader_is_told_when_the_units_folder_goes_and_loses_nothing(unit, read, video):
    reader = read(EVENTS)
    away = unit.rename(unit.with_name("away"))
    reader.press(Act.NEXT_UNDECIDED, Act.CONFIRM)
    until(reader.warnings.unit.isVisible)
    assert "safe on this computer" in reader.warnings.unit.words.text()
    away.rename(unit)
    reader.sharing.sync()
    until(reader.warnings.unit.isHidden)
    assert any(b"findings/" in path.read_bytes() for path in unit.rglob("*.jsonl"))


def test_a_folder_that_hangs_holds_up_neither_edits_nor_leaving(unit, read, monkeypatch):
    monkeypatch.setattr(sharing, "PATIENCE_MS", 200)
    reader = read(EVENTS)
    answering, deliver = threading.Event(), Record._deliver
    monkeypatch.setattr(Record, "_deliver", lambda record: answering.wait(60) and deliver(record))
    try:
        reader.sharing.sync()
        until(lambda: "not answering" in reader.warnings.unit.words.text())
        reader.press(Act.NEXT_UNDECIDED, Act.REJECT)
        assert reader.suggestions.events[0].verdict is Verdict.REJECTED
        assert reader.press(Act.WORKLIST).window.session is None
    finally:
        answering.set()


def test_a_damaged_journal_file_is_named_with_the_way_back(read, home):
    reader = read()
    (next(home.rglob("journal")) / "0000.jsonl").write_bytes(b"")
    reader.sharing.sync()
    until(reader.warnings.lost.isVisible)
    assert "0000.jsonl is damaged" in reader.warnings.lost.words.text()


def test_the_atlas_shows_what_the_unit_has_signed(read, tmp_path):
    with open_record(open_study(make_video(tmp_path / "old.mp4", 9)), PHYSICIAN) as old:
        old.edit(capturing(3, "Lesion"))
        old.edit(capturing(5, "Polyp"))
        list(old.keep_pictures())
        sign(old)
    atlas = read(EVENTS).press(Act.NEXT_UNDECIDED, Act.ATLAS).question
    until(lambda: "signed reports, the latest" in atlas.outcome.text())
    assert len(atlas.examples) == 1
    atlas.close()
