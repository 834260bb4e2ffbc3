"""Whether scores hold when the same frame arrives looking a little different."""

from collections.abc import Callable, Sequence
from functools import partial

import cv2
import numpy as np

from core.analysis.method import Method
from core.arrays import Array, Pixels
from core.labels import DISEASES, Label, columns
from core.manifests.frames import over_frames
from core.manifests.manifest import Sample
from core.progress import OnProgress
from core.roc import auc
from core.study import Frame
from core.training.figure_tables import Cell, Table
from core.training.labelled_frames import Labelled
from core.training.network.variation import recompressed

FRAMES_A_LABEL = 100


def _turned(pixels: Pixels, degrees: float) -> Pixels:
    height, width = pixels.shape[:2]
    turn = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), degrees, 1)
    return cv2.warpAffine(pixels, turn, (width, height), flags=cv2.INTER_CUBIC)


def _resized(pixels: Pixels, side: int) -> Pixels:
    scale = side / max(pixels.shape)
    smoothing = cv2.INTER_CUBIC if scale > 1 else cv2.INTER_AREA
    return cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=smoothing)


def _gained(pixels: Pixels, gains: tuple[float, float, float]) -> Pixels:
    return cv2.transform(pixels, np.diag(gains))


CHANGES: dict[str, Callable[[Pixels], Pixels]] = {
    "unchanged": np.asarray,
    "turned 90°": np.rot90,
    "turned 30°": partial(_turned, degrees=30),
    "mirrored": np.fliplr,
    "resized to 336": partial(_resized, side=336),
    "resized to 576": partial(_resized, side=576),
    "JPEG at quality 60": partial(recompressed, quality=60),
    "20% darker": partial(_gained, gains=(0.8, 0.8, 0.8)),
    "20% brighter": partial(_gained, gains=(1.2, 1.2, 1.2)),
    "8% warmer": partial(_gained, gains=(1.08, 1.0, 0.92)),
    "8% cooler": partial(_gained, gains=(0.92, 1.0, 1.08)),
}


def robustness_table(
    method: Method, samples: Sequence[Sample], on_progress: OnProgress, *, held_out: bool = True
) -> Table:
    """How far scores move, and for frames that are ``held_out`` of training, what AUC is left."""
    some = Labelled(_some_of_each(samples))

    def examined(_: Sample, frame: Frame) -> Array:
        changed = (change(np.asarray(frame.pixels)) for change in CHANGES.values())
        return method.examine([Frame.of(np.ascontiguousarray(one)) for one in changed]).rows

    rows = np.array(over_frames(examined, some.samples, "Changing frames", on_progress)).T
    labels = [label for label in DISEASES if not np.isnan(rows["scores"][..., label.column]).any()]
    title = "The same frames, changed"
    if not labels:
        return Table(title, (), (), "Not measured: the model scores no disease.")
    diseases = columns(labels)
    scores = rows["scores"]
    flagged = [method.track(one, ordered=False)[:, diseases].any(axis=1) for one in rows]
    judged = [label for label in labels if held_out and some.showing(label).any()]
    table: list[list[Cell]] = [
        [
            name,
            float(np.abs(after - scores[0])[:, diseases].mean()),
            float((flags == flagged[0]).mean()),
            *(auc(some.showing(label), after[:, label.column]) for label in judged),
        ]
        for name, after, flags in zip(CHANGES, scores, flagged, strict=True)
    ]
    headings = ["Change", "Mean move of a score", "Same verdict", *(f"AUC {one}" for one in judged)]
    note = f"On {len(some.samples):,} frames, up to {FRAMES_A_LABEL} for each disease and normal."
    return Table(title, headings, table, note)


def _some_of_each(samples: Sequence[Sample]) -> list[Sample]:
    """Some frames of each disease and of normal mucosa, stills before video frames."""
    order = np.random.default_rng(0).permutation(len(samples)).tolist()
    order.sort(key=lambda position: samples[position].sequence is not None)
    chosen = {
        position
        for label in (*DISEASES, Label.NORMAL)
        for position in [one for one in order if samples[one].truth(label)][:FRAMES_A_LABEL]
    }
    return [samples[position] for position in sorted(chosen)]
