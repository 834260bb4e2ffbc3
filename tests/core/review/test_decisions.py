from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.labels import Label
from core.review import Refused, decide_findings, judge, remove_findings
from tests.methods import event
from tests.reviews import (
    CONFIRMED,
    DEFERRED,
    NURSE,
    PHYSICIAN,
    REJECTED,
    Desk,
    capturing,
    deciding,
    worm,
)


def after(*edits, reader=NURSE):
    desk = Desk(reader)
    for edit in edits:
        desk.edit(edit)
    return desk


def frames(desk):
    return [(each.start, each.stop, each.picture) for each in desk.review.findings]


def test_a_decision_holds_for_the_frames_label_and_camera_that_were_seen_and_no_others():
    desk = after(deciding(REJECTED, event(10, 15)))
    others = event(10, 16), event(10, 15, Label.POLYP), replace(event(10, 15), camera=1)
    assert desk.verdicts(event(10, 15), event(11, 13)) == [REJECTED, REJECTED]
    assert desk.verdicts(*others) == [None, None, None]


def test_a_confirmed_event_is_a_finding_with_its_author_and_the_picture_on_screen():
    desk = after(deciding(CONFIRMED, event(10, 15), relabel="Ulcer", picture=12))
    (finding,) = desk.review.findings
    assert (frames(desk), finding.reader) == ([(10, 15, 12)], NURSE)
    assert (finding.label, finding.heading) == (Label.ULCER, "Excavated lesion")


def test_confirming_an_event_that_grew_or_shrank_keeps_its_one_finding_and_note():
    desk = after(deciding(CONFIRMED, event(10, 15)))
    desk.edit(lambda review: review.with_finding(replace(review.findings[0], note="5 mm")))
    for changed in (event(8, 20), event(17, 19)):
        desk.edit(deciding(CONFIRMED, changed))
        assert (frames(desk), desk.review.findings[0].note) == ([(8, 20, 10)], "5 mm")


@pytest.mark.parametrize("rejected", [0, 1])
def test_rejecting_one_part_of_an_event_that_split_leaves_its_finding(rejected):
    parts = event(10, 13), event(17, 20)
    desk = after(
        deciding(CONFIRMED, event(10, 20)),
        deciding(REJECTED, parts[rejected], among=parts[1 - rejected :][:1]),
    )
    (finding,) = desk.review.findings
    assert desk.verdicts(parts[rejected], parts[1 - rejected]) == [REJECTED, CONFIRMED]
    assert finding.picture not in parts[rejected].frames


def test_rejecting_an_event_that_grew_round_a_finding_or_shrank_off_its_picture_leaves_it():
    for changed in (event(5, 25), event(15, 18)):
        desk = after(deciding(CONFIRMED, event(10, 20)), deciding(REJECTED, changed))
        assert frames(desk) == [(10, 20, 10)]


def test_rejecting_the_confirmed_event_itself_removes_its_finding_but_not_the_readers_own():
    desk = after(
        capturing(10, "Polyp"),
        deciding(CONFIRMED, event(10, 15)),
        deciding(REJECTED, event(10, 14)),
    )
    assert [each.suggested for each in desk.review.findings] == [None]


def test_one_key_never_removes_two_findings_of_events_that_have_joined():
    desk = after(deciding(CONFIRMED, event(10, 12), event(12, 15)))
    with pytest.raises(Refused, match="2 findings"):
        desk.edit(deciding(REJECTED, event(10, 15)))


def test_removing_a_finding_leaves_its_event_rejected():
    desk = after(deciding(CONFIRMED, event(10, 15)), lambda r: remove_findings(r, r.findings))
    assert (desk.review.findings, desk.verdicts(event(10, 15))) == ((), [REJECTED])


def test_two_worms_on_the_same_frames_are_decided_apart_and_outlast_a_small_shift():
    one, other = worm(range(2, 5), 0), worm(range(2, 5), 12)
    desk = after(deciding(CONFIRMED, one, among=[other]))
    assert desk.verdicts(worm(range(2, 5), 1), other) == [CONFIRMED, None]
    desk.edit(deciding(REJECTED, other, among=[one]))
    assert desk.verdicts(one, other) == [CONFIRMED, REJECTED]


def test_a_worm_that_is_relabelled_is_no_worm_in_the_findings_or_the_gallery():
    seen = worm(range(2, 5), 0)
    by_event = deciding(CONFIRMED, seen, relabel="Foreign body")
    for relabel in (
        by_event,
        lambda r: r.with_finding(replace(r.findings[0], type="Foreign body")),
    ):
        review = after(deciding(CONFIRMED, seen), relabel).review
        ((finding,), (card,)) = review.findings, judge(review, [seen])
        assert finding.label is card.label is Label.FOREIGN_BODY
        assert (card.verdict, card.caption, review.decisions) == (CONFIRMED, "Foreign body", ())


@pytest.mark.parametrize("suggested", [[], [event(11, 13)]])
def test_what_is_left_for_the_physician_stays_listed_until_someone_decides_it(suggested):
    desk = Desk(PHYSICIAN, after(deciding(DEFERRED, event(10, 15))))
    (listed,) = judge(desk.review, suggested)
    assert (listed.event.frames, listed.verdict) == ([10, 11, 12, 13, 14], DEFERRED)
    desk.edit(deciding(REJECTED, listed.event))
    assert desk.verdicts(*suggested) == [REJECTED] * len(suggested)


def test_the_physician_goes_through_the_pre_readers_findings_with_the_same_verdicts():
    nurse = after(
        capturing(3), deciding(CONFIRMED, event(10, 15)), deciding(DEFERRED, event(10, 15))
    )
    desk = Desk(PHYSICIAN, nurse)
    assert [each.referred for each in desk.review.unchecked] == [False, True]
    assert desk.verdicts(event(10, 15)) == [DEFERRED]
    desk.edit(lambda review: decide_findings(review, review.unchecked, CONFIRMED))
    assert (desk.review.unchecked, desk.verdicts(event(10, 15))) == ((), [CONFIRMED])


@given(
    st.lists(st.tuples(st.integers(0, 20), st.integers(1, 6), st.sampled_from([REJECTED, None])))
)
def test_each_frame_has_the_last_verdict_that_was_given_on_it(history):
    desk, expected = Desk(NURSE), [None] * 26
    for start, length, verdict in history:
        desk.edit(deciding(verdict, event(start, start + length)))
        expected[start : start + length] = [verdict] * length
    assert desk.verdicts(*(event(at, at + 1) for at in range(26))) == expected
