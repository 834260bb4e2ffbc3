from PySide6.QtWidgets import QLabel

from app.workstation.actions import Act
from app.workstation.readers.conflicts_dialog import ConflictDialog
from core.records import open_record
from core.review import Landmarks, Reader, conflicts
from core.study import open_study
from tests.records import sign
from tests.reviews import NURSE, PHYSICIAN, setting
from tests.unit import command, dialog


def test_each_conflict_is_settled_by_choosing_a_side_and_can_be_undone(read, video):
    with (
        open_record(study := open_study(video), NURSE) as one,
        open_record(study, PHYSICIAN) as two,
    ):
        one.edit(setting(landmarks=Landmarks(duodenal=10), patient={"name": "Ana"}))
        two.edit(setting(landmarks=Landmarks(duodenal=20), patient={"name": "Anna"}))
    reader = command(read(), Act.CONFLICTS)
    shown = dialog(reader, ConflictDialog)
    for count, side in (("Conflict 1 of 2", NURSE), ("Conflict 1 of 1", PHYSICIAN)):
        assert reader.press("Return") and shown.count.text() == count
        choice = next(each for each in shown.choices.buttons() if each.text() == side.caption)
        card = choice.parentWidget()
        reader.click(card, card.rect().center())
        reader.press("Return")
    assert (reader.review.landmarks.duodenal, reader.review.patient.name) == (10, "Anna")
    assert not conflicts(reader.review)
    assert len(conflicts(reader.press(Act.UNDO).review)) == 1


def test_two_signatures_of_one_version_are_both_named(read, video):
    study = open_study(video)
    with open_record(study, Reader("Dr Al")) as one, open_record(study, PHYSICIAN) as two:
        sign(one)
        sign(two)
    said = " ".join(e.text() for e in command(read(), Act.CONFLICTS).question.findChildren(QLabel))
    assert "Version 1, by Dr Al" in said and "Version 1, by Dr Bo" in said
