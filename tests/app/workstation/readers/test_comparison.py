from app.workstation.actions import Act
from core.review import Landmarks
from tests.reviews import PHYSICIAN, TRAINEE, capturing, setting
from tests.studies import index_in
from tests.unit import become, command, entered
from tests.workstation import until


def test_a_trainee_sees_the_others_read_only_after_finishing(read, video):
    theirs = capturing(40), capturing(90, "Polyp"), capturing(200)
    entered(video, PHYSICIAN, *theirs, setting(landmarks=Landmarks(duodenal=10)))
    own = capturing(42), capturing(150), setting(landmarks=Landmarks(duodenal=14))
    entered(video, TRAINEE, *own, lambda review: review.with_viewed(range(100), seconds=300))
    reader = become(read(), TRAINEE)
    assert "Nothing to compare" in command(reader, Act.COMPARE).question.windowTitle()
    reader.answer("Close").press(Act.HAND_OVER, "Return")
    assert not reader.review.finished  # Enter keeps reading

    shown = reader.press(Act.HAND_OVER).answer("Finish and compare").question
    assert shown.totals.text() == "1 agreed · 2 missed · 1 extra"
    assert [(each.outcome, each.blind.words) for each in shown.pairs[:2]] == [
        ("Missed", "Seen, not marked"),
        ("Missed", "Not looked at"),
    ]
    assert shown.pairs[-2].outcome == "First duodenal image · 4 frames later"
    assert "5 min" in shown.efforts[0].text()
    reader.press("Down", "Down", "Down")
    until(lambda: not any(each.waiting for each in shown.snapshots))
    assert [index_in(each.view.pixels) for each in shown.snapshots] == [42, 40]
    assert reader.answer("Go to it").index == 40
    assert reader.review.locked
