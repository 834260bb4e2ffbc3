"""``villus analyze``."""

import atexit
import gc
import os
from pathlib import Path
from typing import Annotated

import typer

from app.cli.options import ChosenMethod, Join, ModelOption
from core.errors import VillusError


def analyze(
    studies: Annotated[
        list[Path],
        typer.Argument(metavar="STUDY...", help="Each video or sub-folder of a folder is a study."),
    ],
    method: ChosenMethod = None,
    stills: Annotated[
        bool, typer.Option("--stills", help="The pictures are unrelated: ignore their order.")
    ] = False,
    fps: Annotated[
        float | None, typer.Option(metavar="N", help="Frames that the capsule took a second.")
    ] = None,
    csv: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a row for each frame of one study.")
    ] = None,
    events: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a row for each event of one study.")
    ] = None,
    summary: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a row for each study, ranked.")
    ] = None,
    model: ModelOption = None,
    force: Annotated[bool, typer.Option("--force", help="Discard a stored analysis.")] = False,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Work on this Dask cluster.")
    ] = None,
    join: Join = False,
) -> None:
    """Analyse studies, or resume, and store the results."""
    _start_and_end_quickly()
    from app.cli.analyzing import AnalyzeOptions, analyse_all
    from core.methods.choice import chosen
    from core.study import Timing

    try:
        timing = None if fps is None else Timing(rate=fps)
    except VillusError as error:
        raise typer.BadParameter(str(error), param_hint="--fps") from error
    tables = [path.resolve() for path in (csv, events, summary) if path]
    if len(set(tables)) < len(tables):
        raise typer.BadParameter("--csv, --events and --summary must each name another file")
    request = AnalyzeOptions(
        chosen(method, model), stills, timing, csv, events, summary, force, scheduler, join
    )
    raise typer.Exit(analyse_all(studies, request))


def _start_and_end_quickly() -> None:
    """Spare the work that would take a quarter of a short analysis. Call it before the imports."""
    # Imports make many objects and little garbage, so they are seldom searched for it, and not at
    # all on the way out.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # NumPy and OpenCV would each start a thread for every core, which analysis never uses.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
