import pytest

from core.review import Landmark, Landmarks, Refused, Scores, blind_readers, compare, conflicts
from tests.methods import event
from tests.reviews import CONFIRMED, PHYSICIAN, TRAINEE, Desk, capturing, deciding, fill, setting


@pytest.fixture
def signed():
    desk = Desk(PHYSICIAN)
    desk.edit(fill)
    desk.sign()
    return desk


def test_a_blind_reader_is_given_the_patient_and_nothing_of_the_others_work(signed):
    review = Desk(TRAINEE, signed).review
    assert (review.patient, review.timing) == (signed.review.patient, signed.review.timing)
    assert (review.landmarks, review.scores, review.details.conclusion) == (
        Landmarks(),
        Scores(),
        "",
    )
    assert not (review.findings or review.decisions or review.groupings or review.coverage)
    assert not (review.signatures or review.locked or review.sensitivity)
    with pytest.raises(Refused, match="once it is finished"):
        compare(review)


def test_a_trainees_read_of_a_signed_study_counts_toward_nothing(signed):
    before, trainee = signed.review, Desk(TRAINEE, signed)
    trainee.edit(deciding(CONFIRMED, event(10, 15), relabel="Polyp"))
    renamed = trainee.edit(setting(patient={"name": "Practice"}, landmarks={"gastric": 9}))
    trainee.edit(lambda review: review.with_viewed(range(30)))
    signed.take(trainee)
    assert (signed.review, conflicts(trainee.review)) == (before, [])
    trainee.undo(renamed)
    assert trainee.review.patient == before.patient
    with pytest.raises(Refused, match="Only a physician"):
        trainee.sign()


def test_a_finished_blind_read_is_closed_and_stands_beside_the_other():
    physician = Desk(PHYSICIAN)
    for edit in (capturing(100), capturing(108, "Polyp"), capturing(500)):
        physician.edit(edit)
    physician.edit(lambda r: r.with_landmark(Landmark.GASTRIC, 5).with_viewed(seconds=300))
    trainee = Desk(TRAINEE, physician)
    for edit in (capturing(101, "Polyp"), capturing(109, "Erosion"), capturing(900)):
        trainee.edit(edit)
    trainee.edit(lambda r: r.with_landmark(Landmark.GASTRIC, 8).with_viewed(seconds=900))
    assert blind_readers(Desk(PHYSICIAN, trainee).review) == []
    finishing = trainee.edit(lambda review: review.handed_over())
    for seen_by in (trainee, Desk(PHYSICIAN, trainee)):
        both = compare(seen_by.review, TRAINEE)
        assert [(own.picture, other.picture) for own, other in both.agreed] == [
            (101, 108),
            (109, 100),
        ]
        assert ([f.picture for f in both.missed], [f.picture for f in both.extra]) == ([500], [900])
        assert both.landmarks[Landmark.GASTRIC] == (8, 5)
        assert both.seconds == {TRAINEE: 900, PHYSICIAN: 300}
    for change in (lambda: trainee.edit(capturing(500)), lambda: trainee.undo(finishing)):
        with pytest.raises(Refused, match="finished"):
            change()
