"""The report as plain text, for pasting into a hospital's record."""

from collections.abc import Iterator

from core.report import wording
from core.report.contents import Contents, ReportedFinding
from core.report.dates import day
from core.words import joined


def plain_text(contents: Contents) -> str:
    text, patient, study = contents.text, contents.patient, contents.study
    statements = [*wording.examination(contents), *wording.scores(contents)]
    route = wording.route_advice(contents.route) if contents.route else ""
    earlier = contents.follow_up
    parts = {
        "Capsule endoscopy report": [
            "Synthetic study: it shows no patient." if study.synthetic else "",
            " ".join([f"{wording.document_kind(contents)}.", *wording.provenance(contents)]),
            _line("Patient", patient.name.strip()),
            _line("ID", patient.id.strip()),
            _line("Born", day(patient.birth_date) if patient.birth_date else ""),
            _line("Study date", day(study.date) if study.date else ""),
            _line("Indication", text.indication),
        ],
        "Conclusion": [contents.conclusion],
        **({wording.since(earlier): [*earlier.changes]} if earlier else {}),
        "Recommendation": [text.recommendation, route],
        "Examination": [
            *(_line(each.topic, joined(each.verdict, each.detail)) for each in statements),
            _line("Capsule", text.capsule),
            _line("Preparation", text.preparation),
            _line("Complications", text.complications),
        ],
        "Findings": [line for finding in contents.findings for line in _finding(finding)],
    }
    filled = {heading.upper(): [*filter(None, lines)] for heading, lines in parts.items()}
    return "\n\n".join("\n".join([heading, *lines]) for heading, lines in filled.items() if lines)


def _line(caption: str, value: str) -> str:
    return f"{caption}: {value}" if value else ""


def _finding(finding: ReportedFinding) -> Iterator[str]:
    picture, potential = finding.pictures[0], finding.bleeding_potential
    if finding.hookworms:
        yield f"{finding.number}. {wording.summary([finding])}"
    else:
        grade = potential and f"bleeding potential {potential}"
        where = wording.at(picture), picture.position
        yield f"{finding.number}. {joined(finding.type, finding.description, grade, *where)}"
    yield from (f"   {line}" for line in finding.note.splitlines())
