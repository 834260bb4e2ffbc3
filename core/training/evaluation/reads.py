"""What a reader of the recordings would get: events, their names, and the shortened reads."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from core.analysis import Event, Method, ReadingMode, Status, select_frames, summarise
from core.analysis.selections import TOP, suspicion
from core.arrays import Array
from core.labels import Label
from core.training.evaluation.trial import Recording, Trial
from core.training.figure_tables import Cell, Table
from core.training.metrics import share

STUDY_FRAMES = 50_000
SENSITIVITIES = (-1.0, -0.5, 0.0, 0.5, 1.0)


def read_tables(method: Method, trial: Trial) -> list[Table]:
    tables = [
        _event_table(method, trial),
        _stills_table(method, trial),
        _shortened_table(method, trial),
        _outside_table(trial),
    ]
    return [table for table in tables if table.rows]


@dataclass(frozen=True, eq=False)
class _Placed:
    event: Event
    positions: Array
    """Where its frames lie among the trial's samples."""


def _events(
    method: Method, recordings: Sequence[Recording], sensitivity: float
) -> Iterator[_Placed]:
    for one in recordings:
        for event in summarise(one.analysis, method, sensitivity=sensitivity).events:
            yield _Placed(event, one.positions[event.frames])


def _lesion_sequences(trial: Trial) -> list[Array]:
    """The diseased frames of each sequence that has any."""
    diseased = ~trial.showing(Label.NORMAL)
    return [np.compress(diseased[run], run) for run in trial.sequences if diseased[run].any()]


def _covered(sequences: Sequence[Array], positions: Collection[int]) -> str:
    chosen = set(positions)
    return f"{sum(not chosen.isdisjoint(run.tolist()) for run in sequences)} of {len(sequences)}"


def _names(trial: Trial, true: Sequence[_Placed]) -> list[Cell]:
    """How many events have a name beyond "lesion", and how many of those names are right."""
    named = [one for one in true if (one.event.kind or one.event.label) is not Label.LESION]
    right = sum(
        trial.showing(one.event.kind or one.event.label)[one.positions].any() for one in named
    )
    return [len(true), len(named), int(right)]


def _event_table(method: Method, trial: Trial) -> Table:
    normal, lesions = trial.showing(Label.NORMAL), _lesion_sequences(trial)
    clear = np.flatnonzero(normal & [sample.sequence is not None for sample in trial.samples])
    rows: list[list[Cell]] = []
    for sensitivity in SENSITIVITIES if trial.recordings else ():
        events = list(_events(method, trial.recordings, sensitivity))
        flagged = [position for one in events for position in one.positions.tolist()]
        false = [one.positions[0] for one in events if normal[one.positions].all()]
        starts = np.bincount(false, minlength=len(normal))[clear] * STUDY_FRAMES
        rate = share(starts, trial.groups[clear])
        spread = "" if np.isnan(rate.low) else f" ({rate.low:,.0f} to {rate.high:,.0f})"
        rows.append(
            [
                f"{sensitivity:g}",
                _covered(lesions, flagged),
                *_names(trial, [one for one in events if not normal[one.positions].all()]),
                share(np.isin(clear, flagged), trial.groups[clear]),
                f"{rate.value:,.0f}{spread}" if len(clear) else "-",
            ]
        )
    headings = ["Sensitivity", "Lesion sequences with an event", "Events on them", "Named"]
    headings += ["Rightly", "Normal frames flagged", f"False events in {STUDY_FRAMES:,} frames"]
    note = (
        f"Each group's sequences are played as one video. They hold {len(clear):,} normal frames."
    )
    return Table("Video: lesions found against false events", headings, rows, note)


def _stills_table(method: Method, trial: Trial) -> Table:
    rows: list[list[Cell]] = []
    if trial.stills:
        normal, sources = trial.showing(Label.NORMAL), trial.sources
        for sensitivity in SENSITIVITIES[::2]:
            events = list(_events(method, [trial.stills], sensitivity))
            flagged = [one.positions[0] for one in events]
            for source in np.unique(sources[trial.stills.positions]):
                own = trial.stills.positions[sources[trial.stills.positions] == source]
                sides = (own[~normal[own]], own[normal[own]])
                true = [one for one in events if one.positions[0] in sides[0]]
                shares = (share(np.isin(side, flagged), trial.groups[side]) for side in sides)
                rows.append(
                    [str(source) or "all", f"{sensitivity:g}", *shares, *_names(trial, true)]
                )
    headings = ["Source", "Sensitivity", "Diseased flagged", "Normal flagged", "True events"]
    rows.sort(key=lambda row: str(row[0]))
    return Table(
        "Stills: lesions found against false alarms", [*headings, "Named", "Rightly"], rows
    )


def _shortened_table(method: Method, trial: Trial) -> Table:
    shown, by_event = defaultdict[str, list[int]](list), defaultdict[str, list[int]](list)
    for one in trial.recordings:
        synopsis, frames = summarise(one.analysis, method), len(one.positions)
        modes = (ReadingMode.SKIP_SIMILAR, ReadingMode.FLAGGED, ReadingMode.TOP)
        chosen = {mode.caption: select_frames(mode, one.analysis, synopsis) for mode in modes}
        chosen[f"{TOP} evenly spaced"] = np.unique(np.linspace(0, frames - 1, TOP).astype(int))
        chosen[f"The {TOP} highest scores"] = np.argsort(-suspicion(one.analysis.rows))[:TOP]
        for name, indices in chosen.items():
            shown[name] += one.positions[indices].tolist()
            for event in synopsis.events:
                if np.isin(event.frames, indices).any():
                    by_event[name] += one.positions[event.frames].tolist()
    total, lesions = sum(len(one.positions) for one in trial.recordings), _lesion_sequences(trial)
    rows: list[list[Cell]] = [
        [
            name,
            len(own),
            1 - len(own) / total,
            _covered(lesions, own),
            _covered(lesions, own + by_event[name]),
        ]
        for name, own in shown.items()
    ]
    headings = ["Read", "Frames shown", "Share saved", "Lesion sequences shown", "Or their event"]
    note = "Each recording is shortened by itself. One lesion is often several sequences."
    return Table("Shortened reads", headings, rows, note)


def _outside_table(trial: Trial) -> Table:
    analyses = [one.analysis for one in filter(None, [*trial.recordings, trial.stills])]
    counts = [
        sum(int(one.frames_that_are(status).sum()) for one in analyses)
        for status in (Status.OUTSIDE, Status.NOT_ASSESSABLE)
    ]
    headings = ["Frames", "Taken for outside the body", "Not assessable"]
    return Table("Frames set aside", headings, [[len(trial.samples), *counts]] if analyses else [])
