from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.analysis import Status, places, summarise
from core.analysis.joining import LONGEST_GAP
from core.labels import Label
from core.spans import mask_of
from tests.methods import ThresholdMethod, analysis_of


def ranges(synopsis):
    return [(event.start, event.stop) for event in synopsis.events]


def test_neighbouring_flagged_frames_are_one_event_with_its_best_frame_kind_and_place():
    scores = {
        Label.LESION: {3: 0.6, 4: 0.9, 5: 0.7},
        Label.ULCER: {4: 0.4},
        Label.EROSION: {4: 0.2},
    }
    analysis = analysis_of(10, scores)
    analysis.rows["places"][4, Label.LESION.column] = 30, 40
    synopsis = summarise(analysis, ThresholdMethod())
    (event,) = synopsis.events
    assert (event.start, event.stop, event.best, event.place) == (3, 6, 4, (30, 40))
    assert (event.kind, event.confidence) == (Label.ULCER, pytest.approx(0.9))
    assert places(analysis, synopsis, 4) == [(Label.LESION, (30, 40))]


def test_bile_bubbles_and_debris_are_lanes_and_not_events():
    scores = {label: {1: 0.9} for label in (Label.BILE, Label.BUBBLES, Label.EXTRANEOUS)}
    synopsis = summarise(analysis_of(3, scores), ThresholdMethod())
    assert synopsis.lanes[1, [label.column for label in (*scores, Label.NORMAL)]].all()
    assert synopsis.events == ()


def test_nothing_is_inferred_across_a_gap_or_from_one_clip_to_the_next():
    scores = {Label.POLYP: dict.fromkeys(range(10), 0.9)}
    method = ThresholdMethod()
    analysis = analysis_of(10, scores, status={3: Status.UNREADABLE}, clips=(0, 6))
    assert ranges(summarise(analysis, method)) == [(0, 3), (4, 6), (6, 10)]
    assert method.tracked == [(3, True), (2, True), (4, True)]


def test_each_unrelated_still_is_an_event_of_its_own():
    method = ThresholdMethod()
    analysis = analysis_of(4, {Label.POLYP: {1: 0.9, 2: 0.9}}, stills=True)
    assert ranges(summarise(analysis, method)) == [(1, 2), (2, 3)]
    assert method.tracked == [(4, False)]


def test_the_reader_can_ask_for_fewer_or_more_events():
    analysis = analysis_of(9, {Label.BLEEDING: {1: 0.3, 4: 0.6, 7: 0.9}})
    found = [summarise(analysis, ThresholdMethod(), sensitivity=s).events for s in (-1, 0, 1)]
    assert list(map(len, found)) == [1, 2, 3]


@given(
    st.lists(st.tuples(st.sampled_from(list(Status)[:4]), st.booleans()), min_size=1), st.booleans()
)
def test_only_an_assessable_frame_without_disease_is_ever_normal(frames, stills):
    status, diseased = map(np.array, zip(*frames, strict=True))
    scores = {Label.LESION: dict(enumerate(diseased))}
    analysis = analysis_of(len(frames), scores, status=dict(enumerate(status)), stills=stills)
    synopsis = summarise(analysis, ThresholdMethod())
    usable = status == Status.OK
    assert (synopsis.lanes[:, Label.NORMAL.column] == (usable & ~diseased)).all()
    assert (synopsis.flagged == (usable & diseased)).all()
    assert (mask_of(ranges(synopsis), len(frames)) == synopsis.flagged).all()


def gated(scores, looks, frames=40, **more):
    """An analysis with a score for any disease. Frames with the same look show the same lesion."""
    analysis = analysis_of(frames, {Label.LESION: scores}, **more)
    rows = analysis.rows
    rows["disease"] = rows["scores"][:, Label.LESION.column]
    for index, look in looks.items():
        rows["likeness"][index, :, look] = 127
    return analysis


def sightings(analysis):
    events = summarise(analysis, ThresholdMethod()).events
    return [[(one.start, one.stop) for one in event.sightings] for event in events]


def test_a_lesion_that_comes_back_is_one_event_and_another_between_its_sightings_is_not():
    looks = {3: 0, 4: 0, 10: 1, 11: 1, 12: 0, 20: 1}
    analysis = gated(dict.fromkeys(looks, 0.9), looks)
    assert sightings(analysis) == [[(3, 5), (12, 13)], [(10, 12), (20, 21)]]


@pytest.mark.parametrize(
    ("again", "more"), [(3 + LONGEST_GAP + 1, {}), (30, {"clips": (0, 20)}), (30, {"stills": True})]
)
def test_like_lesions_far_apart_or_in_other_clips_or_stills_stay_apart(again, more):
    looks = {3: 0, again: 0}
    assert len(sightings(gated(dict.fromkeys(looks, 0.9), looks, again + 5, **more))) == 2


@given(st.lists(st.one_of(st.none(), st.integers(0, 3)), min_size=1))
def test_each_flagged_frame_is_in_the_one_event_of_its_own_lesion(shown):
    looks = {index: look for index, look in enumerate(shown) if look is not None}
    analysis = gated(dict.fromkeys(looks, 0.9), looks, len(shown))
    events = summarise(analysis, ThresholdMethod()).events
    expected = [[index for index in looks if looks[index] == look] for look in set(looks.values())]
    assert sorted(event.frames for event in events) == sorted(expected)
    assert sorted(event.rank for event in events) == list(range(1, len(events) + 1))


def test_a_kind_is_named_only_when_it_is_sure():
    def kind(ulcer):
        kinds = {Label.ULCER: ulcer, Label.EROSION: 0.3, Label.ERYTHEMA: 0.2}
        scores = {label: {1: score} for label, score in {Label.LESION: 0.9, **kinds}.items()}
        return summarise(analysis_of(3, scores), ThresholdMethod()).events[0].kind

    assert (kind(0.9), kind(0.35)) == (Label.ULCER, None)


def test_grave_and_lasting_evidence_ranks_first():
    scores = {
        Label.BLEEDING: {1: 0.55},
        Label.LESION: dict.fromkeys([*range(5, 15), *range(20, 30)], 0.99),
        Label.LYMPHANGIECTASIA: dict.fromkeys(range(5, 15), 0.99),
        Label.ULCER: dict.fromkeys(range(20, 30), 0.99),
    }
    events = summarise(analysis_of(40, scores), ThresholdMethod()).events
    assert min(events, key=lambda event: event.rank).kind is Label.ULCER


def test_one_worm_that_jumps_about_is_one_event_and_two_in_view_at_once_are_two():
    jumping = {index: [(200 * (index % 2), 50)] for index in range(2, 8)}
    pair = {index: [(10, 10), (200, 200)][:: (-1) ** index] for index in range(12, 18)}
    speck = {22: [(10, 10)], 23: [(10, 10), (200, 200)], 24: [(10, 10)]}
    events = summarise(analysis_of(30, worms=jumping | pair | speck), ThresholdMethod()).events
    assert [(event.start, event.stop) for event in events] == [(2, 8), (12, 18), (12, 18), (22, 25)]
    assert [len(set(event.sightings[0].boxes)) for event in events[1:]] == [1, 1, 1]


def test_a_repeated_frame_is_no_further_evidence():
    once, repeated = (gated(dict.fromkeys(run, 0.9), {}) for run in ([3], range(3, 9)))
    repeated.rows["repeat"][4:9] = True
    method = ThresholdMethod()
    (first,), (second,) = (summarise(one, method).events for one in (once, repeated))
    assert (second.priority, second.stop) == (first.priority, 9)
    assert method.tracked[1] == (35, True)


def test_nothing_is_suggested_outside_the_body_or_before_the_first_gastric_image():
    outside = dict.fromkeys([*range(5), *range(8, 12)], Status.OUTSIDE)
    analysis = gated({2: 0.9, 6: 0.9, 15: 0.9, 30: 0.9}, {}, status=outside)
    assert ranges(summarise(analysis, ThresholdMethod())) == [(15, 16), (30, 31)]
    assert ranges(summarise(analysis, ThresholdMethod(), first_gastric=20)) == [(30, 31)]
    assert not analysis.inside_body[:12].any() and analysis.inside_body[12:].all()


def test_each_camera_has_its_own_lanes_and_events():
    first, second = gated({3: 0.9}, {3: 0}), gated({5: 0.9}, {5: 0}, status={9: Status.UNREADABLE})
    synopsis = summarise(replace(first, second_rows=second.rows), ThresholdMethod())
    assert [(event.start, event.camera) for event in synopsis.events] == [(3, 0), (5, 1)]
    assert np.flatnonzero(~synopsis.lanes[:, Label.NORMAL.column]).tolist() == [3, 5, 9]
