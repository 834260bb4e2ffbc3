"""What a reader is asked about each type of finding, after the standard terminology (CEST).

The answers are a finding's facts. They are stored as they are worded here, and each can be read
without its question.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class FactQuestion:
    name: str
    answers: tuple[str, ...]
    """The mildest first."""


NUMBER = FactQuestion("Number", ("single", "few (2–7)", "multiple (8 or more)"))
SIZE = FactQuestion("Size", ("under 5 mm", "5–20 mm", "over 20 mm"))
CIRCUMFERENCE = FactQuestion(
    "Circumference",
    ("under ¼ of the circumference", "¼–½ of the circumference", "over ½ of the circumference"),
)
PATTERN = FactQuestion("Pattern", ("localised", "patchy", "diffuse"))
EXTENT = FactQuestion(
    "Extent", ("up to 10% of the tertile", "11–50% of the tertile", "over 50% of the tertile")
)
SEVERITY = FactQuestion("Severity", ("mild to moderate", "severe"))
BLEEDING = FactQuestion(
    "Bleeding", ("not bleeding", "signs of recent bleeding", "actively bleeding")
)
BLOOD = FactQuestion("Blood", ("altered blood", "clots", "fresh blood"))
ULCERATION = FactQuestion("Ulceration", ("not ulcerated", "ulcerated"))
PASSAGE = FactQuestion("Passage", ("passed by the capsule", "not passed by the capsule"))
FORM = FactQuestion("Form", ("sessile", "pedunculated"))

_MUCOSA = (PATTERN, EXTENT, SEVERITY)
_BY_TYPE = {
    "stenosis": (PASSAGE, ULCERATION, NUMBER),
    "dilatation": (EXTENT,),
    "diverticulum": (NUMBER, SIZE, ULCERATION),
    "previous surgery": (ULCERATION, PASSAGE),
    "bleeding": (BLOOD, EXTENT),
    # Each worm is a finding of its own, so that they can be counted.
    "hookworm": (BLEEDING,),
    "large worm": (),
    "foreign body": (NUMBER, SIZE),
    "erythema": _MUCOSA,
    "oedema": _MUCOSA,
    "villous atrophy": _MUCOSA,
    "lymphangiectasia": (PATTERN, EXTENT),
    "polyp": (SIZE, NUMBER, FORM, BLEEDING),
    "tumour": (SIZE, CIRCUMFERENCE, ULCERATION, BLEEDING),
    "aphtha": (NUMBER, EXTENT, BLEEDING),
    "erosion": (NUMBER, EXTENT, BLEEDING),
    "ulcer": (SIZE, NUMBER, CIRCUMFERENCE, EXTENT, BLEEDING),
    "scar": (NUMBER, SIZE),
}
_SPELLINGS = {"edema": "oedema", "tumor": "tumour", "stricture": "stenosis"}


def usual_name(type: str) -> str:
    """A finding's type in lower case and in the list's spelling, however it was typed."""
    typed = " ".join(type.casefold().split())
    return _SPELLINGS.get(typed, typed)


def questions_for(type: str) -> tuple[FactQuestion, ...]:
    """The questions for a type of finding, the most telling first."""
    return _BY_TYPE.get(usual_name(type), (SIZE, NUMBER, BLEEDING))
