"""The whole study as rows of values, reduced to one value for each column of the timeline."""

from dataclasses import dataclass

import numpy as np

from core.analysis import Analysis, Status, Synopsis
from core.arrays import Array
from core.labels import CONTENTS, LANES, Label


@dataclass(frozen=True, eq=False)
class Overview:
    """The timeline's values for every frame, in contiguous arrays that are quick to reduce."""

    colour: Array
    lanes: dict[Label, Array]
    """Each is (cameras, frames)."""
    statuses: dict[Status, Array]
    unknown: dict[Label, Array]
    """The frames that were examined, but of which a lane can say nothing, as (cameras, frames)."""

    @classmethod
    def of(cls, analysis: Analysis, synopsis: Synopsis, first_gastric: int | None) -> Overview:
        cameras = list(enumerate(analysis.camera_rows))
        assessed = np.array([analysis.assessable(camera) for camera, _ in cameras])
        assessed[:, : first_gastric or 0] = False
        examined = ~analysis.frames_that_are(Status.PENDING)

        def unknown(label: Label) -> Array:
            """The examined frames that were not judged for a label, as (cameras, frames).

            A disease that is scored anywhere was looked for on every frame.
            """
            scored = np.array([~np.isnan(rows["scores"][:, label.column]) for _, rows in cameras])
            unjudged: Array = examined & ~(
                assessed & (scored if label in CONTENTS else scored.any())
            )
            return unjudged

        return cls(
            np.ascontiguousarray(analysis.rows["colour"]),
            {
                label: np.ascontiguousarray(synopsis.camera_lanes[..., label.column])
                for label in LANES
            },
            {status: analysis.frames_that_are(status) for status in Status},
            {label: unknown(label) for label in LANES},
        )

    @classmethod
    def unanalysed(cls, frame_count: int) -> Overview:
        nothing = np.zeros(frame_count, bool)
        return cls(
            np.zeros((frame_count, 3), np.uint8),
            dict.fromkeys(LANES, nothing[None]),
            dict.fromkeys(Status, nothing) | {Status.PENDING: ~nothing},
            dict.fromkeys(LANES, nothing[None]),
        )


class Columns:
    """Divides a range of frames among pixel columns. Every frame falls in one; none is sampled."""

    def __init__(self, left: float, right: float, width: int, frame_count: int) -> None:
        edges = np.linspace(left, right, width + 1)
        self._starts = np.clip(edges[:-1].astype(np.intp), 0, frame_count - 1)
        self._stop = min(max(int(np.ceil(right)), int(self._starts[-1]) + 1), frame_count)
        self._counts = np.maximum(np.diff(self._starts, append=self._stop), 1)

    def any(self, chosen: Array, *, spread: int = 0) -> Array:
        """Whether a column holds a chosen frame, widened by ``spread`` columns on each side."""
        found = np.logical_or.reduceat(chosen[: self._stop], self._starts)
        if spread and self._crowded:
            found = np.convolve(found, np.ones(2 * spread + 1))[spread:-spread] > 0
        return found

    def share(self, chosen: Array) -> Array:
        """The share of a column's frames that are chosen."""
        return np.add.reduceat(chosen[: self._stop], self._starts, dtype=np.int32) / self._counts

    def mean(self, colours: Array) -> Array:
        totals = np.add.reduceat(colours[: self._stop], self._starts, dtype=np.uint32)
        return totals / self._counts[:, None]

    @property
    def _crowded(self) -> bool:
        """Whether a frame is too narrow to be seen and clicked as it is."""
        return 3 * (self._stop - int(self._starts[0])) > len(self._starts)
