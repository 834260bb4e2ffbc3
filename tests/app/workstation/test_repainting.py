"""What is repainted in part, or from a kept picture, looks as it would if painted afresh."""

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from app.workstation.actions import Act
from core.labels import Label
from core.review import Viewed
from tests.workstation import Reader, until, wait

THREE_EVENTS = {Label.LESION: {10: 0.9, 90: 0.8, 150: 0.7}}


def shown(widget: QWidget) -> QImage:
    wait(0.02)
    return widget.grab().toImage()


def save_what_was_seen(reader: Reader) -> None:
    until(lambda: reader.trail.own[reader.index] == Viewed.SEEN)
    reader.trail.save()


def test_the_timeline_after_decisions_is_the_one_that_would_be_painted_afresh(read) -> None:
    reader = read(THREE_EVENTS).go_to(40).press(Act.DUODENAL, Act.EVENTS, Act.SHEET)
    before = shown(reader.timeline)
    reader.press(Act.NEXT_UNDECIDED, Act.CONFIRM, Act.REJECT).go_to(40)
    save_what_was_seen(reader)
    in_parts = shown(reader.timeline)
    reader.session.places_changed.emit()
    assert in_parts != before
    assert in_parts == shown(reader.timeline)


def test_the_timeline_shows_what_was_decided_while_the_sheet_hid_it(read) -> None:
    reader = read(THREE_EVENTS).press(Act.SHEET, Act.NEXT_UNDECIDED, Act.CONFIRM, Act.REJECT)
    assert reader.timeline.isHidden()
    save_what_was_seen(reader)
    back = shown(reader.press(Act.SHEET).timeline)
    reader.session.places_changed.emit()
    assert back == shown(reader.timeline)


def test_cards_show_their_pictures_and_verdicts_as_these_arrive(read) -> None:
    reader = read(THREE_EVENTS).press(Act.SHEET, Act.NEXT_UNDECIDED)
    cards = reader.panels.sheet.cards
    before = shown(reader.pictured(cards).panels.sheet.cards)
    reader.press(Act.CONFIRM, Act.REJECT)
    kept = shown(cards)
    cards.hide()
    cards.show()
    assert kept != before
    assert kept == shown(cards)
