"""Deleting a study's records, on this computer and on every other that shares the unit's folder."""

import secrets
import shutil
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from core.errors import VillusError
from core.home import study_folder
from core.records.folders import JOURNAL, Unit, current_unit, files_in, saving_in, write_whole
from core.records.index import forget
from core.records.journal_files import is_being_written
from core.records.presence import open_studies

IN_UNIT = "in-unit"
"""A file in this computer's folder of a study whose review is in the unit's folder. It lists the
deletions that had happened by then, so that a later one is noticed."""
_NOTICES = "deleted"


def delete_records(fingerprint: str) -> None:
    """Delete a study's review, signed reports and analyses. The study itself is not touched."""
    folders = [study_folder(fingerprint)]
    if unit := current_unit():
        unit.reach()
        folders.append(unit.study(fingerprint))
    if not any(folder.is_dir() for folder in folders):
        raise VillusError("There are no records of this study, so there is nothing to delete.")
    if any(is_being_written(Path(each.path)) for each in files_in(folders[0] / JOURNAL).values()):
        raise VillusError("This study is open in another window. Close it there, then try again.")
    if unit and folders[-1].is_dir():
        with unit.in_plain_words():
            if readers := open_studies(unit).get(fingerprint):
                raise VillusError(f"{readers[0].caption} has this study open. Try again later.")
            unit.write(unit.folder / _NOTICES / f"{fingerprint}-{secrets.token_hex(4)}", b"")
    for folder in folders:
        _remove(folder)
    forget(fingerprint)


def deletions(unit: Unit) -> dict[str, list[str]]:
    """The notices of deletion in the unit's folder, by fingerprint. They hold nothing else."""
    notices = defaultdict(list)
    with unit.in_plain_words():
        for name in files_in(unit.folder / _NOTICES):
            notices[name.partition("-")[0]].append(name)
    return notices


def follow_deletion(fingerprint: str, notices: Collection[str]) -> bool:
    """Delete this computer's part of a study, if another computer has deleted the study since."""
    folder = study_folder(fingerprint)
    if not notices or not (folder / IN_UNIT).exists():
        return False
    if set(notices) <= set((folder / IN_UNIT).read_text().split()):
        return False
    _remove(folder)
    forget(fingerprint)
    return True


def join_unit(fingerprint: str, notices: Collection[str]) -> None:
    """Note that from now on the study's review is in the unit's folder."""
    with saving_in(study_folder(fingerprint)) as folder:
        if not (folder / IN_UNIT).exists():
            write_whole(folder / IN_UNIT, "\n".join(notices).encode())


def _remove(folder: Path) -> None:
    try:
        if folder.is_dir():
            shutil.rmtree(folder)
    except OSError as error:
        raise VillusError(
            f"Cannot delete {error.filename}: {error.strerror}. Stop what is using it."
        ) from error
