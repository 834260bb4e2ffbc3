from dataclasses import replace

import numpy as np
import pytest

from core.errors import VillusError
from core.review import Landmark, Landmarks, Review, Transit
from core.study import Clock, ClockReading, Timing

SECONDS = np.arange(101) / 2


def test_an_impossible_order_is_refused_with_the_reason():
    review = Review().with_landmark(Landmark.CAECAL, 50)
    with pytest.raises(VillusError, match=r"caecal image \(frame 51\) must come after .* gastric"):
        review.with_landmark(Landmark.GASTRIC, 60)
    with pytest.raises(VillusError, match="marked as reached"):
        Landmarks(caecal=5, caecum_not_reached=True)


def test_landmarks_give_transit_times_and_positions():
    transit = Transit(Landmarks(2, 10, 70), Clock(SECONDS, ""))
    assert (transit.gastric_seconds, transit.small_bowel_seconds) == (4, 30)
    assert transit.tertiles == ((10, 30), (30, 50), (50, 70))
    assert [transit.transit_index(index) for index in (9, 10, 46, 70)] == [None, 0, 0.6, None]
    assert [transit.position(index) for index in (0, 2, 30, 70)] == [
        "Before the stomach",
        "Stomach",
        "Small bowel, second tertile",
        "Colon",
    ]


def test_tertiles_are_thirds_of_the_time_and_not_of_the_frames():
    seconds = np.concatenate([np.arange(60) / 6, 10 + np.arange(41) / 2])
    assert Transit(Landmarks(None, 0, 100), Clock(seconds, "")).tertiles == (
        (0, 60),
        (60, 80),
        (80, 100),
    )


def test_without_the_caecum_tertiles_run_to_the_last_image_and_there_is_no_index():
    transit = Transit(Landmarks(2, 10, caecum_not_reached=True), Clock(SECONDS, ""))
    assert transit.tertiles == ((10, 40), (40, 70), (70, 101))
    assert (transit.small_bowel_seconds, transit.transit_index(50)) == (None, None)


def test_without_study_time_there_are_no_transit_times():
    transit = Transit(Landmarks(2, 10, 70), Clock(np.full(101, np.nan), ""))
    assert (transit.gastric_seconds, transit.tertiles, transit.transit_index(30)) == (None,) * 3
    assert transit.position(30) == "Small bowel"


def test_excerpts_have_transit_times_only_from_clock_readings():
    review = Review(timing=Timing(rate=2), excerpts=True, landmarks=Landmarks(2, 10))
    assert review.transit(Clock(SECONDS, "")).gastric_seconds is None
    read = replace(review, timing=Timing((ClockReading(0, 0), ClockReading(100, 50))))
    assert read.transit(Clock(SECONDS, "")).gastric_seconds == 4
