"""``villus frame``."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.options import ChosenMethod, Join, ModelOption, StudyArgument
from app.cli.studies import finish_analysis
from core.errors import VillusError
from core.files import write_file


def frame(
    path: StudyArgument,
    number: Annotated[int, typer.Argument(metavar="N", help="The frame's number, from 1.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE.png")],
    overlay: Annotated[
        bool, typer.Option("--overlay", help="Outline what was found, analysing first if need be.")
    ] = False,
    camera: Annotated[
        int, typer.Option(min=1, max=2, metavar="1|2", help="Which camera, in a study of two.")
    ] = 1,
    method: ChosenMethod = None,
    model: ModelOption = None,
    join: Join = False,
) -> None:
    """Write one frame as the viewer shows it, at its own size."""
    if output.suffix.lower() != ".png":
        raise typer.BadParameter("the name must end in .png", param_hint="-o")
    from core.pictures import exported_png
    from core.records import open_record
    from core.study import open_study
    from core.study.output_guard import Output, check_outputs

    study = open_study(path, join=join)
    check_outputs(output, kind=Output.PNG, inputs=[study.path])
    if not 1 <= number <= study.frame_count:
        raise VillusError(f"There is no frame {number}. Choose from 1 to {study.frame_count}.")
    with open_record(study, read_only=True) as record:
        review = record.review
    study = study.with_drawn(review.drawn_fields)
    if camera > study.cameras:
        raise VillusError(f"{study.name} has one camera. Leave out --camera.")
    with study.reader() as reader:
        shown = reader.read(number - 1).cameras()[camera - 1]
    pixels = shown.picture()
    if pixels is None:
        raise VillusError(
            f"Frame {number} is unreadable. Choose another, or export the study again."
        )
    if overlay:
        from core.report import Case
        from core.report.overlay import frame_overlay

        case = Case(study, record, review, *finish_analysis(study, method, model))
        assert case.analysis and case.synopsis
        pixels = frame_overlay(shown, case.analysis, case.synopsis)
    write_file(output, exported_png(pixels))
