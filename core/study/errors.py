"""Why a study cannot be read, and the limits past which it is refused."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from core.errors import VillusError

MOST_FRAMES = 1_000_000
LONGEST_SIDE = 4096


class SeveralClips(VillusError):
    """A folder holds several videos or folders of stills, not known to be one patient's."""

    def __init__(self, folder: Path, clips: tuple[Path, ...]) -> None:
        folders = sum(clip.is_dir() for clip in clips)
        things = {0: "videos", len(clips): "folders of pictures"}.get(
            folders, "videos and folders of pictures"
        )
        super().__init__(
            f"{folder} holds {len(clips)} {things}. Open one of them, or add --join if they "
            "are all from one patient's study."
        )
        self.clips = clips


class StudyUnavailable(VillusError):
    """A study's file cannot be reached. Unlike damage, this says nothing about its frames."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(
            f"{path} cannot be read: {cause}. Check that its drive is connected and that you may "
            "read it, then try again."
        )


class Foreign(VillusError):
    """A file that holds nothing which Villus can show."""

    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} is not a video, picture or DICOM file that Villus can read, or is too badly "
            "damaged. If it is in a vendor's own format, export video from the vendor's program."
        )


@contextmanager
def reaching(path: Path) -> Iterator[None]:
    """Turns a failure of the drive into ``StudyUnavailable``."""
    try:
        yield
    except OSError as error:
        raise StudyUnavailable(path, (error.strerror or "the drive failed").lower()) from error


def check_count(path: Path, frames: int) -> None:
    if frames > MOST_FRAMES:
        raise VillusError(
            f"{path} has more than {MOST_FRAMES:,} frames, the most that Villus reads. "
            "Export it in shorter parts."
        )


def check_size(path: Path, width: int, height: int) -> None:
    if max(width, height) > LONGEST_SIDE:
        raise VillusError(
            f"{path} has frames of more than {LONGEST_SIDE:,} pixels a side, the most that Villus "
            "reads. Export it at the capsule's own size."
        )
