"""Erases a wrong patient's identity from journal files. Nothing else ever changes their bytes."""

import os
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from core.records.facts import STRUCK, stated
from core.records.folders import JOURNAL
from core.records.index import read_local_card, write_local_card
from core.records.journal_files import entries_in, is_being_written, line_of
from core.records.shelf import Shelf
from core.review import Review
from core.review.journal import SHARED, Entry

_BLANKS = {
    "patient/name": "",
    "patient/id": "",
    "patient/birth_date": None,
    "details/accession": "",
    "details/order": None,
}
"""What takes the place of each value. None is longer than a value that it can replace."""


def striking(review: Review) -> list[Entry]:
    """The entry that strikes out every identity but the present one."""
    journal, wrong = review.journal, set[str]()
    for (read, subject), history in journal.histories.items():
        if subject in _BLANKS:
            right = [entry.value for entry in journal.standing((read, subject))]
            wrong |= {entry.id for entry in history if entry.value and entry.value not in right}
    return [stated(STRUCK, sorted(wrong))] if wrong else []


def erase_struck(shelf: Shelf, review: Review) -> None:
    """Blank the struck entries, in every file that no window on this computer is writing.

    Those that a signature covers stay, since a signed version never changes.
    """
    lists = (entry.value for entry in review.journal.standing((SHARED, STRUCK)))
    struck = {str(id) for ids in lists if isinstance(ids, list) for id in ids}
    if not struck:
        return
    struck -= {id for signature in review.signatures for id in signature.covers}
    if "patient" in (card := read_local_card(shelf.fingerprint)):
        write_local_card(shelf.fingerprint, {k: v for k, v in card.items() if k != "patient"})
    with shelf.in_plain_words():
        for file in shelf.journal_files():
            if not is_being_written(shelf.local / JOURNAL / file.name):
                with suppress(FileNotFoundError):
                    _erase_in(shelf, Path(file), struck)


def _erase_in(shelf: Shelf, path: Path, struck: Collection[str]) -> None:
    """Blank the struck entries in one journal file.

    Each line keeps its place and length, so other computers can go on reading and appending.
    """
    offset = 0
    for line in path.read_bytes().split(b"\n")[:-1]:
        text = line.removesuffix(b"\r")
        entries = entries_in(text) or []
        blanked = [_blanked(entry) if entry.id in struck else entry for entry in entries]
        if blanked != entries and len(new := line_of(blanked, len(text))) == len(text) + 1:
            # A power cut could tear the line, so its other entries are first kept elsewhere.
            shelf.write_file(blanked)
            with path.open("r+b") as file:
                file.seek(offset)
                file.write(new[:-1])
                file.flush()
                os.fsync(file.fileno())
        offset += len(line) + 1


def _blanked(entry: Entry) -> Entry:
    return replace(entry, value=_BLANKS.get(entry.subject, entry.value))
