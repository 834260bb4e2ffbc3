"""Signing a report, and getting a signed version back from the record alone."""

from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from string import ascii_lowercase
from typing import Protocol

from pydantic import BaseModel, ConfigDict

from core.errors import VillusError
from core.records import CONTENTS, HTML, PDF, DamagedBlob, Record
from core.report.case import Case
from core.report.concerns import Concern, concerns, unnamed
from core.report.contents import Contents, ReportedPicture
from core.report.gather import gather
from core.report.html import report_page
from core.report.page import Page
from core.report.report import Extras, Report, draft_report
from core.report.wording import acknowledgement, basis, draft_conclusion
from core.review import Edit, Refused, Review, Signature, conflicts
from core.study import FieldOfView, Frame
from core.words import listed


class Printer(Protocol):
    def __call__(self, page: Page, *, dated: bool = True) -> bytes:
        """The page as a PDF. Unless ``dated``, the file does not say when it was made."""


class _Kept(BaseModel):
    """What a signature keeps as JSON. Every later Villus reads it, so new fields need defaults."""

    model_config = ConfigDict(defer_build=True)

    contents: Contents
    extras: Extras
    fields: dict[str, FieldOfView]
    """By the name of each picture that was readable."""


@dataclass(frozen=True)
class Consent:
    """What a physician agreed to in signing."""

    signer: str
    acknowledged: str = ""
    """What they accepted as unseen or undecided."""
    accepted: Collection[Concern] = ()
    """The concerns in spite of which they hold the report to be right."""


def sign(case: Case, consent: Consent, printer: Printer) -> Signature:
    """Print the signed report, keep it in the record with its pictures, and enter the signature."""
    signed = case.with_review(case.review.signed(consent.signer, consent.acknowledged))
    report = draft_report(signed)
    _check(case.review, report.contents, consent)
    list(case.record.keep_pictures())
    case.record.keep_clock(case.clock)
    frames = ((picture.name, report.frame(picture)) for picture in report.contents.pictures)
    fields = {name: frame.field for name, frame in frames if frame.pixels is not None}
    kept = _Kept(contents=report.contents, extras=report.extras, fields=fields)
    page = report_page(report)
    files = {
        CONTENTS: kept.model_dump_json().encode(),
        PDF: printer(page),
        HTML: b"".join(page.self_contained()),
    }
    return case.record.sign(signed.review, files)


def amendment(case: Case, reason: str) -> Edit:
    """The edit that begins a signed study's next version.

    The signer stood by the conclusion for what they signed, so only later changes put it in doubt.
    """
    signed_basis = basis(report_of(case).contents)

    def amend(review: Review) -> Review:
        details = replace(review.details, conclusion_basis=signed_basis)
        return replace(review.amended(reason), details=details)

    return amend


def versions(review: Review) -> dict[str, Signature]:
    """The signed versions by name: 1, 2 and so on, or 1a and 1b where two computers each signed."""
    numbers = Counter(each.version for each in review.signatures)
    letters = {number: iter(ascii_lowercase * count) for number, count in numbers.items()}
    return {
        f"{each.version}{next(letters[each.version]) if numbers[each.version] > 1 else ''}": each
        for each in review.signatures
    }


def report_of(case: Case, signature: Signature | None = None) -> Report:
    """The version that a signature signed; by default the study's current one, signed or not."""
    signature = signature or case.review.signature
    if signature is None:
        if damage := case.record.damage:
            raise VillusError(damage)
        return draft_report(case)
    file = partial(_signed_file, case.record, signature)
    report = _kept_report(case, file(CONTENTS)) or _made_again(case, signature)
    return replace(report, kept_html=partial(file, HTML), kept_pdf=partial(file, PDF))


def report_pdf(report: Report, printer: Printer) -> bytes:
    """The report as a PDF. A signed version's is the one that was kept, unless damaged."""
    return report.kept_pdf() or printer(report_page(report), dated=not report.contents.anonymous)


def _check(review: Review, contents: Contents, consent: Consent) -> None:
    if conflicts(review):
        raise Refused("Two readers disagree. Settle each conflict, then sign.")
    if numbers := [str(finding.number) for finding in unnamed(contents)]:
        raise Refused(f"A finding has no type (number {listed(numbers)}). Give it one, then sign.")
    if consent.acknowledged != acknowledgement(contents.reading):
        raise Refused(
            "What is unseen or undecided is not what was acknowledged. Check it, and sign again."
        )
    for concern in concerns(contents, review):
        if concern not in consent.accepted:
            raise Refused(f"{concern.words.splitlines()[0]} Mend that or accept it, then sign.")


def _signed_file(record: Record, signature: Signature, name: str) -> bytes | None:
    with suppress(DamagedBlob):
        return record.signed_file(signature, name)
    return None


def _kept_report(case: Case, json: bytes | None) -> Report | None:
    if json is None:
        return None
    kept = _Kept.model_validate_json(json)

    def frame(picture: ReportedPicture) -> Frame:
        if picture.name not in kept.fields:
            return Frame(picture.index, None)
        pixels = case.record.picture(picture.index)
        if pixels is None:
            raise VillusError(
                f"The signed picture of frame {picture.frame:,} is damaged. "
                "Name the study's file, or import a backup of its review."
            )
        return Frame(picture.index, pixels, kept.fields[picture.name])

    return Report(kept.contents, kept.extras, case.record.fingerprint, frame, case.files)


def _made_again(case: Case, signature: Signature) -> Report:
    """A signed version's report, made from its review where no sound contents were kept."""
    review = case.record.signed_review(signature)
    signed = case.with_review(review or replace(case.review, signature=signature))
    report = draft_report(signed)
    # A later analysis must not add to what was signed: neither outlines, nor times from the clock.
    analysed = {"reading": report.contents.reading, "model": report.contents.model}
    contents = gather(replace(signed, analysis=None)).model_copy(update=analysed)
    contents = contents.model_copy(update={"draft_conclusion": draft_conclusion(contents)})
    return replace(report, contents=contents, made_again=True, documents_only=review is None)
