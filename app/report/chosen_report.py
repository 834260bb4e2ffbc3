"""Which report the editor shows and exports."""

from dataclasses import dataclass

from core.report import Case
from core.report.anonymity import anonymised
from core.report.report import Report
from core.report.signing import report_of
from core.review import Signature


@dataclass(frozen=True, eq=False)
class Shown:
    case: Case
    earlier: Signature | None = None
    """A signed version other than the current one."""
    anonymous: bool = False
    passed: frozenset[str] = frozenset()
    """The doubtful pictures that the user has let into the anonymous copy."""

    @property
    def is_current(self) -> bool:
        """Whether it is the report of the review as it stands."""
        return not (self.earlier or self.anonymous)

    def report(self) -> Report:
        """Build the report. That reads from the disk, so call it off the window's thread."""
        named = report_of(self.case, self.earlier)
        return anonymised(named, self.passed) if self.anonymous else named
