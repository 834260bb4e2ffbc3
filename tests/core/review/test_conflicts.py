from dataclasses import replace
from datetime import timedelta

import pytest

from core.review import Landmarks, Refused, conflicts, merge_findings, overruled, remove_findings
from core.review.deriving import with_entries
from tests.methods import event
from tests.reviews import CONFIRMED, NURSE, PHYSICIAN, REJECTED, Desk, capturing, deciding, setting


def apart(nurses_edit, physicians_edit, *, first=lambda review: review):
    """The physician's desk, after two readers each made an edit without seeing the other's."""
    nurse = Desk(NURSE)
    nurse.edit(first)
    physician = Desk(PHYSICIAN, nurse)
    nurse.edit(nurses_edit)
    physician.edit(physicians_edit)
    physician.take(nurse)
    return physician


def test_two_people_who_mark_different_landmarks_lose_neither():
    desk = apart(setting(landmarks={"gastric": 1}), setting(landmarks={"caecal": 28}))
    assert (desk.review.landmarks, conflicts(desk.review)) == (Landmarks(1, None, 28), [])


def test_two_people_who_enter_the_same_thing_agree():
    desk = apart(*[deciding(CONFIRMED, event(3, 6))] * 2)
    assert (len(desk.review.findings), conflicts(desk.review)) == (1, [])


DISAGREEMENTS = {
    "a name": (setting(patient={"name": "Zoë"}), setting(patient={"name": "Zoe"})),
    "a landmark": (setting(landmarks={"duodenal": 4}), setting(landmarks={"duodenal": 6})),
    "the caecum": (
        setting(landmarks={"caecal": 9}),
        setting(landmarks={"caecum_not_reached": True}),
    ),
    "their order": (setting(landmarks={"gastric": 9}), setting(landmarks={"duodenal": 6})),
    "a verdict": (deciding(CONFIRMED, event(3, 6)), deciding(REJECTED, event(2, 6))),
    "a type": (deciding(CONFIRMED, event(3, 6)), deciding(CONFIRMED, event(3, 6), relabel="Polyp")),
    "an extent": (
        deciding(CONFIRMED, event(3, 6)),
        deciding(CONFIRMED, event(3, 8), relabel="Polyp"),
    ),
    "a removal": (
        lambda r: r.with_finding(replace(r.findings[-1], note="5 mm")),
        lambda r: remove_findings(r, r.findings),
    ),
}


@pytest.mark.parametrize("about", DISAGREEMENTS)
def test_a_disagreement_shows_both_sides_stops_signing_and_is_settled_either_way(about):
    outcomes = []
    for chosen in (0, 1):
        desk = apart(*DISAGREEMENTS[about], first=capturing(20, id="own"))
        (conflict,) = conflicts(desk.review)
        assert {side.reader for side in conflict.sides} == {NURSE, PHYSICIAN}
        assert conflict.sides[0].text != conflict.sides[1].text
        with pytest.raises(Refused, match="Settle each conflict"):
            desk.sign()
        side = sorted(conflict.sides, key=lambda side: side.reader.name)[chosen]
        desk.undo(desk.edit(side.choose))
        assert len(conflicts(desk.review)) == 1
        desk.edit(side.choose)
        desk.sign()
        review = desk.review
        outcomes.append((review.patient, review.landmarks, [each.type for each in review.findings]))
    assert outcomes[0] != outcomes[1]


def test_a_finding_stays_on_screen_while_its_removal_is_disputed():
    assert apart(*DISAGREEMENTS["a removal"], first=capturing(20)).review.findings[0].note == "5 mm"


@pytest.mark.parametrize("years", [-5, 5])
def test_a_wrong_clock_decides_nothing(years):
    nurse = Desk(NURSE)
    entries = nurse.edit(setting(patient={"name": "Older"})).entries
    skewed = [replace(each, time=each.time + timedelta(365 * years)) for each in entries]
    physician = Desk(PHYSICIAN)
    physician.review = with_entries(physician.review, skewed)
    physician.edit(setting(patient={"name": "Newer"}))
    nurse.take(physician)
    for desk in (nurse, physician):
        assert (desk.review.patient.name, conflicts(desk.review)) == ("Newer", [])


def test_what_the_physician_overruled_stays_visible_until_that_is_undone():
    nurse = Desk(NURSE)
    nurse.edit(deciding(CONFIRMED, event(3, 6), event(8, 9)))
    nurse.edit(deciding(REJECTED, event(12, 14)))
    nurse.edit(setting(landmarks={"caecal": 20}))
    desk = Desk(PHYSICIAN, nurse)
    edits = [
        deciding(REJECTED, event(3, 6)),
        deciding(CONFIRMED, event(8, 9), relabel="Polyp"),
        deciding(CONFIRMED, event(12, 14)),
        setting(landmarks={"caecal": 22}),
    ]
    actions = [desk.edit(edit) for edit in edits]
    assert [(each.reader, each.said, each.by, each.outcome) for each in overruled(desk.review)] == [
        (NURSE, "Lesion", PHYSICIAN, "Rejected"),
        (NURSE, "Lesion", PHYSICIAN, "Polyp"),
        (NURSE, "Rejected · frames 13–14", PHYSICIAN, "Lesion"),
        (NURSE, "Frame 21", PHYSICIAN, "Frame 23"),
    ]
    for action in reversed(actions):
        desk.undo(action)
    assert (overruled(desk.review), desk.review) == ([], nurse.review)


def test_agreeing_merging_or_changing_ones_own_mind_overrules_nobody():
    nurse = Desk(NURSE)
    nurse.edit(deciding(CONFIRMED, event(3, 6), event(8, 9), event(20, 21)))
    nurse.edit(deciding(REJECTED, event(20, 21)))
    desk = Desk(PHYSICIAN, nurse)
    desk.edit(deciding(CONFIRMED, event(3, 6)))
    desk.edit(lambda review: merge_findings(review, review.findings))
    assert overruled(desk.review) == []
