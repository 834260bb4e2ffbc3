"""The ``villus`` program: its commands, and how failures become exit statuses."""

import logging
import sys
from collections.abc import Sequence
from io import TextIOWrapper
from typing import Annotated, Any

import typer
from typer.core import TyperArgument, TyperCommand, TyperGroup

from app.cli import analyze, frame, learn, records, reports, training, workstation
from app.cli.options import FAILED, complain
from app.log import start_logging
from core.errors import VillusError

_OPEN = "open"


class _Commands(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Words that name no command are for the workstation."""
        named = args and args[0] in (*self.commands, "-h", "--help", "--version")
        return super().parse_args(ctx, args if named else [_OPEN, *args])


class _Command(TyperCommand):
    """Its help writes each argument as the manual does, where Typer's adds its Python type."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", *(each.metavar or "" for each in self._arguments)]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        arguments = [(each.metavar, each.help) for each in self._arguments if each.help]
        options = [each for each in self.get_params(ctx) if each not in self._arguments]
        described = [row for each in options if (row := each.get_help_record(ctx))]
        for title, rows in (("Arguments", arguments), ("Options", described)):
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)

    @property
    def _arguments(self) -> list[TyperArgument]:
        return [each for each in self.params if isinstance(each, TyperArgument)]


program = typer.Typer(
    cls=_Commands,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    subcommand_metavar="[STUDY | COMMAND [ARGS]...]",
)
program.command(_OPEN, hidden=True)(workstation.open_window)
program.command()(workstation.demo)
program.command()(analyze.analyze)
program.command("analyse", hidden=True)(analyze.analyze)
program.command()(frame.frame)
program.command()(reports.report)
program.command()(reports.export)
program.command()(learn.learn)
program.command()(training.train)
program.command()(training.evaluate)
records.commands.command()(learn.labels)
program.add_typer(records.commands, name="records")
for _each in (*program.registered_commands, *records.commands.registered_commands):
    _each.cls = _Command


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"Villus {version('villus')}")
        raise typer.Exit


@program.callback()
def _villus(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Read capsule endoscopy studies. Without a command, open the workstation on STUDY.

    Villus is not a certified medical device.
    """


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and give its exit status."""
    if isinstance(sys.stdout, TextIOWrapper):
        # On Windows a pipe or a file takes the old code page, which lacks most letters.
        sys.stdout.reconfigure(errors="backslashreplace")
    log = start_logging()
    try:
        # Without arguments, Typer expands wildcards on Windows, whose shells do not.
        typer.main.get_command(program).main(arguments, prog_name="villus")
    except SystemExit as done:
        return int(done.code or 0)
    except VillusError as error:
        complain(error)
    except OSError as error:
        logging.getLogger(__name__).exception("A file could not be used")
        complain(f"{error}. Check the name, the free space and your rights to it.")
    except Exception as error:
        logging.getLogger(__name__).exception("A command failed")
        complain(f"Unexpected {type(error).__name__}: {error}. Please report it, with {log}.")
    return FAILED
