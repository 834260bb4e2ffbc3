"""Opens a video with FFmpeg, set to report damage and to touch no other file."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import BinaryIO

import av
from av.video.stream import VideoStream

from core.study.errors import LONGEST_SIDE, Foreign, reaching
from core.study.stored import StoredFile

_SIZE_GUARD = {"max_pixels": str((LONGEST_SIDE + 64) ** 2)}
"""Decoders refuse a larger picture before they make room for it. They round sizes up."""
_FORMATS = "avi,mov,matroska,mpeg,mpegts,asf,mpegvideo,h264,hevc"
"""Playlists and the like are left out: they would have FFmpeg open other files and addresses."""


@dataclass(frozen=True)
class VideoFile:
    stored: StoredFile
    unwrap: Callable[[], BinaryIO] | None = None
    """Opens the stream, where it lies inside a file of another kind."""

    @contextmanager
    def opened(self) -> Iterator[VideoStream]:
        path = self.stored.path
        self.stored.check()
        with reaching(path), ExitStack() as stack:
            file = stack.enter_context(self.unwrap()) if self.unwrap else f"file:{path}"
            try:
                container = av.open(
                    file,
                    "r",
                    options=_SIZE_GUARD,
                    container_options={"format_whitelist": _FORMATS},
                )
            except (av.FFmpegError, ValueError) as error:
                self.stored.check()
                raise Foreign(path) from error
            stack.enter_context(container)
            cover = av.stream.Disposition.attached_pic
            streams = (s for s in container.streams.video if not s.disposition & cover)
            stream = next((s for s in streams if s.codec_context), None)
            if stream is None:
                raise Foreign(path)
            # Unless told to explode, decoders paint over damage and say nothing. H.264's flags what
            # it painted over, and would explode at a sound open group that is reached by a seek.
            strictness = "crccheck" if stream.codec_context.name == "h264" else "crccheck+explode"
            stream.codec_context.options = {"err_detect": strictness, **_SIZE_GUARD}
            # Threads would report an error some packets late. Callers run one reader a core.
            stream.codec_context.thread_count = 1
            yield stream
