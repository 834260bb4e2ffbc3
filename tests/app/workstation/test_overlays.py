import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPoint, Qt

from app.workstation.actions import Act
from app.workstation.state.overview import Columns
from core.analysis import MethodName
from core.labels import Label
from core.report.overlay import rgb
from tests.benchmarks.analysis import repeat
from tests.studies import make_video
from tests.workstation import pixels_of, until


def where(pixels, colour):
    """The x and y of the pixels that have about this colour."""
    return np.argwhere(np.abs(pixels.astype(int) - colour).max(axis=2) < 24)[:, ::-1]


def middle(points):
    return (points.min(axis=0) + points.max(axis=0)) / 2


def test_an_outline_stays_round_its_pixels_at_any_zoom_and_scale(read, tmp_path):
    picture = np.full((128, 128, 3), 90, np.uint8)
    picture[60:81, 50:71] = (255, 0, 0)
    (tmp_path / "stills").mkdir()
    cv2.imwrite(str(tmp_path / "stills" / "1.png"), picture[..., ::-1])
    reader = read(worms={0: [(50, 60)]}, path=tmp_path / "stills")
    for notches in (0, 3):
        control = Qt.KeyboardModifier.ControlModifier
        reader.wheel(reader.viewer, notches, reader.on_frame(55, 65), control)
        reader.drag(reader.viewer, QPoint(300, 200), QPoint(320, 190))
        for scale in (1, 1.5, 2):
            drawn = pixels_of(reader.viewer, scale)[round(60 * scale) :]  # below the captions
            worm, line = where(drawn, (255, 0, 0)), where(drawn, rgb(Label.HOOKWORM.colour))
            assert np.abs(middle(worm) - middle(line)).max() <= 1.5
            assert (line.min(axis=0) < worm.min(axis=0)).all()
    assert reader.viewer.zoom.factor > 1.9
    drawn = pixels_of(reader.press(Act.OVERLAYS).viewer)
    assert not len(where(drawn, rgb(Label.HOOKWORM.colour)))


def test_a_lesion_is_marked_where_its_score_comes_from(read):
    def place(rows):
        rows["places"][5, Label.POLYP.column] = (40, 44)

    reader = read({Label.POLYP: {5: 0.9}}, adjust=place).press(Act.NEXT_UNDECIDED)
    marker = where(pixels_of(reader.viewer)[60:], rgb(Label.POLYP.colour)) + np.array([0, 60])
    assert middle(marker) == pytest.approx(reader.on_frame(40, 44).toTuple(), abs=2)


def test_clicking_a_candidate_shows_its_strip_and_curve(read):
    reader = read(worms={5: [(4, 30), (36, 10)]}).go_to(6).press(Act.FINDINGS)
    reader.click(reader.viewer, reader.on_frame(46, 20))
    explanation = reader.panels.events.inspector.explanation
    until(explanation.isVisible)
    assert explanation.candidate.outline.min(axis=0).tolist() == [36, 10]
    assert explanation.strip.image.shape == (25, 75, 3)
    assert len(explanation.curve.getData()[0]) == 25
    assert not reader.press(Act.STEP).panels.events.inspector.explanation.isVisible()


@pytest.mark.parametrize(
    ("label", "stage"), [(Label.HOOKWORM, "Tubular regions"), (Label.POLYP, "Edge histogram")]
)
def test_why_shows_the_stages_of_the_papers_method(read, method, label, stage):
    def votes(rows):
        rows["symbols"][5, label.column] = 0b101

    method.name = MethodName.PAPER
    why = read({label: {5: 0.9}}, adjust=votes).press(Act.NEXT_UNDECIDED, Act.REASONS).question
    until(lambda: stage in why.stages)
    assert ("colour and texture said yes" in why.words.text()) == (label is Label.POLYP)
    why.close()


def test_one_frame_in_a_hundred_thousand_is_visible_and_clickable(read, tmp_path):
    path = repeat(make_video(tmp_path / "clip.mp4", 500, size=32), tmp_path / "long.mp4", 200)
    reader = read({Label.BLEEDING: {61_234: 0.9}}, path=path)
    bar, point = reader.timeline.viewport(), reader.on_timeline(61_234, Label.BLEEDING)
    red = rgb(Label.BLEEDING.colour)
    columns = until(lambda: set(where(pixels_of(bar), red)[:, 0].tolist()))
    assert len(columns) >= 3
    assert point.x() in columns
    assert reader.click(bar, point + QPoint(3, 0)).index == 61_234
    assert reader.panels.events.cards.current.event.start == 61_234


@given(st.integers(1, 200_000), st.integers(20, 4000), st.data())
def test_no_frame_falls_between_the_timelines_columns(frames, width, data):
    index = data.draw(st.integers(0, frames - 1))
    left = data.draw(st.floats(0, index))
    right = data.draw(st.floats(index + 1, frames))
    found = Columns(left, right, width, frames).any(np.arange(frames) == index)
    assert found.any()
    place = (index + 0.5 - left) / (right - left) * width
    assert np.abs(np.flatnonzero(found) + 0.5 - place).min() <= 2
