import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from core.analysis import ReadingMode, Status, caveat, select_frames, summarise
from core.analysis.likeness import VIEW
from core.analysis.selections import LONGEST_SKIP, VISIBLE_CHANGE
from core.labels import Label
from tests.methods import ThresholdMethod, analysis_of


def shown(mode, analysis):
    return select_frames(mode, analysis, summarise(analysis, ThresholdMethod())).tolist()


def test_skipping_similar_frames_keeps_flagged_and_unanalysed_ones_and_each_clips_first():
    analysis = analysis_of(20, {Label.LESION: {4: 0.9, 5: 0.9}}, clips=(0, 15))
    analysis.rows["status"][9], analysis.rows["change"][9] = Status.PENDING, float("nan")
    assert shown(ReadingMode.SKIP_SIMILAR, analysis) == [0, 4, 5, 9, 15]
    assert shown(ReadingMode.FLAGGED, analysis) == [4, 5]
    assert shown(ReadingMode.ALL, analysis) == list(range(20))


@given(st.lists(st.floats(0, 0.125, width=32), min_size=1))
def test_a_slow_drift_cannot_hide_a_change(changes):
    analysis = analysis_of(len(changes))
    analysis.rows["change"] = changes
    kept = shown(ReadingMode.SKIP_SIMILAR, analysis)
    for start, stop in zip(kept, [*kept[1:], len(changes)], strict=True):
        assert sum(changes[start + 1 : stop]) < VISIBLE_CHANGE


def test_a_view_like_the_last_one_kept_is_skipped_unless_it_is_more_suspicious():
    analysis = analysis_of(24)
    analysis.rows["change"], analysis.rows["disease"] = 1, 0.001
    analysis.rows["likeness"][:20, VIEW, 0] = analysis.rows["likeness"][20:, VIEW, 1] = 127
    analysis.rows["disease"][3] = 0.2
    assert shown(ReadingMode.SKIP_SIMILAR, analysis) == [0, *range(3, 20, LONGEST_SKIP + 1), 20]


def test_the_top_100_are_different_things():
    scores = {Label.BLEEDING: dict.fromkeys(range(300), 0.99), Label.POLYP: {400: 0.6, 450: 0.55}}
    scores[Label.LESION] = dict.fromkeys(range(500, 700), 0.4)
    analysis = analysis_of(2000, scores)
    analysis.rows["likeness"][500:700, VIEW, 0] = 127
    top = np.array(shown(ReadingMode.TOP, analysis))
    assert len(top) == 100
    assert {400, 450} <= set(top)
    assert (top < 300).sum() == ((top >= 500) & (top < 700)).sum() == 1


def test_the_caveat_gives_the_measured_misses_and_what_is_never_detected():
    words = caveat(ThresholdMethod(missed={Label.POLYP: 0.254}))
    assert "25% of polyp frames" in words
    assert "strictures" in words
