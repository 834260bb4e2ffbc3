from datetime import date

import pytest

from app.workstation.actions import Act
from app.workstation.unit.follow_up.follow_up_window import FollowUpWindow
from core.records import open_record
from core.review import Landmarks
from core.study import open_study
from tests.reviews import PHYSICIAN, capturing, setting
from tests.studies import index_in
from tests.unit import command, dialog, entered, filed
from tests.workstation import until


@pytest.fixture
def earlier(tmp_path, video):
    """Its frames carry the numbers from 100, and its small bowel is a tenth as long."""
    found = (
        capturing(15, "Hookworm"),
        capturing(18, "Hookworm"),
        setting(landmarks=Landmarks(1, 10, 20)),
    )
    path = filed(tmp_path, 1, "Ana", "H1", *found, day=date(2025, 1, 1))
    with open_record(open_study(path)) as record:
        list(record.keep_pictures())
    who = setting(patient={"name": "Ana", "id": "H1"}, landmarks=Landmarks(1, 100, 200))
    entered(video, PHYSICIAN, who, capturing(120, "Hookworm"))
    return path


def follow_up(reader):
    shown = dialog(reader.press(Act.FOLLOW_UP), FollowUpWindow)
    until(lambda: shown.pair)
    return shown


def on_screen(pair):
    until(lambda: all(each.view and not each.waiting for each in pair.snapshots))
    return [index_in(each.view.pixels) for each in pair.snapshots]


def test_both_studies_move_by_share_of_the_small_bowel(read, earlier):
    reader = read()
    shown = follow_up(reader)
    assert "worm count fell from 2 to 1" in shown.change.text()
    assert reader.press("N") and on_screen(shown.pair) == [112, 120]
    assert reader.press("N") and on_screen(shown.pair) == [115, 150]
    shown.pair.together.click()
    assert reader.press("Right") and on_screen(shown.pair) == [116, 150]
    shown.stated.click()
    assert reader.settle().review.details.compared_with == open_study(earlier).fingerprint
    assert not reader.review.viewed(240)[150]
    shown.go.click()
    assert reader.settle().index == 150


def test_findings_are_shown_from_the_record_when_the_earlier_file_is_gone(read, earlier):
    earlier.unlink()
    reader = read()
    pair = follow_up(reader).pair
    reader.click(pair.tracks, pair.tracks.point_of(0, 18).toPoint())
    assert on_screen(pair) == [118, 180]


def test_a_study_under_another_name_is_not_offered(read, earlier):
    entered(earlier, PHYSICIAN, setting(patient={"name": "Ben"}))
    reader = command(read(), Act.FOLLOW_UP)
    assert until(lambda: reader.question).windowTitle() == "No earlier study"
