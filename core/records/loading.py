"""Reads all that is stored of one study into a journal, and notes what is damaged."""

from collections.abc import Iterable
from dataclasses import dataclass

from core.errors import VillusError
from core.records.deletion import IN_UNIT
from core.records.facts import facts_in
from core.records.folders import JOURNAL
from core.records.shelf import Damage, Shelf
from core.review import Review
from core.review.checks import is_sound
from core.review.journal import Entry, Journal


@dataclass(frozen=True)
class Loaded:
    shelf: Shelf
    journal: Journal
    damage: list[Damage]
    """Besides that of the journal's files, which the shelf knows."""


def load(shelf: Shelf, frame_count: int | None = None) -> Loaded:
    """Without the study's own count of frames, the one that the journal states is used."""
    if shelf.unit is None and (shelf.local / IN_UNIT).exists():
        raise VillusError(
            "This study’s review is in a unit’s folder, and none is chosen now. Choose it again, "
            "or delete this computer’s records of the study to begin afresh."
        )
    entries = shelf.read()
    journal = Journal().adding(entries)
    facts = facts_in(journal)
    sound, damage = sift(entries, frame_count or (facts.frame_count if facts else 2**31), shelf)
    return Loaded(shelf, Journal().adding(sound) if damage else journal, damage)


def sift(
    entries: Iterable[Entry], frame_count: int, shelf: Shelf
) -> tuple[list[Entry], list[Damage]]:
    """The entries whose values can be believed, and a note if there are others."""
    entries = list(entries)
    sound = [entry for entry in entries if is_sound(entry, frame_count)]
    fault = Damage(shelf.folders[-1] / JOURNAL, "it holds entries that make no sense")
    return sound, [fault] if len(sound) < len(entries) else []


def missing_entries(review: Review) -> str:
    """Says so if a signature covers entries that no file holds, as after a partial copy."""
    entries = review.journal.entries
    for signature in review.latest_signatures:
        if not review.open_amendments and not all(id in entries for id in signature.covers):
            return f"Entries that were signed in version {signature.version} are missing."
    return ""
