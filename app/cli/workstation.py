"""``villus [STUDY]`` and ``villus demo``."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from app.cli.options import ChosenMethod, IdleJoin, Join, ModelOption
from core.errors import VillusError
from core.home import home, private_folder


def open_window(
    study: Annotated[Path | None, typer.Argument(metavar="[STUDY]")] = None,
    join: Join = False,
    method: ChosenMethod = None,
    model: ModelOption = None,
) -> None:
    """Open the workstation, on STUDY if one is given."""
    if study is not None and not study.exists():
        raise VillusError(f"{study} is no file, folder or command. Check it, or see villus --help.")
    if not (_has_display() or os.environ.get("QT_QPA_PLATFORM")):
        raise VillusError(
            "There is no display for the window. Use a desktop, or try villus report."
        )
    from app.workstation import run
    from core.methods.choice import choose, chosen

    if method or model:
        choose(chosen(method, model), remember=False)
        chosen().load()  # so that a wrong folder is refused before the window opens
    raise typer.Exit(run(study, join=join))


def demo(join: IdleJoin = False) -> None:
    """Open a synthetic study, or with no display write its report."""
    if _has_display():
        from app.workstation import run

        raise typer.Exit(run(demo=True))
    from app.cli.reports import report
    from core.synthetic.demo import demo_study

    typer.echo("There is no display, so the demo is analysed and its report written.")
    study = demo_study(private_folder(home() / "demo"))
    report(study, study.with_name("demo-report.pdf"))


def _has_display() -> bool:
    if os.environ.get("QT_QPA_PLATFORM", "").startswith(("offscreen", "minimal")):
        return False
    always = sys.platform in ("win32", "darwin")
    return always or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
