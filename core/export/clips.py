"""A short video around each picture of a finding."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from core.arrays import Pixels
from core.errors import VillusError
from core.report.anonymity import Doubt, blanked, doubt
from core.report.case import of_camera
from core.report.contents import Contents, ReportedPicture
from core.report.report import Report
from core.report.stills import marked, stamped, warning
from core.spans import Span
from core.study import Frame, Study

RATE = 5
"""Frames a second, slow enough to follow each."""
CONTEXT = 10
"""Frames before and after a sighting."""
REACH = 40
"""However long a sighting is, its clip goes no further than this from its picture."""
_ENCODING = {"crf": "18", "preset": "ultrafast"}
"""Four times as quick as “veryfast” for files 70% larger, and as faithful to the eye (51 dB)."""
_MOST_LETTERED = 0.2
"""Where more of a clip's frames show lettering, the others may hold some that was missed."""


def study_for_clips(report: Report) -> Study:
    if report.study is None:
        raise VillusError("Clips are cut from the study's file, which is not there. Name the file.")
    return report.study


def clips(report: Report) -> Iterator[tuple[ReportedPicture, list[Pixels]]]:
    """Each clip's pictures. An unreadable frame says so, and a doubtful one is left out."""
    study = study_for_clips(report)
    sightings = (each for each in _sightings(report.contents) if not each[0].withheld)
    with study.reader() as reader, ThreadPoolExecutor(1) as decoding:

        def cut(sighting: tuple[ReportedPicture, Span]) -> tuple[ReportedPicture, list[Pixels]]:
            picture, (start, stop) = sighting
            source, first = study.locate(picture.index)
            start = max(start - CONTEXT, picture.index - REACH, first)
            stop = min(stop + CONTEXT, picture.index + REACH + 1, first + source.frame_count)
            frames = [of_camera(each, picture.camera_index) for each in reader.frames(start, stop)]
            if report.contents.anonymous:
                frames = _anonymous(report, frames)
            return picture, _pictures(frames, picture, warning(report.contents, picture))

        # The next clip is decoded while the caller encodes this one.
        yield from (clip for clip in decoding.map(cut, sightings, buffersize=1) if clip[1])


def save_clip(pictures: Sequence[Pixels], path: Path, *, comment: str) -> None:
    """Write an H.264 MP4, with its header first."""
    height, width = (side + side % 2 for side in pictures[0].shape[:2])
    options = {"movflags": "faststart"}
    with av.open(f"file:{path}", "w", format="mp4", container_options=options) as container:
        container.metadata["comment"] = comment
        stream = container.add_stream("libx264", RATE, _ENCODING)
        stream.cctx.width, stream.cctx.height = width, height
        # The matrix that the conversion from RGB uses. Players guess another for large frames.
        stream.cctx.colorspace = 6
        convert = partial(VideoReformatter().reformat, format="yuv420p", threads=1)
        for pixels in pictures:
            rgb = av.VideoFrame.from_ndarray(pixels, format="rgb24")
            container.mux(stream.encode(convert(rgb, width, height)))
        container.mux(stream.encode())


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
    """Nothing, if no frame is readable."""
    pictures = [marked(own, each) if each.index == own.index else each.picture() for each in frames]
    readable = next((each for each in pictures if each is not None), None)
    if readable is None:
        return []
    unreadable = stamped(np.zeros_like(readable), "UNREADABLE")
    return [unreadable if each is None else stamped(each, words) for each in pictures]
