"""Going to a place that the reader names."""

import re

import numpy as np

from app.workstation.state.session import Session
from core.errors import VillusError
from core.review import next_unseen
from core.study.time import format_time, parse_time


def go_to_typed(session: Session, text: str) -> None:
    """A frame's number, with or without separators of thousands, or a study time."""
    count = session.study.frame_count
    if re.fullmatch(r"(frame|no\.?|#)? ?(\d{1,9}|\d{1,3}([,. ’']\d{3})+)", text, re.IGNORECASE):
        number = int(re.sub(r"\D", "", text))
        if not 1 <= number <= count:
            raise VillusError(f"There is no frame {number:,}. This study has 1 to {count:,}.")
        session.playback.go_to(number - 1)
    elif not session.clock.known:
        raise VillusError("Type a frame’s number. This study has no study time.")
    else:
        seconds, times = parse_time(text), session.clock.seconds
        first, last = np.nanmin(times), np.nanmax(times)
        if not int(first) <= seconds <= last:
            raise VillusError(f"This study runs from {format_time(first)} to {format_time(last)}.")
        session.playback.go_to(session.clock.index_at(seconds) or 0)


def go_to_unseen(session: Session) -> None:
    """Go to the next frame of the present reading mode that this reader has not seen."""
    order = session.playback.order
    here = int(np.searchsorted(order, session.playback.index, "right")) - 1
    place = next_unseen(session.trail.own[order], here)
    if place is None:
        session.said.emit(f"You have seen every frame of “{session.mode.caption}”.")
    else:
        session.playback.go_to(order[place])
