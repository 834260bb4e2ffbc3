"""Which events and findings still wait for this reader."""

from core.review import Finding, Judged, Reader, Role, Verdict


def event_waits(reader: Reader, item: Judged) -> bool:
    """What was left for the physician waits only for a physician."""
    return item.verdict is None or (
        item.verdict is Verdict.DEFERRED and reader.role is Role.PHYSICIAN
    )


def finding_waits(reader: Reader, finding: Finding) -> bool:
    """A physician checks each finding of a pre-reader's."""
    return reader.role is Role.PHYSICIAN and (finding.referred or finding.role is Role.PRE_READER)
