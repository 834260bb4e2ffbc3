import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.methods.paper.hookworm.edges import STRAIGHTNESS, straightness
from core.methods.paper.hookworm.outlines import joint_outline, worms_among
from core.methods.paper.hookworm.parallel import Tubes, evenly_spaced
from core.methods.paper.hookworm.tubes import explain, find_tubes
from core.methods.paper.hookworm.uncurling import average_intensity, uncurl
from core.study import FieldOfView, Frame
from tests.pictures import FIELD, distances, mucosa, straight_line, with_tube

_TURN = np.linspace(0, np.pi, 300)
ARC = 128 + 40 * np.column_stack([np.cos(_TURN), np.sin(_TURN)])


def longest_tube(picture):
    tubes = find_tubes(picture, FIELD).tubes
    best = tubes.lengths.argmax()
    return tubes.centre_lines[best], tubes.lengths[best], tubes.widths[best]


@pytest.mark.parametrize("contrast", [40, -40])
def test_a_tube_is_found_at_every_angle(contrast):
    for degrees in [*range(0, 180, 7), 1, 45, 89, 90, 135, 179]:
        line = straight_line(degrees)
        found, length, width = longest_tube(with_tube(mucosa(degrees), line, 7, contrast))
        assert np.median(distances(found, line)) < 1.5, degrees
        assert length > 80, degrees
        assert width == pytest.approx(7, abs=2), degrees


@pytest.mark.parametrize("width", [5, 8, 11])
def test_a_curled_tube_is_followed_round_its_bend(width):
    found, length, _ = longest_tube(with_tube(mucosa(), ARC, width))
    assert distances(found, ARC).mean() < 1.5
    assert length > 110


def test_the_rim_of_the_field_is_no_tube_even_when_it_is_bright():
    picture = mucosa(grain=0)
    y, x = np.mgrid[:256, :256]
    picture[FIELD & (np.hypot(x - 127.5, y - 127.5) > 124)] = 255
    assert len(find_tubes(picture, FIELD).tubes) == 0


@pytest.mark.parametrize("width", [24, 200])
def test_a_wide_band_or_a_lone_edge_is_no_tube(width):
    picture = mucosa(grain=0)
    picture[100 : 100 + width] //= 2
    assert len(find_tubes(picture, FIELD).tubes) == 0


def test_a_frame_with_no_field_has_no_tubes():
    stages = find_tubes(np.zeros((256, 256, 3), np.uint8), np.zeros((256, 256), bool))
    assert stages.strips.shape == (0, 25, 75, 3)


def test_a_part_cut_from_a_view_gives_the_same_tube():
    picture = with_tube(mucosa(), straight_line(20, 60))
    tubes = find_tubes(picture[95:160, 80:175], FIELD[95:160, 80:175]).tubes
    found = tubes.centre_lines[tubes.lengths.argmax()] + (80, 95)
    assert np.median(distances(found, straight_line(20, 60))) < 1.5


@given(st.floats(0, 180))
def test_a_line_of_pixels_is_straight_at_any_angle(degrees):
    along = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    straight, angle = straightness(
        *np.round(np.arange(9) * along[:, None] / abs(along).max()).astype(int)
    )
    assert straight > STRAIGHTNESS
    assert abs(np.sin(angle - np.radians(degrees))) < 0.1


def test_a_corner_is_not_straight():
    corner = np.array([(x, 0) for x in range(4, 0, -1)] + [(0, y) for y in range(5)])
    assert straightness(*corner.T)[0] < STRAIGHTNESS


def test_uncurling_lays_a_curled_tube_along_the_middle_row():
    knots, length = evenly_spaced(ARC)
    strips = uncurl(with_tube(mucosa(grain=0), ARC), knots[None])
    assert length == pytest.approx(40 * np.pi, abs=0.1)
    assert strips.shape == (1, 25, 75, 3)
    assert (strips[0, 12, :, 0] > 205).all()
    assert (strips[0, [0, 24], :, 0] == 170).all()
    np.testing.assert_allclose(
        average_intensity(strips)[0], (strips[0] @ [0.299, 0.587, 0.114]).mean(axis=1), atol=0.01
    )


def test_a_candidate_is_explained_from_the_frames_own_pixels():
    picture = with_tube(mucosa(), ARC).repeat(2, axis=0).repeat(2, axis=1)
    frame = Frame(0, np.pad(picture, ((30, 30), (50, 50), (0, 0))), FieldOfView((50, 30, 562, 542)))
    strip, curve = explain(frame, ARC[::20] * 2 + (50.5, 30.5))
    assert strip.shape == (25, 75, 3)
    assert curve[12] > curve[[0, 24]].max() + 30


def test_the_parts_of_a_worm_share_an_outline_and_a_worm_that_crosses_it_does_not():
    body = straight_line(0, 160)
    lines = [body[:90], body[100:], body[60:130] + np.array([0, 5]), straight_line(80), body + 40]
    knots, lengths = zip(*map(evenly_spaced, lines), strict=True)
    tubes = Tubes(np.array(knots), np.array(lengths), np.full(5, 4.0))
    assert sorted(map(sorted, worms_among(tubes, range(5)))) == [[0, 1, 2], [3], [4]]
    for worm in ([0, 1], [0, 1, 2]):
        polygon = joint_outline(tubes, worm).astype(np.float32)
        assert all(cv2.pointPolygonTest(polygon, tuple(point), False) > 0 for point in body)
        assert distances(polygon, body).max() < 11
