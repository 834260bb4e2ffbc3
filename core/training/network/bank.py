"""The training frames at the network's size, with all that is known of each."""

from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from core.arrays import Array, Points
from core.files import atomic_write
from core.manifests.frames import read_frames
from core.manifests.manifest import Sample
from core.methods.default.network.outputs import SIZE
from core.training.labelled_frames import Labelled
from core.training.model_labelled import traced_bodies


@dataclass(frozen=True, eq=False)
class Bank(Labelled):
    views: Array
    """(frames, SIZE, SIZE, 3), on disk."""
    bodies: dict[int, Array]
    """For each hookworm frame that has been traced, how far worms cover each pixel."""
    boxes: dict[int, Points]
    """For each frame whose lesion has a box, two opposite corners of it in the view."""


def fill_bank(samples: Sequence[Sample], path: Path) -> Generator[int, None, Bank]:
    """Decode the frames once, yielding how many are done."""
    views = yield from kept_on_disk(
        path,
        (len(samples), SIZE, SIZE, 3),
        np.uint8,
        (frame.view(SIZE)[None] for frame in read_frames(samples)),
    )
    bodies = {}
    for position, sample in enumerate(samples):
        if traces := traced_bodies(sample):
            (frame,) = read_frames([sample])
            cover = np.zeros((SIZE, SIZE), np.uint8)
            for trace in traces:
                line = np.rint(frame.field.from_frame(trace.points, SIZE)).astype(np.int32)
                cv2.polylines(cover, [line], False, (255,), round(trace.width), cv2.LINE_AA)
            bodies[position] = cover.astype(np.float32) / 255
    boxed = [position for position, sample in enumerate(samples) if sample.box]
    boxes = {
        position: frame.field.from_frame(np.reshape(samples[position].box or (), (2, 2)), SIZE)
        for position, frame in zip(boxed, read_frames(samples[one] for one in boxed), strict=True)
    }
    return Bank(samples, views, bodies, boxes)


def kept_on_disk(
    path: Path, shape: tuple[int, ...], dtype: type, batches: Iterable[Array]
) -> Generator[int, None, Array]:
    """An array too large for memory, made from ``batches`` unless an earlier run finished it."""
    if not path.exists():
        with atomic_write(path) as draft, draft.open("wb") as file:
            header = {"descr": np.dtype(dtype).str, "fortran_order": False, "shape": shape}
            np.lib.format.write_array_header_1_0(file, header)
            done = 0
            for batch in batches:
                file.write(batch.tobytes())
                done += len(batch)
                yield done
    return np.load(path, mmap_mode="r")
