import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.study import Frame, open_study, read_clock, read_clocks
from core.study.time import format_time
from tests.exports import (
    BOLD,
    GREEN,
    UNSEEN,
    WHITE,
    YELLOW,
    compressed,
    lettered,
    paired,
    picture,
    pillcam,
    scaled,
    window,
)
from tests.studies import make_stills, make_video

VIEW = picture()


def clocks_of(path, batch=16, **options):
    study = open_study(path)
    with study.reader() as reader:
        frames = list(reader.frames())
    batches = (frames[at : at + batch] for at in range(0, len(frames), batch))
    return np.concatenate([read_clocks(study, batch, **options) for batch in batches])


@settings(max_examples=30)
@given(
    seconds=st.integers(0, 24 * 3600 - 1),
    corner=st.integers(0, 3),
    face=st.sampled_from([BOLD, UNSEEN]),
    ink=st.sampled_from([GREEN, YELLOW, WHITE]),
    side=st.sampled_from([256, 336, 576]),
)
def test_the_clock_of_a_still_is_read_in_any_corner(seconds, corner, face, ink, side):
    still = pillcam(VIEW, format_time(seconds), corner=corner, date="13.10.21", face=face, ink=ink)
    assert read_clock(Frame.of(compressed(scaled(still, side)))) == seconds


@pytest.mark.parametrize(
    "text",
    [
        "",
        "13.10.21",
        "03/10/21",
        "11-10-21",
        "13 10 21",
        "101522",
        "A10:15:22",
        "10:15:22:07",
        "110:15:22",
        "10:15",
        "10:75:22",
        "99:00:00",
    ],
)
@pytest.mark.parametrize("side", [256, 576])
def test_a_date_or_an_id_is_no_clock(text, side):
    assert np.isnan(read_clock(Frame.of(compressed(scaled(pillcam(VIEW, text), side)))))


@settings(max_examples=25)
@given(height=st.integers(1, 90), width=st.integers(1, 200), grain=st.integers(1, 4))
def test_noise_of_any_size_is_no_clock(height, width, grain):
    noise = np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)
    pixels = noise.repeat(grain, 0).repeat(grain, 1)
    assert np.isnan(read_clock(Frame.of(pixels)))


def test_a_green_clock_is_read_over_mucosa_that_is_just_as_light():
    still = lettered(scaled(VIEW, 400), ("01:12:08", 20, 40), size=24, ink=GREEN)
    assert read_clock(Frame.of(compressed(still))) == 4328


def test_a_still_with_two_different_times_has_none():
    assert np.isnan(read_clock(Frame.of(pillcam(VIEW, "01:12:08", date="09:30:00"))))


def test_a_clock_is_read_over_the_picture_and_on_a_white_margin():
    over = lettered(picture("rectangle") // 2, ("01:12:08", 6, 20))
    white = np.pad(picture("rectangle"), ((32,), (32,), (0,)), constant_values=255)
    on_white = lettered(white, ("01:12:08", 6, 20), ink=(0, 0, 0))
    assert [read_clock(Frame.of(still)) for still in (over, on_white)] == [4328, 4328]


@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "libx264"), ("a.wmv", "wmv2")])
def test_a_studys_running_clock_is_read_and_not_the_time_at_which_it_began(name, codec, tmp_path):
    times = 35_990 + np.arange(40) // 2
    frames = (scaled(pillcam(VIEW, format_time(t), date="08:15:00"), 288) for t in times)
    path = make_video(tmp_path / name, frames, codec=codec)
    assert clocks_of(path).tolist() == times.tolist()


def test_two_cameras_share_a_clock(tmp_path):
    frames = [
        paired(*(scaled(pillcam(VIEW, format_time(100 + at + late)), 256) for late in (0, 1)))
        for at in range(10)
    ]
    assert clocks_of(make_video(tmp_path / "a.mp4", frames)).tolist() == list(range(100, 110))


def test_a_screens_clock_is_the_one_beside_the_field(tmp_path):
    frames = (
        window(
            [picture(seed=at)], [(200, 60, 410, 270)], at, shape=(360, 640), clock=format_time(at)
        )
        for at in range(10)
    )
    assert clocks_of(make_video(tmp_path / "a.mp4", frames)).tolist() == list(range(10))


def test_unrelated_stills_each_have_their_own_place(tmp_path):
    stills = [scaled(pillcam(VIEW, format_time(900 - at), corner=at % 4), 256) for at in range(12)]
    folder = make_stills(tmp_path, [*stills, VIEW], suffix=".jpg")
    (folder / "14.jpg").write_bytes(b"damaged")
    np.testing.assert_equal(clocks_of(folder, stills=True), [*range(900, 888, -1), np.nan, np.nan])


def test_real_stills_without_a_clock_have_none(capsule):
    for path in sorted((capsule / "stills").glob("*/*"))[::300]:
        assert np.isnan(read_clock(open_study(path).reader().read(0)))
