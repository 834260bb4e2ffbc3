"""Reads all that is stored of one study into a journal, and notes what is damaged."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from core.errors import VillusError
from core.records.deletion import IN_UNIT
from core.records.facts import PARTS, STUDY, facts_in
from core.records.migration import migrate
from core.records.renumbering import Renumbering
from core.records.shelf import Damage, Shelf
from core.review import Review
from core.review.checks import is_sound
from core.review.journal import Entry, Journal
from core.study import Study

ANY_LENGTH = 2**31
"""In place of the number of frames, where that is not known."""


@dataclass(frozen=True)
class Loaded:
    shelf: Shelf
    journal: Journal
    damage: list[Damage]
    """Besides that which the shelf finds in reading its files."""


def load(shelf: Shelf, study: Study | None = None, *, store: bool = True) -> Loaded:
    """Read a study's journal, and find what is damaged in it.

    A review of format 1 is migrated first. Without ``store``, that is done only in memory.
    """
    if shelf.unit is None and (shelf.local / IN_UNIT).exists():
        raise VillusError(
            "This study’s review is in a unit’s folder, and none is chosen now. Choose it again, "
            "or delete this computer’s records of the study to begin afresh."
        )
    migrated, damage = migrate(shelf, store=store)
    files = shelf.read()
    if not store:
        files[shelf.local] = migrated
    entries = [entry for each in files.values() for entry in each]
    if study and store and (moved := renumbered(_not_yet_renumbered(entries), study)):
        files[shelf.write_file(moved)] = moved
        entries += moved
    facts = facts_in(Journal().adding(entry for entry in entries if entry.subject == STUDY))
    frame_count = study.frame_count if study else facts.frame_count if facts else ANY_LENGTH
    sound, faults = sift(files, frame_count)
    return Loaded(shelf, Journal().adding(sound), damage + faults)


def sift(files: Mapping[Path, list[Entry]], frame_count: int) -> tuple[list[Entry], list[Damage]]:
    """The entries whose values can be believed, and the files that hold others.

    An entry that has been renumbered gives way to its new form, which has the same id.
    """
    current = {entry.id for each in files.values() for entry in each if not entry.released}
    sound, damage = [], []
    for path, all in files.items():
        entries = [entry for entry in all if not entry.released or entry.id not in current]
        sound += (kept := [entry for entry in entries if is_sound(entry, frame_count)])
        if len(kept) < len(entries):
            damage.append(Damage(path, "it holds entries that do not fit the study"))
    return sound, damage


def renumbered(entries: Iterable[Entry], study: Study) -> list[Entry]:
    """Format 1's entries in today's frame numbers; none if the study is numbered as it was."""
    old = [entry for entry in entries if entry.released]
    if not old or study.released is None:
        return []
    renumbering = Renumbering(study.released.indices.tolist(), study.released.point)
    moved = []
    for entry in old:
        new = None
        if entry.subject not in (STUDY, PARTS):
            with suppress(IndexError, ValueError):
                new = renumbering.entry(entry)
        # What speaks only of pictures that are gone is kept, under a subject that nothing reads.
        moved.append(
            replace(new or replace(entry, subject=f"gone/{entry.subject}"), released=False)
        )
    return moved


def missing_entries(review: Review) -> str:
    """A message if a signature covers entries that no file holds, as after a partial copy."""
    entries = review.journal.entries
    for signature in review.latest_signatures:
        if not review.open_amendments and not all(id in entries for id in signature.covers):
            return f"Entries that were signed in version {signature.version} are missing."
    return ""


def _not_yet_renumbered(entries: list[Entry]) -> list[Entry]:
    done = {entry.id for entry in entries if not entry.released}
    return [entry for entry in entries if entry.id not in done]
