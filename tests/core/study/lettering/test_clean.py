import numpy as np
import pytest

from core.study import Frame, is_clean, open_study
from tests.exports import GREEN, UNSEEN, WHITE, lettered, paired, picture, pillcam, window
from tests.studies import make_stills


def test_lettering_in_the_margin_leaves_a_field_clean():
    assert is_clean(Frame.of(pillcam(picture(), "01:12:08")))


@pytest.mark.parametrize("side", range(353, 361))
def test_a_picture_of_any_size_is_clean(side):
    assert is_clean(Frame.of(picture("octagon", side, side)))


@pytest.mark.parametrize("ink", [WHITE, GREEN, (0, 0, 0)])
@pytest.mark.parametrize(("text", "size"), [("Okafor, Ada", 12), ("J.S.", 24), ("13 Oct 21", 48)])
def test_lettering_over_the_picture_is_noticed(text, size, ink):
    frame = pillcam(picture(), "01:12:08")
    assert not is_clean(
        Frame.of(lettered(frame, (text, 150, 200), face=UNSEEN, size=size, ink=ink))
    )


def test_a_field_that_was_only_guessed_is_not_clean():
    screen = window([picture()], [(300, 100, 340, 140)], 0, theme="blue")
    for pixels in (picture("rectangle"), np.zeros((64, 64, 3), np.uint8), screen):
        assert not is_clean(Frame.of(pixels))
    assert not is_clean(Frame(0, None))


def test_each_camera_is_judged(tmp_path):
    named = lettered(picture(seed=1), ("Okafor", 90, 120))
    frame = open_study(make_stills(tmp_path, [paired(picture(), named)])).reader().read(0)
    assert [is_clean(one) for one in (frame, *frame.cameras())] == [False, True, False]


def test_most_real_frames_are_clean(capsule):
    paths = sorted((capsule / "stills").glob("*/*"))[::200]
    assert np.mean([is_clean(open_study(path).reader().read(0)) for path in paths]) > 0.9
