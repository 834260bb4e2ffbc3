"""A key acts on what the reader sees, and only what was shown whole counts as seen."""

from app.workstation.actions import Act
from app.workstation.state.frame_cache import Request
from core.labels import Label
from core.review import Viewed
from tests.studies import make_video
from tests.workstation import until, wait

TWO_EVENTS = {Label.LESION: {10: 0.9, 11: 0.7, 12: 0.6, 150: 0.9}}


def test_a_decision_during_play_only_pauses(read):
    reader = read(TWO_EVENTS).press(Act.NEXT_UNDECIDED, Act.CONFIRM).go_to(11)
    reader.hurry(Act.PLAY)
    until(lambda: reader.index > 14)
    reader.press(Act.REJECT)
    assert not reader.playback.direction
    assert "nothing was decided" in reader.toast.text()
    assert "is on screen" in reader.press(Act.REJECT).toast.text()
    assert len(reader.review.findings) == 1


def test_a_key_that_outruns_its_picture_decides_nothing(read):
    reader = read(TWO_EVENTS).press(Act.NEXT_UNDECIDED)
    reader.hurry(Act.CONFIRM, Act.CONFIRM)
    assert "not on screen yet" in reader.toast.text()
    assert len(reader.settle().review.findings) == 1


def test_a_jump_shows_a_stand_in_on_which_no_key_acts(read):
    reader, held = read(), []
    playback = reader.playback
    playback.stand_in_changed.connect(lambda: held.append((playback.hold(), reader.viewer.tiles)))
    reader.thumbnails.want(reader, [Request(200)])
    until(lambda: reader.thumbnails.get(Request(200)))
    playback.go_to(200)
    assert playback.stand_in.index == 200
    assert held == [(None, [])]
    assert (reader.settle().index, playback.stand_in) == (200, None)


def test_a_selection_that_reaches_out_of_view_is_not_decided(read):
    reader = read({Label.LESION: dict.fromkeys(range(0, 200, 5), 0.9)})
    reader.press(Act.NEXT_UNDECIDED, "Ctrl+A", Act.REJECT)
    assert "out of view" in reader.toast.text()
    assert reader.review.decisions == ()


def test_a_finding_keeps_the_picture_that_was_confirmed(read):
    reader = read(TWO_EVENTS).press(Act.NEXT_UNDECIDED, Act.STEP, Act.STEP, Act.CONFIRM)
    assert [finding.picture for finding in reader.review.findings] == [12]


def test_a_decision_straight_after_quick_steps_is_on_the_event_that_was_reached(read) -> None:
    reader = read({Label.LESION: {10: 0.9}, Label.BLEEDING: {14: 0.8}}).press(Act.NEXT_UNDECIDED)
    reader.go_to(11).press(*[Act.STEP] * 4, Act.CONFIRM)
    assert [finding.picture for finding in reader.review.findings] == [14]


def test_the_list_follows_quick_steps_once_they_end(read) -> None:
    reader = read({Label.LESION: {10: 0.9}, Label.BLEEDING: {14: 0.8}}).go_to(11)
    cards = reader.press(*[Act.STEP] * 4).panels.events.cards
    until(lambda: cards.current and cards.current.event.best == 14, 10)


def test_a_zoomed_corner_does_not_count_as_seen(read):
    reader = read().press(*[Act.ZOOM_IN] * 4, Act.STEP)
    wait(0.15)
    assert reader.trail.own[1] == Viewed.UNSEEN
    reader.press(Act.RESET_DISPLAY)
    until(lambda: reader.trail.own[1] == Viewed.SEEN)


def test_a_row_does_not_open_another_study_that_has_taken_its_path(read, tmp_path):
    path = make_video(tmp_path / "export.mp4", 30)
    reader = read(path=path).press(Act.WORKLIST)
    make_video(path, 20, first=900)
    until(lambda: reader.window.worklist.row)
    reader.hurry("Return")
    until(reader.window.worklist.notice.isVisible)
    assert "another patient" in reader.window.worklist.notice.words.text()
    assert reader.window.session is None
