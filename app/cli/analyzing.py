"""The work of ``villus analyze``: each study in turn, then a table of them all."""

import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import typer
from rich import box
from rich.console import Console
from rich.table import Column, Table

from app.cli.options import DAMAGED, FAILED, complain
from app.cli.studies import follow
from core.analysis import Analysis, Method, analyse, stored_analysis, summarise
from core.analysis.archive import ArchiveLine, ranked, write_summary
from core.analysis.cluster import cluster_examiner
from core.analysis.evidence import FOR_EVENTS
from core.analysis.method import LoadsSlowly
from core.analysis.run import Examiner
from core.analysis.tables import write_event_table, write_frame_table
from core.cores import release_freed_memory
from core.errors import VillusError
from core.home import study_folder
from core.methods.choice import Choice
from core.methods.work_order import WorkOrder
from core.records import earlier_review, open_record
from core.review import Review
from core.study import Study, find_studies, open_study
from core.study.output_guard import check_outputs
from core.study.time import Timing, study_clock

_LONG_STUDY = 100_000
"""The evidence of more frames than this needs the memory that the networks hold."""


@dataclass(frozen=True)
class AnalyzeOptions:
    choice: Choice
    stills: bool
    timing: Timing | None
    """From ``--fps``."""
    csv: Path | None
    events: Path | None
    summary: Path | None
    force: bool
    scheduler: str | None
    join: bool


def analyse_all(paths: Sequence[Path], request: AnalyzeOptions) -> int:
    """Analyse every study, going on past a bad one, and give the exit status."""
    check_outputs(request.csv, request.events, request.summary, inputs=paths)
    found = _find(paths, request.join)
    if (request.csv or request.events) and len(found) > 1:
        raise typer.BadParameter(
            f"it takes one study, not {len(found)}. Use --join if they are one patient's clips, "
            "or --summary for a row a study",
            param_hint="--csv" if request.csv else "--events",
        )
    method = request.choice.load()
    describe = partial(WorkOrder.of, model=request.choice.model)
    cluster = cluster_examiner(request.scheduler, describe) if request.scheduler else None
    lines = []
    with cluster or nullcontext() as examiner:
        for number, study in enumerate(found, 1):
            count = f"{number} of {len(found)}: " if len(found) > 1 else ""
            if isinstance(study, Path):
                study = _attempt(study, method, request, examiner, count)
            lines.append(study)
            _announce(study, count)
    if request.summary:
        write_summary(request.summary, lines, method)
    if not all(line.failed for line in lines):
        _print_table(lines, method)
    if any(line.failed for line in lines):
        return FAILED
    return DAMAGED if any(line.problem for line in lines) else 0


def _find(paths: Sequence[Path], join: bool) -> list[Path | ArchiveLine]:
    """Each study at these paths once, and a failed line for each path that cannot be searched."""
    found: dict[Path, Path | ArchiveLine] = {}
    for path in map(Path.absolute, paths):
        try:
            found |= {study: study for study in find_studies(path, join=join)}
        except VillusError as error:
            found[path] = ArchiveLine(path, str(error))
    return list(found.values())


def _attempt(
    path: Path, method: Method, request: AnalyzeOptions, examiner: Examiner | None, count: str
) -> ArchiveLine:
    try:
        return _analyse(open_study(path, join=request.join), method, request, examiner, count)
    except VillusError as error:
        return ArchiveLine(path, str(error))
    except Exception as error:
        logging.getLogger(__name__).exception("A study could not be analysed")
        return ArchiveLine(path, f"Unexpected {type(error).__name__}: {error}. Please report it.")


def _analyse(
    study: Study, method: Method, request: AnalyzeOptions, examiner: Examiner | None, count: str
) -> ArchiveLine:
    if not examiner and (request.force or not study_folder(study.fingerprint).exists()):
        _start_loading(method)
    review = _review(study, request.timing)
    study = study.with_drawn(review.drawn_fields)
    analysis = _finished_analysis(study, method, request, examiner, count + study.name)
    gastric = None if request.stills else review.landmarks.gastric
    synopsis = summarise(analysis, method, sensitivity=review.sensitivity, first_gastric=gastric)
    # Unrelated stills each have a clock, but make no study time.
    seconds = study_clock(study, review.timing, None if request.stills else analysis.clock).seconds
    if request.csv:
        write_frame_table(request.csv, study, analysis, synopsis, seconds)
    if request.events:
        write_event_table(request.events, synopsis, seconds)
    return ArchiveLine.of(study, analysis, synopsis)


def _finished_analysis(
    study: Study, method: Method, request: AnalyzeOptions, examiner: Examiner | None, title: str
) -> Analysis:
    """Finish the pass and only then read its results, so that the two never share the memory."""
    stills = request.stills
    steps = analyse(
        study, method, stills=stills, force=request.force, examiner=examiner, kept=["status"]
    )
    follow(steps, title)
    if study.frame_count > _LONG_STUDY and isinstance(method, LoadsSlowly):
        method.unload()
    release_freed_memory()
    analysis = stored_analysis(study, method, stills=stills, kept=FOR_EVENTS)
    if analysis is None or not analysis.complete:
        raise VillusError(f"The analysis of {study.name} was discarded meanwhile. Run this again.")
    return analysis


def _start_loading(method: Method) -> None:
    """Load the networks on another core. If that fails, the first frame tries again and says so."""
    if isinstance(method, LoadsSlowly):
        pool = ThreadPoolExecutor(1, "loading")
        pool.submit(method.load_now)
        pool.shutdown(wait=False)


def _review(study: Study, timing: Timing | None) -> Review:
    """The study's review, at the rate given. The rate is kept unless a reader has set the time."""
    with open_record(study, read_only=True) as record:
        review = record.review
    if earlier_review(study):
        typer.echo(f"{study.name} has an earlier review: `villus records adopt` carries it over.")
    if timing is None:
        return review
    if review.timing != timing:
        if replace(review.timing, rate=None) == Timing() and not review.signatures:
            with open_record(study) as record:
                record.edit(lambda latest: replace(latest, timing=timing), on_screen=review)
        else:
            complain("The reader's own study time stays; --fps holds for this run only.")
    return replace(review, timing=timing)


def _announce(line: ArchiveLine, count: str) -> None:
    if line.problem:
        named = line.path.name in line.problem or (line.failed and not count)
        complain(line.problem if named else f"{line.path.name}: {line.problem}")
    if count and not line.failed:
        typer.echo(f"{count}{line.path.name}")


def _print_table(lines: Sequence[ArchiveLine], method: Method) -> None:
    table = Table(
        Column("Study", overflow="fold"),
        Column("Frames", justify="right", no_wrap=True),
        Column("State", no_wrap=True),
        "Events",
        box=box.SIMPLE_HEAD,
        show_edge=False,
    )
    for line in ranked(lines):
        found = (f"{count:,} {label.caption.lower()}" for label, count in line.events.items())
        frames, events = f"{line.frames:,}", ", ".join(found) or "none"
        if line.failed:
            frames = events = ""
        table.add_row(line.path.name, frames, line.status, events)
    console = Console(markup=False, emoji=False, highlight=False)
    console.print(table)
    console.print(f"Events are unconfirmed suggestions ({method.name} method, {method.version}).")
