"""The synopsis bar: the whole study from left to right, one strip a lane."""

from dataclasses import dataclass

import cv2
import numpy as np
from pydantic import ConfigDict, with_config

from core.analysis import Status
from core.arrays import Array, Mask, Pixels
from core.labels import CONTENTS, DISEASES, Label, columns
from core.pictures import encode_png
from core.report.case import Case
from core.report.overlay import rgb
from core.review import Viewed
from core.spans import mask_of

WIDTH = 1120
"""In pixels: twice what is printed."""
TRACK, INK, SKIMMED = "#f1f3f5", "#1d3444", "#8fa9bd"
UNANALYSED, UNREADABLE, NOT_ASSESSABLE = "#c9b8e8", "#c1121f", "#6b6b6b"
_THINNEST = 3
_AXIS_STEPS = 4
_LANDMARK_HEIGHT = 30


@with_config(ConfigDict(ser_json_bytes="base64", val_json_bytes="base64"))
@dataclass(frozen=True)
class Strip:
    name: str
    png: bytes
    colour: str | None = None
    """What the legend shows beside the name."""
    height: int = 10
    """As printed."""
    always: bool = False
    """It is printed even in the report of a study with no findings."""


@dataclass(frozen=True)
class Bar:
    strips: tuple[Strip, ...]
    axis: tuple[str, ...]
    """The times, or else the frames, at even steps from the first frame to the last."""


def synopsis_bar(case: Case) -> Bar:
    frames, status = case.frame_count, case.status
    lanes = case.synopsis.lanes if case.synopsis else np.zeros((frames, len(Label)), bool)
    colours = case.rows["colour"].astype(np.float32)
    assessable = status == Status.OK
    unassessable = (status == Status.NOT_ASSESSABLE) | (status == Status.OUTSIDE)
    coloured = case.rows["status"] == Status.OK
    mucosa = _shares(colours * coloured[:, None]) / np.maximum(_shares(coloured), 1e-9)[:, None]
    mucosa[_shares(coloured) == 0] = rgb(NOT_ASSESSABLE)

    def with_gaps(strip: Array) -> Array:
        """A lane's row, with the frames that were not judged set apart from the empty ones."""
        strip = _shaded(strip, unassessable, NOT_ASSESSABLE)
        strip = _ticks(strip, status == Status.PENDING, UNANALYSED)
        return _ticks(strip, status == Status.UNREADABLE, UNREADABLE)

    def lane(label: Label) -> Strip:
        shown = lanes[:, label.column]
        if label in DISEASES:
            strip = _ticks(with_gaps(_track()), shown, label.colour)
        else:
            strip = with_gaps(_shaded(_track(), shown, label.colour))
        return Strip(label.caption, _png(strip), label.colour)

    scored = ~np.isnan(case.rows["scores"]).all(axis=0)
    flagged = lanes[:, columns(DISEASES)].any(axis=1)
    clear = with_gaps(_shaded(_track(), assessable & ~flagged, Label.NORMAL.colour))
    stretches = (each for finding in case.review.findings for each in finding.stretches)
    found = mask_of(((each.start, each.stop) for each in stretches), frames)
    seen = _shaded(_track(), case.viewed != Viewed.UNSEEN, SKIMMED)
    seen = _shaded(seen, case.viewed == Viewed.SEEN, INK)
    landmarks = encode_png(_landmarks(case))
    strips = (
        Strip("Landmarks", landmarks, height=_LANDMARK_HEIGHT // 2, always=True),
        Strip("Mucosa colour", _png(with_gaps(mucosa)), height=16, always=True),
        # An empty lane for what the method cannot find would say that there is none.
        *(lane(label) for label in (*DISEASES, *CONTENTS) if scored[label.column]),
        Strip("Nothing flagged", _png(clear), Label.NORMAL.colour),
        Strip("Confirmed findings", _png(_ticks(_track(), found, INK)), INK),
        Strip("Seen by a reader", _png(seen), INK, always=True),
    )
    steps = ((frames - 1) * step // _AXIS_STEPS for step in range(_AXIS_STEPS + 1))
    return Bar(strips, tuple(map(case.clock.describe, steps)))


def _track() -> Array:
    return np.full((WIDTH, 3), rgb(TRACK), np.float32)


def _png(strip: Array) -> bytes:
    return encode_png(np.round(strip).astype(np.uint8)[None])


def _shares(values: Array) -> Array:
    """The mean over the frames in each column. A short study's frames each span several."""
    starts = np.arange(WIDTH) * len(values) // WIDTH
    counts = np.maximum(np.diff(starts, append=len(values)), 1)
    return (np.add.reduceat(values.astype(np.float32), starts).T / counts).T


def _ticks(strip: Array, chosen: Mask, colour: str) -> Array:
    """Colour the columns that hold a chosen frame, wide enough for even one to print."""
    strip[np.convolve(_shares(chosen) > 0, np.ones(_THINNEST), "same") > 0] = rgb(colour)
    return strip


def _shaded(strip: Array, chosen: Mask, colour: str) -> Array:
    return strip + _shares(chosen)[:, None] * (np.array(rgb(colour)) - strip)


def _landmarks(case: Case) -> Pixels:
    """A flag with an initial at each landmark, and a short tick between tertiles."""
    strip = np.full((_LANDMARK_HEIGHT, WIDTH, 3), 255, np.uint8)
    scale = WIDTH / case.frame_count
    for start, _ in (case.transit.tertiles or ())[1:]:
        x = int(start * scale)
        cv2.line(strip, (x, _LANDMARK_HEIGHT // 2), (x, _LANDMARK_HEIGHT), rgb(INK), 2)
    free, letter = 0, 24
    marked = case.review.landmarks.marked
    for place, (landmark, index) in enumerate(marked.items()):
        x = min(int(index * scale), WIDTH - 2)
        cv2.line(strip, (x, 0), (x, _LANDMARK_HEIGHT), rgb(INK), 2)
        left = min(max(x, free), WIDTH - letter * (len(marked) - place))
        strip[:letter, left : left + letter] = rgb(INK)
        font, white = cv2.FONT_HERSHEY_SIMPLEX, (255, 255, 255)
        cv2.putText(strip, landmark[0].upper(), (left + 5, 19), font, 0.7, white, 2, cv2.LINE_AA)
        free = left + letter + 2
    return strip
