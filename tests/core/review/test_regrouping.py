from dataclasses import replace

import pytest

from core.analysis import Event, Sighting
from core.labels import Label
from core.review import (
    Mark,
    Picture,
    Refused,
    Shape,
    judge,
    merge_events,
    merge_findings,
    split_event,
    split_finding,
)
from tests.methods import event
from tests.reviews import CONFIRMED, DEFERRED, NURSE, Desk, capturing, deciding, setting, worm

TWICE = Event(Label.LESION, None, (Sighting(2, 4, 3, 0.9), Sighting(9, 11, 9, 0.8)))
ARROW = Mark(Shape.ARROW, (1, 2), (3, 4))


def listed(desk, *events):
    return [(each.event.frames, each.verdict) for each in judge(desk.review, events)]


def test_a_split_and_a_merge_of_undecided_events_outlast_a_new_analysis():
    desk = Desk(NURSE)
    desk.edit(lambda r: split_event(r, judge(r, [TWICE])[0], away=TWICE.sightings[1:]))
    assert listed(desk, TWICE) == [([2, 3], None), ([9, 10], None)]
    desk.edit(lambda r: merge_events(r, judge(r, [TWICE, event(20, 21)])[1:]))
    assert listed(desk, event(2, 5), event(20, 21)) == [
        ([2, 3], None),
        ([4], None),
        ([9, 10, 20], None),
    ]


def test_merging_and_splitting_worms_changes_their_count():
    worms = worm(range(2, 5), 0), worm(range(2, 5), 40), worm(range(9, 11), 0)
    desk = Desk(NURSE)
    desk.edit(deciding(CONFIRMED, *worms))
    desk.edit(lambda r: merge_events(r, judge(r, worms)[::2]))
    assert (len(desk.review.findings), desk.verdicts(*worms)) == (2, [CONFIRMED] * 2)
    desk.edit(lambda r: split_event(r, max(judge(r, worms), key=lambda j: j.event.stop), at=9))
    assert (len(desk.review.findings), desk.verdicts(*worms)) == (3, [CONFIRMED] * 3)


def test_both_parts_of_a_referred_event_stay_referred():
    desk = Desk(NURSE)
    desk.edit(deciding(DEFERRED, TWICE))
    desk.edit(lambda r: split_event(r, judge(r, [TWICE])[0]))
    assert listed(desk) == [([2, 3], DEFERRED), ([9, 10], DEFERRED)]


def test_a_merge_or_split_that_cannot_be_made_says_why():
    review = Desk(NURSE).review
    with pytest.raises(Refused, match="differ in label"):
        merge_events(review, judge(review, [event(1, 2), event(5, 6, Label.POLYP)]))
    with pytest.raises(Refused, match="leave the event whole"):
        split_event(review, judge(review, [TWICE])[0], at=2)


def test_merged_findings_keep_every_picture_mark_and_note_and_can_be_split_again():
    desk = Desk(NURSE)
    desk.edit(capturing(3, note="first"))
    desk.edit(deciding(CONFIRMED, replace(event(8, 12), camera=1)))
    second = replace(desk.review.findings[1], note="second").with_picture(Picture(9, 1, (ARROW,)))
    desk.edit(lambda r: setting(details={"target": second.id})(r.with_finding(second)))
    desk.edit(lambda r: merge_findings(r, r.findings))
    (whole,) = desk.review.findings
    assert whole.pictures == (Picture(3), Picture(8, 1), Picture(9, 1, (ARROW,)))
    assert (whole.type, whole.note, desk.review.details.target) == (
        "Ulcer",
        "first\nsecond",
        whole.id,
    )
    desk.edit(lambda r: split_finding(r, whole, at=8))
    assert [each.pictures for each in desk.review.findings] == [whole.pictures[:1], second.pictures]
    assert desk.verdicts(replace(event(8, 12), camera=1)) == [CONFIRMED]


def test_a_picture_can_be_added_put_first_and_dropped_but_not_the_last():
    finding = capturing(3)(Desk(NURSE).review).findings[0]
    more = finding.with_picture(Picture(20), first=True)
    assert (more.picture, more.start, more.stop) == (20, 3, 21)
    assert more.without_picture(Picture(20)) == finding
    with pytest.raises(Refused, match="needs one picture"):
        finding.without_picture(Picture(3))
