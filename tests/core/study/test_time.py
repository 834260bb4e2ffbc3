import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import VillusError
from core.study import CAPSULES, ClockReading, Timing, clock_without_files, open_study, study_clock
from core.study.time import format_time, parse_time
from tests.studies import make_dicom, make_video


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    for name in ("1.mp4", "2.mp4"):
        make_video(folder / name, 10)
    return open_study(folder, join=True)


@pytest.fixture(scope="module")
def video(clips):
    return open_study(clips.path / "1.mp4")


def test_a_videos_own_rate_is_not_study_time(video):
    clock = study_clock(video, Timing())
    assert (clock.known, clock.duration, clock.index_at(0)) == (False, None, None)
    assert clock.describe(4) == "frame 5"


def test_a_rate_or_a_capsule_gives_time_and_names_its_source(video):
    entered = study_clock(video, Timing(rate=0.5))
    assert (entered.describe(9), entered.index_at(4.2)) == ("00:00:18", 2)
    assert entered.source == "0.5 frames a second, as entered"
    preset = study_clock(video, Timing(capsule="Olympus EC-10"))
    assert (preset.duration, preset.source) == (4.5, "2 frames a second, Olympus EC-10")
    assert not any("pillcam" in name.lower() for name in CAPSULES)


@pytest.mark.parametrize(
    ("name", "codec"), [("a.mp4", "libx264"), ("a.mkv", "libx264"), ("a.wmv", "wmv2")]
)
def test_file_timestamps_start_at_nought_and_keep_their_gaps(name, codec, tmp_path):
    times = [100, 101, 102, 110, 111, 150, 151, 152]
    study = open_study(make_video(tmp_path / name, 8, codec=codec, rate=2, times=times))
    clock = study_clock(study, Timing(file_timestamps=True))
    assert clock.seconds.tolist() == pytest.approx([(time - 100) / 2 for time in times])


def test_times_between_readings_are_approximate_and_none_crosses_a_gap(clips):
    readings = (
        ClockReading(2, 100),
        ClockReading(6, 108),
        ClockReading(12, 900),
        ClockReading(14, 901),
    )
    clock = study_clock(clips, Timing(readings))
    assert np.flatnonzero(~np.isnan(clock.seconds)).tolist() == [2, 3, 4, 5, 6, 12, 13, 14]
    assert [clock.describe(i) for i in (2, 3, 9)] == ["00:01:40", "~00:01:42", "frame 10"]
    assert clock.between(6, 12) == 792


@pytest.mark.parametrize("timing", [Timing(rate=2), Timing(file_timestamps=True)])
def test_a_rate_says_nothing_of_the_clips_after_the_first(clips, timing):
    clock = study_clock(clips, timing)
    assert np.isnan(clock.seconds).tolist() == [False] * 10 + [True] * 10
    assert "first clip only" in clock.source


def test_a_wall_clock_may_pass_midnight(video):
    readings = (ClockReading(0, parse_time("23:59:58")), ClockReading(9, parse_time("0.00.07")))
    assert study_clock(video, Timing(readings)).duration == 9


@pytest.mark.parametrize(
    "said",
    [
        {"rate": 0},
        {"rate": float("nan")},
        {"capsule": "PillCam"},
        {"readings": (ClockReading(0, 60), ClockReading(5, 30))},
        {"readings": (ClockReading(3, 60), ClockReading(3, 70))},
    ],
)
def test_what_cannot_be_true_is_refused(said):
    with pytest.raises(VillusError):
        Timing(**said)


@given(st.integers(0, 48 * 3600 - 1))
def test_a_time_that_is_shown_can_be_typed_back(seconds):
    assert parse_time(format_time(seconds)) == seconds


@pytest.mark.parametrize("text", ["12:08", "1:61:00", "soon", ""])
def test_an_ambiguous_or_impossible_time_is_refused(text):
    with pytest.raises(VillusError, match="hours, minutes and seconds"):
        parse_time(text)


def test_a_time_longer_than_any_study_is_refused():
    with pytest.raises(VillusError, match="No study lasts 99 hours"):
        parse_time("99:00:00")


BURNT_IN = np.array([np.nan, 60, 60, np.nan, 61, 61, np.nan, 71, 71, 72])


def test_the_burnt_in_clock_is_approximate_only_across_a_gap(video):
    clock = study_clock(video, burnt_in=BURNT_IN)
    assert clock.source == "the burnt-in clock"
    shown = [clock.describe(index) for index in (0, 1, 3, 6, 9)]
    assert shown == ["frame 1", "00:01:00", "00:01:00", "~00:01:06", "00:01:12"]
    assert np.array_equal(clock_without_files(10, None, BURNT_IN).seconds, clock.seconds, True)


def test_a_typed_reading_that_fits_the_burnt_in_clock_adds_to_it(video):
    clock = study_clock(
        video, Timing((ClockReading(0, 58), ClockReading(6, 62), ClockReading(8, 73))), BURNT_IN
    )
    assert clock.seconds.tolist() == [58, 60, 60, 60.5, 61, 61, 62, 71, 73, 73]


@pytest.mark.parametrize(
    "typed", [(ClockReading(1, 500), ClockReading(5, 508)), (ClockReading(3, 504),)]
)
def test_a_typed_reading_that_contradicts_the_burnt_in_clock_sets_it_aside(video, typed):
    clock = study_clock(video, Timing(typed), BURNT_IN)
    assert (clock.at(3), clock.at(9)) == (504, None)


def test_a_rate_wins_over_the_burnt_in_clock_and_that_over_dicom(tmp_path):
    study = open_study(
        make_dicom(tmp_path / "a.dcm", 10, FrameTime=500, FrameIncrementPointer=0x00181063)
    )
    assert study_clock(study, Timing(rate=1), BURNT_IN).at(9) == 9
    assert study_clock(study, burnt_in=BURNT_IN).at(9) == 72
    assert study_clock(study, burnt_in=np.full(10, np.nan)).at(9) == 4.5


def test_burnt_in_time_passes_midnight_but_does_not_go_back_with_a_clip(clips):
    night = study_clock(clips, burnt_in=np.arange(86390, 86410) % 86400)
    assert night.duration == 19
    swapped = study_clock(clips, burnt_in=np.roll(np.arange(20.0), 10))
    assert np.isnan(swapped.seconds).tolist() == [False] * 10 + [True] * 10
