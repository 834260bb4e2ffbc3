"""An analysis as tables: one with a row for each frame and camera, one with a row an event."""

from collections.abc import Iterator
from itertools import compress
from math import isnan
from pathlib import Path

from core.analysis.events import Event, Sighting
from core.analysis.evidence import Status
from core.analysis.results import Analysis
from core.analysis.synopsis import Synopsis
from core.arrays import Array
from core.files import write_csv
from core.labels import DISEASES, Label, columns
from core.study import Study

FRAME_COLUMNS = (
    *("frame", "file", "time_s", "status", *Label),
    *("labels", "flagged", "camera", "clock_s"),
)
EVENT_COLUMNS = ("rank", "label", "kind", "best_frame", "frames", "camera", "time_s", "confidence")


def write_frame_table(
    path: Path, study: Study, analysis: Analysis, synopsis: Synopsis, seconds: Array
) -> None:
    """Write a complete analysis as CSV. ``seconds`` is each frame's study time, or NaN."""
    write_csv(path, FRAME_COLUMNS, _frame_rows(study, analysis, synopsis, seconds - seconds[0]))


def write_event_table(path: Path, synopsis: Synopsis, seconds: Array) -> None:
    """Write the events as CSV, by rank. ``seconds`` is as for `write_frame_table`."""
    ranked = sorted(synopsis.events, key=lambda event: event.rank)
    since_first = seconds - seconds[0]
    write_csv(path, EVENT_COLUMNS, (_event_row(event, since_first) for event in ranked))


def _frame_rows(
    study: Study, analysis: Analysis, synopsis: Synopsis, seconds: Array
) -> Iterator[tuple[object, ...]]:
    labels, clock = tuple(Label), analysis.clock
    flagged = synopsis.camera_lanes[..., columns(DISEASES)].any(axis=2)
    cameras = [
        (rows["status"] == Status.UNREADABLE, analysis.assessable(camera), rows["scores"])
        for camera, rows in enumerate(analysis.camera_rows)
    ]
    for index in range(len(analysis.rows)):
        for camera, (unreadable, assessable, scores) in enumerate(cameras):
            shown = compress(labels, synopsis.camera_lanes[camera, index].tolist())
            yield (
                index + 1,
                study.file_name(index),
                _seconds(seconds[index]),
                "unreadable" if unreadable[index] else "ok",
                *("" if isnan(score) else f"{score:.6g}" for score in scores[index].tolist()),
                ";".join(shown) if assessable[index] or unreadable[index] else "not_assessable",
                int(flagged[camera, index]),
                camera + 1,
                "" if isnan(clock[index]) else f"{clock[index]:g}",
            )


def _event_row(event: Event, seconds: Array) -> tuple[object, ...]:
    return (
        event.rank,
        event.label,
        event.kind or event.type.lower().replace(" ", "_"),
        event.best + 1,
        ";".join(map(_frame_numbers, event.sightings)),
        event.camera + 1,
        _seconds(seconds[event.best]),
        f"{event.confidence:.6g}",
    )


def _frame_numbers(sighting: Sighting) -> str:
    first, last = sighting.start + 1, sighting.stop
    return str(first) if first == last else f"{first}-{last}"


def _seconds(value: float) -> float | str:
    return "" if isnan(value) else round(float(value), 6)
