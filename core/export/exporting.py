"""Every export, as the window and the command line both call it."""

from collections import defaultdict
from collections.abc import Generator, Iterable, Mapping
from enum import Enum
from pathlib import Path

from core.export import writers
from core.export.folder import check_folder
from core.files import write_file
from core.report.html import report_page
from core.report.report import Report
from core.report.signing import Printer, report_pdf
from core.study.output_guard import Output, check_outputs
from core.words import counted


class Export(Enum):
    """A kind of export: its caption, the suffix of its files, and whether it fills a folder."""

    PDF = ("Report as PDF", ".pdf")
    HTML = ("Report as a web page", ".html")
    JSON = ("Review as JSON", ".json")
    CSV = ("Findings as CSV", ".csv")
    STILLS = ("Pictures", ".png", True)
    CLIPS = ("Video clips", ".mp4", True)
    DICOM = ("DICOM files", ".dcm", True)

    def __init__(self, caption: str, suffix: str, is_folder: bool = False) -> None:
        self.caption, self.suffix, self.is_folder = caption, suffix, is_folder


def export(report: Report, destinations: Mapping[Export, Path], printer: Printer) -> Generator[str]:
    """Write each export, once all destinations have passed the guard.

    It yields an empty string after each file of a folder, and what was written after each export.
    Closing it early leaves none of the files of the folder that it was filling.
    """
    _check(report, destinations)
    for kind, path in destinations.items():
        written = 0
        for _ in _write(report, kind, path, printer):
            written += 1
            yield ""
        what = f"{counted(written, 'file')} to {path}" if kind.is_folder else path
        yield " ".join([f"Wrote {what}", *remarks(report, kind)])


def remarks(report: Report, kind: Export) -> Iterable[str]:
    """What an export had to leave out or make again."""
    withheld = sum(picture.withheld for picture in report.contents.pictures)
    if withheld and kind not in (Export.JSON, Export.CSV):
        yield f"(left out: {counted(withheld, 'picture')} that might show a face or lettering)"
    kept = report.kept_html if kind is Export.HTML else report.kept_pdf
    document = report.signed and kind in (Export.PDF, Export.HTML, Export.DICOM)
    if document and not kept():
        yield "(the kept document is damaged, so it was made again from what was signed)"
    if report.made_again and not (document and (kept() or report.kept_html())):
        yield "(the findings are as signed, but the model and its counts may not be)"


def _check(report: Report, destinations: Mapping[Export, Path]) -> None:
    """Refuse what would change a study, mix two exports in a folder, or is bound to fail."""
    if destinations.keys() - {Export.PDF, Export.HTML}:
        report.require_contents()
    inputs = [report.study.path] if report.study else []
    single = {kind: path for kind, path in destinations.items() if not kind.is_folder}
    check_outputs(single.pop(Export.PDF, None), kind=Output.PDF, inputs=inputs)
    check_outputs(*single.values(), inputs=inputs)
    suffixes = defaultdict(set)
    for kind, path in destinations.items():
        if kind.is_folder:
            suffixes[path.resolve()].add(kind.suffix)
    for folder, written in suffixes.items():
        check_folder(folder, writers.origin_of(report), written, inputs=inputs)
    if Export.CLIPS in destinations:
        from core.export.clips import study_for_clips

        study_for_clips(report)


def _write(report: Report, kind: Export, path: Path, printer: Printer) -> Generator[Path]:
    match kind:
        case Export.PDF:
            write_file(path, report_pdf(report, printer))
        case Export.HTML:
            writers.write_html(path, report_page(report))
        case Export.JSON:
            writers.write_json(path, report.contents)
        case Export.CSV:
            writers.write_findings_csv(path, report.contents)
        case Export.STILLS:
            yield from writers.write_stills(path, report)
        case Export.CLIPS:
            yield from writers.write_clips(path, report)
        case Export.DICOM:
            yield from writers.write_dicom(path, report, report_pdf(report, printer))
