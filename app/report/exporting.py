"""Every export, as the window and the command line both call it."""

from collections.abc import Generator
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING

from core.errors import VillusError
from core.files import write_file
from core.report import Case, exports
from core.report.gather import gather
from core.review import Signature
from core.study import Study
from core.study.outputs import refuse_to_overwrite
from core.words import counted

if TYPE_CHECKING:
    from core.report.pacs import Delivery, Server


class Export(Enum):
    """Each has its caption, and its file's suffix; none if it fills a folder."""

    PDF = ("Report as PDF", ".pdf")
    HTML = ("Report as a web page", ".html")
    JSON = ("Review as JSON", ".json")
    CSV = ("Findings as CSV", ".csv")
    STILLS = ("Pictures", "")
    CLIPS = ("Video clips", "")
    DICOM = ("DICOM files", "")

    def __init__(self, caption: str, suffix: str) -> None:
        self.caption, self.suffix = caption, suffix


def check_destination(kind: Export, study: Study, path: Path) -> None:
    """Refuse what would change the study, or is bound to fail."""
    if kind.suffix:
        if path.is_dir():
            raise VillusError(f"{path} is a folder. Give the name of a file.")
        refuse_to_overwrite(study, path)
    elif path.is_file():
        raise VillusError(f"{path} is a file. Give a folder.")
    elif path.resolve() == study.path.resolve():
        raise VillusError(f"New files in {path} would change the study. Choose another folder.")


def export(kind: Export, case: Case, path: Path) -> Generator[Path]:
    """Write one export, yielding each file. Closing this early leaves none of a folder's files."""
    check_destination(kind, case.study, path)
    match kind:
        case Export.PDF:
            write_file(path, _pdf(case))
        case Export.HTML:
            from core.report.html import report_html

            write_file(path, report_html(case).encode())
        case Export.JSON:
            exports.write_json(path, gather(case))
        case Export.CSV:
            exports.write_findings_csv(path, gather(case))
        case Export.STILLS:
            yield from exports.write_stills(path, case, gather(case))
        case Export.CLIPS:
            yield from exports.write_clips(path, case, gather(case))
        case Export.DICOM:
            yield from exports.write_dicom(path, case, gather(case), _pdf(case))
    if kind.suffix:
        yield path


def export_signed(case: Case, signature: Signature, path: Path) -> Generator[Path]:
    """Write the PDF of any signed version, exactly as it was signed."""
    check_destination(Export.PDF, case.study, path)
    kept = case.record.signed_report(signature)
    if kept is None:
        raise VillusError(f"This record does not hold version {signature.version}. Try a backup.")
    write_file(path, kept[0])
    yield path


def summary(kind: Export, case: Case, path: Path, files: int) -> str:
    """What an export wrote, and what it had to leave out."""
    wrote = f"Wrote {path}" if kind.suffix else f"Wrote {counted(files, 'file')} to {path}"
    if not case.anonymous or kind in (Export.JSON, Export.CSV):
        return wrote
    withheld = sum(picture.withheld for picture in gather(case).pictures)
    return (
        f"{wrote} (left out: {counted(withheld, 'picture')} that might show a face)"
        if withheld
        else wrote
    )


def send_to_pacs(case: Case, server: Server) -> Generator[Delivery]:
    from core.report.dicom import dicom_objects
    from core.report.pacs import send

    yield from send(server, list(dicom_objects(case, gather(case), _pdf(case))))


def _pdf(case: Case) -> bytes:
    from app.report.printing import report_pdf

    return report_pdf(case)
