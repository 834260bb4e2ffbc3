"""Carrying a review over to a folder to which stills or clips have been added."""

import json
from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate

from core.errors import VillusError
from core.records.facts import CLOCK, PARTS, PICTURES, STUDY, stated_value
from core.records.index import StudyCard
from core.records.opening import open_by_id
from core.records.record import Record
from core.records.renumbering import Renumbering
from core.records.worklist import worklist
from core.review import Patient
from core.review.journal import Entry
from core.review.subjects import NOT_REACHED, root_of
from core.study import Study

_Parts = Sequence[tuple[str, int]]
_LEFT_BEHIND = (STUDY, PARTS, PICTURES, CLOCK, "signatures", "amendments")


def earlier_review(study: Study) -> StudyCard | None:
    """The latest review of a study whose files are all in this one, while this one is unread.

    It may have to read every still of a folder.
    """
    if not study.path.is_dir():
        return None
    cards = {row.card.fingerprint: row.card for row in worklist()}
    own = cards.pop(study.fingerprint, None)
    if own and own.read:
        return None
    for card in cards.values():
        worth_it = card.read or card.patient not in (Patient(), own and own.patient)
        if worth_it and card.is_stills == study.is_stills and card.frame_count <= study.frame_count:
            with suppress(VillusError), open_by_id(card.fingerprint) as earlier:
                if (old := _parts_in(earlier)) and Counter(old) <= Counter(_parts_of(study)):
                    return card
    return None


def adopt_review(record: Record, earlier: StudyCard) -> None:
    """Begin this study's review with an earlier one, which itself stays as it is.

    The frames that were added are unseen and undecided, and the review is unsigned.
    """
    if record.study is None:
        raise VillusError("Carrying a review over needs the study’s files. Open the study first.")
    with open_by_id(earlier.fingerprint) as old:
        renumbering = Renumbering(_new_indices(_parts_in(old), _parts_of(record.study)))
        entries = old.review.journal.entries.values()
    moved = (renumbering.entry(e) for e in entries if root_of(e.subject) not in _LEFT_BEHIND)
    record.take(_carried(entry) for entry in moved if entry)
    list(record.keep_pictures())


def _carried(entry: Entry) -> Entry:
    # The added frames may reach the caecum, so that is asked again.
    asked_again = (entry.subject, entry.value) == ("landmarks/caecal", NOT_REACHED)
    return replace(entry, value=None if asked_again else entry.value, released=False)


def _parts_in(record: Record) -> _Parts:
    digest = stated_value(record.review.journal, PARTS)
    listed = json.loads(record.shelf.blob(digest)) if digest else []
    return [(digest, frames) for digest, frames in listed]


def _parts_of(study: Study) -> _Parts:
    return [(part.digest, part.frame_count) for part in study.parts]


def _new_indices(old: _Parts, new: _Parts) -> list[int]:
    """For each frame of the old study, its index in the new. Identical files pair off in order."""
    starts: dict[tuple[str, int], deque[int]] = defaultdict(deque)
    for part, start in zip(new, accumulate((frames for _, frames in new), initial=0), strict=False):
        starts[part].append(start)
    firsts = [(starts[part].popleft(), part[1]) for part in old]
    return [index for first, frames in firsts for index in range(first, first + frames)]
