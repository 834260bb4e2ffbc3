"""A small study with a known analysis, from which the report's tests make their cases."""

import io
from dataclasses import replace
from datetime import date

from pypdf import PdfReader

from core.labels import Label
from core.records import open_record
from core.report import Case
from core.report.concerns import concerns
from core.report.gather import gather
from core.report.html import report_page
from core.report.signing import Consent, report_of, report_pdf, sign
from core.report.wording import acknowledgement
from core.review import (
    Details,
    Finding,
    Landmarks,
    Patient,
    Picture,
    Reader,
    Review,
    Verdict,
    decide,
)
from core.study import Timing, open_study
from tests.methods import ThresholdMethod, analysis_of
from tests.studies import make_video

SIGNER = Reader("Dr Signer")
FRAMES = 120
WORMS = {30: [(2, 2)], 31: [(3, 2)], 40: [(20, 20)], 100: [(20, 20)]}
"""Three worms: one seen twice and another in the first tertile, and one in the third."""
SCORES = {Label.LESION: {3: 0.7, 60: 0.8, 61: 0.9}, Label.BLEEDING: {90: 0.95}}

READ = Review(
    Patient("Núñez, José", "H-204817", date(1961, 3, 4), "M"),
    Details(date(2026, 11, 2), "A77120", "Iron-deficiency anaemia"),
    timing=Timing(rate=0.01),
    landmarks=Landmarks(10, 20, 110),
    reader=SIGNER,
).with_viewed(range(FRAMES))
"""Every frame seen and nothing decided. The tertiles begin at indices 20, 50 and 80."""


def unread_case(folder):
    study = open_study(make_video(folder / "study.mp4", FRAMES))
    analysis = analysis_of(FRAMES, SCORES, worms=WORMS)
    return Case(
        study, open_record(study, SIGNER), Review(reader=SIGNER), analysis, ThresholdMethod()
    )


def edited(case, review=READ, **changes):
    """A case with another review. A dictionary changes some fields of that part of it."""
    for name, value in changes.items():
        part = replace(getattr(review, name), **value) if isinstance(value, dict) else value
        review = replace(review, **{name: part})
    return case.with_review(review)


def saved(case):
    """The same case, with its review entered in the record."""
    case.record.edit(lambda kept: replace(case.review, journal=kept.journal))
    return case.with_review(case.record.review)


def decided(case, verdict, *labels):
    events = [each for each in case.events if not labels or each.event.label in labels]
    return case.with_review(decide(case.review, events, verdict))


def with_hookworm(case):
    return decided(case, Verdict.CONFIRMED, Label.HOOKWORM)


def finding(index, kind="Ulcer", marks=(), camera=0, **fields):
    captured = Finding.captured(kind, Picture(index, camera, marks))
    return replace(captured, author=SIGNER.name, **fields)


def print_pdf(page, *, dated=True):
    from app.report import printing

    return printing.print_pdf(page, dated=dated)


def blank_pdf(page, *, dated=True):
    """Stands in for the printer, where a test does not look at the pages."""
    return b"%PDF " + page.markup.encode()


def signed(case, printer=print_pdf):
    """The case once it is saved and signed, by someone who accepts whatever they are asked."""
    case = saved(case)
    contents = gather(case)
    asked = acknowledgement(contents.reading), concerns(contents, case.review)
    sign(case, Consent(case.review.reader.name, *asked), printer)
    return case.with_review(case.record.review)


def html_of(case):
    return b"".join(report_page(report_of(case)).self_contained()).decode()


def pdf_of(case):
    return report_pdf(report_of(case), print_pdf)


def pages_of(pdf):
    """Each page's text, with all white space as single spaces."""
    return [" ".join(page.extract_text().split()) for page in PdfReader(io.BytesIO(pdf)).pages]
