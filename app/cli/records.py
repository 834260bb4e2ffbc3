"""``villus records``: list, back up, import and delete what Villus keeps about studies."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.options import Join, StudyArgument
from core.errors import VillusError

SHORT_ID = 12

commands = typer.Typer(help="List, back up, import and delete records.", no_args_is_help=True)


@commands.command("list")
def list_studies(join: Join = False) -> None:
    """Print the worklist: id, state, patient and path, separated by tabs."""
    from core.records import worklist

    for entry in worklist():
        card = entry.card
        typer.echo(
            f"{card.fingerprint[:SHORT_ID]}\t{entry.state}\t{card.patient.name}\t{card.path}"
        )


@commands.command()
def backup(
    path: StudyArgument,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE.villus")],
    join: Join = False,
) -> None:
    """Save a study's review as one file."""
    from core.records import back_up, open_record
    from core.study import open_study

    study = open_study(path, join=join)
    with open_record(study, read_only=True) as record:
        back_up(record, output)
    typer.echo(f"Wrote {output}")


@commands.command("import")
def import_file(
    path: StudyArgument,
    review: Annotated[Path, typer.Argument(metavar="FILE.villus")],
    join: Join = False,
) -> None:
    """Merge a saved review into a study's own. Newer work stays."""
    from core.records import import_review, open_record
    from core.study import open_study

    with open_record(open_study(path, join=join)) as record:
        changed = import_review(record, review)
    typer.echo(f"Entries imported: {changed:,}" if changed else "It held nothing newer.")


@commands.command()
def adopt(path: StudyArgument, join: Join = False) -> None:
    """Carry over the review of a folder from before files were added."""
    from core.records import adopt_review, earlier_review, open_record
    from core.study import open_study

    study = open_study(path, join=join)
    earlier = earlier_review(study)
    if earlier is None:
        raise VillusError("There is no earlier review of these files, or this study has its own.")
    with open_record(study) as record:
        adopt_review(record, earlier)
    typer.echo(f"Carried over the review of {earlier.frame_count:,} frames.")


@commands.command()
def delete(
    path: Annotated[
        Path, typer.Argument(metavar="STUDY", help="The study, or its id in `records list`.")
    ],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    join: Join = False,
) -> None:
    """Delete a study's review, signed reports and analyses."""
    from core.records import delete_records, worklist
    from core.study import open_study

    listed = {entry.card.fingerprint[:SHORT_ID]: entry.card.fingerprint for entry in worklist()}
    fingerprint = listed.get(str(path)) or open_study(path, join=join).fingerprint
    if not yes:
        typer.confirm(f"Delete all records of {path}? This cannot be undone.", abort=True)
    delete_records(fingerprint)
    typer.echo("Deleted the records. The study's own files are untouched.")
