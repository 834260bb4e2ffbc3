"""Moving the reviews that are on this computer into the unit's folder."""

from collections.abc import Iterator

from core.errors import VillusError
from core.home import studies_folder, study_folder
from core.records import format1
from core.records.deletion import IN_UNIT
from core.records.folders import JOURNAL, UnitAway, current_unit, files_in
from core.records.opening import open_by_id


def reviews_to_move() -> list[str]:
    """The fingerprints of the studies whose reviews are only on this computer."""
    return sorted(
        name
        for name in files_in(studies_folder())
        if IN_UNIT not in (files := files_in(study_folder(name)))
        and (JOURNAL in files or format1.FILE in files)
    )


def move_into_unit() -> Iterator[str | VillusError]:
    """Move each review, and give its fingerprint, or else the reason why it stays.

    One that the unit has already is merged with it. It may be stopped and run again.
    """
    if current_unit() is None:
        raise VillusError("No unit’s folder is chosen. Choose one in Settings, or set VILLUS_UNIT.")
    for fingerprint in reviews_to_move():
        try:
            with open_by_id(fingerprint) as record:
                if record.damage:
                    raise VillusError(record.damage)
            with open_by_id(fingerprint, read_only=False) as record:
                record.sync()
        except UnitAway:
            raise
        except VillusError as error:
            yield error
        else:
            yield fingerprint
