"""Opening a record: by the study's content, or by its id where the study's files are gone."""

import re
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from core.errors import VillusError
from core.home import studies_folder, study_folder
from core.records.deletion import deletions, follow_deletion
from core.records.facts import (
    CARRIED_TO,
    Facts,
    blobs_named_by,
    facts_in,
    first_entries,
    said_by,
    stated,
)
from core.records.folders import current_unit, files_in, saving_in
from core.records.format1_carrying import carried
from core.records.index import SHORT_ID, read_local_card, write_local_card
from core.records.loading import Loaded, load
from core.records.record import Record
from core.records.shelf import DamagedBlob, Shelf
from core.review import Reader, Review
from core.review.journal import adapter
from core.study import Study, open_study

_ID = re.compile(f"[0-9a-f]{{{SHORT_ID},64}}")


def open_record(study: Study, reader: Reader | None = None, *, read_only: bool = False) -> Record:
    """Open a study's record for a reader, and put the study on the worklist.

    Any number of windows and computers may edit it at once.
    """
    loaded = _load(study.fingerprint, study)
    if not loaded.journal.entries and _carry_over(study, loaded.shelf):
        loaded = _load(study.fingerprint, study)
    first = first_entries(study, loaded.journal)
    if first and not read_only:
        loaded.shelf.write_file(first)
    journal = loaded.journal.adding(first)
    facts = facts_in(journal) or Facts.of(study)
    facts = replace(facts, frame_count=study.frame_count)
    _note_place(study, facts, unread=not loaded.journal.entries)
    return Record(replace(loaded, journal=journal), facts, _named(reader), study, read_only)


def open_by_id(id: str, reader: Reader | None = None, *, read_only: bool = True) -> Record:
    """Open a record without the study's files. The id is a fingerprint, or the start of one."""
    if (fingerprint := find_record(id)) is None:
        raise VillusError(f"No record has the id {id}. `villus records list` gives the ids.")
    loaded = _load(fingerprint, None)
    return Record(loaded, known_facts(loaded), _named(reader), None, read_only)


def open_saved(fingerprint: str) -> Record:
    """Open the record that a saved review is of, to take it in. It need not exist here yet."""
    if not _ID.fullmatch(fingerprint):
        raise VillusError("That saved review names no study. Use another copy.")
    with saving_in(study_folder(fingerprint)):
        return open_by_id(fingerprint, read_only=False)


def find_record(id: str | Path) -> str | None:
    """The fingerprint of the record that an id names; None if it is no id, or names none."""
    if not _ID.fullmatch(id := str(id).strip().lower()):
        return None
    unit = current_unit()
    if study_folder(id).is_dir() or (unit and unit.study(id).is_dir()):
        return id
    names = set(files_in(studies_folder()))
    if unit:
        unit.reach()
        with unit.in_plain_words():
            names.update(files_in(unit.studies))
    matching = [name for name in names if name.startswith(id)]
    if len(matching) > 1:
        raise VillusError(f"The id {id} fits {len(matching)} studies. Give the study's path.")
    return matching[0] if matching else None


def open_listed(fingerprint: str, path: Path | None = None) -> Study:
    """Open the study that a record is of: where it was last opened, or at ``path``.

    Another study that now has that path is refused.
    """
    card = read_local_card(fingerprint)
    if path is None and not card.get("path"):
        raise VillusError("This computer has not opened that study yet. Open its file or folder.")
    path = path or Path(str(card["path"]))
    study = open_study(path, join=known_facts(_load(fingerprint, None)).join)
    if fingerprint not in (study.fingerprint, study.released and study.released.fingerprint):
        raise VillusError(
            f"{path} now holds another study than the one listed. Find the listed study’s file, "
            "and open that."
        )
    return study


def known_facts(loaded: Loaded) -> Facts:
    """The study's name and size, from its journal or, if unread, from this computer's card."""
    if facts := facts_in(loaded.journal):
        return facts
    try:
        noted: Facts = adapter(Facts).validate_python(read_local_card(loaded.shelf.fingerprint))
    except ValueError:
        return Facts("", 0)
    return noted


def _load(fingerprint: str, study: Study | None) -> Loaded:
    if unit := current_unit():
        unit.reach()
        follow_deletion(fingerprint, deletions(unit).get(fingerprint, []))
    return load(Shelf(fingerprint, unit), study)


def _carry_over(study: Study, shelf: Shelf) -> bool:
    """Copy in the review that format 1 kept under another fingerprint, if there is one."""
    was = study.released
    if was is None or was.fingerprint == study.fingerprint:
        return False
    earlier = _load(was.fingerprint, None)
    if not (entries := carried(earlier.journal.entries.values(), study)):
        return False
    for digest in blobs_named_by(entries):
        with suppress(DamagedBlob):
            shelf.keep(earlier.shelf.blob(digest))
    shelf.write_file(entries)
    earlier.shelf.write_file([stated(CARRIED_TO, study.fingerprint)])
    return True


def _named(reader: Reader | None) -> Reader:
    if reader and not reader.name:
        raise VillusError("A read needs the reader’s name. Type it.")
    return reader or Reader.logged_in()


def _note_place(study: Study, facts: Facts, *, unread: bool) -> None:
    """Keep where the study is, and what the worklist needs while it has no journal."""
    said = said_by(study) if unread else Review()
    card = asdict(facts) | {"path": str(study.path.absolute()), "patient": asdict(said.patient)}
    write_local_card(study.fingerprint, card | {"study_date": said.details.study_date})
