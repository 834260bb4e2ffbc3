"""``villus records``: list, back up, import and delete what Villus keeps about studies."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.options import IdleJoin, Join, StudyArgument, StudyOrId, complain
from core.errors import VillusError
from core.words import counted

if TYPE_CHECKING:
    from core.records import BackupStep, Record


commands = typer.Typer(
    description="List, tabulate, back up, restore and delete records.", no_args_is_help=True
)


@commands.command("list")
def list_studies(join: IdleJoin = False) -> None:
    """Print the worklist. A line has the id, state, patient and path, separated by tabs."""
    from core.records import worklist

    for row in worklist():
        card = row.card
        cells = card.id, row.state, card.patient.name, card.path
        typer.echo("\t".join(re.sub("[\x00-\x1f\x7f-\x9f\u2028\u2029]", " ", c) for c in cells))
        if card.damage:
            complain(card.damage)


@commands.command()
def backup(
    path: StudyOrId,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE.villus")],
    join: Join = False,
) -> None:
    """Save a study's review as one file."""
    from core.records import back_up

    with _record(path, join=join, read_only=True) as record:
        left_out = back_up(record, output)
    typer.echo(f"Wrote {output}")
    if left_out:
        raise VillusError(f"The backup lacks what could not be read. {' '.join(left_out)}")


@commands.command("import")
def import_file(
    paths: Annotated[list[Path], typer.Argument(metavar="[STUDY] FILE.villus")],
    join: Join = False,
) -> None:
    """Merge a saved review into a study's own. Nothing is replaced."""
    from core.records import import_review
    from core.records.opening import open_saved
    from core.records.transfer import saved_review
    from core.review import conflicts

    *study, review = paths
    if len(study) > 1:
        raise typer.BadParameter("give one saved review, after at most one study")
    if study:
        record = _record(study[0], join=join, read_only=False)
    else:
        with saved_review(review) as saved:
            record = open_saved(saved.fingerprint)
    with record:
        new = import_review(record, review)
    typer.echo(f"Entries imported: {new:,}" if new else "It held nothing newer.")
    if disputed := conflicts(record.review):
        complain(f"The two disagree: {counted(len(disputed), 'conflict')} to settle in the window.")
    if len(record.review.latest_signatures) > 1:
        complain("Each was signed. Both versions are kept, and the next one signed ends that.")
    if record.damage:
        complain(record.damage)


@commands.command()
def adopt(path: StudyArgument, join: Join = False) -> None:
    """Carry a folder's review over after files were added to it."""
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
def repair(path: StudyOrId, join: Join = False) -> None:
    """Go on with what can be read of a damaged review. The damaged files are kept."""
    with _record(path, join=join, read_only=False) as record:
        damaged = record.damaged_files
        record.set_aside(damaged)
    typer.echo(f"Set aside {counted(len(damaged), 'file')}." if damaged else "No file is damaged.")
    if record.damage:
        raise VillusError(record.damage)


@commands.command()
def table(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE.csv")],
    anonymous: Annotated[
        bool, typer.Option("--anonymous", help="Leave out names, IDs, dates, paths and typed text.")
    ] = False,
    join: IdleJoin = False,
) -> None:
    """Write one row a study, for a spreadsheet."""
    from core.records import worklist, write_table

    rows = worklist()
    written = write_table(output, rows, anonymous=anonymous)
    typer.echo(f"Wrote {counted(written, 'row')} to {output}")
    for row in rows:
        if row.card.damage:
            complain(row.card.damage)


@commands.command("backup-unit")
def backup_unit(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE.zip")],
    join: IdleJoin = False,
) -> None:
    """Save every review as one file. It holds the settings, phrases and learnt models too."""
    from core.records import back_up_unit

    _follow(back_up_unit(output), f"Wrote and verified {output}")


@commands.command("restore-unit")
def restore(
    backup: Annotated[Path, typer.Argument(metavar="FILE.zip")], join: IdleJoin = False
) -> None:
    """Merge a unit's backup into the records here. Nothing is replaced."""
    from core.records import restore_unit

    _follow(restore_unit(backup), f"Restored {backup}")


@commands.command()
def move(join: IdleJoin = False) -> None:
    """Move this computer's reviews into the unit's folder."""
    from core.records import move_into_unit

    outcomes = list(move_into_unit())
    failures = [each for each in outcomes if isinstance(each, VillusError)]
    for failure in failures:
        complain(failure)
    typer.echo(f"Moved {counted(len(outcomes) - len(failures), 'review')}.")
    if failures:
        raise typer.Exit(1)


@commands.command()
def delete(
    path: StudyOrId,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    join: Join = False,
) -> None:
    """Delete a study's review, signed reports and analyses."""
    from core.records import delete_records, find_record
    from core.study import open_study

    fingerprint = find_record(path) or open_study(path, join=join).fingerprint
    if not yes:
        typer.confirm(f"Delete all records of {path}? This cannot be undone.", abort=True)
    delete_records(fingerprint)
    typer.echo("Deleted the records. The study's own files are untouched.")


def _follow(steps: Iterable[BackupStep], success: str) -> None:
    problems = [step.problem for step in steps if step.problem]
    for problem in problems:
        complain(problem)
    typer.echo(f"{success}, but for what is named above." if problems else success)
    if problems:
        raise typer.Exit(1)


def _record(path: Path, *, join: bool, read_only: bool) -> Record:
    from core.records import find_record, open_by_id, open_record
    from core.study import open_study

    if not path.exists() and (fingerprint := find_record(path)):
        return open_by_id(fingerprint, read_only=read_only)
    return open_record(open_study(path, join=join), read_only=read_only)
