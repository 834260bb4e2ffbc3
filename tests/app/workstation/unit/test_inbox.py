import pytest
from PySide6.QtWidgets import QPlainTextEdit

from app.workstation.unit import inbox as module
from app.workstation.unit.inbox import Inbox, set_inbox_folder
from core.records import State, UnitAway, choose_unit, delete_records, worklist
from tests.studies import make_stills, make_video
from tests.workstation import until


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A thing in it is whole once two looks have found it the same."""
    monkeypatch.setattr(module, "QUIET_SECONDS", 0)
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"


def taken(inbox, looks=2):
    return [source.path.name for _ in range(looks) for source in inbox.collect()]


def test_nothing_is_taken_while_it_is_being_copied(folder, monkeypatch):
    inbox = Inbox(folder)
    for first in (0, 3, 6):
        make_stills(folder / "stills", 3, first=first)
        assert not taken(inbox, 1)
    monkeypatch.setattr(module, "QUIET_SECONDS", 60)
    assert not taken(inbox)
    monkeypatch.setattr(module, "QUIET_SECONDS", 0)
    assert taken(inbox) == ["stills"]
    assert [row.card.frame_count for row in worklist()] == [9]


def test_a_copy_that_stalled_leaves_no_shorter_study_behind(folder):
    inbox = Inbox(folder)
    make_stills(folder / "stills", 3)
    assert taken(inbox) == ["stills"]
    make_stills(folder / "stills", 3, first=3)
    assert taken(inbox) == ["stills"]
    assert [row.card.frame_count for row in worklist()] == [6]


def test_a_study_that_arrives_while_the_unit_is_away_is_taken_later(folder, tmp_path):
    (unit := tmp_path / "unit").mkdir()
    choose_unit(unit)
    make_video(folder / "1.mp4", 5)
    inbox = Inbox(folder)
    unit.rename(tmp_path / "away")
    with pytest.raises(UnitAway):
        taken(inbox)
    (tmp_path / "away").rename(unit)
    assert taken(inbox) == ["1.mp4"]


def test_a_units_folder_inside_the_inbox_is_not_taken_for_a_study(folder):
    choose_unit(make_stills(folder / "reviews", 3))
    inbox = Inbox(folder)
    assert not taken(inbox) and not inbox.problems


def test_a_deleted_study_does_not_come_back(folder):
    make_video(folder / "1.mp4", 5)
    assert taken(Inbox(folder)) == ["1.mp4"]
    delete_records(worklist()[0].card.fingerprint)
    assert not taken(Inbox(folder))


def test_a_bad_file_stops_nothing_and_is_listed_with_its_reason(reader, folder):
    (folder / "a.gvi").write_bytes(b"closed format" * 99)
    (folder / "b.mp4.part").write_bytes(b"on its way")
    make_stills(folder, 1)
    make_video(folder / "c.mp4", 10)
    set_inbox_folder(folder)
    watch = reader.window.unit.inbox
    until(lambda: watch.look() or watch.notice.isVisible())
    until(lambda: [(row.card.name, row.state) for row in worklist()] == [("c.mp4", State.READY)])
    assert watch.notice.words.text() == "2 items in the inbox could not be read."
    watch.notice.button.click()
    said = reader.question.findChild(QPlainTextEdit).toPlainText()
    assert "export video from the vendor" in said and "1.png\nIt is one picture" in said
    reader.answer("Close")

    folder.rename(folder.with_name("away"))
    until(lambda: watch.look() or "cannot be reached" in watch.notice.words.text())
