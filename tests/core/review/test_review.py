from datetime import date

import pytest

from core.review import Order, Reader, Refused, Role, Viewed, conflicts, next_unseen
from core.review.deriving import signed_review
from core.study import ClockReading, Timing
from tests.methods import event
from tests.reviews import (
    CONFIRMED,
    NURSE,
    PHYSICIAN,
    TRAINEE,
    Desk,
    capturing,
    deciding,
    fill,
    setting,
    worm,
)

UNSEEN, SKIMMED, SEEN = Viewed


def test_coverage_is_kept_for_each_reader_and_seeing_outranks_skimming():
    nurse, physician = Desk(NURSE), Desk(PHYSICIAN)
    nurse.edit(lambda r: r.with_viewed([0, 1]).with_viewed([1, 2], skimmed=True, seconds=2))
    nurse.edit(lambda r: r.with_viewed(seconds=3))
    physician.edit(lambda r: r.with_viewed([2]).with_viewed([0], skimmed=True))
    physician.take(nurse)
    assert physician.review.viewed(4, NURSE).tolist() == [SEEN, SEEN, SKIMMED, UNSEEN]
    assert physician.review.viewed(4).tolist() == [SEEN, SEEN, SEEN, UNSEEN]
    assert physician.review.coverage_of(NURSE).seconds == 5
    assert not nurse.edit(lambda r: r.with_viewed([1])).entries


def test_the_next_unseen_run_is_found_going_round_the_end():
    review = Desk(NURSE).review
    viewed = review.with_viewed([0, 3, 4, 6]).viewed(7)
    assert [next_unseen(viewed, index) for index in (0, 1, 5)] == [1, 5, 1]
    assert next_unseen(review.with_viewed(range(7)).viewed(7), 0) is None


def test_a_reader_is_the_same_however_their_name_is_typed_but_not_in_another_role():
    assert Reader(" zoe\u0308\tNG ") == Reader("Zoë Ng") != Reader("Zoë Ng", Role.TRAINEE)


def test_an_edit_enters_only_what_it_changed():
    desk = Desk(NURSE)
    desk.edit(deciding(CONFIRMED, *(event(at, at + 1) for at in range(0, 99, 2))))
    before = desk.review
    assert len(desk.edit(deciding(CONFIRMED, event(1, 2))).entries) == 1
    assert desk.review.decisions is before.decisions and desk.review.patient is before.patient


def test_undo_and_redo_bring_back_everything_but_what_was_seen():
    desk = Desk(NURSE)
    filling = desk.edit(fill)
    full = desk.review
    emptying = desk.undo(filling)
    progress = {
        name: getattr(full, name) for name in ("coverage", "mode", "sensitivity", "position")
    }
    assert desk.review == setting(**progress)(Desk(NURSE).review)
    desk.undo(emptying)
    assert desk.review == full


def test_undo_never_takes_back_what_someone_else_has_entered_since():
    nurse = Desk(NURSE)
    typed = nurse.edit(setting(patient={"name": "Zoe"}))
    physician = Desk(PHYSICIAN, nurse)
    physician.edit(setting(patient={"name": "Zoë"}))
    nurse.take(physician)
    with pytest.raises(Refused, match=r"Dr Bo \(physician\) has changed this since"):
        nurse.undo(typed)


def test_a_hand_over_carries_its_note_and_names_the_pre_reader():
    nurse = Desk(NURSE)
    nurse.edit(lambda review: review.handed_over(" Look at the ileum "))
    review = Desk(PHYSICIAN, nurse).review
    assert [(each.reader, each.note) for each in review.hand_overs] == [
        (NURSE, "Look at the ileum")
    ]
    assert (review.pre_read, review.finished, review.details.pre_reader) == (True, False, "Ann")
    nurse.edit(lambda review: review.taken_back())
    assert not nurse.review.pre_read


def test_a_signed_review_is_read_only_until_it_is_amended_with_a_reason():
    desk = Desk(PHYSICIAN)
    confirming = desk.edit(deciding(CONFIRMED, worm(range(2, 5), 0)))
    desk.sign()
    first, signed = desk.review.signature, desk.review
    desk.edit(lambda review: setting(sensitivity=1, position=5)(review.with_viewed([5])))
    assert (desk.review.signature, desk.review.findings) == (first, signed.findings)
    for change in (lambda: desk.edit(capturing(9)), lambda: desk.undo(confirming), desk.sign):
        with pytest.raises(Refused, match="is signed"):
            change()
    with pytest.raises(Refused, match="needs a reason"):
        desk.edit(lambda review: review.amended(" "))
    with pytest.raises(Refused, match="Only a physician"):
        Desk(NURSE, desk).edit(lambda review: review.amended("A missed ulcer"))
    desk.edit(lambda review: review.amended("A missed ulcer"))
    desk.edit(capturing(9))
    desk.sign()
    second = desk.review.signature
    assert (second.version, second.reason, second.follows) == (2, "A missed ulcer", (first.id,))
    assert signed_review(desk.review.journal, first) == signed


def test_undoing_an_amendment_leaves_the_study_signed_as_it_was():
    desk = Desk(PHYSICIAN)
    desk.sign()
    signed = desk.review
    edits = (lambda review: review.amended("Oops"), capturing(9), setting(patient={"id": "7"}))
    for action in reversed([desk.edit(edit) for edit in edits]):
        desk.undo(action)
    assert desk.review == signed


def test_work_that_arrives_after_signing_opens_the_next_version_and_leaves_the_signed_one():
    nurse, desk = Desk(NURSE), Desk(PHYSICIAN)
    desk.sign()
    signed = desk.review
    nurse.edit(capturing(9))
    desk.take(nurse)
    assert (desk.review.signature, len(desk.review.findings)) == (None, 1)
    assert "does not hold" in desk.review.amending
    assert signed_review(desk.review.journal, signed.signature) == signed


def test_when_two_computers_each_sign_both_versions_are_kept_and_the_next_follows_both():
    one, other = Desk(PHYSICIAN), Desk(Reader("Dr Di"))
    for desk in (one, other):
        desk.edit(setting(details={"conclusion": desk.review.reader.name}))
        desk.sign()
    one.take(other)
    both = one.review.latest_signatures
    assert sorted((each.version, each.signer) for each in both) == [(1, "Dr Bo"), (1, "Dr Di")]
    assert all(signed_review(one.review.journal, s).details.conclusion == s.signer for s in both)
    assert one.review.signature is None and "two computers" in one.review.amending
    (conflict,) = conflicts(one.review)
    one.edit(conflict.sides[0].choose)
    one.sign()
    assert (one.review.signature.version, len(one.review.signature.follows)) == (2, 2)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"patient": {"birth_date": date(2961, 3, 4)}}, "in the future"),
        ({"patient": {"birth_date": date(196, 3, 4)}}, "cannot be in 196"),
        ({"details": {"study_date": date(1926, 3, 4)}}, "cannot be in 1926"),
        ({"details": {"study_date": date(2003, 3, 4)}}, "before the date of birth"),
        ({"timing": Timing((ClockReading(3, 99 * 3600),))}, "48 hours"),
    ],
)
def test_a_date_or_time_that_cannot_be_true_is_refused(changes, reason):
    desk = Desk(NURSE)
    desk.edit(setting(patient={"birth_date": date(2010, 1, 1)}))
    with pytest.raises(Refused, match=reason):
        desk.edit(setting(**changes))


def test_an_orders_study_is_not_inherited_by_a_corrected_patient():
    desk, order = Desk(NURSE), Order("7", "A1", "1.2.3")
    desk.edit(setting(patient={"id": "7"}, details={"accession": "A1", "order": order}))
    assert Desk(PHYSICIAN, desk).review.study_uid == "1.2.3"
    desk.edit(setting(patient={"id": "8"}))
    assert desk.review.study_uid == ""


def test_urgency_and_retention_can_be_noted_on_a_signed_study_which_stays_signed():
    desk = Desk(PHYSICIAN)
    desk.sign()
    desk.edit(setting(urgent=True, retained=False))
    assert (desk.review.urgent, desk.review.retained) == (True, False)
    with pytest.raises(Refused, match="Change reader"):
        Desk(TRAINEE, desk).edit(setting(urgent=True))
    assert desk.review.signature
