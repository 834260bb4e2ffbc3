"""What people type about a study."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Literal

from pydantic import ConfigDict, with_config

Sex = Literal["", "F", "M", "O"]

INDICATIONS = (
    "Obscure bleeding",
    "Iron-deficiency anaemia",
    "Crohn’s disease",
    "Tumour",
    "Polyposis",
    "Abnormal imaging",
    "Complicated coeliac disease",
)
"""The usual ones. Any other may be typed."""
_INDICATION_WORDS = (
    r"bleed|\bogib\b|mela?ena|ha?emorrhage",
    r"ana?emia|iron.deficien|\bida\b",
    r"crohn",
    r"tumou?r|neoplas|lymphoma|carcinoid",
    r"polyposis|peutz|\bfap\b",
    r"abnormal.*(imaging|radiolog|\bct\b|\bmr[ie]\b)",
    r"(\bcomplicated|refractory) co?eliac",
)


def usual_indication(typed: str) -> str:
    """The first of ``INDICATIONS`` that the words name; else "Other", or empty for no words."""
    text = " ".join(typed.casefold().split())
    places = (re.search(words, text) for words in _INDICATION_WORDS)
    named = [(at.start(), name) for at, name in zip(places, INDICATIONS, strict=True) if at]
    return min(named)[1] if named else text and "Other"


@dataclass(frozen=True)
class Patient:
    name: str = ""
    id: str = ""
    birth_date: date | None = None
    sex: Sex = ""


@dataclass(frozen=True)
class Order:
    """What the hospital's worklist said of the study."""

    patient_id: str
    accession: str
    study_uid: str


@dataclass(frozen=True)
class Details:
    """The report's own words. Empty means not filled in."""

    study_date: date | None = None
    accession: str = ""
    indication: str = ""
    capsule: str = ""
    preparation: str = ""
    complications: str = ""
    conclusion: str = ""
    conclusion_basis: str = ""
    """What had been found when the reader wrote their conclusion, or last stood by it."""
    recommendation: str = ""
    pre_reader: str = ""
    physician: str = ""
    target: str | None = None
    """The id of the finding that an enteroscopy would aim for."""
    order: Order | None = None
    compared_with: str = ""
    """The fingerprint of the earlier study with which the report compares this one."""


@with_config(ConfigDict(ser_json_bytes="base64", val_json_bytes="base64"))
@dataclass(frozen=True)
class Letterhead:
    hospital: str = ""
    logo: bytes | None = None
    """A PNG picture."""
    paper: Literal["A4", "Letter"] = "A4"
