"""The reader's own edits: findings, marks and landmarks, on the frame that is on screen."""

from collections.abc import Callable
from dataclasses import replace

from app.workstation.state.session import Session
from core.errors import VillusError
from core.review import UNNAMED, Finding, Landmark, Landmarks, Picture


def capture(session: Session, picture: Picture) -> Finding | None:
    """Make a finding of a frame, or of the range that ends at it."""
    session.playback.pause()
    anchor = session.viewing.range_start
    first, last = sorted((picture.index, picture.index if anchor is None else anchor))
    finding = session.review.stamped(Finding.captured(UNNAMED, picture, (first, last + 1)))
    session.set_viewing(range_start=None)
    made = session.editor.edit("Capture finding", lambda review: review.with_finding(finding))
    return finding if made else None


def change_finding(
    session: Session, finding: Finding, description: str, how: Callable[[Finding], Finding]
) -> None:
    """Change a finding as it stands when the edit's turn comes."""
    session.editor.edit(
        description, lambda review: review.with_finding(how(review.finding(finding.id)))
    )


def picture_in(finding: Finding, index: int, camera: int) -> Picture | None:
    """The finding's own picture of a frame, with its marks."""
    return next((p for p in finding.pictures if (p.index, p.camera) == (index, camera)), None)


def set_landmark(session: Session, landmark: Landmark, index: int | None) -> bool:
    return _move(session, lambda marks: marks.moved(landmark, index), landmark.caption)


def set_caecum_not_reached(session: Session, value: bool) -> bool:
    return _move(
        session, lambda marks: replace(marks, caecum_not_reached=value), "Caecum not reached"
    )


def _move(session: Session, move: Callable[[Landmarks], Landmarks], description: str) -> bool:
    """False, with the reason said, if the landmarks cannot lie so."""
    try:
        move(session.review.landmarks)
    except VillusError as error:
        session.said.emit(str(error))
        return False
    return session.editor.edit(description, lambda r: replace(r, landmarks=move(r.landmarks)))
