"""``villus report`` and ``villus export``."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.options import DAMAGED, ChosenMethod, Join, ModelOption, StudyOrId, complain
from app.cli.studies import finish_analysis
from core.errors import VillusError
from core.words import listed

if TYPE_CHECKING:
    from core.export.exporting import Export
    from core.hospital.server import Server
    from core.records import Record
    from core.report.page import Page
    from core.report.report import Report
    from core.review import Review, Signature
    from core.study import Study

Version = Annotated[
    str | None, typer.Option(metavar="N", help="A signed version, and not the current report.")
]
Anonymous = Annotated[
    bool,
    typer.Option(
        "--anonymous", help="Leave out names, ids, dates, typed text, lettering and any face."
    ),
]


def report(
    path: StudyOrId,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE.pdf|FILE.html")],
    anonymous: Anonymous = False,
    version: Version = None,
    method: ChosenMethod = None,
    model: ModelOption = None,
    join: Join = False,
) -> None:
    """Write the report, analysing first if need be."""
    suffix = output.suffix.lower()
    if suffix not in (".pdf", ".html", ".htm"):
        raise typer.BadParameter("the name must end in .pdf or .html", param_hint="-o")
    from core.export.exporting import Export

    request = _Request(path, join, version, anonymous, method, model, documents_only=not anonymous)
    with _report(request) as chosen:
        _write(chosen, {Export.PDF if suffix == ".pdf" else Export.HTML: output})


def export(
    path: StudyOrId,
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
    tls: Annotated[bool, typer.Option("--tls", help="Encrypt what is sent to the PACS.")] = False,
    tls_trust: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The PACS's certificate, or its issuer's.")
    ] = None,
    tls_certificate: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Villus's own, if the PACS asks for one.")
    ] = None,
    tls_key: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The private key of that certificate.")
    ] = None,
    anonymous: Anonymous = False,
    version: Version = None,
    method: ChosenMethod = None,
    model: ModelOption = None,
    join: Join = False,
) -> None:
    """Write the review and its pictures, analysing first if need be."""
    if not any((json, csv, pictures, clips, dicom, pacs)):
        raise typer.BadParameter("give --json, --csv, --pictures, --clips, --dicom or --pacs")
    named = [path.resolve() for path in (json, csv, pictures, clips, dicom) if path]
    if any(file and named.count(file.resolve()) > 1 for file in (json, csv)):
        raise typer.BadParameter("--json and --csv each need a name that no other output has")
    from core.export.exporting import Export

    kinds = (Export.JSON, Export.CSV, Export.STILLS, Export.CLIPS, Export.DICOM)
    wanted = zip(kinds, (json, csv, pictures, clips, dicom), strict=True)
    server = _server(pacs, own_title, tls, (tls_trust, tls_certificate, tls_key)) if pacs else None
    with _report(_Request(path, join, version, anonymous, method, model)) as chosen:
        _write(chosen, {kind: destination for kind, destination in wanted if destination})
        if server:
            _send(chosen, server)


@dataclass(frozen=True)
class _Request:
    path: Path
    join: bool
    version: str | None
    anonymous: bool
    method: str | None
    model: Path | None
    documents_only: bool = False
    """Nothing but the PDF or the web page is wanted."""


@contextmanager
def _report(request: _Request) -> Iterator[Report]:
    """The report that was asked for. If its study is damaged, leaving the block exits with 3."""
    from core.analysis.archive import damage
    from core.records import CONTENTS
    from core.report import Case
    from core.report.anonymity import anonymised
    from core.report.signing import report_of

    with _open(request.path, request.join) as record:
        case = Case(record.study, record, record.review)
        signature = _signature(record.review, request.version)
        if record.damage and not signature:
            raise VillusError(record.damage)
        kept = signature and (request.documents_only or CONTENTS in dict(signature.files))
        if (study := case.files) and not kept:
            analysis, method = finish_analysis(study, request.method, request.model)
            case = replace(case, analysis=analysis, method=method)
        chosen = report_of(case, signature)
        yield anonymised(chosen) if request.anonymous else chosen
    recording, unreadable = chosen.contents.study, chosen.contents.reading.unreadable
    if problem := damage(recording.frames, unreadable, recording.cut_short):
        complain(f"{record.facts.name}: {problem}")
        raise typer.Exit(DAMAGED)


def _open(path: Path, join: bool) -> Record:
    """A study's record: with the study if that is still there, and otherwise without it."""
    from core.records import find_record, open_by_id, open_listed, open_record
    from core.study import open_study

    fingerprint = None if path.exists() else find_record(path) or _last_at(path)
    if fingerprint is None:
        return open_record(open_study(path, join=join), read_only=True)
    study: Study | None = None
    with suppress(VillusError):
        study = open_listed(fingerprint)
    return open_record(study, read_only=True) if study else open_by_id(fingerprint)


def _last_at(path: Path) -> str | None:
    """The study that was read at a path which no longer exists, if there was only one."""
    from core.records import worklist

    cards = (row.card for row in worklist())
    there = [card for card in cards if card.path and Path(card.path).resolve() == path.resolve()]
    if len(there) == 1 and there[0].read:
        complain(f"{path} is gone, so this comes from its record, {there[0].id}.")
        return there[0].fingerprint
    return None


def _signature(review: Review, version: str | None) -> Signature | None:
    from core.report.signing import versions

    if version is None:
        return review.signature
    signed = versions(review)
    if version not in signed:
        names = [f"{name} ({each.signer})" for name, each in signed.items()]
        remedy = f"Choose {listed(names, 'or')}." if names else "The study is not signed."
        raise VillusError(f"There is no signed version {version}. {remedy}")
    return signed[version]


def _write(chosen: Report, destinations: dict[Export, Path]) -> None:
    from core.export import exporting

    for words in filter(None, exporting.export(chosen, destinations, _print_pdf)):
        typer.echo(words)


def _print_pdf(page: Page, *, dated: bool = True) -> bytes:
    """The page as a PDF. Qt is imported here, since only printing needs it."""
    from app.report.printing import print_pdf

    return print_pdf(page, dated=dated)


def _server(address: str, own_title: str, tls: bool, files: tuple[Path | None, ...]) -> Server:
    """The server that the options name. Giving any certificate file turns TLS on."""
    from core.hospital.server import Server, Tls

    try:
        return Server.parse(address, own_title, Tls(*files) if tls or any(files) else None)
    except VillusError as error:
        raise typer.BadParameter(str(error)) from error


def _send(chosen: Report, server: Server) -> None:
    from core.export.pacs import outcome, send_report

    deliveries = []
    for delivery in send_report(chosen, server, _print_pdf):
        deliveries.append(delivery)
        if delivery.refusal or delivery.warning:
            complain(delivery)
    if any(delivery.refusal for delivery in deliveries):
        raise VillusError(outcome(server, deliveries))
    typer.echo(outcome(server, deliveries))
