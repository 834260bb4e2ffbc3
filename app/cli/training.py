"""``villus train`` and ``villus evaluate``."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Literal

import typer

from app.cli.options import IdleJoin, MethodOption, ModelOption
from app.cli.studies import showing_progress
from core.errors import VillusError
from resources import MODELS

_MANIFEST = "A CSV file of labelled frames, with the columns path, group and labels."


def train(
    manifests: Annotated[list[Path], typer.Argument(metavar="MANIFEST...", help=_MANIFEST)],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder for the model.")
    ],
    method: Annotated[
        Literal["default", "paper"] | None,
        typer.Option("--method", help="Train this method only, and not both."),
    ] = None,
    effort: Annotated[
        float,
        typer.Option(
            min=0.001, max=100, metavar="N", help="Scales how long the network is trained."
        ),
    ] = 1.0,
    start_from: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR|shipped", help="Carry on from this model's networks, not from ImageNet."
        ),
    ] = None,
    outside: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Everyday photographs, to teach what is outside the body."
        ),
    ] = None,
    join: IdleJoin = False,
) -> None:
    """Train a model on labelled frames. Run it again to carry on after an interruption."""
    _require_source_installation()
    if method != "default" and not find_spec("hmmlearn"):
        raise VillusError("Training needs hmmlearn. Install Villus with its 'fit' extra.")
    from core.manifests.manifest import read_manifests
    from core.study.output_guard import check_output_folder

    check_output_folder(output, inputs=[path for path in (start_from, outside) if path])
    samples = read_manifests(manifests)
    trainers: list[Callable[..., list[str]]] = []
    if method != "default":
        from core.training.paper.train import train as train_paper

        trainers.append(train_paper)
    if method != "paper":
        if not all(map(find_spec, ("torch", "timm", "onnx"))):
            raise VillusError(
                "Training the network needs torch. Install Villus with its 'train' extra, "
                "or give --method paper."
            )
        from core.training.default.train import train as train_default

        # Last, because it takes hours and only it resumes.
        start = MODELS if start_from == Path("shipped") else start_from
        trainers.append(partial(train_default, effort=effort, start=start, outside=outside))
    output.mkdir(parents=True, exist_ok=True)  # So that a bad name fails before the long work.
    with showing_progress() as on_progress:
        notes = [note for trainer in trainers for note in trainer(samples, output, on_progress)]
    for line in (*notes, f"Wrote the model to {output}."):
        typer.echo(line)


def evaluate(
    manifest: Annotated[Path, typer.Argument(metavar="MANIFEST", help=_MANIFEST)],
    model: ModelOption = None,
    method: MethodOption = "default",
    curves: Annotated[
        Path | None, typer.Option(metavar="FILE.png", help="Where to draw the ROC curves.")
    ] = None,
    join: IdleJoin = False,
) -> None:
    """Print a method's accuracy on groups that it was not trained on."""
    _require_source_installation()
    if not all(map(find_spec, ("imblearn", "matplotlib", "skimage"))):
        raise VillusError("Evaluating needs the 'evaluate' extra: pip install '.[evaluate]'.")
    from core.analysis.method import MethodName
    from core.manifests.manifest import read_manifests
    from core.study.output_guard import Output, check_outputs
    from core.training.evaluate import evaluate as measure

    check_outputs(curves, kind=Output.PNG, inputs=[manifest])
    samples = read_manifests([manifest])
    with showing_progress() as on_progress:
        tables = measure(samples, MethodName(method), model, curves, on_progress)
    for table in tables:
        typer.echo(table.markdown())


def _require_source_installation() -> None:
    if not find_spec("core.training"):
        raise VillusError("The desktop bundle cannot train or evaluate. Install Villus with pip.")
