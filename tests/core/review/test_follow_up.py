import numpy as np
import pytest

from core.review import Alignment, Landmarks, Lewis, LewisRow, Review, Scores, Transit, change
from core.study import Clock
from tests.reviews import capturing


def transit(marks, seconds):
    return Transit(marks, Clock(np.asarray(seconds, float), ""))


EARLIER = transit(Landmarks(5, 100, 300), range(400))


def test_frames_are_paired_by_share_of_transit_time_and_not_of_frames():
    # This capsule took its first 100 frames of the small bowel three times as fast as the rest.
    later = transit(Landmarks(5, 20, 220), np.r_[0:120, 120:600:3])
    both = Alignment(EARLIER, later)
    assert [both.earlier_frame(at) for at in (0, 10, 20, 120, 220, 279)] == [
        0,
        50,
        100,
        150,
        300,
        399,
    ]
    assert both.later_frame(150) == 120
    assert (later.share(120), later.share(19), later.share(220)) == (0.25, None, None)
    assert both.basis == "Aligned by share of small-bowel transit time."


@pytest.mark.parametrize(
    ("later", "middle", "words"),
    [
        (transit(Landmarks(0, 1, 101), [np.nan] * 200), 51, "no study time"),
        (transit(Landmarks(None, 0, None, True), range(101)), 50, "did not reach the caecum"),
        (transit(Landmarks(), range(101)), 50, "Mark the small bowel"),
    ],
)
def test_a_rougher_alignment_says_why_it_is(later, middle, words):
    both = Alignment(EARLIER, later)
    assert both.later_frame(200) == middle and words in both.basis


def review(*types, **fields):
    made = Review(**fields)
    for index, type in enumerate(types):
        made = capturing(index, type)(made)
    return made


def test_the_change_is_stated_with_what_limits_it():
    before = Scores(lewis=Lewis(stenosis=LewisRow(14, 24, 7)))
    earlier = review("Hookworm", "Hookworm", "Ulcer", "ulcer ", "Polyp", scores=before)
    later = review("Ulcer", "Polyp", "Scar", scores=Scores((1, 3, 3), Lewis()))
    changed = change(earlier, later)
    assert (changed.lewis, changed.cecdai, changed.worms) == ((2352, 0), (None, None), (2, 0))
    assert changed.sentences == (
        "The Lewis score fell from 2,352 to 0 (was moderate to severe, now normal).",
        "The worm count fell from 2 to 0.",
        "New: Scar (1).",
        "Changed: Ulcer (from 2 to 1).",
        "Unchanged: Polyp (1).",
        "This study was not adequately clean, so it may have missed findings.",
    )


def test_a_score_that_is_missing_is_never_taken_for_zero():
    scored = review(scores=Scores(lewis=Lewis(stenosis=LewisRow(14, 2, 7))))
    assert (
        change(scored, review()).sentences[0] == "The Lewis score was 196, and is not scored now."
    )
    assert change(review(), review()).sentences == ("Neither study has a finding.",)
