"""``villus frame``."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.options import Join, StudyArgument
from app.cli.studies import follow
from core.errors import VillusError
from core.files import write_file


def frame(
    path: StudyArgument,
    number: Annotated[int, typer.Argument(metavar="N", help="The frame's number, from 1.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE.png")],
    overlay: Annotated[
        bool, typer.Option("--overlay", help="Outline what was found, analysing first if need be.")
    ] = False,
    join: Join = False,
) -> None:
    """Write one frame as the viewer shows it, at its own size."""
    if output.suffix.lower() != ".png":
        raise typer.BadParameter("the name must end in .png", param_hint="-o")
    from core.pictures import exported_png
    from core.review import open_record
    from core.study import open_study
    from core.study.outputs import Output, check_outputs

    study = open_study(path, join=join)
    check_outputs(output, kind=Output.PNG, inputs=[study.path])
    if not 1 <= number <= study.frame_count:
        raise VillusError(f"There is no frame {number}. Choose from 1 to {study.frame_count}.")
    with study.reader() as reader:
        pixels = reader.read(number - 1).pixels
    if pixels is None:
        raise VillusError(
            f"Frame {number} is unreadable. Choose another, or export the study again."
        )
    if overlay:
        from core.analysis import analyse, summarise
        from core.methods import load_method
        from core.report.overlay import frame_overlay

        method = load_method()
        analysis = follow(analyse(study, method), study.name)
        with open_record(study, read_only=True) as record:
            synopsis = summarise(analysis, method, sensitivity=record.review.sensitivity)
        pixels = frame_overlay(pixels, analysis, synopsis, number - 1)
    write_file(output, exported_png(pixels))
