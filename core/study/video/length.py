"""How far a video falls short of the length in its header."""

import struct
import uuid

from av.video.stream import VideoStream

from core.study.errors import reaching
from core.study.video.file import VideoFile
from core.study.video.packets import NO_STAMP, PacketTable, container_of

_ASF_FILE_PROPERTIES = uuid.UUID("8CABDCA1-A947-11CF-8EE4-00C00C205365").bytes_le
_MATROSKA_SEGMENT = b"\x18\x53\x80\x67"


def promised_frames(video: VideoFile, stream: VideoStream, table: PacketTable) -> int:
    """How many frames the header says that there are. MPG has no header, and promises none."""
    if table.kind == "mov":
        return table.frame_count + len(stream.index_entries) - len(table.rows)
    with reaching(video.stored.path), video.open() as file:
        head = file.read(1 << 16)
        size = file.seek(0, 2)
    stamps = table.rows["stamp"][table.rows["stamp"] != NO_STAMP]
    tick = float(stream.time_base or 0)
    if not len(stamps) or not tick:
        return 0
    # By time, since AVI's count takes in empty chunks, and the others have no count.
    # A whole file may still end early, where a recorder has left out repeats of the last picture.
    if table.kind == "avi" and not _is_whole_avi(head, size):
        end = float(stream.frames)
    elif table.kind == "matroska" and not _is_whole_matroska(head, size):
        end = (container_of(stream).duration or 0) / 1e6 / tick
    elif table.kind == "asf":
        end = _asf_seconds(head, size) / tick
    else:
        return 0
    first, last = int(stamps.min()), int(stamps.max())
    step = max(1.0, (last - first) / max(1, len(stamps) - 1))
    return table.frame_count + round((end - last) / step) - 1


def _is_whole_avi(head: bytes, size: int) -> bool:
    """Whether an AVI file is as long as its header says.

    That states only the first gigabyte's length, so the answer for a longer file is no.
    """
    return int.from_bytes(head[4:8], "little") + 8 == size


def _is_whole_matroska(head: bytes, size: int) -> bool:
    at = head.find(_MATROSKA_SEGMENT) + len(_MATROSKA_SEGMENT)
    # The length's leading zeros say how many bytes it takes, and the first one bit ends them.
    width = 9 - int.from_bytes(head[at : at + 1]).bit_length()
    length = int.from_bytes(head[at : at + width]) & ((1 << 7 * width) - 1)
    return at + width + length <= size


def _asf_seconds(head: bytes, size: int) -> float:
    """The length of a WMV file that is smaller than it should be, which FFmpeg keeps to itself."""
    start = head.find(_ASF_FILE_PROPERTIES)
    if not 0 <= start <= len(head) - 88:
        return 0
    whole, _, _, playing, _, preroll = struct.unpack_from("<6Q", head, start + 40)
    return playing / 1e7 - preroll / 1e3 if size < whole else 0
