"""What has become of frames, in a reader's words."""

from core.analysis import Status
from core.arrays import Array
from core.review import Viewed

UNASSESSED = {
    Status.PENDING: "Not analysed yet",
    Status.NOT_ASSESSABLE: "Not assessable",
    Status.OUTSIDE: "Outside the body",
    Status.UNREADABLE: "Unreadable",
}


def coverage(viewed: Array) -> str:
    """The shares seen and skimmed, rounded down so that 100% means every frame."""
    seen, skimmed = (
        100 * int((viewed == how).sum()) // len(viewed) for how in (Viewed.SEEN, Viewed.SKIMMED)
    )
    return f"{seen}% seen" + (f", {skimmed}% skimmed" if skimmed else "")
