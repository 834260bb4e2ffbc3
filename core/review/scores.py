"""The forms that a reader may fill in: cleanliness, the Lewis score and CECDAI.

An answer's value is its weight, so that a stored form shows how its score came about.
"""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from core.analysis import Analysis, Status
from core.spans import Spans

Grade = Literal[0, 1, 2, 3]

CLEANLINESS_GRADES = ("under 50%", "50–75%", "over 75%", "over 90%")
"""The share of the mucosa that is seen at each SB-CLEAR grade."""

LEWIS_WEIGHTS = {
    "villi": {
        "number": {"normal": 0, "oedematous": 1},
        "extent": {"up to 10%": 8, "11–50%": 12, "over 50%": 20},
        "descriptor": {"single": 1, "patchy": 14, "diffuse": 17},
    },
    "ulcer": {
        "number": {"none": 0, "single": 3, "few (2–7)": 5, "multiple": 10},
        "extent": {"up to 10%": 5, "11–50%": 10, "over 50%": 15},
        "descriptor": {"under ¼ of the circumference": 9, "¼–½": 12, "over ½": 18},
    },
    "stenosis": {
        "number": {"none": 0, "single": 14, "multiple": 20},
        "extent": {"not ulcerated": 2, "ulcerated": 24},
        "descriptor": {"traversed": 7, "not traversed": 10},
    },
}
"""Gralnek 2008: for each row and each field of ``LewisRow``, the answers and their weights."""

CECDAI_GRADES = {
    "inflammation": (
        "none",
        "mild to moderate oedema, hyperaemia or denudation",
        "severe oedema, hyperaemia or denudation",
        "ulcer under 5 mm",
        "ulcer of 5–20 mm",
        "ulcer over 20 mm",
    ),
    "extent": ("none", "focal", "patchy", "diffuse"),
    "stricture": ("none", "single, passed", "multiple, passed", "obstructing"),
}
"""For each field of ``CecdaiHalf``, what its grades mean, from 0."""


@dataclass(frozen=True)
class LewisRow:
    number: int = 0
    extent: int = 0
    descriptor: int = 0

    @property
    def score(self) -> int:
        return self.number * self.extent * self.descriptor


@dataclass(frozen=True)
class Lewis:
    """Villi and ulcers by tertile, and stenosis for the whole study."""

    villi: tuple[LewisRow, LewisRow, LewisRow] = (LewisRow(), LewisRow(), LewisRow())
    ulcer: tuple[LewisRow, LewisRow, LewisRow] = (LewisRow(), LewisRow(), LewisRow())
    stenosis: LewisRow = LewisRow()
    basis: str = field(default="", repr=False)
    """A digest of the findings that it was entered for; empty if that is not known."""

    @property
    def score(self) -> int:
        """The worst tertile, plus stenosis. Tertiles are never added together."""
        tertiles = zip(self.villi, self.ulcer, strict=True)
        return max(villi.score + ulcer.score for villi, ulcer in tertiles) + self.stenosis.score

    @property
    def severity(self) -> str:
        return (
            "normal" if self.score < 135 else "mild" if self.score < 790 else "moderate to severe"
        )


@dataclass(frozen=True)
class CecdaiHalf:
    inflammation: Literal[0, 1, 2, 3, 4, 5] = 0
    extent: Grade = 0
    stricture: Grade = 0

    @property
    def score(self) -> int:
        return self.inflammation * self.extent + self.stricture


@dataclass(frozen=True)
class Cecdai:
    proximal: CecdaiHalf = CecdaiHalf()
    distal: CecdaiHalf = CecdaiHalf()
    basis: str = field(default="", repr=False)
    """A digest of the findings that it was entered for; empty if that is not known."""

    @property
    def score(self) -> int:
        return self.proximal.score + self.distal.score


@dataclass(frozen=True)
class Scores:
    """The grades and scores that a reader entered. None means not filled in, which is not 0."""

    cleanliness: tuple[Grade | None, Grade | None, Grade | None] = (None, None, None)
    """The SB-CLEAR grade of each tertile, as the reader confirmed it."""
    lewis: Lewis | None = None
    cecdai: Cecdai | None = None

    @property
    def adequately_clean(self) -> bool | None:
        """Whether the bowel was clean enough; None while ungraded tertiles could decide it."""
        # Three grades of 2 make 6, so the rule about a sum of 5 or less adds nothing.
        if any(grade is not None and grade <= 1 for grade in self.cleanliness):
            return False
        return None if None in self.cleanliness else True


def propose_cleanliness(analysis: Analysis, tertiles: Spans) -> tuple[int | None, ...]:
    """A grade for each tertile; none where it is not all analysed or the method cannot tell."""
    grades: list[int | None] = []
    for start, stop in tertiles:
        rows = analysis.rows[start:stop]
        if np.isnan(rows["visibility"]).all() or (rows["status"] == Status.PENDING).any():
            grades.append(None)
        else:
            seen = np.where(rows["status"] == Status.OK, rows["visibility"], 0).mean()
            grades.append(int(seen >= 0.5) + int(seen > 0.75) + int(seen > 0.9))
    return tuple(grades)
