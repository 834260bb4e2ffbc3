"""A method whose answers a test can work out, for testing what lies around the real ones."""

from dataclasses import dataclass, field

import numpy as np

from core.analysis import Analysis, Candidate, Event, MethodName, Status
from core.analysis.events import Sighting
from core.analysis.evidence import Examined, blank_evidence
from core.analysis.results import pack_candidates
from core.labels import LANES, Label


@dataclass
class ThresholdMethod:
    """Scores a frame by its mean brightness, and shows each label whose score passes a half."""

    version: str = "test"
    name: MethodName = MethodName.DEFAULT
    missed: dict = field(default_factory=dict)
    examined: list = field(default_factory=list)
    tracked: list = field(default_factory=list)

    def examine(self, frames, marks=None):
        self.examined += [frame.index for frame in frames]
        rows = blank_evidence(len(frames))
        rows["outside"] = 0
        for row, frame in zip(rows, frames, strict=True):
            row["scores"][[label.column for label in LANES]] = 0
            row["scores"][Label.LESION.column] = frame.pixels.mean() / 255
            # Stands for the rounding that real methods show when their batches differ.
            row["visibility"] = len(frames) / 100
        worms = tuple((candidate(frame.index, 9),) * (frame.index % 3) for frame in frames)
        return Examined(rows, worms)

    def track(self, rows, *, ordered, sensitivity=0.0):
        self.tracked.append((len(rows), ordered))
        return rows["scores"] > 0.5 - sensitivity / 4


def candidate(x, y, score=0.9):
    square = np.array([(0, 0), (20, 0), (20, 20), (0, 20)]) + np.array([x, y])
    return Candidate(Label.HOOKWORM, score, square, square[::2])


def analysis_of(frames, scores=None, *, worms=None, status=None, stills=False, clips=(0,)):
    """An analysis from {label: {index: score}}, {index: [(x, y)]} and {index: status}."""
    rows = blank_evidence(frames)
    rows["status"], rows["change"], rows["outside"] = Status.OK, 0, 0
    rows["scores"][:, [label.column for label in LANES]] = 0
    rows["scores"][:, Label.NORMAL.column] = 1
    worms = worms or {}
    for label, by_index in {Label.HOOKWORM: dict.fromkeys(worms, 0.9), **(scores or {})}.items():
        rows["scores"][list(by_index), label.column] = list(by_index.values())
    for index, value in (status or {}).items():
        rows["status"][index] = value
    packed = {i: pack_candidates(candidate(*at) for at in places) for i, places in worms.items()}
    return Analysis(MethodName.DEFAULT, "test", stills, rows, clips, packed)


def event(start, stop, label=Label.LESION):
    return Event(label, None, (Sighting(start, stop, start, 0.9),))
