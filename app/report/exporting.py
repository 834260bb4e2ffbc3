"""Every export, as the window and the command line both call it."""

from collections import defaultdict
from collections.abc import Generator, Mapping
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING

from core.errors import VillusError
from core.export import files as exports
from core.export.folder import check_folder
from core.files import write_file
from core.report import Case
from core.report.gather import gather
from core.review import Signature
from core.study.outputs import Output, check_outputs
from core.words import counted

if TYPE_CHECKING:
    from core.export.pacs import Delivery, Server


class Export(Enum):
    """Each has its caption, the suffix of its files, and whether it fills a folder."""

    PDF = ("Report as PDF", ".pdf")
    HTML = ("Report as a web page", ".html")
    JSON = ("Review as JSON", ".json")
    CSV = ("Findings as CSV", ".csv")
    STILLS = ("Pictures", ".png", True)
    CLIPS = ("Video clips", ".mp4", True)
    DICOM = ("DICOM files", ".dcm", True)

    def __init__(self, caption: str, suffix: str, is_folder: bool = False) -> None:
        self.caption, self.suffix, self.is_folder = caption, suffix, is_folder


def check_destinations(case: Case, destinations: Mapping[Export, Path]) -> None:
    """Refuse what would change a study, mix two exports in a folder, or is bound to fail."""
    inputs = [case.study.path]
    single = {kind: path for kind, path in destinations.items() if not kind.is_folder}
    check_outputs(single.pop(Export.PDF, None), kind=Output.PDF, inputs=inputs)
    check_outputs(*single.values(), inputs=inputs)
    suffixes = defaultdict(set)
    for kind, path in destinations.items():
        if kind.is_folder:
            suffixes[path.resolve()].add(kind.suffix)
    for folder, written in suffixes.items():
        check_folder(folder, exports.origin_of(case, gather(case)), written, inputs=inputs)


def export(kind: Export, case: Case, path: Path) -> Generator[Path]:
    """Write one export, yielding each file. Closing this early leaves none of a folder's files."""
    check_destinations(case, {kind: path})
    yield from write(kind, case, path)


def write(kind: Export, case: Case, path: Path) -> Generator[Path]:
    """The same, to a destination that ``check_destinations`` has passed."""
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
    if not kind.is_folder:
        yield path


def export_signed(case: Case, signature: Signature, path: Path) -> Generator[Path]:
    """Write the PDF of any signed version, exactly as it was signed."""
    check_destinations(case, {Export.PDF: path})
    kept = case.record.signed_report(signature)
    if kept is None:
        raise VillusError(f"This record does not hold version {signature.version}. Try a backup.")
    write_file(path, kept[0])
    yield path


def summary(kind: Export, case: Case, path: Path, files: int) -> str:
    """What an export wrote, and what it had to leave out."""
    wrote = f"Wrote {counted(files, 'file')} to {path}" if kind.is_folder else f"Wrote {path}"
    if not case.anonymous or kind in (Export.JSON, Export.CSV):
        return wrote
    withheld = sum(picture.withheld for picture in gather(case).pictures)
    return (
        f"{wrote} (left out: {counted(withheld, 'picture')} that might show a face)"
        if withheld
        else wrote
    )


def send_to_pacs(case: Case, server: Server) -> Generator[Delivery]:
    from core.export.dicom import dicom_objects
    from core.export.pacs import send

    yield from send(server, list(dicom_objects(case, gather(case), _pdf(case))))


def _pdf(case: Case) -> bytes:
    from app.report.printing import report_pdf

    return report_pdf(case)
