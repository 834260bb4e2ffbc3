"""What was found in each of many studies, ranked so that the likeliest are read first."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np

from core.analysis.evidence import Status
from core.analysis.method import Method
from core.analysis.results import Analysis
from core.analysis.synopsis import Synopsis
from core.files import write_csv
from core.labels import DISEASES, Label
from core.study import Study

COLUMNS = (
    *("rank", "study", "status", "frames", "unreadable", "flagged", "events"),
    *DISEASES,
    *("top_confidence", "weight", "method", "model", "problem", "priority"),
)


@dataclass(frozen=True)
class ArchiveLine:
    """One study's line in the summary."""

    path: Path
    problem: str = ""
    """Why it failed, or what is wrong with it."""
    frames: int = 0
    unreadable: int = 0
    flagged: int = 0
    events: Mapping[Label, int] = field(default_factory=dict)
    top_confidence: float = 0.0
    weight: float = 0.0
    """The sum of the events' confidences."""
    priority: float = 0.0
    """That of the event with the gravest confident evidence. It decides the study's rank."""

    @classmethod
    def of(cls, study: Study, analysis: Analysis, synopsis: Synopsis) -> Self:
        confidences = [event.confidence for event in synopsis.events]
        return cls(
            study.path,
            damage(study.frame_count, _unreadable(analysis), study.cut_short),
            study.frame_count,
            _unreadable(analysis),
            int(synopsis.flagged.sum()),
            dict(Counter(event.label for event in synopsis.events).most_common()),
            max(confidences, default=0.0),
            sum(confidences),
            max((event.priority for event in synopsis.events), default=0.0),
        )

    @property
    def failed(self) -> bool:
        return not self.frames

    @property
    def status(self) -> str:
        return "failed" if self.failed else "damaged" if self.problem else "ok"


def damage(frames: int, unreadable: int, cut_short: bool) -> str:
    """What of a study could not be read, in words; empty if it is whole."""
    problems = []
    if unreadable:
        problems.append(f"{unreadable:,} of {frames:,} frames could not be read.")
    if cut_short:
        problems.append(f"The file is cut short after frame {frames:,}.")
    return " ".join(problems)


def ranked(outcomes: Iterable[ArchiveLine]) -> list[ArchiveLine]:
    return sorted(outcomes, key=lambda outcome: (outcome.failed, -outcome.priority))


def write_summary(path: Path, outcomes: Iterable[ArchiveLine], method: Method) -> None:
    rows = (
        (
            "" if outcome.failed else rank,
            str(outcome.path),
            outcome.status,
            *("" if outcome.failed else figure for figure in _figures(outcome)),
            method.name,
            method.version,
            outcome.problem,
            "" if outcome.failed else round(outcome.priority, 2),
        )
        for rank, outcome in enumerate(ranked(outcomes), 1)
    )
    write_csv(path, COLUMNS, rows)


def _unreadable(analysis: Analysis) -> int:
    """How many frames lack a picture from any camera."""
    lost = [rows["status"] == Status.UNREADABLE for rows in analysis.camera_rows]
    return int(np.any(lost, axis=0).sum())


def _figures(outcome: ArchiveLine) -> tuple[float, ...]:
    events = [outcome.events.get(label, 0) for label in DISEASES]
    counts = outcome.frames, outcome.unreadable, outcome.flagged, sum(events), *events
    return *counts, round(outcome.top_confidence, 4), round(outcome.weight, 4)
