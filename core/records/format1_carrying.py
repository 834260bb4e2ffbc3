"""Carrying a review of format 1 over to a study that is made of other files today."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from core.records.facts import CARRIED_TO
from core.review import Amendment, Reader
from core.review.deriving import review_of
from core.review.journal import Entry, Journal
from core.review.subjects import JUDGEMENTS, plain_value, root_of
from core.study import Study
from core.words import counted

_WITH_FRAMES = (*JUDGEMENTS, "landmarks", "timing", "coverage", "signatures")


def is_as_released(entries: Collection[Entry]) -> bool:
    """Whether the entries came from format 1, with none about frames added since."""
    since = (entry for entry in entries if not entry.released)
    migrated = any(entry.released for entry in entries)
    return migrated and not any(root_of(entry.subject) in _WITH_FRAMES for entry in since)


def carried(entries: Collection[Entry], study: Study) -> list[Entry]:
    """A format 1 review's entries for today's study, still to be renumbered.

    Empty if someone has read on since. If the study has gained frames, a signed review is put under
    amendment, because its signature does not cover them.
    """
    if study.released is None or not is_as_released(entries):
        return []
    old = study.released.indices
    if not (known := len(np.unique(old[old >= 0]))):
        return []
    kept = [replace(each, released=True) for each in entries if each.subject != CARRIED_TO]
    latest = review_of(Journal().adding(kept), Reader("")).latest_signatures
    if latest and (added := study.frame_count - known):
        reason = f"The study has {counted(added, 'frame')} that Villus 0.1.0 did not show"
        amendment = Amendment(reason, tuple(each.id for each in latest), "added")
        subject = f"amendments/{amendment.id}"
        entry = Entry("", subject, plain_value(subject, amendment), time=latest[-1].time)
        kept.append(entry.with_derived_id())
    return kept
