"""A short video around each picture of a finding."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from io import BytesIO
from queue import SimpleQueue

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from core.arrays import Pixels
from core.cores import usable_cores
from core.errors import VillusError
from core.report.anonymity import Doubt, blanked, doubt
from core.report.case import of_camera
from core.report.contents import Contents, ReportedPicture
from core.report.report import Report
from core.report.stills import marked, stamped, warning
from core.spans import Span
from core.study import Frame, FrameReader, Study

RATE = 5
"""Frames a second, slow enough to follow each."""
CONTEXT = 10
"""Frames before and after a sighting."""
REACH = 40
"""However long a sighting is, its clip goes no further than this from its picture."""
_ENCODING = {"crf": "18", "preset": "ultrafast", "g": "1"}
"""Six times as quick as “veryfast” for files twice as large, and as faithful to the eye (51 dB).

Every frame is a key frame, since a capsule's next frame is too unlike the last to repay a search.
"""
_HEADER_BYTES = 4096
"""The room that is kept for the header. That of the longest clip takes less than half of it."""
_MOST_WORKERS = 4
"""Each holds all the frames of a clip."""
_MOST_LETTERED = 0.2
"""Where more of a clip's frames show lettering, the others may hold some that was missed."""


def study_for_clips(report: Report) -> Study:
    if report.study is None:
        raise VillusError("Clips are cut from the study's file, which is not there. Name the file.")
    return report.study


def clips(report: Report, *, comment: str) -> Iterator[tuple[ReportedPicture, bytes]]:
    """Each clip as an MP4. An unreadable frame says so, and a doubtful one is left out."""
    study, workers = study_for_clips(report), min(usable_cores(), _MOST_WORKERS)
    sightings = (each for each in _sightings(report.contents) if not each[0].withheld)
    readers: SimpleQueue[FrameReader] = SimpleQueue()

    def clip(sighting: tuple[ReportedPicture, Span]) -> tuple[ReportedPicture, bytes]:
        reader = readers.get()
        try:
            pictures = _cut(report, reader, *sighting)
        finally:
            readers.put(reader)
        return sighting[0], _encoded(pictures, comment) if pictures else b""

    with ExitStack() as opened:
        for _ in range(workers):
            readers.put(opened.enter_context(study.reader()))
        pool = ThreadPoolExecutor(workers, "clips")
        opened.callback(pool.shutdown, cancel_futures=True)
        made = pool.map(clip, sightings, buffersize=2 * workers)
        yield from (each for each in made if each[1])


def _cut(report: Report, reader: FrameReader, picture: ReportedPicture, run: Span) -> list[Pixels]:
    source, first = study_for_clips(report).locate(picture.index)
    start = max(run[0] - CONTEXT, picture.index - REACH, first)
    stop = min(run[1] + CONTEXT, picture.index + REACH + 1, first + source.frame_count)
    frames = [of_camera(each, picture.camera_index) for each in reader.frames(start, stop)]
    if report.contents.anonymous:
        frames = _anonymous(report, frames)
    return _pictures(frames, picture, warning(report.contents, picture))


def _encoded(pictures: Sequence[Pixels], comment: str) -> bytes:
    """An H.264 MP4, with its header first."""
    height, width = (side + side % 2 for side in pictures[0].shape[:2])
    file, options = BytesIO(), {"moov_size": str(_HEADER_BYTES)}
    with av.open(file, "w", format="mp4", container_options=options) as container:
        container.metadata["comment"] = comment
        stream = container.add_stream("libx264", RATE, _ENCODING)
        stream.cctx.width, stream.cctx.height = width, height
        stream.cctx.thread_count = 1
        # The matrix that the conversion from RGB uses. Players guess another for large frames.
        stream.cctx.colorspace = 6
        convert = partial(VideoReformatter().reformat, format="yuv420p", threads=1)
        for pixels in pictures:
            rgb = av.VideoFrame.from_ndarray(pixels, format="rgb24")
            container.mux(stream.encode(convert(rgb, width, height)))
        container.mux(stream.encode())
    return file.getvalue()


def _sightings(contents: Contents) -> Iterator[tuple[ReportedPicture, Span]]:
    """Each picture of a finding or suggestion, with the run of frames that it lies in."""
    for finding in contents.findings:
        for picture in finding.pictures:
            runs = (run for run in finding.sightings if run[0] <= picture.frame <= run[1])
            first, last = next(runs, (picture.frame, picture.frame))
            yield picture, (first - 1, last)
    for suggestion in contents.suggestions:
        yield suggestion.picture, (suggestion.first_frame - 1, suggestion.last_frame)


def _anonymous(report: Report, frames: list[Frame]) -> list[Frame]:
    doubts = [doubt(report, frame) for frame in frames]
    if doubts.count(Doubt.LETTERING) > _MOST_LETTERED * len(frames):
        return []
    return [blanked(frame) for frame, why in zip(frames, doubts, strict=True) if not why]


def _pictures(frames: list[Frame], own: ReportedPicture, words: str) -> list[Pixels]:
    """A clip's pictures, stamped with ``words``; none if no frame is readable."""
    pictures = [marked(own, each) if each.index == own.index else each.picture() for each in frames]
    readable = next((each for each in pictures if each is not None), None)
    if readable is None:
        return []
    unreadable = stamped(np.zeros_like(readable), "UNREADABLE")
    return [unreadable if each is None else stamped(each, words) for each in pictures]
