"""What a report needs to know of each type of finding: how grave it is, and how it is counted."""

from collections.abc import Collection

from core.labels import Label
from core.review import FINDING_TYPES, BleedingPotential
from core.review.questions import BLEEDING, PASSAGE, usual_name

SIGNIFICANT = 3
"""The least gravity of a finding that a conclusion is expected to mention."""
ALARMING = (BLEEDING.answers[-1], PASSAGE.answers[-1])
"""The facts that put a finding of any type first, and that no summary leaves out."""

# On the scale of Label.gravity, for the types that the machine has no label for.
_GRAVITY = {label.caption.casefold(): label.gravity for label in Label if label.gravity} | {
    "tumour": 5,
    "stenosis": 5,
    "varices": 4,
    "aphtha": 2,
    "oedema": 2,
    "nodule": 2,
    "red spot": 1,
    "plaque": 1,
    "scar": 1,
    "previous surgery": 1,
}
_LEAST_GRAVITY = {BleedingPotential.P2: 5, BleedingPotential.P1: 2}
_LISTED = {name.casefold() for names in FINDING_TYPES.values() for name in names}
_KNOWN = _LISTED | {*map(str.casefold, FINDING_TYPES), *_GRAVITY}
_PLURALS = {
    "stenosis": "stenoses",
    "diverticulum": "diverticula",
    "aphtha": "aphthae",
    "foreign body": "foreign bodies",
}
_UNCOUNTED = {"bleeding", "erythema", "oedema", "villous atrophy", "previous surgery", "varices"}


def gravity(
    kind: str, potential: BleedingPotential | None, facts: Collection[str] = ()
) -> tuple[int, int, str]:
    """Sorts findings, the gravest last. A type that is not known counts as significant."""
    own = _GRAVITY.get(usual_name(kind), SIGNIFICANT)
    if any(fact in ALARMING for fact in facts):
        own = max(_GRAVITY.values()) + 1
    raised = max(own, _LEAST_GRAVITY.get(potential, 0)) if potential else own
    return raised, own, "" if potential in (None, BleedingPotential.P0) else str(potential)


def is_known(kind: str) -> bool:
    """Whether a type is one of Villus's own words, as against something typed."""
    return usual_name(kind) in _KNOWN


def plural(kind: str) -> str | None:
    """A type's plural; None for one that cannot be counted, or that someone typed."""
    word = kind.strip().casefold()
    return _PLURALS.get(word, f"{word}s") if word in _KNOWN - _UNCOUNTED else None
