"""A unit's signed studies against ESGE's performance measures (Spada 2019)."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date

from core.records.index import StudyCard, WorklistRow
from core.review import INDICATIONS, Summary, usual_indication


@dataclass(frozen=True)
class Measure:
    caption: str
    definition: str
    yes: tuple[StudyCard, ...]
    no: tuple[StudyCard, ...]
    missing: tuple[StudyCard, ...]
    """The studies whose review does not say."""
    at_least: float | None = None
    under: float | None = None

    @property
    def share(self) -> float | None:
        """The share of yes among the studies whose review answers the question."""
        known = len(self.yes) + len(self.no)
        return len(self.yes) / known if known else None

    @property
    def standard(self) -> str:
        if self.under is not None:
            return f"under {self.under:.0%}"
        return "" if self.at_least is None else f"at least {self.at_least:.0%}"

    @property
    def met(self) -> bool | None:
        """Whether the standard is met.

        None where there is no standard or no study, or the missing values could decide it.
        """
        if not self.standard or self.share is None:
            return None
        total = len(self.yes) + len(self.no) + len(self.missing)
        extremes = len(self.yes) / total, (len(self.yes) + len(self.missing)) / total
        least, most = ((self.at_least or 0) <= each < (self.under or 2) for each in extremes)
        return least if least == most else None


@dataclass(frozen=True)
class Audit:
    studies: tuple[StudyCard, ...]
    """Those of the period that have been signed, as they were last signed."""
    left_out: tuple[StudyCard, ...] = ()
    """Those of the period that are unsigned or damaged."""

    @property
    def measures(self) -> list[Measure]:
        return [
            self._measure(
                "Accepted indication",
                "The indication is bleeding, anaemia, Crohn’s disease, a tumour, polyposis, "
                "abnormal imaging or complicated coeliac disease.",
                lambda s: usual_indication(s.indication) in INDICATIONS if s.indication else None,
                at_least=0.95,
            ),
            self._measure(
                "Caecum seen",
                "The first caecal image, or a stoma in its place, is marked.",
                lambda s: s.complete,
                at_least=0.8,
            ),
            self._measure(
                "Significant finding",
                "A finding is graded P1 or P2, or is blood, an angioectasia, varices, an ulcer, "
                "aphtha, erosion, stenosis, polyp or tumour, villous atrophy or a worm. "
                "An angioectasia or erosion graded P0 does not count.",
                lambda s: s.significant,
                at_least=0.5,
            ),
            self._measure(
                "Adequate preparation",
                "Each tertile has an SB-CLEAR grade of 2 or 3.",
                lambda s: s.adequately_clean,
            ),
            self._measure(
                "Capsule retained",
                "Retention is noted. Where the caecum was not seen and nothing is noted, it is "
                "missing.",
                lambda s: s.retained,
                under=0.02,
            ),
        ]

    @property
    def findings(self) -> int:
        return sum(card.summary.finding_count for card in self.studies)

    @property
    def suggested_findings(self) -> int:
        """The signed findings that began as one of the machine's events."""
        return sum(card.summary.suggested_findings for card in self.studies)

    @property
    def false_events(self) -> int:
        """The events that readers rejected. One that nobody decided is not counted."""
        return sum(card.summary.rejected_events for card in self.studies)

    @property
    def false_events_a_study(self) -> float | None:
        return self.false_events / len(self.studies) if self.studies else None

    def _measure(
        self, caption: str, definition: str, ask: Callable[[Summary], bool | None], **limit: float
    ) -> Measure:
        yes, no, missing = (
            tuple(card for card in self.studies if ask(card.summary) is answer)
            for answer in (True, False, None)
        )
        return Measure(caption, definition, yes, no, missing, **limit)


def audit(
    rows: Iterable[WorklistRow], first: date | None = None, last: date | None = None
) -> Audit:
    """The audit of a period, with both its days. Synthetic studies are no part of it."""
    real = (row for row in rows if not row.card.synthetic)
    cards = [row.card for row in real if (first or date.min) <= _day(row) <= (last or date.max)]
    signed = tuple(card for card in cards if card.summary.signed and not card.damage)
    return Audit(signed, tuple(card for card in cards if card.damage or not card.summary.signed))


def by_quarter(
    rows: Iterable[WorklistRow], first: date | None = None, last: date | None = None
) -> dict[str, Audit]:
    """The audit of each quarter that has a signed study, in order, under a name like 2026 Q3."""
    quarters = defaultdict(list)
    for row in sorted(rows, key=_day):
        day = _day(row)
        quarters[f"{day.year} Q{(day.month + 2) // 3}"].append(row)
    audits = {name: audit(own, first, last) for name, own in quarters.items()}
    return {name: each for name, each in audits.items() if each.studies}


def _day(row: WorklistRow) -> date:
    return row.card.study_date or row.card.summary.signed or row.listed_on
