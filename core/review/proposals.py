"""The Lewis score and CECDAI that follow from the findings and landmarks, with the working."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from core.review.findings import Finding
from core.review.landmarks import TERTILES, Transit
from core.review.questions import (
    CIRCUMFERENCE,
    EXTENT,
    NUMBER,
    PASSAGE,
    PATTERN,
    SEVERITY,
    SIZE,
    ULCERATION,
    FactQuestion,
    questions_for,
    usual_name,
)
from core.review.readers import Refused
from core.review.review import Review
from core.review.scores import CECDAI_GRADES, LEWIS_WEIGHTS, Cecdai, CecdaiHalf, Lewis, LewisRow
from core.spans import Span, Spans

_ULCERS = ("ulcer", "aphtha")
_INFLAMED = ("oedema", "erythema", "erosion", "villous atrophy")
_STENOSES = ("stenosis",)
_IN_LEWIS = (*_ULCERS, "oedema", *_STENOSES)
_IN_CECDAI = (*_ULCERS, *_INFLAMED, *_STENOSES)
_AT_LEAST = (1, 2, 8)
"""The fewest lesions that each answer to ``NUMBER`` can mean."""


@dataclass(frozen=True)
class Proposal[Form: (Lewis, Cecdai)]:
    form: Form | None
    """None while the landmarks or the study's time are missing; ``working`` then says which."""
    working: tuple[str, ...]
    unanswered: tuple[tuple[Finding, FactQuestion], ...]
    """The facts that the score needs and nobody has given. The mildest answer was taken."""
    basis: str
    """A digest of the findings that count, with their facts and places."""
    out_of_date: bool
    """Those findings have changed since the review's own score was entered."""

    def accepted(self, review: Review, form: Form | None = None) -> Review:
        """Enter the proposed form, or the physician's own, as true of the present findings."""
        if (form := form or self.form) is None:
            raise Refused(self.working[0])
        if isinstance(form, Lewis):
            scores = replace(review.scores, lewis=replace(form, basis=self.basis))
        else:
            scores = replace(review.scores, cecdai=replace(form, basis=self.basis))
        return replace(review, scores=scores)


def propose_lewis(review: Review, transit: Transit) -> Proposal[Lewis]:
    """The Lewis score that follows from the findings. Aphthae count as ulcers, and erosions not."""
    sheet = _Sheet(review, transit, transit.tertiles, _IN_LEWIS)
    if transit.tertiles is None or transit.small_bowel is None:
        return sheet.proposal(None, review.scores.lewis)
    villi, ulcer = [], []
    for name, part in zip(TERTILES, transit.tertiles, strict=True):
        villi.append(_villi(sheet, part, f"{name.capitalize()} tertile, villi"))
        ulcer.append(_ulcer(sheet, part, f"{name.capitalize()} tertile, ulcers"))
    stenosis = _stenosis(sheet, transit.small_bowel)
    form = Lewis((villi[0], villi[1], villi[2]), (ulcer[0], ulcer[1], ulcer[2]), stenosis)
    if form.score:
        worst = form.score - stenosis.score
        sheet.lines.append(f"Worst tertile {worst} + stenosis {stenosis.score} = {form.score}")
    else:
        sheet.lines.append("No oedema, aphtha, ulcer or stenosis lies in the small bowel: 0")
    return sheet.proposal(form, review.scores.lewis)


def propose_cecdai(review: Review, transit: Transit) -> Proposal[Cecdai]:
    """The CECDAI that follows from the findings.

    Erythema counts as hyperaemia, and erosions and villous atrophy as denudation.
    """
    halves = transit.parts(2)
    sheet = _Sheet(review, transit, halves, _IN_CECDAI)
    if halves is None:
        return sheet.proposal(None, review.scores.cecdai)
    form = Cecdai(_half(sheet, halves[0], "Proximal half"), _half(sheet, halves[1], "Distal half"))
    sheet.lines.append(
        f"Proximal {form.proximal.score} + distal {form.distal.score} = {form.score}"
        if form.score
        else "No inflammation or stenosis lies in the small bowel: 0"
    )
    return sheet.proposal(form, review.scores.cecdai)


@dataclass
class _Sheet:
    """Looks findings up, and notes the working and what had to be assumed."""

    review: Review
    transit: Transit
    parts: Spans | None
    types: Sequence[str]
    lines: list[str] = field(default_factory=list)
    unanswered: list[tuple[Finding, FactQuestion]] = field(default_factory=list)

    def found(self, types: Sequence[str], part: Span) -> list[Finding]:
        typed = (each for each in self.review.findings if usual_name(each.type) in types)
        return [each for each in typed if _frames(each, part)]

    def worst(self, findings: Iterable[Finding], question: FactQuestion) -> int:
        """The place of the gravest answer. It notes each finding that lacks one."""
        asked = [each for each in findings if question in questions_for(each.type)]
        self.unanswered += ((each, question) for each in asked if not each.answer(question))
        return max((_grade(each, question) for each in asked), default=0)

    def extent(self, findings: Sequence[Finding], part: Span) -> int:
        """The reader's answer, or how many tenths of the part's time it takes to hold them all."""
        seconds = self.transit.clock.seconds
        tenth = (seconds[part[1] - 1] - seconds[part[0]]) / 10
        tenths, reached = 0, -float("inf")
        for start, stop in sorted(span for each in findings for span in _frames(each, part)):
            while reached < seconds[stop - 1] and tenths < 10:
                tenths, reached = tenths + 1, max(reached, seconds[start]) + tenth
        return max((tenths > 1) + (tenths > 5), *(_grade(each, EXTENT) for each in findings))

    def not_passed(self, stenoses: Sequence[Finding]) -> bool:
        """Whether any of these stenoses held the capsule up.

        A capsule that reached the caecum has passed them, unless the reader says otherwise.
        """
        reached = self.transit.landmarks.caecal is not None
        return bool(self.worst((f for f in stenoses if f.answer(PASSAGE) or not reached), PASSAGE))

    def lewis_row(self, name: str, caption: str, *places: int) -> LewisRow:
        tables = LEWIS_WEIGHTS[name].values()
        chosen = [[*table.items()][at] for table, at in zip(tables, places, strict=True)]
        row = LewisRow(*(weight for _, weight in chosen))
        terms = " × ".join(f"{weight} ({answer})" for answer, weight in chosen)
        self.lines.append(f"{caption}: {terms} = {row.score}")
        return row

    def proposal[Form: (Lewis, Cecdai)](
        self, form: Form | None, entered: Form | None
    ) -> Proposal[Form]:
        counting = [
            sorted((f.id, usual_name(f.type), sorted(f.facts)) for f in self.found(self.types, p))
            for p in self.parts or [(0, len(self.transit.clock.seconds))]
        ]
        basis = hashlib.sha256(repr((counting, form)).encode()).hexdigest()[:16]
        if form is None:
            self.lines.append(
                "To propose a score, mark the first duodenal image, and the first caecal image or "
                "that the caecum was not reached."
                if self.transit.small_bowel is None
                else "To propose a score, give the study’s time: the small bowel is divided by it."
            )
        out_of_date = entered is not None and entered.basis not in ("", basis)
        unanswered = tuple(dict.fromkeys(self.unanswered))
        return Proposal(form, tuple(self.lines), unanswered, basis, out_of_date)


def _villi(sheet: _Sheet, part: Span, caption: str) -> LewisRow:
    if not (found := sheet.found(["oedema"], part)):
        return LewisRow()
    pattern = max(sheet.worst(found, PATTERN), int(len(found) > 1))
    return sheet.lewis_row("villi", caption, 1, sheet.extent(found, part), pattern)


def _ulcer(sheet: _Sheet, part: Span, caption: str) -> LewisRow:
    if not (found := sheet.found(_ULCERS, part)):
        return LewisRow()
    number = sum(_count(found) >= least for least in _AT_LEAST)
    size = sheet.worst(found, CIRCUMFERENCE)
    return sheet.lewis_row("ulcer", caption, number, sheet.extent(found, part), size)


def _stenosis(sheet: _Sheet, small_bowel: Span) -> LewisRow:
    if not (found := sheet.found(_STENOSES, small_bowel)):
        return LewisRow()
    number, ulcerated = min(_count(found), 2), sheet.worst(found, ULCERATION)
    return sheet.lewis_row("stenosis", "Stenosis", number, ulcerated, sheet.not_passed(found))


def _half(sheet: _Sheet, part: Span, caption: str) -> CecdaiHalf:
    ulcers, inflamed = sheet.found(_ULCERS, part), sheet.found(_INFLAMED, part)
    grades = dict.fromkeys(CECDAI_GRADES, 0)
    if found := ulcers + inflamed:
        gravest = 3 + sheet.worst(ulcers, SIZE) if ulcers else 1 + sheet.worst(inflamed, SEVERITY)
        spread = max(sheet.worst(found, PATTERN), sheet.extent(found, part), _count(found) > 1)
        grades |= {"inflammation": gravest, "extent": 1 + spread}
    if stenoses := sheet.found(_STENOSES, part):
        grades["stricture"] = 3 if sheet.not_passed(stenoses) else min(_count(stenoses), 2)
    half = CecdaiHalf(**grades)  # type: ignore[arg-type]
    if half.score:
        terms = (f"{name} {at} ({CECDAI_GRADES[name][at]})" for name, at in grades.items())
        sheet.lines.append("{}: {} × {} + {} = {}".format(caption, *terms, half.score))
    return half


def _frames(finding: Finding, part: Span) -> list[Span]:
    """Its frames in a part. A lesion lies at its picture, however long the capsule saw it."""
    spans = [(finding.picture, finding.picture + 1)]
    if PATTERN in questions_for(finding.type):
        spans = [(each.start, each.stop) for each in finding.stretches]
    clipped = ((max(start, part[0]), min(stop, part[1])) for start, stop in spans)
    return [(start, stop) for start, stop in clipped if start < stop]


def _grade(finding: Finding, question: FactQuestion) -> int:
    answer = finding.answer(question)
    return question.answers.index(answer) if answer in question.answers else 0


def _count(findings: Iterable[Finding]) -> int:
    return sum(_AT_LEAST[_grade(each, NUMBER)] for each in findings)
