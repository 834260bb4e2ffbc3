import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.study import trusted_times

TRUE = 3600.0 + np.arange(200) // 2


@given(
    st.dictionaries(
        st.integers(0, 199), st.sampled_from([-3000, -60, -20, 20, 600, 7200]), max_size=4
    )
)
def test_misread_frames_are_dropped_and_few_others(errors):
    read = TRUE.copy()
    read[list(errors)] += list(errors.values())
    trusted = trusted_times(read)
    kept = ~np.isnan(trusted)
    assert np.array_equal(trusted[kept], TRUE[kept])
    assert np.count_nonzero(~kept) <= 5 * len(errors)


def test_of_two_neighbours_in_the_wrong_order_neither_is_believed():
    trusted = trusted_times(np.array([5, 5, 7, 7, 6, 6, 6, 9, 9.0]))
    assert np.flatnonzero(~np.isnan(trusted)).tolist() == [0, 1, 7, 8]


@pytest.mark.parametrize(
    ("read", "clip_starts"),
    [
        (np.r_[TRUE[:100], TRUE[100:] + 5000], (0,)),
        (np.r_[TRUE[100:], TRUE[:100]], (0, 100)),
        ((TRUE + 82750) % 86400, (0,)),
        (np.array([np.nan, 17, np.nan]), (0,)),
    ],
    ids=["a jump", "clips out of order", "midnight", "one reading"],
)
def test_sound_readings_are_all_kept(read, clip_starts):
    assert np.array_equal(trusted_times(read, clip_starts), read, equal_nan=True)


@pytest.mark.parametrize("error", [-120, -60, 60, 120])
def test_a_minute_that_is_misread_throughout_is_dropped(error):
    true = 3600.0 + np.arange(1200) // 2
    trusted = trusted_times(true + error * (true // 60 == 65))
    kept = ~np.isnan(trusted)
    assert np.array_equal(trusted[kept], true[kept])
    assert kept.mean() > 0.6


def test_a_time_that_stands_still_is_no_clock_though_it_was_once_misread():
    standing = np.full(200, 36_000.0)
    standing[150] += 6
    assert np.isnan(trusted_times(standing)).all()
