import shutil
import threading

from app.widgets import theme
from app.workstation.actions import Act
from app.workstation.reading.timeline_rows import UNASSESSED
from core.labels import Label
from core.records import NotSaved, Record
from core.report.overlay import rgb
from core.review import Verdict
from tests.studies import damage_packet, index_in, make_stills, make_video
from tests.workstation import pixels_of, until

EVENTS = {Label.LESION: {10: 0.9, 50: 0.9}}


def middle_of(reader):
    drawn = pixels_of(reader.viewer)
    return tuple(drawn[len(drawn) // 3, drawn.shape[1] // 2])


def test_an_edit_is_shown_as_done_only_once_it_is_on_the_disk(read, monkeypatch):
    reader = read(EVENTS).press(Act.NEXT_UNDECIDED)
    disk, save = threading.Event(), Record.take
    monkeypatch.setattr(Record, "take", lambda *given: disk.wait(60) and save(*given))
    reader.hurry(Act.CONFIRM)
    until(lambda: reader.index == 50)
    assert reader.panels.events.cards.card(0).verdict is None
    disk.set()
    assert reader.settle().panels.events.cards.card(0).verdict is Verdict.CONFIRMED


def test_edits_wait_out_a_full_disk_and_leaving_meanwhile_takes_a_question(read, monkeypatch):
    def full(*_):
        raise NotSaved("The disk is full. Free some space.")

    reader = read(EVENTS).press(Act.NEXT_UNDECIDED)
    with monkeypatch.context() as patch:
        patch.setattr(Record, "take", full)
        reader.hurry(Act.CONFIRM)
        until(lambda: reader.playback.settled)
        reader.hurry(Act.REJECT)
        until(reader.warnings.unsaved.isVisible)
        assert "The disk is full" in reader.warnings.unsaved.words.text()
        assert reader.review.decisions == ()
        reader.window.close()
        reader.question.buttons["Stay"].click()
    review = reader.press(Act.GASTRIC).review
    assert (len(review.findings), len(review.decisions)) == (1, 1)
    assert reader.window.isVisible()
    assert not reader.warnings.unsaved.isVisible()


def test_two_windows_see_each_others_work(read, readers, video):
    first = read(EVENTS).press(Act.NEXT_UNDECIDED, Act.CONFIRM)
    second = readers().open(video).analysed()
    second.press(Act.NEXT_UNDECIDED, Act.REJECT)
    first.sharing.sync()
    until(lambda: [each.verdict for each in first.suggestions.events] == [*Verdict][:2])


def test_a_damaged_frame_never_shows_the_picture_before_it(reader, tmp_path):
    path = damage_packet(make_video(tmp_path / "damaged.mp4", 30), 10)
    reader.open(path).answer("Later").analysed().go_to(10)
    assert middle_of(reader) != rgb(theme.GROUND)
    assert middle_of(reader.press(Act.STEP)) == rgb(theme.GROUND)
    assert "10 frames cannot be read" in reader.warnings.damage.words.text()
    bar, red = reader.timeline, rgb(theme.ALARM)
    x, y = bar.point_of(15, UNASSESSED.top + 0.5).toTuple()
    until(lambda: tuple(pixels_of(bar.viewport())[y, x]) == red)
    assert index_in(reader.go_to(21).playback.current.views[0].pixels) == 20


def test_a_file_cut_short_says_so(reader, tmp_path):
    path = make_video(tmp_path / "cut.avi", 100, codec="mjpeg", pixel_format="yuvj420p")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert "cut short" in reader.open(path).answer("Later").warnings.damage.words.text()


def test_a_drive_that_vanishes_is_named_and_reading_goes_on_when_it_is_back(read, tmp_path):
    folder = make_stills(tmp_path / "drive", 200, size=32)
    reader = read(path=folder)
    away = shutil.move(folder, tmp_path / "away")
    assert middle_of(reader.press(Act.LAST)) == rgb(theme.GROUND)
    assert "drive is connected" in reader.warnings.unreachable.words.text()
    assert not reader.trail.own[199]
    shutil.move(away, folder)
    reader.warnings.unreachable.button.click()
    until(lambda: reader.playback.current.views[0].pixels is not None)
    assert index_in(reader.playback.current.views[0].pixels) == 199
