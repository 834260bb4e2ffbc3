from collections import Counter
from pathlib import Path

from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QComboBox,
    QLabel,
    QLineEdit,
    QSlider,
    QWidget,
)

from app.widgets.theme import ICONS
from app.workstation.actions import Act
from core.labels import Label


def test_no_key_has_two_meanings_and_every_icon_exists(qapp):
    keys = Counter(key.toString() for act in Act for key in act.shortcuts)
    assert "" not in keys
    assert max(keys.values()) == 1
    assert all((ICONS / f"{act.value.icon}.svg").exists() for act in Act if act.value.icon)


def test_the_manual_gives_every_key(qapp):
    pages = (Path(__file__).parents[3] / "docs").glob("*.md")
    guide = "".join(page.read_text(encoding="utf-8") for page in pages)
    keys = [act.value.keys.split()[0].replace("Return", "Enter") for act in Act if act.value.keys]
    assert [key for key in keys if f"`{key}`" not in guide] == []


def test_every_key_is_in_its_tooltip_and_on_the_sheet(read):
    reader = read().press(Act.SHORTCUTS)
    sheet = {each.text() for each in reader.question.findChildren(QLabel)}
    for act in Act:
        if act.key:
            assert {act.key, act.caption} <= sheet
            assert act.key in reader.window.commands[act].toolTip()
    assert reader.question.height() <= 700
    assert reader.question.width() <= 1366
    reader.answer("Close")


def test_every_control_has_a_name_and_the_page_fits_a_small_laptop(read):
    reader = read({Label.LESION: {5: 0.9}}, worms={5: [(9, 9)]}).press(Act.NEXT_UNDECIDED)
    reader.press(Act.FLAGGED_ONLY)
    controls = (QAbstractButton, QAbstractItemView, QComboBox, QLineEdit, QSlider)
    for tab in (Act.EVENTS, Act.SHEET, Act.FINDINGS, Act.LANDMARKS, Act.HIDDEN, Act.CLEANLINESS):
        reader.press(tab)
        for widget in reader.window.findChildren(QWidget):
            part = isinstance(widget.parentWidget(), QComboBox)
            if isinstance(widget, controls) and widget.isVisible() and not part:
                assert widget.accessibleName() or widget.text(), widget
        least = reader.window.minimumSizeHint()
        assert least.width() <= 1366
        assert least.height() <= 700


def test_tab_reaches_every_control_of_a_panel(read):
    reader = read({Label.LESION: {5: 0.9}})
    panels = reader.panels
    for key, controls in (
        (Act.NEXT_UNDECIDED, [panels.events.label_filter, panels.events.order]),
        (Act.LANDMARKS, [panels.landmarks.search]),
    ):
        reader.press(key)
        reached = {reader.hurry("Tab") or reader.window.focusWidget() for _ in range(50)}
        assert reached >= set(controls)


def test_a_command_key_in_a_findings_form_chooses_no_fact(read):
    reader = read().press(Act.CAPTURE)
    reader.type("Ulcer")
    reader.press("Return", "Tab", "Tab", "Alt+P", "Esc")
    assert [each.bleeding_potential for each in reader.review.findings] == [None]


def test_a_refused_question_grows_to_hold_the_reason(read):
    reader = read().go_to("1,000")
    wrapped = [each for each in reader.question.findChildren(QLabel) if each.wordWrap()]
    assert all(each.height() >= each.heightForWidth(each.width()) for each in wrapped)
    reader.answer("Cancel")


def test_the_layout_is_remembered(read, readers, video):
    first = read().press(Act.TIMELINE)
    first.arrangement.moveSplitter(600, 1)
    width = first.panels.width()
    first.press(Act.WORKLIST)
    second = readers().open(video)
    assert second.timeline.isHidden()
    assert abs(second.panels.width() - width) <= 2
