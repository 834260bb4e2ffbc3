from app.workstation.actions import Act
from core.labels import Label

RUNS = {Label.LESION: {10: 0.9, 11: 0.8, 60: 0.7, 61: 0.8, 120: 0.9}}


def frames(reader):
    return [each.event.frames for each in reader.suggestions.events]


def test_merged_events_show_each_sighting_and_the_one_on_screen_splits_off(read):
    reader = read(RUNS)
    events = reader.panels.events
    events.order.setCurrentText("By time")
    reader.press(Act.NEXT_UNDECIDED, "Ctrl+A", Act.MERGE)
    assert frames(reader) == [[10, 11, 60, 61, 120]]
    assert "3 sightings" in events.cards.card(0).detail
    strip = events.inspector.sightings
    reader.click(strip.viewport(), strip.visualRect(strip.model().index(1)).center())
    assert reader.index == 61
    assert frames(reader.press(Act.SPLIT)) == [[10, 11, 120], [60, 61]]
    assert frames(reader.press(Act.SPLIT)) == [[10, 11, 120], [60], [61]]


def test_findings_merge_hold_several_pictures_and_split(read):
    reader = read(RUNS)
    reader.panels.events.order.setCurrentText("By time")
    reader.press(Act.NEXT_UNDECIDED, Act.CONFIRM, Act.CONFIRM, Act.FINDINGS, "Ctrl+A", Act.MERGE)

    def pictures():
        return [[each.index for each in found.pictures] for found in reader.review.findings]

    assert pictures() == [[10, 61]]
    reader.go_to(31).press(Act.ADD_PICTURE)
    assert pictures() == [[10, 61, 30]]
    make_main, remove, _ = reader.panels.findings.form.pictures.menu.actions()
    make_main.trigger()
    reader.settle().go_to(62).press(Act.SPLIT)
    assert pictures() == [[30, 10], [61]]
    reader.go_to(11)
    remove.trigger()
    reader.settle()
    assert pictures() == [[30], [61]]
