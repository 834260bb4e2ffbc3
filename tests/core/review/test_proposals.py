from dataclasses import replace

import numpy as np
import pytest

from core.review import (
    FINDING_TYPES,
    Finding,
    Landmarks,
    Lewis,
    LewisRow,
    Picture,
    Refused,
    Review,
    decide_findings,
    propose_cecdai,
    propose_lewis,
    questions_for,
)
from core.review.questions import CIRCUMFERENCE, PASSAGE, SIZE
from core.study import Clock
from tests.reviews import CONFIRMED, PHYSICIAN, Desk, setting

CLOCK = Clock(np.arange(1200.0), "")
MARKS = Landmarks(10, 100, 1000)
"""Tertiles begin at frames 100, 400 and 700, and the distal half at 550."""


def finding(type, index, *words, to=None):
    """A finding with each answer that begins with one of the words."""
    made = Finding.captured(type, Picture(index), to and (index, to))
    for word in words:
        [said] = [(q, a) for q in questions_for(type) for a in q.answers if a.startswith(word)]
        made = made.with_answer(*said)
    return made


def proposed(propose, *findings, marks=MARKS, clock=CLOCK):
    review = Review(landmarks=marks, findings=findings)
    return propose(review, review.transit(clock))


@pytest.mark.parametrize(
    ("findings", "lewis", "cecdai"),
    [
        ([], 0, 0),
        ([finding("Ulcer", 50), finding("Ulcer", 1000), finding("Polyp", 500)], 0, 0),
        ([finding("Ulcer", 200, "under ¼", "under 5")], 135, 3),
        ([finding("aphtha ", 390, to=600)], 135, 3),
        ([finding("Erosion", 200)], 0, 1),
        ([finding("Oedema", 400, "diffuse", "over 50", "severe")], 340, 6),
        ([finding("Edema", 400, "diffuse", to=700)], 340, 6),
        ([finding("Oedema", 410), finding("Oedema", 420)], 112, 2),
        ([finding("Stenosis", 800, "ulcerated")], 2352, 1),
        ([finding("Stenosis", 800, "not passed"), finding("Stenosis", 200)], 400, 4),
        ([finding("Ulcer", 200), finding("Ulcer", 900, "over ½", "over 20")], 270, 8),
        ([finding("Ulcer", 200), finding("Aphtha", 220)], 225, 6),
        ([finding("Ulcer", 110), finding("Aphtha", 390)], 450, 6),
        ([finding("Aphtha", at) for at in range(100, 400, 35)], 1350, 6),
        ([finding("Aphtha", 200, "multiple", "11–50")], 900, 6),
    ],
)
def test_the_scores_follow_from_the_findings_in_the_small_bowel(findings, lewis, cecdai):
    for propose, score in ((propose_lewis, lewis), (propose_cecdai, cecdai)):
        proposal = proposed(propose, *findings)
        assert proposal.form.score == score
        assert proposal.working[-1].endswith(f" {score}")


def test_the_working_shows_each_weight_and_what_was_assumed():
    ulcer, stenosis = finding("Ulcer", 500), finding("Stenosis", 900, "ulcerated")
    stuck = Landmarks(10, 100, None, caecum_not_reached=True)
    proposal = proposed(propose_lewis, ulcer, stenosis, marks=stuck)
    assert proposal.working == (
        "Second tertile, ulcers: 3 (single) × 5 (up to 10%) × 9 (under ¼ of the circumference)"
        " = 135",
        "Stenosis: 14 (single) × 24 (ulcerated) × 7 (traversed) = 2352",
        "Worst tertile 135 + stenosis 2352 = 2487",
    )
    assert proposal.unanswered == ((ulcer, CIRCUMFERENCE), (stenosis, PASSAGE))
    assert proposed(propose_cecdai, ulcer, stenosis).unanswered == ((ulcer, SIZE),)


@pytest.mark.parametrize("propose", [propose_lewis, propose_cecdai])
def test_without_landmarks_or_time_nothing_is_proposed_and_the_reason_is_given(propose):
    untimed = Clock(np.full(1200, np.nan), "")
    for options, reason in (
        ({"marks": Landmarks(10, 100)}, "caecal"),
        ({"clock": untimed}, "time"),
    ):
        proposal = proposed(propose, finding("Ulcer", 200), **options)
        assert proposal.form is None
        with pytest.raises(Refused, match=reason):
            proposal.accepted(Review())


@pytest.mark.parametrize("own", [None, Lewis(stenosis=LewisRow(14, 2, 7))])
def test_a_score_is_out_of_date_once_a_finding_that_counts_changes_or_moves_tertile(own):
    desk, ulcer = Desk(PHYSICIAN), finding("Ulcer", 390)

    def proposal():
        return propose_lewis(desk.review, desk.review.transit(CLOCK))

    desk.edit(lambda review: setting(landmarks=MARKS)(review).with_finding(ulcer))
    desk.edit(lambda review: proposal().accepted(review, own))
    assert desk.review.scores.lewis.score == (196 if own else 135)
    desk.edit(
        lambda r: r.with_finding(finding("Polyp", 500)).with_finding(replace(ulcer, note="x"))
    )
    assert not proposal().out_of_date
    for edit in (
        lambda review: review.with_finding(finding("Aphtha", 900)),
        lambda review: review.with_finding(
            ulcer.with_answer(CIRCUMFERENCE, CIRCUMFERENCE.answers[2])
        ),
        setting(landmarks={"caecal": 700}),
    ):
        action = desk.edit(edit)
        assert proposal().out_of_date
        desk.undo(action)
        assert not proposal().out_of_date


def test_facts_keep_their_questions_order_and_go_with_a_type_that_does_not_ask_them():
    ulcer = finding("Ulcer", 5, "actively", "over ½", "5–20")
    assert [name for name, _ in ulcer.facts] == ["Size", "Circumference", "Bleeding"]
    assert ulcer.with_answer(SIZE, None).answer(SIZE) is None
    review = decide_findings(Review(findings=(ulcer,)), [ulcer], CONFIRMED, relabel="Polyp")
    assert review.findings[0].facts == (("Size", "5–20 mm"), ("Bleeding", "actively bleeding"))
    listed = [type for types in FINDING_TYPES.values() for type in types]
    assert [type for type in listed if not questions_for(type)] == ["Large worm"]
