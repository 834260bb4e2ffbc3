from dataclasses import replace

import pytest

from core.labels import Label
from core.review import UNNAMED, Finding, Picture, add_sighting, judge, remove_sighting
from tests.methods import event
from tests.reviews import CONFIRMED, NURSE, REJECTED, Desk, capturing, deciding, worm


def types_after(*edits):
    desk = Desk(NURSE)
    for edit in edits:
        desk.edit(edit)
    return sorted(each.type for each in desk.review.findings)


@pytest.mark.parametrize(
    ("captured", "lane", "relabel", "types"),
    [
        ("Ulcer", Label.LESION, None, ["Ulcer"]),
        ("Ulcer", Label.LESION, "Ulcer", ["Ulcer"]),
        (UNNAMED, Label.POLYP, None, ["Polyp"]),
        ("Ulcer", Label.BLEEDING, None, ["Bleeding", "Ulcer"]),
        ("Stenosis", Label.LESION, "Ulcer", ["Stenosis", "Ulcer"]),
    ],
)
def test_a_confirmed_event_joins_the_capture_of_its_lesion_but_not_of_another(
    captured, lane, relabel, types
):
    confirm = deciding(CONFIRMED, event(10, 15, lane), relabel=relabel)
    assert types_after(capturing(12, captured), confirm) == types


def test_a_captured_range_takes_in_only_the_events_of_its_own_type():
    def ranged(type):
        return lambda review: review.with_finding(Finding.captured(type, Picture(0), (0, 30)))

    bleed = deciding(CONFIRMED, event(10, 15, Label.BLEEDING))
    assert types_after(ranged("Bleeding"), bleed) == ["Bleeding"]
    assert types_after(ranged("Oedema"), deciding(CONFIRMED, event(10, 15))) == ["Lesion", "Oedema"]


def test_a_captured_worm_is_one_of_the_two_on_its_frame():
    both = deciding(CONFIRMED, worm(range(2, 5), 0), worm(range(2, 5), 12))
    assert types_after(capturing(3, "Hookworm"), both) == ["Hookworm"] * 2


def test_an_added_sighting_confirms_its_event_and_removing_it_leaves_that_undecided():
    desk = Desk(NURSE)
    events = [event(10, 15), event(20, 25), replace(event(10, 15), camera=1)]
    desk.edit(capturing(2))
    desk.edit(lambda review: add_sighting(review, review.findings[0], Picture(12), events))
    assert desk.verdicts(*events) == [CONFIRMED, None, None]
    assert judge(desk.review, events[:1])[0].caption == "Ulcer"
    desk.edit(lambda review: remove_sighting(review, review.findings[0], Picture(12), events))
    assert desk.verdicts(*events) == [None] * 3
    assert [(each.start, each.stop) for each in desk.review.findings] == [(2, 3)]


def test_rejecting_an_event_leaves_the_capture_that_it_had_joined():
    seen = event(10, 15)
    edits = capturing(12), deciding(CONFIRMED, seen), deciding(REJECTED, seen)
    assert types_after(*edits) == ["Ulcer"]
