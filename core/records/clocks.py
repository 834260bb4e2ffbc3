"""Keeps each frame's study time, so that transit times are known with the study's files away."""

import zlib
from contextlib import suppress
from dataclasses import asdict
from typing import Any

import numpy as np

from core.records.facts import CLOCK, Facts, stated
from core.records.shelf import DamagedBlob, Shelf
from core.review import Review
from core.review.journal import SHARED, Entry, adapter
from core.study import Clock, Timing
from core.study.time import clock_without_files


def kept_clock(shelf: Shelf, facts: Facts, review: Review) -> Clock:
    """The fullest clock that was stored for the review's timing.

    If none was, it is worked out from that timing alone.
    """
    for said in _kept_for(review):
        with suppress(DamagedBlob, KeyError, TypeError, ValueError, zlib.error):
            size = 8 * facts.frame_count
            data = zlib.decompressobj().decompress(shelf.blob(said["seconds"]), size)
            seconds = np.frombuffer(data, "<f8").reshape(facts.frame_count)
            return Clock(seconds, said["source"], said["approximate"], frozenset(said["exact"]))
    return _from_timing(facts, review.timing)


def clock_entries(shelf: Shelf, facts: Facts, review: Review, clock: Clock) -> list[Entry]:
    """The entry that keeps a clock, with its blob on the shelf; none if it would add nothing."""
    known, kept = int(np.isfinite(clock.seconds).sum()), _kept_for(review)
    if kept and (review.signature or known <= kept[0]["known"]):
        return []
    if np.array_equal(clock.seconds, _from_timing(facts, review.timing).seconds, equal_nan=True):
        return []
    said = asdict(clock) | {
        "seconds": shelf.keep(zlib.compress(clock.seconds.astype("<f8").tobytes())),
        "exact": sorted(map(int, clock.exact)),
        "known": known,
        "timing": _plain(review.timing),
    }
    return [stated(CLOCK, said)]


def _kept_for(review: Review) -> list[dict[str, Any]]:
    entries = review.journal.standing((SHARED, CLOCK))
    timing = _plain(review.timing)
    kept = (e.value for e in entries if isinstance(e.value, dict))
    fitting = (s for s in kept if s.get("timing") == timing and isinstance(s.get("known"), int))
    return sorted(fitting, key=lambda said: -said["known"])


def _from_timing(facts: Facts, timing: Timing) -> Clock:
    # Only the files say where each clip begins, and time does not run on from one to the next.
    return clock_without_files(facts.frame_count, Timing() if facts.join else timing)


def _plain(timing: Timing) -> Any:
    return adapter(Timing).dump_python(timing, mode="json")
