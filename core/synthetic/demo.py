"""The demo: a study that is drawn by code and shows no patient."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import av
import cv2

from core.arrays import Pixels
from core.cores import usable_cores
from core.files import atomic_write
from core.study.time import format_time
from core.study.video.clip import SYNTHETIC
from core.synthetic.journey import FRAMES, SIZE, Journey

RATE = 2
"""Frames a second of study time, as on the clock that is burnt into the corner."""
_BATCH = 48


def demo_study(folder: Path) -> Path:
    """The demo's video in a folder, drawn there unless it already is."""
    path = folder / "Synthetic demo.mp4"
    if not path.exists():
        write_demo(path, range(FRAMES))
    return path


def write_demo(path: Path, indices: Iterable[int]) -> None:
    """Writes these frames of the demo as a video that is marked synthetic."""
    with atomic_write(path) as draft, av.open(f"file:{draft}", "w", format="mp4") as container:
        container.metadata["comment"] = SYNTHETIC
        options = {"preset": "superfast", "crf": "20", "g": "30", "bf": "0"}
        stream = container.add_stream("libx264", rate=RATE, options=options)
        stream.codec_context.width = stream.codec_context.height = SIZE
        # With more threads the file, and so its fingerprint, would depend on the machine.
        stream.codec_context.thread_count = 1
        for frame in _frames(list(indices)):
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


def _frames(indices: list[int]) -> Iterator[av.VideoFrame]:
    journey = Journey()

    def draw(index: int) -> av.VideoFrame:
        picture = _lettered(journey.picture(index), index)
        planes: Pixels = cv2.cvtColor(picture, cv2.COLOR_RGB2YUV_I420)
        return av.VideoFrame.from_ndarray(planes, format="yuv420p")

    with ThreadPoolExecutor(usable_cores()) as pool:
        for start in range(0, len(indices), _BATCH):
            yield from pool.map(draw, indices[start : start + _BATCH])


def _lettered(picture: Pixels, index: int) -> Pixels:
    """The picture with a clock and the word "Synthetic" in its margin.

    So a frame that is copied out still says what it is.
    """
    for text, place in ((format_time(index / RATE), (3, 12)), ("Synthetic", (3, SIZE - 5))):
        cv2.putText(
            picture, text, place, cv2.FONT_HERSHEY_SIMPLEX, 0.36, (200,) * 3, 1, cv2.LINE_AA
        )
    return picture
