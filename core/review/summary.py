"""What a review comes to, in a few values: for the worklist, the unit's table and its audit."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from core.review.findings import BleedingPotential, Finding, Verdict
from core.review.questions import usual_name
from core.review.review import Review
from core.study import Clock

_SIGNIFICANT = frozenset(
    {"bleeding", "angioectasia", "varices", "ulcer", "erosion", "aphtha", "stenosis"}
    | {"polyp", "tumour", "villous atrophy", "hookworm", "large worm"}
)


@dataclass(frozen=True)
class Summary:
    """What the worklist and the audit know of a review. None means unknown, never 0 or no."""

    indication: str = ""
    urgent: bool = False
    pre_readers: str = ""
    physician: str = ""
    signed: date | None = None
    gastric_seconds: float | None = None
    small_bowel_seconds: float | None = None
    complete: bool | None = None
    """Whether the caecum was reached."""
    retained: bool | None = None
    cleanliness: tuple[int | None, int | None, int | None] = (None, None, None)
    adequately_clean: bool | None = None
    findings: tuple[tuple[str, int], ...] = ()
    """Each type, and how many findings have it."""
    significant: bool = False
    suggested_findings: int = 0
    """Those that began as an event."""
    rejected_events: int = 0
    lewis: int | None = None
    cecdai: int | None = None
    reading_seconds: float | None = None

    @property
    def finding_count(self) -> int:
        return sum(count for _, count in self.findings)


def summary_of(review: Review, clock: Clock | None, signed: Review | None = None) -> Summary:
    """What the worklist and the audit need of a review.

    If a ``signed`` version is given, all but the urgency and the retention comes from that.
    """
    read = signed or review
    marks, scores, transit = read.landmarks, read.scores, clock and read.transit(clock)
    complete = False if marks.caecum_not_reached else None if marks.caecal is None else True
    return Summary(
        indication=read.details.indication,
        urgent=review.urgent,
        pre_readers=read.details.pre_reader,
        physician=read.details.physician,
        signed=read.signature.time.date() if read.signature else None,
        gastric_seconds=transit.gastric_seconds if transit else None,
        small_bowel_seconds=transit.small_bowel_seconds if transit else None,
        complete=complete,
        # A capsule that was seen in the caecum has left the small bowel.
        retained=False if review.retained is None and complete else review.retained,
        cleanliness=scores.cleanliness,
        adequately_clean=scores.adequately_clean,
        findings=tuple(sorted(counts_by_type(read.findings).items())),
        significant=any(map(_is_significant, read.findings)),
        suggested_findings=sum(each.suggested is not None for each in read.findings),
        rejected_events=sum(each.verdict is Verdict.REJECTED for each in read.decisions),
        lewis=scores.lewis.score if scores.lewis else None,
        cecdai=scores.cecdai.score if scores.cecdai else None,
        reading_seconds=sum(each.seconds for each in read.coverage) or None,
    )


def counts_by_type(findings: Iterable[Finding]) -> Counter[str]:
    return Counter(usual_name(each.type).capitalize() for each in findings)


def _is_significant(finding: Finding) -> bool:
    """Whether a finding matters clinically, by its graded bleeding potential or else its type."""
    if finding.bleeding_potential in (BleedingPotential.P1, BleedingPotential.P2):
        return True
    name = usual_name(finding.type)
    harmless = finding.bleeding_potential and name in ("angioectasia", "erosion")
    return name in _SIGNIFICANT and not harmless
