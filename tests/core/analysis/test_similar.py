from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.analysis import Status
from core.analysis.evidence import EVIDENCE
from core.analysis.features import FEATURES, packed_features, unpacked_features
from core.analysis.likeness import HALF, packed_likeness
from core.analysis.similar import alike_events, look_alikes, similar_places, similar_to_box
from core.errors import VillusError
from core.labels import Label
from core.study import Frame
from tests.methods import ThresholdMethod, analysis_of, event
from tests.studies import numbered_picture

RANDOM = np.random.default_rng(0)
LESION = RANDOM.normal(size=(2, HALF))


def study_with(views, **options):
    """Unlike frames, but for those that show the lesion, each with this much noise."""
    analysis = analysis_of(400, **options)
    halves = RANDOM.normal(size=(400, 2, HALF))
    for frames, noise in views.items():
        halves[frames] = LESION + noise * halves[frames]
    analysis.rows["likeness"] = packed_likeness(halves)
    return analysis


VIEWS = {range(10, 40): 0.1, range(100, 130): 0.2, range(200, 202): 0.6, range(300, 302): 9}


def hundreds(places):
    return [place.index // 100 for place in places]


def test_each_place_comes_once_the_most_alike_first_and_the_frames_own_is_left_out():
    places = similar_places(study_with(VIEWS), 12, 0, most=10)
    assert hundreds(places[:2]) == [1, 2] and len(places) == 10
    assert sum(100 <= place.index < 130 for place in places) == 1
    assert not any(10 <= place.index < 40 for place in places)
    assert [p.likeness for p in places] == sorted((p.likeness for p in places), reverse=True)


def test_only_close_look_alikes_are_offered_and_none_that_is_decided_or_not_assessable():
    assert hundreds(look_alikes(study_with(VIEWS), 12, 0)) == [1, 2]
    assert hundreds(look_alikes(study_with(VIEWS), 12, 0, [(100, 130)])) == [2]
    outside = dict.fromkeys(range(200, 202), Status.OUTSIDE)
    assert hundreds(look_alikes(study_with(VIEWS, status=outside), 12, 0)) == [1]
    assert look_alikes(study_with(VIEWS), 70, 0) == []


def test_the_other_camera_is_searched_and_each_still_is_a_place():
    both = replace(study_with({range(10, 12): 0}), second_rows=study_with({range(9, 11): 0}).rows)
    assert [(place.index, place.camera) for place in look_alikes(both, 10, 0)] == [(9, 1)]
    assert len(look_alikes(study_with({range(10, 14): 0.1}, stills=True), 10, 0)) == 3


def test_the_events_offered_after_a_rejection_look_alike_and_have_its_label():
    events = [event(10, 40), event(200, 202), event(100, 110), event(70, 72), event(300, 302)]
    polyp = event(120, 130, Label.POLYP)
    assert alike_events(study_with(VIEWS), events[0], [*events, polyp]) == [events[2], events[1]]


def test_where_frames_cannot_be_compared_the_reason_is_given_and_nothing_is_offered():
    bare, partial = analysis_of(9), study_with({})
    partial.rows["likeness"][5] = 0
    assert look_alikes(bare, 5, 0) == alike_events(bare, event(1, 2), [event(4, 5)]) == []
    with pytest.raises(VillusError, match="not been analysed"):
        similar_places(partial, 5, 0)
    with pytest.raises(VillusError, match="This model"):
        similar_to_box(bare, ThresholdMethod(), Frame.of(numbered_picture(1)), (1, 1, 9, 9), 0)


@given(st.floats(0, 14))
def test_features_are_kept_closely_and_within_30_mib_for_50_000_frames(value):
    kept = unpacked_features(packed_features(np.array([value])))
    assert kept[0] == pytest.approx(value, rel=0.015, abs=0.001)
    assert 50_000 * (FEATURES.itemsize + EVIDENCE["likeness"].itemsize) < 30 * 2**20
