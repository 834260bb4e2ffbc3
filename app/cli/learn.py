"""``villus learn``, and ``villus records labels``."""

from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.options import IdleJoin
from app.cli.studies import showing_progress

if TYPE_CHECKING:
    from core.learning.labelled_study import Step


def learn(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder for the model.")
    ],
    manifests: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[MANIFEST...]",
            help="A CSV file of labelled frames. With none, the unit's signed reviews.",
        ),
    ] = None,
    model: Annotated[
        Path | None,
        typer.Option("--model", metavar="DIR", help="In place of the model chosen in Settings."),
    ] = None,
    join: IdleJoin = False,
) -> None:
    """Learn from the unit's own labels. The new model is tested against the current one."""
    from core.learning.learn import learn as steps
    from core.learning.models import check_model_folder, current_model, write_learnt

    check_model_folder(output)
    new = _follow(steps(current_model(model), manifests or ()))
    write_learnt(new.method, output)
    outcome = new.outcome
    table = [f"{caption:<28}{old:>16}{now:>16}" for caption, old, now in outcome.table]
    for lines in ([outcome.basis], table, outcome.notes, [outcome.recommendation]):
        if lines:
            typer.echo("\n".join(lines) + "\n")
    typer.echo(f"Wrote the model to {output}.")
    typer.echo("Nothing uses it until it is given with --model or chosen in Settings.")


def labels(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="A new folder.")],
    join: IdleJoin = False,
) -> None:
    """Write the signed reviews' labels anonymously. They come as a manifest with pictures."""
    from core.learning.label_export import export_labels
    from core.learning.models import current_model

    typer.echo(_follow(export_labels(current_model(), output)).summary)


def _follow[Result](steps: Generator[Step | Result]) -> Result:
    from core.learning.labelled_study import Step

    with closing(steps), showing_progress() as on_progress:
        while isinstance(step := next(steps), Step):
            on_progress(step.task, step.done, step.total)
        return step
