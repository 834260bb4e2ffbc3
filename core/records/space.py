"""The disk space that analyses take on this computer. They can always be made again."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from core.errors import VillusError
from core.home import studies_folder
from core.methods.choice import chosen
from core.records.index import State, WorklistRow

_ANALYSES = "*/analysis-*"


@dataclass(frozen=True)
class Space:
    """Each file of an analysis, with its size in bytes."""

    needed: dict[Path, int]
    """Those by the chosen model, of studies that are not signed."""
    spare: dict[Path, int]


def analysis_space(rows: Iterable[WorklistRow]) -> Space:
    signed = {row.card.fingerprint for row in rows if row.state is State.SIGNED}
    version = chosen().version
    space = Space({}, {})
    for path in studies_folder().glob(_ANALYSES):
        needed = version in path.name and path.parent.name not in signed
        with suppress(FileNotFoundError):
            (space.needed if needed else space.spare)[path] = path.stat().st_size
    return space


def free_space(space: Space) -> None:
    """Delete the spare analyses. No review, picture or report is touched."""
    try:
        for path in sorted(space.spare):  # the sign that one is complete goes before its store
            path.unlink(missing_ok=True)
    except OSError as error:
        raise VillusError(
            f"Cannot delete {error.filename}: {error.strerror}. Stop what is using it."
        ) from error
