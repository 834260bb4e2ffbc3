from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from app.workstation.actions import Act
from core.labels import Label
from core.records import State, worklist
from tests.reviews import NURSE, PHYSICIAN, capturing
from tests.unit import become, entered


def words_in(question):
    return " ".join(each.text() for each in question.findChildren(QLabel))


def test_the_physician_sees_the_note_the_referral_and_what_was_not_looked_at(read, video):
    entered(video, NURSE, capturing(40), capturing(90, "Polyp"))
    entered(video, NURSE, lambda review: review.with_viewed(range(120)))
    reader = become(read({Label.LESION: {200: 0.9}}), NURSE).press(Act.HAND_OVER)
    reader.question.findings.item(1).setCheckState(Qt.CheckState.Checked)
    reader.type("<b>Is it a fold?</b>")
    reader.answer("Hand over")
    assert [each.referred for each in reader.review.findings] == [False, True]
    assert worklist()[0].state is State.PRE_READ

    said = words_in(become(reader, PHYSICIAN).analysed().question)
    for part in ("Ann (pre-reader)", "<b>Is it a fold?</b>", "50% seen", "120 frames", "1 event"):
        assert part in said
    assert reader.answer("Go to it").index == 90
    assert [each.type for each in reader.press(Act.CONFIRM).review.unchecked] == ["Ulcer"]
    assert reader.press(Act.WORKLIST).open(video).question is None


def test_a_hand_over_can_be_taken_back(read):
    reader = become(read(), NURSE).press(Act.HAND_OVER).answer("Hand over")
    assert reader.review.pre_read
    assert not reader.press(Act.HAND_OVER).answer("Take it back").review.pre_read
