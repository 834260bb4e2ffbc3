"""A study's review on disk, open for one reader."""

import json
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Self

from core.arrays import Pixels
from core.errors import VillusError
from core.pictures import decode_png, encode_png
from core.records.clocks import clock_entries, kept_clock
from core.records.deletion import deletions, follow_deletion, join_unit
from core.records.facts import PARTS, PICTURES, Facts, stated, stated_value
from core.records.folders import JOURNAL
from core.records.index import SHORT_ID
from core.records.journal_files import Writer
from core.records.loading import ANY_LENGTH, Loaded, missing_entries, renumbered, sift
from core.records.presence import Presence, open_studies
from core.records.shelf import Damage
from core.records.striking import erase_struck
from core.review import Action, Edit, Reader, Refused, Review, Signature
from core.review.checks import is_sound
from core.review.deriving import review_of, signed_review, with_entries
from core.review.editing import action_for, signing, undoing
from core.review.journal import Entry, Journal
from core.study import Clock, Frame, Study, study_clock

SYNC_EVERY = 2
"""Seconds that a window should leave between calls of ``Record.sync``."""
LISTING_PATIENCE = 2
"""Seconds that closing waits for the list of the study's files."""


class Record:
    """A study's journal and kept pictures on disk, from ``open_record`` or ``open_by_id``.

    Any thread may use it. Close it when done. ``edit``, ``undo`` and ``sign`` touch only this
    computer's disk. ``sync``, ``close`` and reading a picture or document may wait for the unit's
    folder.
    """

    def __init__(
        self, loaded: Loaded, facts: Facts, reader: Reader, study: Study | None, read_only: bool
    ) -> None:
        self.shelf, self.facts, self.reader, self.read_only = loaded.shelf, facts, reader, read_only
        self.fingerprint = self.shelf.fingerprint
        self.study = study
        """None for a record that was opened by its id."""
        self.review = review_of(loaded.journal, reader)
        """The review as it is on the disk, as far as this reader may see it."""
        self.others: tuple[Reader, ...] = ()
        """Who else had the study open at the last ``sync``."""
        self._found_damaged = loaded.damage
        self._writer = Writer(self.shelf.local / JOURNAL, self.fingerprint)
        self._own: set[str] = set()
        self._editing, self._syncing = threading.RLock(), threading.RLock()
        self._closed = ""
        unit = None if read_only else self.shelf.unit
        self._presence = Presence(unit, self.fingerprint, reader) if unit else None
        self._listing = threading.Thread(None, self._list_parts, "parts", (study,), daemon=True)
        if study and not read_only and not stated_value(loaded.journal, PARTS):
            self._listing.start()

    @property
    def id(self) -> str:
        return self.fingerprint[:SHORT_ID]

    @property
    def frame_limit(self) -> int:
        """The number of frames that entries must lie within."""
        return self.facts.frame_count or ANY_LENGTH

    @property
    def damaged_files(self) -> list[Damage]:
        return [*self._found_damaged, *self.shelf.damage]

    @property
    def damage(self) -> str:
        """What of the record cannot be read, and the way back; empty if all is well."""
        faults = [*map(str, self.damaged_files), missing_entries(self.review)]
        if not any(faults):
            return ""
        return (
            f"{' '.join(filter(None, faults))} Some of the review may be missing. Import a backup "
            f"of it, or go on without what is lost: villus records repair {self.id}"
        )

    def edit(self, edit: Edit, *, on_screen: Review | None = None) -> Action:
        """Apply an edit to the review as it now is. It is on the disk when this returns.

        ``on_screen`` is the review that the reader was looking at. What others entered since then
        is not replaced, and so shows as a conflict. Raises ``NotSaved`` if the disk fails, and any
        other ``VillusError`` if the edit is not allowed.
        """
        with self._editing:
            known = _Known(on_screen.journal, self._own) if on_screen else None
            try:
                action = action_for(self.review, edit(self.review), known)
            except ValueError:
                raise Refused("That value cannot be stored. Check it, and try again.") from None
            return self._enter(action)

    def undo(self, action: Action) -> Action:
        """Take back one of this reader's actions. Undoing the action that is returned redoes it."""
        with self._editing:
            return self._enter(undoing(self.review, action))

    def sign(self, signed: Review, files: Mapping[str, bytes]) -> Signature:
        """Enter the signature of ``Review.signed``, with the files that were made from it."""
        if damage := self.damage:
            raise Refused(f"A damaged review cannot be signed. {damage}")
        self.check_writable()
        digests = {name: self.shelf.keep(data) for name, data in files.items()}
        with self._editing:
            self._enter(signing(self.review, signed, digests))
            return self.review.latest_signatures[-1]

    def signed_file(self, signature: Signature, name: str) -> bytes | None:
        """A file exactly as it was signed; None if none of that name was. See ``DamagedBlob``."""
        digest = dict(signature.files).get(name)
        return None if digest is None else self.shelf.blob(digest)

    def signed_review(self, signature: Signature) -> Review | None:
        """The review as it was signed; None where format 1 kept only the PDF and the HTML."""
        return signed_review(self.review.journal, signature)

    def picture(self, index: int) -> Pixels | None:
        """A whole frame: the kept picture, or else the study's. None if neither can be read."""
        if digest := stated_value(self.review.journal, f"{PICTURES}/{index}"):
            with suppress(VillusError):
                return decode_png(self.shelf.blob(str(digest)))
        if self.study is None:
            return None
        with self.study.reader() as reader:
            return reader.read(index).pixels

    def cameras(self, review: Review) -> int:
        """How many cameras the study has: one for each field that a reader drew, or as found."""
        return len(review.drawn_fields) or self.facts.cameras

    def clock(self, review: Review | None = None) -> Clock:
        """Study time without the study's files, for this review or a signed version of it."""
        return kept_clock(self.shelf, self.facts, self._timed_as(review))

    def keep_clock(self, clock: Clock, review: Review | None = None) -> None:
        """Store each frame's study time, as worked out for ``review`` or else the present one."""
        self.check_writable()
        self.take(clock_entries(self.shelf, self.facts, self._timed_as(review), clock))

    def keep_frames(self, frames: Iterable[Frame]) -> None:
        """Keep the pictures of frames that are decoded already."""
        self.check_writable()
        for frame in frames:
            if frame.pixels is not None:
                digest = self.shelf.keep(encode_png(frame.pixels))
                self.take([stated(f"{PICTURES}/{frame.index}", digest)])

    def keep_pictures(self) -> Iterator[int]:
        """Copy from the study any picture of a finding or landmark that is not kept yet.

        It gives each frame's index when that is done, and may be stopped and run again.
        """
        journal = self.review.journal
        wanted = [
            at for at in self.review.pictures if not stated_value(journal, f"{PICTURES}/{at}")
        ]
        if self.study and wanted:
            with self.study.reader() as reader:
                for index in sorted(wanted):
                    self.keep_frames([reader.read(index)])
                    yield index

    def take(self, entries: Iterable[Entry]) -> int:
        """Store entries that were made elsewhere, and say how many were new."""
        with self._editing:
            known = self.review.journal.entries
            new = {entry.id: entry for entry in entries if entry.id not in known}
            if new:
                self.check_writable()
                self._writer.append([*new.values()])
                self.review = with_entries(self.review, new.values())
            return len(new)

    def in_todays_numbers(self, entries: list[Entry]) -> list[Entry]:
        """The same entries, with those of format 1 renumbered if the study's frames have been."""
        moved = {each.id: each for each in renumbered(entries, self.study)} if self.study else {}
        return [moved.get(entry.id, entry) for entry in entries]

    def sync(self) -> bool:
        """Deliver this reader's work to the unit, and take up what others have entered.

        It says whether ``review`` changed. It raises ``UnitAway`` while the unit's folder cannot
        be reached; edits are then still safe on this computer, and are delivered later.
        """
        with self._syncing:
            if self._closed:
                raise VillusError(self._closed)
            self._deliver()
            if self._presence and (unit := self.shelf.unit):
                with unit.in_plain_words():
                    self._presence.renew()
                    present = open_studies(unit, apart_from=self._presence.path)
                self.others = present.get(self.fingerprint, ())
            known = self.review.journal.entries
            files = {
                path: self.in_todays_numbers([entry for entry in entries if entry.id not in known])
                for path, entries in self.shelf.read().items()
            }
            sound, damage = sift(files, self.frame_limit)
            self._found_damaged = list(dict.fromkeys([*self._found_damaged, *damage]))
            with self._editing:
                before, self.review = self.review, with_entries(self.review, sound)
                return self.review is not before

    def set_aside(self, damage: Iterable[Damage]) -> None:
        """Go on without damaged files. They are kept, in a folder of their own."""
        self.check_writable()
        with self._syncing:
            for each in list(damage):
                self.shelf.set_aside(each, lambda entry: is_sound(entry, self.frame_limit))
                self._found_damaged = [other for other in self._found_damaged if other != each]
            self.sync()

    def erase_struck(self) -> None:
        """Blank on the disk what has been struck out. Closing does it again, for late arrivals."""
        self.check_writable()
        with self._syncing:
            with self._editing:
                self._writer.close()
            erase_struck(self.shelf, self.review)
            self._deliver()

    def close(self) -> None:
        """What cannot be delivered now stays on this computer until the unit's folder is back."""
        if self._listing.is_alive():
            self._listing.join(LISTING_PATIENCE)
        with suppress(VillusError, OSError):
            if self.study and not self.read_only and self.review.landmarks.marked:
                self.keep_clock(study_clock(self.study, self.review.timing))
        with self._syncing:
            with self._editing:
                was_open, self._closed = not self._closed, self._closed or "This study is closed."
                self._writer.close()
            if was_open and not self.read_only:
                self.shelf.remember_files()
                with suppress(VillusError):
                    erase_struck(self.shelf, self.review)
                with suppress(VillusError):
                    self._deliver()
            with suppress(OSError):
                if self._presence:
                    self._presence.leave()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _timed_as(self, review: Review | None) -> Review:
        return replace(self.review, timing=review.timing) if review else self.review

    def _enter(self, action: Action) -> Action:
        if not all(is_sound(entry, self.frame_limit) for entry in action.entries):
            raise Refused("That value cannot be stored. Check it, and try again.")
        try:
            self.take(action.entries)
        except ValueError:
            raise Refused("That text holds a character that cannot be stored. Retype it.") from None
        self._own.update(entry.id for entry in action.entries)
        return action

    def check_writable(self) -> None:
        if self.read_only:
            raise Refused("This study is open for viewing only. Reopen it to make changes.")
        if self._closed:
            raise Refused(self._closed)

    def _deliver(self) -> None:
        if self.read_only or (unit := self.shelf.unit) is None:
            return
        unit.reach()
        notices = deletions(unit).get(self.fingerprint, [])
        if follow_deletion(self.fingerprint, notices):
            self._closed = "This study’s records have been deleted on another computer."
            self._writer.close()
            raise VillusError(self._closed)
        join_unit(self.fingerprint, notices)
        self.shelf.deliver()

    def _list_parts(self, study: Study) -> None:
        """Note each file's digest, by which the review is found after files have been added.

        That reads every still of a folder, so nobody waits for it. If it fails, or the record is
        closed first, it is done at the next opening.
        """
        with suppress(VillusError):
            parts = [(part.digest, part.frame_count) for part in study.parts]
            with self._editing:
                self.check_writable()
                self.take([stated(PARTS, self.shelf.keep(json.dumps(parts).encode()))])


class _Known:
    """The ids of the entries that a reader had on screen, or has made since."""

    def __init__(self, on_screen: Journal, own: set[str]) -> None:
        self._on_screen, self._own = on_screen, own

    def __contains__(self, id: object) -> bool:
        return id in self._on_screen.entries or id in self._own
