import numpy as np

from app.workstation.actions import Act
from app.workstation.panels.card import badge_area
from core.analysis import joining
from core.analysis.likeness import HALF, packed_likeness
from core.labels import Label
from core.review import Verdict
from tests.workstation import until

ALIKE = [20, 90, 150, 200]


def alike(rows):
    """Every frame is unlike all others, but for those of ``ALIKE``."""
    halves = np.random.default_rng(0).normal(size=(len(rows), 2, HALF))
    halves[ALIKE] = halves[0] * 5 + halves[ALIKE] * np.arange(len(ALIKE))[:, None, None] / 2
    halves[0] *= -1
    rows["likeness"] = packed_likeness(halves)


def places_shown(reader):
    cards = until(lambda: reader.panels.shows_look_alikes and reader.panels.similar.cards)
    until(lambda: all(map(cards.is_shown, cards.items)))
    reader.settle()
    return [each.index for each in cards.items]


def pictures(reader):
    return [[each.index for each in finding.pictures] for finding in reader.review.findings]


def test_places_like_a_frame_join_one_finding_and_escape_returns_to_the_frame(read):
    reader = read(adjust=alike).go_to(21).press(Act.SIMILAR)
    assert places_shown(reader)[:4] == ALIKE
    cards = reader.press(Act.CONFIRM).panels.similar.cards
    ring = badge_area(cards.visualRect(cards.model().index(3))).center()
    assert pictures(reader.click(cards.viewport(), ring)) == [[20, 90, 200]]
    assert pictures(reader.click(cards.viewport(), ring)) == [[20, 90]]
    reader.press(Act.ESCAPE)
    assert (reader.index, reader.panels.currentWidget()) == (20, reader.panels.events)


def test_a_drawn_box_is_searched_for(read, method):
    reader, boxes = read(adjust=alike).go_to(61), []
    likeness = reader.suggestions.summary.analysis.rows["likeness"]
    method.likeness_in = lambda _frame, box: boxes.append(box) or likeness[20]
    reader.press(Act.SIMILAR_TO_BOX)
    reader.drag(reader.viewer, reader.on_frame(40, 30), reader.on_frame(10, 12))
    assert places_shown(reader)[:5] == [60, *ALIKE]
    assert np.allclose(boxes, [(10, 12, 40, 30)], atol=1)
    assert not reader.review.findings


def test_a_model_that_cannot_compare_says_so(read):
    reader = read().press(Act.SIMILAR)
    until(lambda: "does not describe how frames look" in reader.toast.text())


def test_look_alikes_of_a_captured_finding_are_offered_from_the_stomach_on(read):
    reader = read(adjust=alike).go_to(31).press(Act.GASTRIC).go_to(91).press(Act.CAPTURE)
    reader.type("Angioectasia")
    until(reader.press("Return").strip.offer.isVisible)
    assert places_shown(reader.press(Act.OFFER)) == [90, 150, 200]
    assert pictures(reader.press(Act.CAPTURE, Act.CONFIRM)) == [[90, 200], [150]]
    assert {each.type for each in reader.review.findings} == {"Angioectasia"}


def test_events_like_a_rejected_one_are_only_offered_and_go_in_one_step(read, monkeypatch):
    monkeypatch.setattr(joining, "LONGEST_GAP", 9)  # as if they lay an hour apart
    reader = read({Label.LESION: dict.fromkeys([*ALIKE, 50, 120], 0.9)}, adjust=alike)
    panels, offer = reader.panels, reader.strip.offer
    reader.go_to(21).press(Act.REJECT)
    until(offer.isVisible)
    assert "3 look-alikes" in offer.text()
    assert (len(reader.review.decisions), reader.index) == (1, 50)
    reader.press(Act.UNDO)
    assert not offer.isVisible()

    reader.press(Act.REDO, Act.OFFER)
    assert [each.event.start for each in panels.alike.cards.items] == ALIKE[1:]
    until(lambda: panels.alike.cards.looked_at)
    reader.press(Act.REJECT_REST)
    events = reader.suggestions.events
    assert [each.event.start for each in events if each.verdict is Verdict.REJECTED] == ALIKE
    assert panels.currentWidget() is panels.events
    assert reader.index in (50, 120)


def test_a_sighting_from_the_sheet_decides_its_event_and_makes_no_second_finding(read):
    reader = read({Label.LESION: {90: 0.9}}, adjust=alike).go_to(21).press(Act.SIMILAR)
    places_shown(reader)
    reader.press(Act.CONFIRM, Act.ESCAPE)
    assert [each.verdict for each in reader.suggestions.events] == [Verdict.CONFIRMED]
    assert pictures(reader.go_to(91).press(Act.CONFIRM)) == [[20, 90]]
