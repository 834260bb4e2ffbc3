"""What the public data sets do not say of their frames, model-labelled from contact sheets.

Files are known by their content, so another hospital's file of the same name is not mistaken.
"""

import hashlib
import json
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from core.arrays import Points
from core.labels import Label
from core.manifests.manifest import Sample
from resources import FOLDER


@dataclass(frozen=True, eq=False)
class Body:
    """A few points along one worm, and its rough width, in the frame's own pixels."""

    points: Points
    width: float


def traced_bodies(sample: Sample) -> tuple[Body, ...] | None:
    """The worms in a frame, or None for a hookworm frame that nobody has traced."""
    if not sample.truth(Label.HOOKWORM):
        return ()
    frame = _look_up("hookworm-bodies", sample)
    return frame and tuple(Body(np.array(worm["points"]), worm["width"]) for worm in frame["worms"])


def is_ulcer(sample: Sample) -> bool | None:
    """Whether a frame that its data set calls an erosion shows an ulcer; None if not judged."""
    frame = _look_up("mucosal-breaks", sample)
    return frame and frame["kind"] == "ulcer"


def _look_up(table: str, sample: Sample) -> Any:
    namesakes = _frames(table).get(sample.path.name)
    return namesakes and namesakes.get(hashlib.sha256(sample.path.read_bytes()).hexdigest()[:16])


@cache
def _frames(table: str) -> dict[str, dict[str, Any]]:
    """A table's frames, by file name and then by digest."""
    frames: dict[str, dict[str, Any]] = defaultdict(dict)
    for frame in json.loads((FOLDER / "labels" / f"{table}.json").read_bytes())["frames"]:
        frames[frame["file"]][frame["sha256"]] = frame
    return frames
