"""What a reader looks for in the hospital's worklist, and what is found there."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date

from core.errors import VillusError
from core.review import Order, Patient

# The most characters in a DICOM value of each kind (PS3.5, table 6.2-1).
_LONGEST = {"name": 64, "patient ID": 64, "accession number": 16, "modality": 16}


@dataclass(frozen=True)
class Match:
    """One step of an order that the hospital has scheduled."""

    patient: Patient
    order: Order
    procedure: str = ""
    modality: str = ""
    scheduled: date | None = None


@dataclass(frozen=True)
class Search:
    """What to look for in the hospital's worklist.

    Every part is plain text: no character is a wildcard. An empty part matches any order.
    """

    name: str = ""
    """Words of the name, in any order and letter case."""
    patient_id: str = ""
    accession: str = ""
    scheduled: date | None = None
    modality: str = ""

    def __post_init__(self) -> None:
        if not (self.name_words or self.patient_id or self.accession or self.scheduled):
            raise VillusError("Type a patient ID, an accession number, a name or a day.")
        texts = (self.name, self.patient_id, self.accession, self.modality)
        for (what, most), text in zip(_LONGEST.items(), texts, strict=True):
            if len(text) > most:
                raise VillusError(f"No {what} in a worklist has over {most} characters.")
        # Some servers take these as wildcards and some as text, and DICOM cannot escape them.
        if sign := re.search(r"[*?\\]", self.patient_id + self.accession):
            raise VillusError(
                f"A number cannot be searched with {sign[0]} in it. Type it whole, or use the name."
            )

    @property
    def name_words(self) -> list[str]:
        return re.findall(r"[^\s,^]+", unicodedata.normalize("NFC", self.name))

    def fits(self, match: Match) -> bool:
        """Whether an order matches this search.

        Servers may ignore a part of a query, or read it more widely, so answers are checked.
        """
        whole = (
            (self.patient_id, match.patient.id),
            (self.accession, match.order.accession),
            (self.modality, match.modality),
        )
        name = _folded(match.patient.name)
        return (
            all(asked.casefold() in ("", given.casefold()) for asked, given in whole)
            and all(_folded(word) in name for word in self.name_words)
            and self.scheduled in (None, match.scheduled)
        )


@dataclass(frozen=True)
class Found:
    matches: tuple[Match, ...]
    complete: bool = True
    """False if the server had more than Villus takes."""


def _folded(text: str) -> str:
    """The text without accents or capitals, and with one kind of apostrophe."""
    letters = unicodedata.normalize("NFKD", text.casefold().replace("’", "'"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
