import cv2
import numpy as np
import pytest
from PySide6.QtCore import QPoint, QSize
from PySide6.QtTest import QTest

from app.workstation.actions import Act
from app.workstation.state.display import Colours, Display
from core.analysis import ReadingMode
from core.labels import Label
from core.review import Viewed
from tests.studies import index_in
from tests.workstation import pixels_of, until


def on_screen(reader):
    """The numbers that the painted pictures themselves carry."""
    drawn = pixels_of(reader.viewer)
    areas = (tile.target(reader.viewer.zoom).toRect() for tile in reader.viewer.tiles)
    return [index_in(drawn[a.top() : a.bottom(), a.left() : a.right()]) for a in areas]


def play_to_the_end(reader, act):
    painted = []
    reader.playback.viewed.connect(lambda indices, _: painted.extend(indices))
    reader.hurry(act)
    until(lambda: not reader.playback.direction)
    return list(dict.fromkeys(painted))


def test_keys_wheel_and_filmstrip_show_the_frame_that_they_name(read):
    reader = read()
    assert on_screen(reader.press(Act.STEP, Act.STEP, Act.STEP, Act.STEP_BACK)) == [2]
    assert on_screen(reader.go_to(100)) == [99]
    assert on_screen(reader.wheel(reader.viewer, 2)) == [97]
    assert on_screen(reader.wheel(reader.viewer, -0.5).wheel(reader.viewer, -0.5)) == [98]
    below = reader.filmstrip.rect().center() + QPoint(0, reader.filmstrip.width())
    assert on_screen(reader.click(reader.filmstrip, below)) == [99]
    assert on_screen(reader.press(Act.LAST, Act.STEP)) == [239]
    assert reader.window.status.position.text() == "Frame 240 of 240"


def test_a_frame_that_does_not_exist_is_refused_with_the_reason(read):
    reader = read().go_to("1,000")
    assert "1 to 240" in reader.question.problem.text()
    assert reader.answer("Cancel").index == 0


@pytest.mark.parametrize("layout", [Act.ONE, Act.FOUR])
def test_playing_paints_every_frame_in_both_directions(read, layout):
    reader = read()
    assert reader.playback.rate == 10
    reader.press(layout, *[Act.FASTER] * 12)
    assert reader.playback.rate == 60
    assert set(play_to_the_end(reader.go_to(200), Act.PLAY)) >= set(range(203, 240))
    assert set(play_to_the_end(reader.go_to(40), Act.PLAY_BACK)) >= set(range(39))


def test_a_dialog_stops_the_playing_that_it_would_hide(read):
    reader = read()
    reader.hurry(*[Act.SLOWER] * 7, Act.PLAY, Act.SHORTCUTS)
    until(reader.question.isActiveWindow)
    assert reader.playback.direction == 0
    reader.answer("Close")


def test_several_frames_are_shown_in_order_and_a_click_chooses_one(read):
    reader = read()
    assert on_screen(reader.press(Act.TWO, Act.STEP)) == [2, 3]
    assert on_screen(reader.press(Act.MOSAIC, Act.STEP)) == list(range(14, 26))
    reader.click(reader.viewer, reader.viewer.tiles[5].cell.center().toPoint())
    assert on_screen(reader.press(Act.ONE)) == [19]


def test_fast_frames_count_as_skimmed_and_a_key_finds_what_is_left(read, video):
    reader = read().go_to(221)
    until(lambda: reader.trail.own[220] == Viewed.SEEN)
    reader.transport.speed.setValue(25)
    play_to_the_end(reader, Act.PLAY)
    assert set(reader.trail.own[221:239]) == {Viewed.SKIMMED}
    assert reader.go_to(220).press(Act.UNSEEN).index == 221

    reader.transport.speed.setValue(20)
    play_to_the_end(reader.go_to(231), Act.PLAY)
    reader.press(Act.WORKLIST).open(video)
    viewed = reader.review.viewed(240, reader.reader)
    assert set(viewed[231:]) == {Viewed.SEEN}
    assert set(viewed[222:230]) == {Viewed.SKIMMED}
    assert set(viewed[1:219]) == {Viewed.UNSEEN}
    assert reader.index == 239


def test_a_shorter_read_says_what_it_holds_and_what_it_misses(read):
    reader = read({Label.LESION: {20: 0.9, 21: 0.9, 150: 0.7}})
    assert reader.transport.mode.currentText() == "All frames · 240 frames · 24 s"
    assert not reader.transport.caveat.isVisible()
    reader.press(Act.FLAGGED_ONLY)
    assert reader.transport.mode.currentText() == "Flagged only · 3 frames · 1 s"
    assert reader.transport.caveat.isVisible()
    assert "25%" in reader.transport.caveat.text()
    assert "tumours" in reader.transport.caveat.text()
    assert play_to_the_end(reader, Act.PLAY)[-2:] == [21, 150]

    reader.press(Act.SKIP_SIMILAR)
    assert {20, 21, 150} <= set(reader.playback.order.tolist())
    top = reader.press(Act.TOP_100).playback.order.tolist()
    assert {20, 150} <= set(top) and 21 not in top
    reader.flush()
    assert reader.review.mode is ReadingMode.FLAGGED


def test_adjustments_touch_only_the_display_and_one_key_resets_them(read):
    reader = read()
    plain, frame = pixels_of(reader.viewer), reader.playback.current.views[0].pixels.copy()
    reader.press(Act.DISPLAY, "End", "Esc")
    assert pixels_of(reader.viewer).mean() > 1.1 * plain.mean()
    assert np.array_equal(reader.playback.current.views[0].pixels, frame)
    reader.press(Act.ZOOM_IN, Act.RESET_DISPLAY)
    assert np.array_equal(pixels_of(reader.viewer), plain)


def test_the_colour_views_and_the_magnifier_change_only_the_display(read):
    reader = read()
    plain, frame = pixels_of(reader.viewer), reader.playback.current.views[0].pixels.copy()
    assert not np.array_equal(pixels_of(reader.press(Act.COLOURS, Act.COLOURS).viewer), plain)
    reader.press(Act.CAPTURE, "Esc")
    assert np.array_equal(reader.record.picture(0), frame)
    assert np.array_equal(pixels_of(reader.press(Act.COLOURS).viewer), plain)
    assert not np.array_equal(pixels_of(reader.press(Act.MAGNIFIER).viewer), plain)
    assert np.array_equal(pixels_of(reader.press(Act.ESCAPE).viewer), plain)


def test_the_colour_views_bring_out_a_red_spot():
    pixels = np.full((64, 64, 3), (190, 110, 60), np.uint8)
    pixels[:8, :8] = (190, 90, 55)

    def contrast(colours):
        lab = cv2.cvtColor(Display(colours=colours).apply(pixels), cv2.COLOR_RGB2LAB) * 1.0
        return np.abs(lab[0, 0] - lab[-1, -1])

    assert contrast(Colours.RED)[1] > 1.5 * contrast(Colours.WHITE)[1]
    assert contrast(Colours.BLUE)[1] > contrast(Colours.WHITE)[1]


def test_the_timeline_scrubs_previews_and_zooms_to_single_frames(read):
    reader = read()
    bar = reader.timeline.viewport()
    assert on_screen(reader.drag(bar, *map(reader.on_timeline, (10, 50, 90, 130)))) == [130]
    QTest.mouseMove(bar, reader.on_timeline(200))
    until(reader.preview.isVisible)
    assert (reader.preview.index, reader.index) == (200, 130)
    left, right = reader.wheel(bar, 20, reader.on_timeline(130)).timeline.span
    assert right - left == pytest.approx(12)
    assert left < 130 < right
    left, right = reader.press(Act.LAST).timeline.span
    assert left < 239 < right


def test_full_screen_gives_the_picture_the_room_and_escape_leaves_it(read):
    reader = read().press(Act.FULL_SCREEN)
    assert reader.viewer.size() == reader.window.size() - QSize(0, reader.transport.height())
    assert reader.press(Act.STEP).index == 1
    assert not reader.press(Act.ESCAPE).window.isFullScreen()
    assert reader.panels.isVisible()
