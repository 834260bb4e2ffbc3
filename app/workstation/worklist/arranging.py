"""Which studies the worklist shows, and in what order."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from core.records import PatientStudies, State, WorklistRow
from core.report.dates import day

Period = tuple[date | None, date | None]
"""The first and the last day; None leaves that end open."""
SortKey = Callable[[WorklistRow], Any]


def periods() -> dict[str, Period]:
    today = date.today()
    return {
        "Any date": (None, None),
        "Last 7 days": (today - timedelta(6), today),
        "Last 30 days": (today - timedelta(29), today),
        "Last 12 months": (today - timedelta(364), today),
        "This year": (date(today.year, 1, 1), today),
        "Last year": (date(today.year - 1, 1, 1), date(today.year - 1, 12, 31)),
    }


@dataclass(frozen=True)
class Filter:
    search: str = ""
    states: frozenset[State] = frozenset(State)
    reader: str = ""
    period: Period = (None, None)
    fingerprints: frozenset[str] | None = None
    """The studies behind a figure of the audit."""

    def admits(self, row: WorklistRow) -> bool:
        card, (first, last) = row.card, self.period
        when = card.study_date
        dated = not (first or last) or (when and (first or when) <= when <= (last or when))
        return (
            bool(dated)
            and row.state in self.states
            and (self.fingerprints is None or card.fingerprint in self.fingerprints)
            and (not self.reader or self.reader.casefold() in map(str.casefold, card.readers))
            and all(row.matches(word) or _in_date(word, when) for word in self.search.split())
        )


def _in_date(word: str, when: date | None) -> bool:
    """Whether a word is part of a date, as the worklist writes it."""
    return when is not None and word.casefold() in day(when).casefold()


@dataclass(frozen=True)
class ListedRow:
    row: WorklistRow
    follows: bool
    """The study above it is the same patient's."""
    mismatched: bool
    """Another study has this patient's ID, with another name or date of birth."""


def most_pressing(row: WorklistRow) -> tuple[bool, bool, int]:
    """A sort key: the urgent, then the longest waiting, then the signed from the latest."""
    if (days := row.days_waiting) is None:
        return True, True, -(row.card.study_date or row.listed_on).toordinal()
    return False, not row.card.summary.urgent, -days


def arrange(
    patients: Sequence[PatientStudies], wanted: Filter, order: SortKey, *, reverse: bool = False
) -> list[ListedRow]:
    """Filter and sort the rows. A patient's studies stay together, where the first of them lies."""
    admitted = [(row, each) for each in patients for row in each.rows if wanted.admits(row)]
    admitted.sort(key=lambda pair: order(pair[0]), reverse=reverse)
    groups: dict[int, list[ListedRow]] = {}
    for row, patient in admitted:
        group = groups.setdefault(id(patient), [])
        group.append(ListedRow(row, bool(group), patient.mismatched))
    return [each for group in groups.values() for each in group]
