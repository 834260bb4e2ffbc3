"""What one reader entered and another, having seen it, then changed."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from core.review.captions import frame_of, subject_caption, value_caption
from core.review.deriving import entered
from core.review.findings import Decision, Finding, Verdict
from core.review.journal import SHARED, Entry, Journal
from core.review.readers import Reader
from core.review.review import Review
from core.review.stretches import StretchIndex
from core.review.subjects import root_of, type_of


@dataclass(frozen=True)
class Overruled:
    caption: str
    reader: Reader
    said: str
    by: Reader
    outcome: str
    time: datetime
    """When it was overruled."""
    index: int | None
    finding: Finding | None
    """The finding as its reader left it, where that is what was overruled."""


def overruled(review: Review) -> list[Overruled]:
    """Findings removed or renamed, rejections confirmed and landmarks moved, in frame order."""
    if review.reader.role.blind:
        return []
    return sorted(_overruled(review), key=lambda each: (each.index or 0, each.caption))


def _overruled(review: Review) -> Iterator[Overruled]:
    journal = review.journal
    merged = {id for each in review.findings for id in each.merged}
    findings = StretchIndex((each, each.stretches) for each in review.findings)
    for (read, subject), history in journal.histories.items():
        wanted = root_of(subject) in ("findings", "decisions", "landmarks") and type_of(subject)
        if read != SHARED or len(history) < 2 or not wanted:
            continue
        last = journal.origin(journal.standing((read, subject))[0])
        if (earlier := _last_by_another(journal, last)) is None:
            continue
        was, now = entered(review, earlier), entered(review, last)
        if outcome := _outcome(subject, was, now, merged, findings):
            yield Overruled(
                subject_caption(subject, was),
                earlier.reader,
                was.type if isinstance(was, Finding) else value_caption(subject, was),
                last.reader,
                outcome,
                last.time,
                frame_of(subject, was),
                was if isinstance(was, Finding) else None,
            )


def _last_by_another(journal: Journal, last: Entry) -> Entry | None:
    """Go back through what an entry replaced, to where someone else had the word."""
    entry, passed = last, set()
    while entry.reader == last.reader:
        passed.add(entry.id)
        before = [
            journal.origin(journal.entries[e]) for e in entry.replaces if e in journal.entries
        ]
        before = [each for each in before if each.id not in passed and each.key == last.key]
        if not before:
            return None
        entry = max(before, key=lambda each: each.reader != last.reader)
    return entry if entry.author else None


def _outcome(
    subject: str, was: Any, now: Any, merged: set[str], findings: StretchIndex[Finding]
) -> str:
    match was:
        case Finding() if now is None:
            return "" if was.id in merged else "Rejected"
        case Finding():
            return "" if now.type == was.type else now.type
        case Decision():
            found = findings.touching(was.stretches) if was.verdict is Verdict.REJECTED else []
            return found[0].type if found else ""
    return "" if was in (None, now) else value_caption(subject, now)
