"""What has changed since the patient's earlier study, if the reader chose one to compare."""

from core.errors import VillusError
from core.records import open_by_id
from core.report.contents import FollowUp
from core.review import Review, change


def follow_up(review: Review) -> FollowUp | None:
    """The comparison with the patient's earlier study, whose record it reads."""
    if not review.details.compared_with:
        return None
    try:
        with open_by_id(review.details.compared_with) as record:
            earlier, damage = record.review, record.damage
    except VillusError:
        return FollowUp(problem="its record cannot be found")
    if damage:
        return FollowUp(problem="its record is damaged")
    if earlier.patient.id.strip().casefold() != review.patient.id.strip().casefold():
        return FollowUp(problem="it has another patient ID")
    unsigned = () if earlier.signature else ("The earlier study is not signed.",)
    changes = (*change(earlier, review).sentences, *unsigned)
    return FollowUp(studied=earlier.details.study_date, changes=changes)
