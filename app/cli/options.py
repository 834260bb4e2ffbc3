"""The arguments, options and exit statuses that commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

FAILED = 1
DAMAGED = 3
"""Done, but some frames were unreadable."""

StudyArgument = Annotated[
    Path,
    typer.Argument(metavar="STUDY", help="A video, a DICOM file, or a folder of stills or DICOM."),
]
StudyOrId = Annotated[
    Path, typer.Argument(metavar="STUDY|ID", help="The study, or its id in `villus records list`.")
]
Join = Annotated[
    bool, typer.Option("--join", help="A folder's videos or sub-folders are one patient's study.")
]
IdleJoin = Annotated[bool, typer.Option("--join", hidden=True)]
"""For a command that opens no folder, so that a script can give ``--join`` to every command."""
MethodOption = Annotated[
    Literal["default", "paper"],
    typer.Option("--method", help="Villus's own method, or those of the two papers."),
]
ChosenMethod = Annotated[
    Literal["default", "paper"] | None,
    typer.Option("--method", help="In place of the method and model chosen in Settings."),
]
ModelOption = Annotated[
    Path | None,
    typer.Option("--model", metavar="DIR", help="A folder that `villus learn` or `train` wrote."),
]


def complain(problem: object) -> None:
    """Say what is wrong, in one line."""
    typer.echo(f"villus: {' '.join(str(problem).splitlines())}", err=True)
