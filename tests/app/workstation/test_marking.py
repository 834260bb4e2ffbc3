import pytest

from app.workstation.actions import Act
from core.review import BleedingPotential, Landmarks, Shape
from tests.studies import index_in


def test_a_range_is_captured_typed_graded_noted_and_marked(read):
    reader = read().go_to(21).press(Act.RANGE).go_to(25)
    reader.hurry(Act.CAPTURE)
    reader.type("Ulc")
    reader.press("Tab").type("P1")
    reader.press("Tab").type("5")
    reader.press("Tab", "Down", "Down", *["Tab"] * 4).type("Check <b>this</b> x2")
    reader.press("Esc", Act.ARROW)
    reader.drag(reader.viewer, reader.on_frame(10, 12), reader.on_frame(30, 40))

    [finding] = reader.review.findings
    assert (finding.start, finding.stop, finding.picture) == (20, 25, 24)
    assert (finding.type, finding.note) == ("Ulcer", "Check <b>this</b> x2")
    assert finding.bleeding_potential is BleedingPotential.P1
    assert finding.facts == (("Size", "5–20 mm"), ("Number", "few (2–7)"))
    [arrow] = finding.marks
    assert arrow.shape is Shape.ARROW
    assert (*arrow.start, *arrow.end) == pytest.approx((10, 12, 30, 40), abs=0.2)
    assert index_in(reader.editor.record.picture(24)) == 24

    assert reader.press(Act.DELETE_FINDING).review.findings == ()
    assert reader.press(Act.UNDO).review.findings == (finding,)
    assert reader.press(Act.UNDO).review.findings[0].marks == ()
    assert reader.press(*[Act.UNDO] * 14).review.findings == ()
    assert reader.press(*[Act.REDO] * 14, Act.UNDO).review.findings == (finding,)


def test_enter_after_the_type_gives_the_keys_back_to_reading(read):
    reader = read().press(Act.CAPTURE)
    reader.type("My own words")
    assert reader.press("Return", Act.STEP).index == 1
    assert reader.review.findings[0].type == "My own words"


def test_tab_leads_from_the_list_to_a_findings_facts(read):
    reader = read().press(Act.CAPTURE)
    reader.type("Ulcer")
    reader.press("Return", "Tab", "Tab", "Tab", "Down", "Return")
    assert len(reader.review.findings[0].facts) == 1


def test_a_circle_on_any_frame_begins_a_finding(read):
    reader = read().press(Act.STEP, Act.CIRCLE)
    reader.drag(reader.viewer, reader.on_frame(30, 30), reader.on_frame(40, 30))
    [finding] = reader.review.findings
    assert (finding.picture, finding.marks[0].shape) == (1, Shape.CIRCLE)


def test_a_half_typed_note_survives_closing_the_study(read, video):
    reader = read().press(Act.CAPTURE)
    reader.panels.findings.form.note.setFocus()
    reader.type("Not finished")
    assert reader.press(Act.WORKLIST).open(video).review.findings[0].note == "Not finished"


def test_landmarks_give_transit_times_once_study_time_is_known(read):
    reader = read().go_to(11).press(Act.GASTRIC).go_to(41).press(Act.DUODENAL)
    reader.go_to(221).press(Act.CAECAL, Act.LANDMARKS)
    panel = reader.panels.landmarks
    assert panel.small_bowel.text() == "Needs study time"
    reader.press(Act.DETAILS)
    reader.question.source.setCurrentText("A rate that I give")
    reader.question.rate.line.setText("0,1")
    reader.answer("Save")
    assert (panel.gastric.text(), panel.small_bowel.text()) == ("5 min", "30 min")
    assert "0.1 frames a second, as entered" in reader.header.facts.text()
    reader.go_to("00:20:00").press(Act.CAPTURE)
    assert reader.panels.findings.cards.card(0).detail == "00:20:00 · Small bowel, second tertile"


def test_an_impossible_order_of_landmarks_is_refused_with_the_reason(read):
    reader = read().go_to(50).press(Act.DUODENAL).go_to(20).press(Act.CAECAL)
    assert "must come after the first duodenal image" in reader.toast.text()
    assert reader.press(Act.NOT_REACHED).review.landmarks == Landmarks(None, 49, None, True)
    assert reader.press(Act.UNDO, Act.UNDO).review.landmarks == Landmarks()


def test_dates_that_cannot_both_be_true_keep_the_question_open(read):
    reader = read().press(Act.DETAILS)
    for typed in ("Ana Lima", "H-77", "4 Mar 2021", "", "3 Mar 2021"):
        reader.type(typed)
        reader.hurry("Tab")
    assert "before the date of birth" in reader.answer("Save").question.problem.text()
    assert reader.answer("Later").review.patient.name == ""


def test_times_between_typed_clock_readings_are_approximate(read):
    reader = read()
    for number, clock in ((11, "01:00:00"), (31, "01:00:40")):
        reader.go_to(number).press(Act.CLOCK_READING).type(clock)
        reader.press("Return")
    assert reader.describe(20) == "~01:00:20 · frame 21"
    assert reader.describe(50) == "frame 51"
    reader.go_to(41).press(Act.CLOCK_READING).type("00:59:00")
    assert "does not follow" in reader.press("Return").question.problem.text()
    reader.answer("Cancel")
