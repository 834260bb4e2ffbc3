"""Opens a video with FFmpeg, which goes by its content and touches no other file."""

import errno
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from io import FileIO
from pathlib import Path
from typing import BinaryIO

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from core.study.errors import LONGEST_SIDE, Foreign, reaching
from core.study.stored import StoredFile

SIZE_GUARD = {"max_pixels": str((LONGEST_SIDE + 64) ** 2)}
"""Decoders refuse a larger picture before they make room for it. They round sizes up."""
_CONTAINERS = (
    "asf,avi,dv,flic,flv,gxf,ivf,matroska,mov,mpeg,mpegts,mpjpeg,mxf,nsv,nut,ogg,rm,smjpeg,swf,"
    "vc1test,wtv,yuv4mpegpipe"
)
_BARE_STREAMS = "av1,dirac,dnxhd,h261,h263,h264,hevc,jpeg_pipe,m4v,mjpeg,mpegvideo,obu,vc1,vvc"
_FORMATS = f"{_CONTAINERS},{_BARE_STREAMS}"
"""Playlists and the like are left out: they would have FFmpeg open other files and addresses."""


@dataclass(frozen=True)
class VideoFile:
    stored: StoredFile
    unwrap: Callable[[], BinaryIO] | None = None
    """Opens the video, where it lies inside a file of another kind."""

    def open(self) -> BinaryIO:
        return self.unwrap() if self.unwrap else _Nameless(self.stored.path)

    @contextmanager
    def container(self) -> Iterator[InputContainer]:
        self.stored.check()
        with reaching(self.stored.path), ExitStack() as stack:
            file = stack.enter_context(self.open())
            try:
                container = _demuxer(file)
            except (av.FFmpegError, ValueError) as error:
                self.stored.check()
                raise Foreign(self.stored.path) from error
            yield stack.enter_context(container)

    @contextmanager
    def stream(self, number: int) -> Iterator[VideoStream]:
        """One of its video streams, at its first packet."""
        with self.container() as container:
            if number >= len(container.streams.video):  # The drive failed while it was opened.
                self.stored.check()
                raise Foreign(self.stored.path)
            yield container.streams.video[number]


def is_video(path: Path) -> bool:
    """Whether FFmpeg finds moving pictures of a known size in a file. A song's cover is none."""
    with _Nameless(path) as file:
        try:
            with _demuxer(file) as container:
                videos = container.streams.video
                return any(videos[number].cctx.width for number in moving_streams(container))
        except av.FFmpegError, OSError, ValueError:
            return False


def moving_streams(container: InputContainer) -> list[int]:
    """The numbers of the video streams that can be decoded, covers aside."""
    cover = av.stream.Disposition.attached_pic
    streams = enumerate(container.streams.video)
    return [number for number, s in streams if s.cctx and not s.disposition & cover]


def _demuxer(file: BinaryIO) -> InputContainer:
    return av.open(file, "r", options=SIZE_GUARD, container_options={"format_whitelist": _FORMATS})


class _Nameless(FileIO):
    """A file that hides its name, or FFmpeg would let the suffix outweigh the content."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.name = ""

    def seek(self, offset: int, whence: int = 0, /) -> int:
        """Seek, giving an error code for an impossible place, which a damaged file may name.

        FFmpeg carries on after a code, but not after an exception.
        """
        try:
            return super().seek(offset, whence)
        except OSError as error:
            if error.errno != errno.EINVAL:
                raise
            return -errno.EINVAL
