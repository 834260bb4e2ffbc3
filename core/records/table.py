"""The unit's studies as one table, for a spreadsheet. ``docs/records.md`` explains the columns."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from core.files import write_csv
from core.records.index import State, StudyCard, WorklistRow
from core.review import FINDING_TYPES, Patient, usual_indication
from core.study.output_guard import check_outputs

_TYPES = [type for types in FINDING_TYPES.values() for type in types]
_IDENTIFYING = frozenset(
    {"id", "patient_id", "patient_name", "birth_date", "study_date", "study", "path"}
    | {"indication_as_typed", "pre_readers", "physician", "readers", "signed_date", "other_types"}
)


def write_table(path: Path, rows: Iterable[WorklistRow], *, anonymous: bool = False) -> int:
    """Write one row a study, and return their number.

    The anonymous form has no name, ID, date, path or typed text, and its order tells nothing.
    """
    check_outputs(path)
    blank = StudyCard("", "", False, "", 0, False, False, Patient(), None, None)
    header = [
        name for name in _cells(WorklistRow.of(blank)) if not (anonymous and name in _IDENTIFYING)
    ]
    lines = [[cells[name] for name in header] for cells in map(_cells, rows)]
    # Without the byte-order mark, Excel does not take the file for UTF-8.
    write_csv(path, header, sorted(lines, key=repr) if anonymous else lines, encoding="utf-8-sig")
    return len(lines)


def _cells(row: WorklistRow) -> dict[str, object]:
    card, summary = row.card, row.card.summary
    counts = Counter(dict(summary.findings))
    others = {type: count for type, count in counts.items() if type not in _TYPES}
    findings: dict[str, object] = {
        "findings": summary.finding_count,
        **{type.lower().replace(" ", "_"): counts[type] for type in _TYPES},
        "other_findings": sum(others.values()),
        "other_types": "; ".join(others),
    }
    return {
        "id": card.id,
        "patient_id": card.patient.id,
        "patient_name": card.patient.name,
        "birth_date": card.patient.birth_date,
        "sex": card.patient.sex,
        "study_date": card.study_date,
        "indication": usual_indication(summary.indication),
        "indication_as_typed": summary.indication,
        "state": row.state,
        "urgent": _answer(summary.urgent),
        "pre_readers": summary.pre_readers,
        "physician": summary.physician,
        "readers": "; ".join(card.readers),
        "signed_date": summary.signed,
        "gastric_transit_min": _minutes(summary.gastric_seconds),
        "small_bowel_transit_min": _minutes(summary.small_bowel_seconds),
        "caecum_reached": _answer(summary.complete),
        "capsule_retained": _answer(summary.retained),
        **{f"cleanliness_{n}": grade for n, grade in enumerate(summary.cleanliness, 1)},
        "adequately_clean": _answer(summary.adequately_clean),
        # Nobody can say that a study which is unread or damaged has no findings.
        **(dict.fromkeys(findings) if card.read in (None, State.DAMAGED) else findings),
        "lewis": summary.lewis,
        "cecdai": summary.cecdai,
        "reading_min": _minutes(summary.reading_seconds),
        "frames": card.frame_count,
        "synthetic": _answer(card.synthetic),
        "study": card.name,
        "path": card.path,
    }


def _answer(value: bool | None) -> str:
    return "" if value is None else "yes" if value else "no"


def _minutes(seconds: float | None) -> float | None:
    return None if seconds is None else round(seconds / 60, 1)
