"""What a review is: values and functions that touch no disk. ``core.records`` keeps them."""

from core.review.comparison import Comparison, blind_readers, compare
from core.review.conflicts import Conflict, Side, conflicts
from core.review.coverage import SKIM_RATE, Coverage, Viewed, next_unseen
from core.review.decisions import (
    add_sighting,
    decide,
    decide_findings,
    remove_findings,
    remove_sighting,
)
from core.review.details import INDICATIONS, Details, Letterhead, Order, Patient, usual_indication
from core.review.editing import Action, Edit
from core.review.findings import (
    FINDING_TYPES,
    UNNAMED,
    BleedingPotential,
    Decision,
    Finding,
    Mark,
    Picture,
    Shape,
    Verdict,
    is_unnamed,
)
from core.review.follow_up import Alignment, Change, change
from core.review.judged_events import Judged, judge
from core.review.landmarks import Landmark, Landmarks, Transit
from core.review.overruled import Overruled, overruled
from core.review.proposals import Proposal, propose_cecdai, propose_lewis
from core.review.questions import FactQuestion, questions_for
from core.review.readers import Reader, Refused, Role
from core.review.regrouping import merge_events, merge_findings, split_event, split_finding
from core.review.review import Review
from core.review.scores import Cecdai, CecdaiHalf, Lewis, LewisRow, Scores, propose_cleanliness
from core.review.signatures import Amendment, HandOver, Signature
from core.review.stretches import Stretch
from core.review.summary import Summary

__all__ = [
    "FINDING_TYPES",
    "INDICATIONS",
    "SKIM_RATE",
    "UNNAMED",
    "Action",
    "Alignment",
    "Amendment",
    "BleedingPotential",
    "Cecdai",
    "CecdaiHalf",
    "Change",
    "Comparison",
    "Conflict",
    "Coverage",
    "Decision",
    "Details",
    "Edit",
    "FactQuestion",
    "Finding",
    "HandOver",
    "Judged",
    "Landmark",
    "Landmarks",
    "Letterhead",
    "Lewis",
    "LewisRow",
    "Mark",
    "Order",
    "Overruled",
    "Patient",
    "Picture",
    "Proposal",
    "Reader",
    "Refused",
    "Review",
    "Role",
    "Scores",
    "Shape",
    "Side",
    "Signature",
    "Stretch",
    "Summary",
    "Transit",
    "Verdict",
    "Viewed",
    "add_sighting",
    "blind_readers",
    "change",
    "compare",
    "conflicts",
    "decide",
    "decide_findings",
    "is_unnamed",
    "judge",
    "merge_events",
    "merge_findings",
    "next_unseen",
    "overruled",
    "propose_cecdai",
    "propose_cleanliness",
    "propose_lewis",
    "questions_for",
    "remove_findings",
    "remove_sighting",
    "split_event",
    "split_finding",
    "usual_indication",
]
