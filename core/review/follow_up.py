"""Two studies of one patient: which frames correspond, and what has changed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Array
from core.labels import WORMS
from core.review.landmarks import Transit
from core.review.review import Review
from core.review.scores import Cecdai, Lewis
from core.review.summary import counts_by_type
from core.words import listed


@dataclass(frozen=True, eq=False)
class Alignment:
    """Pairs frames by share of the small bowel's transit, and outside it by share of the frames."""

    earlier: Transit
    later: Transit

    def earlier_frame(self, index: int) -> int:
        """The earlier study's frame for one of the later study's."""
        return _nearest(self.places[0], self.places[1][index])

    def later_frame(self, index: int) -> int:
        return _nearest(self.places[1], self.places[0][index])

    @property
    def basis(self) -> str:
        """How the two are aligned, and so how far to trust it."""
        both = self.earlier, self.later
        if not self.by_small_bowel:
            return (
                "Aligned by share of all frames, which says little of place. "
                "Mark the small bowel in both studies."
            )
        basis = "Aligned by share of small-bowel transit time."
        if not all(each.tertiles for each in both):
            basis = "Aligned by share of the small bowel’s frames, where there is no study time."
        if any(each.landmarks.caecum_not_reached for each in both):
            basis += " A study did not reach the caecum, so equal shares are not the same place."
        return basis

    @property
    def by_small_bowel(self) -> bool:
        return None not in (self.earlier.small_bowel, self.later.small_bowel)

    @cached_property
    def places(self) -> list[Array]:
        """For each frame of each study, a number that never falls: 0 to 1 in the small bowel."""
        places = []
        for transit in (self.earlier, self.later):
            count = len(transit.clock.seconds)
            if self.by_small_bowel and transit.small_bowel:
                start, stop = transit.small_bowel
                before = np.linspace(-1, 0, start, endpoint=False)
                places.append(np.r_[before, transit.shares, np.linspace(1, 2, count - stop)])
            else:
                places.append(np.linspace(0, 1, count))
        return places


def _nearest(places: Array, place: float) -> int:
    return int(np.abs(places - place).argmin())


@dataclass(frozen=True)
class Change:
    """Each pair is the earlier study's value, then the later's. None means not scored."""

    lewis: tuple[int | None, int | None]
    cecdai: tuple[int | None, int | None]
    worms: tuple[int, int]
    findings: dict[str, tuple[int, int]]
    """By type, without the worms."""
    sentences: tuple[str, ...]
    """The same in words, for the report."""


def change(earlier: Review, later: Review) -> Change:
    both = earlier, later
    worms = [sum(each.label in WORMS for each in review.findings) for review in both]
    was, now = (counts_by_type(f for f in each.findings if f.label not in WORMS) for each in both)
    findings = {type: (was[type], now[type]) for type in sorted(was | now)}
    sentences = [
        _scored("The Lewis score", earlier.scores.lewis, later.scores.lewis),
        _scored("CECDAI", earlier.scores.cecdai, later.scores.cecdai),
        f"The worm count {_moved(*worms)}." if any(worms) else "",
        *_by_type(findings),
        "" if findings or any(worms) else "Neither study has a finding.",
    ]
    for name, review in (("The earlier study", earlier), ("This study", later)):
        if review.landmarks.caecum_not_reached:
            sentences.append(f"{name} did not reach the caecum, so it may have missed findings.")
        if review.scores.adequately_clean is False:
            sentences.append(f"{name} was not adequately clean, so it may have missed findings.")
    return Change(
        (_score(earlier.scores.lewis), _score(later.scores.lewis)),
        (_score(earlier.scores.cecdai), _score(later.scores.cecdai)),
        (worms[0], worms[1]),
        findings,
        tuple(filter(None, sentences)),
    )


def _by_type(findings: dict[str, tuple[int, int]]) -> list[str]:
    """A sentence each for the types that are new, have changed in number, have not, or are gone."""
    types: dict[str, list[str]] = {"New": [], "Changed": [], "Unchanged": [], "No longer seen": []}
    for type, (was, now) in findings.items():
        if was and now and was != now:
            types["Changed"].append(f"{type} (from {was:,} to {now:,})")
        else:
            heading = "Unchanged" if was == now else "New" if now else "No longer seen"
            types[heading].append(f"{type} ({was or now:,})")
    return [f"{heading}: {listed(named)}." for heading, named in types.items() if named]


def _score(form: Lewis | Cecdai | None) -> int | None:
    return None if form is None else form.score


def _scored(name: str, was: Lewis | Cecdai | None, now: Lewis | Cecdai | None) -> str:
    if was is None:
        return "" if now is None else f"{name} is {now.score:,}, and was not scored before."
    if now is None:
        return f"{name} was {was.score:,}, and is not scored now."
    grades = ""
    if isinstance(was, Lewis) and isinstance(now, Lewis):
        same = was.severity == now.severity
        grades = f" ({now.severity})" if same else f" (was {was.severity}, now {now.severity})"
    return f"{name} {_moved(was.score, now.score)}{grades}."


def _moved(was: int, now: int) -> str:
    if was == now:
        return f"is unchanged at {now:,}"
    return f"{'rose' if now > was else 'fell'} from {was:,} to {now:,}"
