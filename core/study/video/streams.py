"""Chooses the stream that is the study, or the two that are a capsule's two cameras."""

from math import prod

from core.study.errors import Foreign
from core.study.file_clip import FileClip
from core.study.video.cameras import TwoCameras
from core.study.video.clip import SYNTHETIC, Video
from core.study.video.file import VideoFile, moving_streams
from core.study.video.track import VideoTrack

_MOST_STREAMS = 8
"""Each may cost a reading of the whole file, and no export has so many."""
_LEAST_FRAMES = 0.2
"""Of the longest stream's. Fewer are thumbnails or chapter pictures."""
_LEAST_PIXELS = 0.5
"""Of the largest stream's. Fewer are a preview."""


def open_video(file: VideoFile) -> FileClip:
    with file.container() as container:
        synthetic = SYNTHETIC in container.metadata.values()
        numbers = moving_streams(container)[:_MOST_STREAMS]
        tracks = [VideoTrack.read(file, container.streams.video[number]) for number in numbers]
    file.stored.check()
    videos = [Video(track, tracks[0]) for track in _cameras(tracks)]
    if not videos:
        raise Foreign(file.stored.path)
    clip = videos[0] if len(videos) == 1 else TwoCameras(*videos[:2])
    clip.synthetic = synthetic
    return clip


def _cameras(tracks: list[VideoTrack]) -> list[VideoTrack]:
    longest = max((track.table.frame_count for track in tracks), default=0)
    # One picture beside several is a thumbnail, however few they are.
    least = max(_LEAST_FRAMES * longest, 2 if longest > 1 else 1)
    long = [track for track in tracks if track.table.frame_count >= least]
    largest = max((prod(track.geometry.size) for track in long), default=0)
    return [track for track in long if prod(track.geometry.size) >= _LEAST_PIXELS * largest]
