"""``villus report`` and ``villus export``."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.options import Join, StudyArgument, complain
from app.cli.studies import analysed
from core.errors import VillusError

if TYPE_CHECKING:
    from app.report.exporting import Export
    from core.export.pacs import Server
    from core.report import Case

Anonymous = Annotated[
    bool,
    typer.Option(
        "--anonymous", help="Leave out names, ids, dates, typed text, lettering and any face."
    ),
]


def report(
    path: StudyArgument,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE.pdf|FILE.html")],
    anonymous: Anonymous = False,
    join: Join = False,
) -> None:
    """Write the report, analysing first if need be."""
    suffix = output.suffix.lower()
    if suffix not in (".pdf", ".html", ".htm"):
        raise typer.BadParameter("the name must end in .pdf or .html", param_hint="-o")
    from app.report.exporting import Export

    with _case(path, join=join, anonymous=anonymous) as case:
        _write(case, {Export.PDF if suffix == ".pdf" else Export.HTML: output})


def export(
    path: StudyArgument,
    json: Annotated[Path | None, typer.Option(metavar="FILE", help="The whole review.")] = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="One row a finding.")] = None,
    pictures: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The report's pictures, as PNG.")
    ] = None,
    clips: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A short MP4 around each finding.")
    ] = None,
    dicom: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The report and its pictures, as DICOM.")
    ] = None,
    pacs: Annotated[
        str | None, typer.Option(metavar="TITLE@HOST:PORT", help="Send the same DICOM to a PACS.")
    ] = None,
    own_title: Annotated[
        str, typer.Option(metavar="TITLE", help="The AE title by which the PACS knows Villus.")
    ] = "VILLUS",
    anonymous: Anonymous = False,
    join: Join = False,
) -> None:
    """Write the review and its pictures, analysing first if need be."""
    if not any((json, csv, pictures, clips, dicom, pacs)):
        raise typer.BadParameter("give --json, --csv, --pictures, --clips, --dicom or --pacs")
    if json and csv and json.resolve() == csv.resolve():
        raise typer.BadParameter("--json and --csv name the same file")
    from app.report.exporting import Export

    kinds = (Export.JSON, Export.CSV, Export.STILLS, Export.CLIPS, Export.DICOM)
    wanted = zip(kinds, (json, csv, pictures, clips, dicom), strict=True)
    server = _server(pacs, own_title) if pacs else None
    with _case(path, join=join, anonymous=anonymous) as case:
        _write(case, {kind: destination for kind, destination in wanted if destination})
        if server:
            _send(case, server)


@contextmanager
def _case(path: Path, *, join: bool, anonymous: bool) -> Iterator[Case]:
    from core.report import Case
    from core.review import open_record

    with (
        analysed(path, join=join) as (study, analysis, method),
        open_record(study, read_only=True) as record,
    ):
        case = Case(study, record, record.review, analysis, method)
        yield case.anonymised() if anonymous else case


def _write(case: Case, destinations: dict[Export, Path]) -> None:
    from app.report import exporting

    exporting.check_destinations(case, destinations)
    for kind, destination in destinations.items():
        files = list(exporting.write(kind, case, destination))
        typer.echo(exporting.summary(kind, case, destination, len(files)))


def _server(address: str, own_title: str) -> Server:
    from core.export.pacs import Server

    try:
        return Server.parse(address, own_title)
    except VillusError as error:
        raise typer.BadParameter(str(error)) from error


def _send(case: Case, server: Server) -> None:
    from app.report.exporting import send_to_pacs
    from core.export.pacs import outcome

    deliveries = []
    for delivery in send_to_pacs(case, server):
        deliveries.append(delivery)
        if delivery.refusal or delivery.warning:
            complain(delivery)
    if any(delivery.refusal for delivery in deliveries):
        raise VillusError(outcome(server, deliveries))
    typer.echo(outcome(server, deliveries))
