"""A short video around each finding."""

from pathlib import Path

import av
import numpy as np

from core.report.case import Case
from core.report.contents import Contents, Picture
from core.report.stills import marked, stamped, warning

RATE = 5
"""Frames a second, slow enough to follow each."""
CONTEXT = 10
"""Frames before and after a finding."""
REACH = 40
"""However long a finding is, its clip goes no further than this from its picture."""


def clip_frames(case: Case, picture: Picture) -> range:
    """The frames around a picture, within the stretch of recording that it lies in."""
    index = picture.index
    spans = [(each.start, each.stop) for each in case.review.findings if each.picture == index]
    spans += [(event.start, event.stop) for event in case.verdicts if event.best == index]
    start, stop = spans[0] if spans else (index, index + 1)
    source, first = case.study.locate(index)
    return range(
        max(start - CONTEXT, index - REACH, first),
        min(stop + CONTEXT, index + REACH + 1, first + source.frame_count),
    )


def write_clip(path: Path, case: Case, contents: Contents, picture: Picture, comment: str) -> None:
    """Write an H.264 MP4. A frame that is unreadable says so; one that is withheld is left out."""
    frames = clip_frames(case, picture)
    header_first = {"movflags": "faststart"}
    with (
        case.study.reader() as reader,
        av.open(f"file:{path}", "w", format="mp4", container_options=header_first) as container,
    ):
        container.metadata["comment"] = comment
        own = case.picture(picture.index)
        height, width = (256, 256) if own is None else own.shape[:2]
        stream = container.add_stream("libx264", RATE, {"crf": "18", "preset": "veryfast"})
        stream.cctx.width, stream.cctx.height = width + width % 2, height + height % 2
        # The matrix that the conversion from RGB uses. Players guess another for large frames.
        stream.cctx.colorspace = 6
        for frame in reader.frames(frames.start, frames.stop):
            if not case.may_show(frame.index):
                continue
            pixels, words = case.shown(frame), warning(contents, picture)
            if pixels is None:
                pixels, words = np.zeros((height, width, 3), np.uint8), "UNREADABLE"
            elif frame.index == picture.index:
                pixels = marked(picture, pixels)
            rgb = av.VideoFrame.from_ndarray(stamped(pixels, words), format="rgb24")
            container.mux(
                stream.encode(rgb.reformat(stream.cctx.width, stream.cctx.height, "yuv420p"))
            )
        container.mux(stream.encode())
