"""One version of a report, with all that its page and its exports are written from."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from pydantic import BaseModel, ConfigDict

from core.arrays import Mask
from core.errors import VillusError
from core.report.bar import Bar, synopsis_bar
from core.report.case import Case
from core.report.contents import Contents, ReportedPicture
from core.report.gather import gather
from core.spans import Spans, mask_of, spans_of
from core.study import Frame, Study


class Extras(BaseModel):
    """What a page or an export needs besides the contents and their pictures."""

    model_config = ConfigDict(
        frozen=True, defer_build=True, ser_json_bytes="base64", val_json_bytes="base64"
    )

    paper: Literal["A4", "Letter"]
    logo: bytes | None
    bar: Bar
    inside_body: Spans
    """The frames that are known to have been filmed inside the body."""


def _not_kept() -> None:
    return None


@dataclass(frozen=True, eq=False)
class Report:
    contents: Contents
    extras: Extras
    fingerprint: str
    frame: Callable[[ReportedPicture], Frame]
    """Gives a picture's frame, with the one field of its camera. It has no pixels if withheld."""
    study: Study | None
    """Only clips need it."""
    kept_html: Callable[[], bytes | None] = _not_kept
    kept_pdf: Callable[[], bytes | None] = _not_kept
    """These two give a signed version's documents, or None if they are damaged."""
    made_again: bool = False
    """The signed contents were not kept, or are damaged, and these are from the signed entries."""
    documents_only: bool = False
    """Only those two documents are left of this version, so that ``contents`` are not its own."""

    @property
    def signed(self) -> bool:
        """Whether this is the signed version itself, and neither a draft nor an anonymous copy."""
        return self.contents.state == "signed" and not self.contents.anonymous

    def require_contents(self) -> None:
        if self.documents_only:
            raise VillusError(
                f"Of version {self.contents.version}, the record holds at most the PDF and the web "
                "page. Export one of those, or import a backup."
            )

    @cached_property
    def inside_body(self) -> Mask:
        return mask_of(self.extras.inside_body, self.contents.study.frames)

    @property
    def version(self) -> str:
        """Text that differs whenever the report does."""
        contents = self.contents
        if self.signed:
            return contents.signatures[-1].model_dump_json()
        return contents.model_dump_json() + self.extras.model_dump_json(include={"logo", "paper"})


def draft_report(case: Case) -> Report:
    """The report of the review as it stands now. No frame is decoded."""
    letterhead = case.review.letterhead
    extras = Extras(
        paper=letterhead.paper,
        logo=letterhead.logo,
        bar=synopsis_bar(case),
        inside_body=spans_of(case.inside_body),
    )

    def frame(picture: ReportedPicture) -> Frame:
        return case.frame(picture.index, picture.camera_index)

    return Report(gather(case), extras, case.record.fingerprint, frame, case.files)
