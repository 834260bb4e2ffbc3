"""Tells when a finding that a reader captured by hand and an event are the same lesion."""

from collections.abc import Iterable

from core.analysis.events import Event
from core.labels import DISEASES, Label
from core.review.findings import Finding, Picture, is_unnamed
from core.review.questions import usual_name


def capture_of(event: Event, findings: Iterable[Finding]) -> Finding | None:
    """The finding in which a reader has already captured an event's lesion, if there is one.

    It has a frame of the event that the reader chose. If its type is not the event's, that frame
    must be one of its pictures and the type must belong in the event's lane: one frame can show
    two diseases, and a long range can hold many.
    """
    for finding in findings:
        if finding.start < event.stop and event.start < finding.stop:
            shared = _chosen_frames(finding, event)
            pictured = any(Picture(each.index, each.camera) in shared for each in finding.pictures)
            if (shared and has_type(finding, event.caption)) or (
                pictured and _fits_lane(finding, event.label)
            ):
                return finding
    return None


def has_type(finding: Finding, type: str) -> bool:
    return usual_name(finding.type) == usual_name(type)


def _chosen_frames(finding: Finding, event: Event) -> set[Picture]:
    """The event's frames that the reader put into the finding.

    Those that it also has from an event are left out, since a second event there is a second worm.
    """
    by_hand = tuple(each for each in finding.stretches if not each.label)
    from_events = tuple(each for each in finding.stretches if each.label)
    frames = (Picture(index, event.camera) for index in event.frames)
    return {each for each in frames if each.lies_in(by_hand) and not each.lies_in(from_events)}


def _fits_lane(finding: Finding, lane: Label) -> bool:
    own = finding.label if finding.label in DISEASES else Label.LESION
    return is_unnamed(finding.type) or lane in (own, finding.suggested)
