"""The steps of a read, each taken by the key for the next thing to do."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtTest import QTest

from app.workstation.actions import Act
from app.workstation.panels.card import badge_area
from app.workstation.state.halving import PICTURES, LandmarkSearch
from app.workstation.state.hidden import Cause, hidden_in
from app.workstation.state.steps import GuideStep
from core.analysis import Status
from core.labels import Label
from core.review import Landmark, Landmarks, Transit, Verdict
from core.study import Clock
from tests.methods import analysis_of
from tests.workstation import until

THIRTY_EVENTS = {Label.LESION: dict.fromkeys(range(30, 210, 6), 0.9)}


def halve(search, is_past, analysis=None):
    """What a reader who knows the truth finds, and with how many clicks."""
    clicks = 0
    while search.found is None:
        sheet = search.sheet(analysis)
        assert len(sheet) <= PICTURES
        search, clicks = search.chosen(sheet, next(filter(is_past, sheet))), clicks + 1
    return search.found, clicks


@given(st.sampled_from(Landmark), st.integers(0, 49_999), st.integers(0, 9))
def test_five_clicks_find_any_frame_of_fifty_thousand(landmark, truth, seed):
    analysis = analysis_of(50_000)
    random = np.random.default_rng(seed)
    analysis.rows["visibility"] = random.random(50_000)
    analysis.rows["colour"] = random.integers(0, 255, (10, 3)).repeat(5000, axis=0)
    found, clicks = halve(
        LandmarkSearch(landmark, 0, 50_000), lambda index: index >= truth, analysis
    )
    assert found == truth
    assert clicks <= 5


def test_a_change_of_colour_saves_a_click():
    analysis = analysis_of(50_000)
    analysis.rows["colour"] = np.where(np.arange(50_000)[:, None] < 31_234, (180, 90, 50), 90)
    search = LandmarkSearch(Landmark.CAECAL, 0, 50_000)
    assert halve(search, lambda index: index >= 31_234, analysis) == (31_234, 3)
    assert halve(search, lambda index: index >= 31_234)[1] == 4


def test_the_first_passage_is_found_though_the_capsule_falls_back():
    def is_past(index):
        return 6000 <= index < 7500 or index >= 9000

    assert halve(LandmarkSearch(Landmark.DUODENAL, 0, 50_000), is_past)[0] == 6000


def test_hidden_runs_are_those_of_the_small_bowel_with_their_cause():
    analysis = analysis_of(2000, status={1500: Status.UNREADABLE})
    rows = analysis.rows
    rows["visibility"] = 0.9
    rows["visibility"][[*range(80), *range(300, 600), *range(700, 720)]] = 0.2
    rows["visibility"][400] = 0.9
    rows["status"][1000:1100] = Status.NOT_ASSESSABLE
    clock = Clock(np.arange(2000.0), "")
    hidden = hidden_in(analysis, Transit(Landmarks(0, 100, 1900), clock))
    assert [(each.start, each.stop, each.cause) for each in hidden.runs] == [
        (300, 600, Cause.DEBRIS),
        (1000, 1100, Cause.BLANK),
        (1500, 1501, Cause.UNREADABLE),
    ]
    assert hidden.share == 420 / 1800


def test_one_key_leads_from_an_open_study_to_its_report(read):
    def dirty(rows):
        rows["visibility"] = 0.95
        rows["visibility"][100:170] = 0.1

    reader = read(THIRTY_EVENTS, adjust=dirty)
    strip, panels = reader.strip, reader.panels
    assert strip.buttons[GuideStep.LANDMARKS].text() == "Landmarks · 3 left"
    reader.press(Act.NEXT_STEP).find_landmarks(4, 23, 221)
    assert reader.review.landmarks == Landmarks(4, 23, 221)

    reader.press(Act.NEXT_STEP, Act.CONFIRM)
    assert len(panels.sheet.cards.items) >= 12
    while reader.guide.next is GuideStep.EVENTS:
        until(lambda: panels.sheet.cards.looked_at)
        reader.press(Act.REJECT_REST)
    assert [each.picture for each in reader.review.findings] == [30]
    assert len(reader.review.decisions) == 29

    assert "not visible" in strip.next.text()
    assert reader.toast.isVisible()
    reader.press(Act.NEXT_STEP)
    assert [each.index for each in reader.playback.screen] == [108, 126, 143, 161]
    assert not reader.toast.isVisible()
    until(lambda: reader.guide.next is GuideStep.CLEANLINESS)
    reader.press(Act.NEXT_STEP, "1", Act.UNDO, Act.CONFIRM, Act.CONFIRM, "2")
    assert reader.review.scores.cleanliness == (3, 0, 2)
    assert reader.playback.per_screen == 1
    assert reader.guide.next is GuideStep.REPORT


def test_a_wrong_click_on_a_landmarks_sheet_is_taken_back_and_a_landmark_skipped(read):
    reader = read().press(Act.NEXT_STEP).find_landmarks(0)
    finder = reader.panels.landmark_sheet
    assert reader.press("Backspace").guide.choosing
    reader.find_landmarks(9)
    finder.skip.click()
    finder.not_reached.click()
    assert reader.settle().review.landmarks == Landmarks(9, caecum_not_reached=True)
    assert reader.guide.next is GuideStep.REPORT


def test_the_rest_of_a_page_is_rejected_only_once_seen_and_one_undo_brings_it_back(read):
    reader = read(THIRTY_EVENTS).press(Act.EVENTS)
    cards = reader.panels.sheet.cards
    page = list(cards.items)
    until(lambda: cards.looked_at)
    reader.click(cards.viewport(), badge_area(cards.visualRect(cards.model().index(2))).center())
    assert [each.picture for each in reader.review.findings] == [42]
    reader.hurry(Act.REJECT_REST, Act.REJECT_REST)
    assert "Not every card has been on screen" in reader.toast.text()
    assert len(reader.settle().review.decisions) == len(page) - 1
    reader.press(Act.UNDO)
    until(lambda: cards.current.id == page[0].id)
    assert [each.verdict for each in cards.items[:4]] == [None, None, Verdict.CONFIRMED, None]


def test_the_sheet_opens_on_the_event_that_was_chosen_in_the_list(read):
    reader = read(THIRTY_EVENTS).go_to(205).press(Act.SHEET)
    assert reader.panels.sheet.cards.current.event.start == 204


def test_new_events_do_not_move_the_cards_of_a_page_and_a_card_plays_under_the_pointer(read):
    scores = {Label.LESION: {5: 0.45, **dict.fromkeys(range(50, 54), 0.9), 90: 0.9}}
    reader = read(scores).press(Act.EVENTS, *[Act.MORE] * 2)
    cards = reader.panels.sheet.cards
    assert [each.event.start for each in cards.items] == [50, 90, 5]
    QTest.mouseMove(cards.viewport(), cards.visualRect(cards.model().index(0)).center())
    until(lambda: cards.card(0).picture.frame == 53)
