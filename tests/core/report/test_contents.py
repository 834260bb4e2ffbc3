from dataclasses import replace

import pytest

from core.analysis import ReadingMode, Status
from core.labels import Label
from core.report import wording
from core.report.gather import gather
from core.report.wording import acknowledgement
from core.review import (
    BleedingPotential,
    Cecdai,
    Landmarks,
    Lewis,
    LewisRow,
    Picture,
    Reader,
    Review,
    Verdict,
)
from core.study import ClockReading, Timing
from tests.methods import analysis_of
from tests.reports import FRAMES, READ, decided, edited, finding, html_of, with_hookworm


def test_an_unread_study_has_suggestions_and_no_findings(case):
    contents = gather(case)
    assert (contents.state, contents.findings) == ("pre_read", ())
    assert [each.picture.frame for each in contents.suggestions] == [4, 31, 41, 62, 91, 101]


def test_a_glance_is_not_a_read(case):
    assert gather(edited(case, Review().with_viewed([0, 1]))).state == "pre_read"
    assert gather(edited(case)).state == "draft"


def test_a_read_of_the_events_alone_is_not_reported_as_one_of_all_frames(case):
    events_alone = with_hookworm(edited(case, coverage=()))
    assert "All frames" not in (html := html_of(events_alone))
    assert "Others skimmed or unseen" in html
    assert "Read as “Top 100”" in html_of(edited(case, mode=ReadingMode.TOP))
    assert "Read in full" in html_of(edited(case))


def test_one_label_cannot_crowd_the_others_out_of_a_pre_read(case):
    scores = {Label.LESION: dict.fromkeys(range(0, 100, 2), 0.99), Label.POLYP: {111: 0.6}}
    suggestions = gather(replace(case, analysis=analysis_of(FRAMES, scores))).suggestions
    assert [each.type for each in suggestions] == ["Lesion"] * 11 + ["Polyp"]


def test_only_what_a_person_confirmed_is_a_finding(case):
    case = decided(edited(case), Verdict.CONFIRMED, Label.BLEEDING)
    case = decided(decided(case, Verdict.REJECTED, Label.LESION), Verdict.DEFERRED, Label.HOOKWORM)
    contents = gather(case)
    assert [each.type for each in contents.findings] == ["Bleeding"]
    assert contents.suggestions == ()
    reading = contents.reading
    assert (reading.confirmed, reading.rejected, reading.undecided) == (1, 1, 3)


def test_hookworm_is_one_finding_however_many_events(case):
    (hookworm,) = gather(with_hookworm(edited(case))).findings
    worms = hookworm.hookworms
    assert (worms.worms, worms.by_tertile, worms.most_in_one_frame) == (3, (2, 0, 1), 1)
    assert (hookworm.first.frame, hookworm.last.frame) == (31, 101)
    assert [len(picture.outlines) for picture in hookworm.pictures] == [1, 1, 1]


def test_a_hookworm_that_the_machine_missed_is_counted(case):
    case = with_hookworm(edited(case, findings=(finding(55, "hookworm "),)))
    assert gather(case).findings[0].hookworms.by_tertile == (2, 1, 1)


def test_worms_are_not_counted_in_an_event_that_was_retyped(case):
    case = with_hookworm(edited(case))
    retyped = case.review.with_finding(replace(case.review.findings[0], type="Erosion"))
    hookworm, erosion = gather(case.with_review(retyped)).findings
    assert (erosion.pictures[0].outlines, hookworm.hookworms.worms) == ((), 2)


def test_transit_times_and_indices_come_from_the_landmarks(case):
    contents = gather(edited(case, findings=(finding(65),)))
    assert (contents.journey.gastric_s, contents.journey.small_bowel_s) == (1000, 9000)
    picture = contents.findings[0].pictures[0]
    assert (picture.transit_index, picture.tertile, picture.time) == (0.5, 2, "01:48:20")


def test_counting_frames_gives_no_transit_time_for_excerpts(case):
    assert gather(edited(case, excerpts=True)).journey.small_bowel_s is None
    clock = Timing((ClockReading(20, 600), ClockReading(110, 4200)))
    assert gather(edited(case, excerpts=True, timing=clock)).journey.small_bowel_s == 3600


@pytest.mark.parametrize(
    ("index", "route"), [(30, "oral"), (74, "either"), (100, "anal"), (15, None), (115, None)]
)
def test_a_route_is_suggested_only_for_a_target_in_the_small_bowel(case, index, route):
    target = finding(index)
    assert gather(edited(case, findings=(target,))).route is None
    suggested = gather(edited(case, findings=(target,), details={"target": target.id})).route
    assert (suggested and suggested.route) == route


def test_there_is_no_route_but_a_warning_where_the_caecum_was_not_reached(case):
    target, stuck = finding(30), Landmarks(10, 20, caecum_not_reached=True)
    case = edited(case, findings=(target,), details={"target": target.id}, landmarks=stuck)
    assert gather(case).route is None
    assert "retention is possible" in gather(case).draft_conclusion


def test_the_report_and_its_draft_conclusion_put_the_gravest_first_and_group_like_findings(case):
    high = {"bleeding_potential": BleedingPotential.P2}
    vessels = [finding(index, "angioectasia") for index in (21, 22, 23)]
    findings = finding(11, "Lymphangiectasia"), finding(12), *vessels, finding(60, "Tumour")
    case = edited(case, findings=(*findings, finding(90, "Angioectasia", **high)))
    contents = gather(decided(case, Verdict.REJECTED))
    assert [each.pictures[0].index for each in contents.findings] == [60, 90, 21, 22, 23, 12, 11]
    assert contents.draft_conclusion.splitlines() == [
        "Tumour in the second tertile of the small bowel.",
        "4 angioectasias, 3 in the first tertile and 1 in the third (bleeding potential up to P2).",
        "Ulcer in the stomach.",
        "Lymphangiectasia in the stomach.",
    ]


def test_a_finding_has_all_its_pictures_and_sightings(case):
    ulcer = finding(65).with_picture(Picture(66)).with_picture(Picture(70))
    (reported,) = gather(edited(case, findings=(ulcer,))).findings
    assert [each.frame for each in reported.pictures] == [66, 67, 71]
    assert wording.sightings(reported) == "Twice: frames 66–67 and 71"


def test_two_worms_on_one_frame_are_both_counted(case):
    worms = gather(edited(case, findings=(finding(55, "Hookworm"), finding(55, "Hookworm"))))
    (reported,) = worms.findings
    assert (reported.hookworms.worms, reported.hookworms.most_in_one_frame) == (2, 2)
    assert len(reported.pictures) == 1


def test_the_burnt_in_clock_gives_transit_times_when_nobody_typed_any(case):
    case.analysis.rows["clock"] = range(600, 600 + FRAMES)
    contents = gather(edited(case, timing=Timing()))
    assert (contents.journey.small_bowel_s, contents.study.time_source) == (
        90,
        "the burnt-in clock",
    )


def test_the_draft_conclusion_never_says_normal(case):
    clean = replace(case, analysis=analysis_of(FRAMES))
    scored = edited(clean, scores={"lewis": Lewis(), "cecdai": Cecdai(), "cleanliness": (3, 3, 3)})
    for each in (case, clean, edited(clean), scored):
        conclusion = gather(each).draft_conclusion
        assert conclusion and "normal" not in conclusion.lower()


@pytest.mark.parametrize(("grades", "qualified"), [((3, 3, 1), True), ((2, 2, 2), False)])
def test_the_draft_conclusion_is_qualified_where_cleansing_was_inadequate(case, grades, qualified):
    conclusion = gather(edited(case, scores={"cleanliness": grades})).draft_conclusion
    assert ("inadequate" in conclusion) == qualified


def test_an_unfilled_score_is_null(case):
    assert (gather(case).scores.lewis, gather(case).scores.cecdai) == (None, None)
    stenosis = Lewis(stenosis=LewisRow(14, 24, 7))
    assert gather(edited(case, scores={"lewis": stenosis})).scores.lewis == 2352


def test_every_frame_is_accounted_for(case):
    analysis = analysis_of(FRAMES, status={25: Status.UNREADABLE, 119: Status.PENDING})
    review = replace(READ, coverage=()).with_viewed(range(65))
    review = replace(review, reader=Reader("B")).with_viewed(range(60, 100), skimmed=True)
    reading = gather(edited(replace(case, analysis=analysis), review)).reading
    assert (reading.seen, reading.skimmed, reading.unseen, reading.unreadable) == (64, 35, 20, 1)
    assert (reading.unanalysed, reading.small_bowel_seen) == (1, 44 / 90)
    assert acknowledgement(reading) == "20 frames not seen and 35 frames only skimmed"


def test_what_is_actively_bleeding_comes_first_and_is_never_lost_in_a_group(case):
    oozing = finding(40, "Erosion", facts=(("Bleeding", "actively bleeding"),))
    few = finding(65, facts=(("Size", "5–20 mm"), ("Number", "few (2–7)")))
    contents = gather(edited(case, findings=(finding(30, "Erosion"), oozing, few)))
    assert [each.pictures[0].index for each in contents.findings] == [40, 30, 65]
    assert contents.draft_conclusion.splitlines()[:2] == [
        "2 erosions in the first tertile of the small bowel; 1 actively bleeding.",
        "Ulcer in the second tertile of the small bowel; 5–20 mm, few (2–7).",
    ]
    more = gather(edited(case, findings=(few, finding(66))))
    assert more.draft_conclusion.startswith("Ulcer at 2 places")
