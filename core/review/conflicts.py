"""Where two people, neither having seen the other's work, entered things that cannot both hold."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from itertools import combinations
from typing import Any

from core.review.captions import frame_of, subject_caption, value_caption
from core.review.decisions import decide_findings, remove_findings
from core.review.deriving import differ, entered, standing
from core.review.findings import Finding, Verdict
from core.review.journal import Entry, read_of
from core.review.landmarks import Landmark
from core.review.readers import Reader
from core.review.regrouping import merge_findings
from core.review.review import Review
from core.review.stretches import StretchIndex
from core.review.subjects import CONTENTS, root_of, type_of, with_value

_SIGNER = "details/physician"
"""Signing sets this, so there is nothing to settle beforehand."""


@dataclass(frozen=True)
class Side:
    """What one reader entered."""

    reader: Reader
    time: datetime
    text: str
    index: int | None
    """The frame to look at, if there is one."""
    choose: Callable[[Review], Review] = field(compare=False, repr=False)
    """The edit that settles the conflict this way."""


@dataclass(frozen=True)
class Conflict:
    caption: str
    sides: tuple[Side, ...]


def conflicts(review: Review) -> list[Conflict]:
    """All that must be settled before signing. It looks through the whole journal."""
    if review.signature:
        return []
    return [
        *_on_one_subject(review),
        *_landmarks_out_of_order(review),
        *_on_the_same_frames(review),
    ]


def _on_one_subject(review: Review) -> Iterator[Conflict]:
    own = read_of(review.reader)
    histories = review.journal.histories.items()
    for subject in sorted(name for (read, name), all in histories if read == own and len(all) > 1):
        if root_of(subject) not in CONTENTS or not type_of(subject) or subject == _SIGNER:
            continue
        distinct: list[Entry] = []
        for entry in standing(review, subject):
            if all(differ(entry, other) for other in distinct):
                distinct.append(entry)
        if len(distinct) > 1:
            sides = (_side(review, each, {subject: entered(review, each)}) for each in distinct)
            yield Conflict(subject_caption(subject, entered(review, distinct[0])), tuple(sides))


def _landmarks_out_of_order(review: Review) -> Iterator[Conflict]:
    subjects = (f"landmarks/{landmark}" for landmark in Landmark)
    first = [entries[0] for subject in subjects if (entries := standing(review, subject))]
    for one, other in combinations([each for each in first if isinstance(each.value, int)], 2):
        if one.value >= other.value:
            sides = []
            for kept, cleared in ((one, other), (other, one)):
                side = _side(review, kept, {cleared.subject: None, kept.subject: kept.value})
                text = f"{subject_caption(kept.subject, None)}: {side.text.lower()}"
                sides.append(replace(side, text=text))
            yield Conflict("Landmarks out of order", tuple(sides))


def _on_the_same_frames(review: Review) -> Iterator[Conflict]:
    """The conflicts in which two readers' findings, or a finding and a rejection, share frames.

    One reader's edit never leaves such frames, so they come from work on two computers.
    """
    earlier = StretchIndex[Finding]()
    for finding in review.findings:
        for other in earlier.touching(finding.stretches):
            if other.reader != finding.reader:
                pairs = ((other, finding), (finding, other))
                sides = (_item(pair[0], partial(merge_findings, findings=pair)) for pair in pairs)
                yield Conflict(f"{subject_caption('', other)}, found twice", tuple(sides))
        earlier.add(finding, finding.stretches)
    for decision in review.decisions:
        for finding in earlier.touching(decision.stretches):
            if decision.verdict is Verdict.REJECTED:
                keep = partial(decide_findings, findings=[finding], verdict=Verdict.CONFIRMED)
                remove = partial(remove_findings, findings=[finding])
                both = _item(finding, keep), _item(decision, remove)
                yield Conflict(subject_caption("", finding), both)


def _side(review: Review, entry: Entry, values: dict[str, Any]) -> Side:
    def choose(review: Review) -> Review:
        for subject, value in values.items():
            review = with_value(review, subject, value)
        return replace(review, settled=review.settled.union(values))

    origin, value = review.journal.origin(entry), entered(review, entry)
    text = value_caption(entry.subject, value)
    return Side(origin.reader, origin.time, text, frame_of(entry.subject, value), choose)


def _item(item: Any, choose: Callable[[Review], Review]) -> Side:
    return Side(item.reader, item.time, value_caption("", item), frame_of("", item), choose)
