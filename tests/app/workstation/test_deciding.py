import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from app.workstation.actions import Act
from core.labels import Label
from core.records import open_record
from core.review import Verdict
from core.study import open_study
from tests.workstation import LEFT, until

CONFIRMED, REJECTED, DEFERRED = Verdict
FOUR_EVENTS = {Label.LESION: {10: 0.6, 50: 0.9, 51: 0.7}, Label.BLEEDING: {30: 0.8, 70: 0.55}}


def on_disk(path):
    with open_record(open_study(path), read_only=True) as record:
        return record.review


def verdicts(panel):
    return [item.verdict for item in panel.cards.items]


def test_a_hundred_events_are_decided_by_keys_alone(read, video):
    reader = read({Label.LESION: dict.fromkeys(range(0, 200, 2), 0.9)})
    reader.panels.events.order.setCurrentText("By time")
    assert reader.panels.events.count.text() == "100 of 100 left"
    reader.press(*[Act.CONFIRM, Act.REJECT, Act.REJECT, Act.REFER] * 25)
    review = on_disk(video)
    assert [each.verdict for each in review.decisions] == [REJECTED, REJECTED, DEFERRED] * 25
    assert [finding.picture for finding in review.findings] == list(range(0, 200, 8))
    assert reader.panels.events.count.text() == "25 of 100 left · 25 for the physician"


def test_the_event_in_view_is_chosen_even_if_it_is_listed_after_its_picture(read):
    reader = read({Label.LESION: {10: 0.4, 50: 0.9}}).go_to(11)
    assert reader.panels.events.cards.current is None
    reader.press(*[Act.MORE] * 5)
    assert reader.panels.events.cards.current.event.best == 10


def test_an_event_opens_on_its_best_frame_with_a_clip_around_it(read):
    reader = read(FOUR_EVENTS)
    events = reader.panels.events
    events.order.setCurrentText("By time")
    reader.click(events.cards.viewport(), QPoint(100, 20)).press("Down", "Down")
    assert reader.index == 50
    assert events.cards.card(2).spoken == "Lesion · no. 51 · 2 frames · 0.90"
    assert events.inspector.clip.frames == range(44, 57)
    QTest.mouseClick(events.cards.viewport(), LEFT, pos=QPoint(100, 20))
    assert reader.settle().index == 10


def test_relabelling_confirms_as_another_type_and_can_be_undone(read, video):
    reader = read(FOUR_EVENTS).press(Act.NEXT_UNDECIDED, Act.RELABEL, "8")
    assert [finding.type for finding in on_disk(video).findings] == ["Ulcer"]
    assert reader.panels.events.cards.card(0).title == "Ulcer"
    reader.press(Act.RELABEL, "O").type("Lipoma")
    reader.press("Return")
    assert [finding.type for finding in on_disk(video).findings] == ["Ulcer", "Lipoma"]
    reader.press(Act.UNDO, Act.UNDO)
    assert on_disk(video).decisions == on_disk(video).findings == ()
    assert verdicts(reader.press(Act.REDO).panels.events) == [CONFIRMED, None, None, None]


def test_the_menu_of_types_opens_under_the_card_that_it_renames(read):
    reader = read(FOUR_EVENTS).press(Act.EVENTS, Act.NEXT_UNDECIDED, "Right", Act.RELABEL)
    cards, menu = reader.panels.sheet.cards, QApplication.activePopupWidget()
    card = cards.visualRect(cards.currentIndex())
    assert cards.row and menu.x() == cards.viewport().mapToGlobal(card.topLeft()).x()
    menu.close()


@pytest.mark.parametrize("shown", ["sheet", "list", "undecided"])
def test_the_key_after_an_undo_decides_the_event_that_was_undone(read, shown):
    reader = read(FOUR_EVENTS)
    if shown == "sheet":
        reader.press(Act.EVENTS)
    elif shown == "undecided":
        reader.panels.events.verdict_filter.setCurrentText("Undecided")
    first = reader.press(Act.NEXT_UNDECIDED).index
    assert reader.press(Act.REJECT, Act.REJECT).index != first
    reader.hurry(Act.UNDO, Act.UNDO)
    until(lambda: reader.index == first)
    reader.settle().press(Act.CONFIRM)
    assert [each.picture for each in reader.review.findings] == [first]
    assert not reader.review.decisions


def test_a_decision_applies_to_the_filtered_and_sorted_selection(read):
    reader = read(FOUR_EVENTS)
    events = reader.panels.events
    events.order.setCurrentText("Surest first")
    assert [each.event.start for each in events.cards.items] == [50, 30, 10, 70]
    reader.pictured(events.cards).press(Act.NEXT_UNDECIDED, "Shift+Down", Act.CONFIRM)
    events.label_filter.setCurrentText("Bleeding")
    events.verdict_filter.setCurrentText("Undecided")
    reader.press("Ctrl+A", Act.REJECT)
    assert [each.start for each in reader.review.findings] == [30, 50]
    assert [(each.start, each.verdict) for each in reader.review.decisions] == [(70, REJECTED)]
    assert not events.cards.items


def test_the_keys_decide_the_event_whose_frame_was_clicked(read):
    reader = read(FOUR_EVENTS).press(Act.NEXT_UNDECIDED)
    reader.click(reader.timeline.viewport(), reader.on_timeline(70)).press(Act.CONFIRM)
    assert [(each.type, each.picture) for each in reader.review.findings] == [("Bleeding", 70)]


def test_an_event_that_gains_frames_from_the_slider_is_undecided_again(read, video):
    reader = read({Label.LESION: {10: 0.9, 11: 0.47, 40: 0.47}})
    reader.press(Act.NEXT_UNDECIDED, Act.REJECT, Act.MORE)
    assert verdicts(reader.panels.events) == [None, None]
    assert on_disk(video).sensitivity == 0.2
    assert verdicts(reader.press(Act.FEWER).panels.events) == [REJECTED]


def test_worms_are_merged_split_and_confirmed_in_bulk(read, video):
    seen = {10: [(5, 5)], 11: [(7, 5)], 12: [(9, 5)], 60: [(30, 30)], 90: [(30, 30)]}
    reader = read(worms=seen).press(Act.WORMS)
    gallery = reader.panels.worms

    def views():
        return [worm.event.frames for worm in gallery.cards.items]

    assert views() == [[10, 11, 12], [60], [90]]
    reader.press(Act.NEXT_UNDECIDED).press(".").press(".").press(Act.SPLIT)
    assert views() == [[10, 11], [12], [60], [90]]
    assert reader.press("Right").index == 60
    reader.press("Shift+Right", Act.MERGE)
    assert views() == [[10, 11], [12], [60, 90]]
    reader.pictured(gallery.cards).press("Ctrl+A", Act.CONFIRM)
    assert verdicts(gallery) == verdicts(reader.panels.events) == [CONFIRMED] * 3
    assert {finding.type for finding in on_disk(video).findings} == {"Hookworm"}
