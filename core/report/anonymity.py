"""The anonymous copy of a report. Whatever is not let through here is left out."""

from collections.abc import Collection
from datetime import date
from enum import Enum, StrEnum
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel

from core.report.contents import SHAREABLE, Contents, ReportedFinding, ReportedPicture
from core.report.finding_types import is_known
from core.report.report import Report
from core.report.wording import draft_conclusion
from core.review import INDICATIONS, Patient, questions_for
from core.study import CAPSULES, Frame, is_clean

_OTHER_TYPE = "Other finding"


class Doubt(StrEnum):
    """Why a picture is withheld."""

    FACE = "Not known to be from inside the body"
    LETTERING = "May show lettering"


def doubt(report: Report, frame: Frame) -> Doubt | None:
    """What keeps one camera's frame out of an anonymous copy, if anything does."""
    if not report.inside_body[frame.index]:
        return Doubt.FACE
    return None if frame.pixels is None or is_clean(frame) else Doubt.LETTERING


def blanked(frame: Frame) -> Frame:
    """The frame with all that lies outside its field of view black."""
    return Frame(frame.index, frame.blank_margin(), frame.field)


def anonymised(report: Report, passed: Collection[str] = ()) -> Report:
    """A copy without names, ids, dates, typed text, lettering or faces.

    ``passed`` names the doubtful pictures that the user has looked at and let through.
    """
    report.require_contents()
    withheld = {
        picture.name
        for picture in report.contents.pictures
        if picture.name not in passed and doubt(report, report.frame(picture))
    }

    def frame(picture: ReportedPicture) -> Frame:
        if picture.name in withheld:
            return Frame(picture.index, None)
        return blanked(report.frame(picture))

    return Report(
        _anonymous_contents(report.contents, withheld),
        report.extras.model_copy(update={"logo": None}),
        report.fingerprint,
        frame,
        report.study,
        made_again=report.made_again,
    )


def _anonymous_contents(named: Contents, withheld: Collection[str]) -> Contents:
    bare: Contents = _scrubbed(named, withheld)
    chosen = {
        "indication": named.text.indication if named.text.indication in INDICATIONS else "",
        "capsule": named.text.capsule if named.text.capsule in CAPSULES else "",
    }
    findings = zip(bare.findings, named.findings, strict=True)
    contents = bare.model_copy(
        update={
            "anonymous": True,
            "signatures": (),
            "overruled": (),
            "follow_up": None,
            "text": bare.text.model_copy(update=chosen),
            "findings": tuple(_described(each, original) for each, original in findings),
        }
    )
    return contents.model_copy(update={"draft_conclusion": draft_conclusion(contents)})


def _described(bare: ReportedFinding, named: ReportedFinding) -> ReportedFinding:
    """With the type and the facts put back, as far as they are from Villus's own lists."""
    kind = named.type.capitalize() if is_known(named.type) else _OTHER_TYPE
    caption = {"caption": f"Finding {bare.number}: {kind}"}
    pictures = tuple(picture.model_copy(update=caption) for picture in bare.pictures)
    listed = {(each.name, answer) for each in questions_for(named.type) for answer in each.answers}
    facts = dict(fact for fact in named.facts.items() if fact in listed)
    return bare.model_copy(update={"type": kind, "pictures": pictures, "facts": facts})


def _scrubbed(value: Any, withheld: Collection[str], nothing: str | None = "") -> Any:
    """A part of the contents without any date, or any text that is not marked as shareable."""
    match value:
        case BaseModel():
            fields = {
                name: _scrubbed(
                    getattr(value, name),
                    withheld,
                    None if type(None) in get_args(field.annotation) else "",
                )
                for name, field in type(value).model_fields.items()
                if SHAREABLE not in field.metadata and get_origin(field.annotation) is not Literal
            }
            if isinstance(value, ReportedPicture):
                fields["withheld"] = value.name in withheld
            return value.model_copy(update=fields)
        case tuple():
            return tuple(_scrubbed(each, withheld) for each in value)
        case dict():
            return {key: _scrubbed(each, withheld) for key, each in value.items()}
        case Patient():
            return Patient()
        case Enum():
            return value
        case str() | date():
            return nothing
    return value
