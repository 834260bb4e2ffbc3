"""Which commands cannot be used as things stand, and why."""

from app.workstation.actions import Act, Menu
from app.workstation.state.session import Session
from core.review import Role

_LOOKING = {Act.NEXT_UNDECIDED, Act.NEXT_PAGE, Act.PREVIOUS_PAGE}
_EDITING = [
    *(act for act in Act if act.value.menu in (Menu.DECIDE, Menu.MARK) and act not in _LOOKING),
    *(Act.DETAILS, Act.CLOCK_READING, Act.FIELD),
]


def unavailable(session: Session) -> dict[Act, str]:
    review, role = session.review, session.reader.role
    reasons = dict.fromkeys(_EDITING, review.locked) if review.locked else {}
    if not (session.editor.history.next_undo or session.editor.waiting):
        reasons[Act.UNDO] = "There is nothing to undo."
    if not session.editor.history.next_redo:
        reasons[Act.REDO] = "There is nothing to redo."
    if not review.signature:
        reasons[Act.AMEND] = "Only a signed report can be amended."
    elif role is not Role.PHYSICIAN:
        reasons[Act.AMEND] = "Only a physician can amend a signed report. Change reader first."
    if role.blind:
        reasons[Act.REPORT] = "A blind read makes no report. Finish it, to compare it."
    if not session.sharing.conflicts and len(review.latest_signatures) < 2:
        reasons[Act.CONFLICTS] = "No entries are in conflict."
    if session.study.cameras < 2:
        reasons[Act.CAMERA] = "This study has one camera."
    return reasons
