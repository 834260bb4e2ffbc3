"""The unit's own signed findings, as an atlas."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from itertools import islice

from core.arrays import Pixels
from core.errors import VillusError
from core.records.opening import open_by_id
from core.records.worklist import worklist
from core.review import Finding
from core.review.questions import usual_name

FROM_ONE_STUDY = 3


def signed_examples(
    type: str, *, apart_from: str = "", most: int = 12
) -> Iterator[tuple[Finding, Pixels]]:
    """Findings of a type, each with its whole frame, the last signed first.

    ``apart_from`` is the fingerprint of the study that is being read.
    """
    return islice(_examples(usual_name(type), apart_from), most)


def _examples(name: str, apart_from: str) -> Iterator[tuple[Finding, Pixels]]:
    cards = (row.card for row in worklist() if row.card.fingerprint != apart_from)
    signed = (card for card in cards if card.summary.signed and not card.synthetic)
    for card in sorted(signed, key=lambda card: card.summary.signed or date.min, reverse=True):
        if name.capitalize() not in dict(card.summary.findings):
            continue
        with suppress(VillusError), open_by_id(card.fingerprint) as record:
            findings = record.review.findings if record.review.signature else ()
            for finding in [f for f in findings if usual_name(f.type) == name][:FROM_ONE_STUDY]:
                if (pixels := record.picture(finding.picture)) is not None:
                    yield finding, pixels
