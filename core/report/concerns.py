"""Where a report disagrees with itself. The signer resolves each of these before signing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from core.report import wording
from core.report.contents import Contents, ReportedFinding
from core.report.finding_types import SIGNIFICANT, gravity
from core.review import Review, is_unnamed
from core.review.questions import usual_name
from core.words import counted, listed

_CALLED_NORMAL = re.compile(
    r"(?<!otherwise )\b(normal|unremarkable|negative|nad)\b"
    r"|\b(no|without|nothing)( (?!other|further)\w+){0,2} (abnormal|finding|lesion|patholog)"
)
_CALLED_COMPLETE = re.compile(r"(?<!not )\bcomplete\b|\bca?ecum (was |is )?reached")
_CALLED_INCOMPLETE = re.compile(r"\bincomplete (study|exam\w*)|\bca?ecum (was |is )?not reached")
_CALLED_CLEAN = re.compile(r"\b(adequate|good|excellent) (bowel )?(prep|clean|view|visuali)\w*")
_DENIAL = r"\b(no|without|negative for)( (?!other|further|active)[\w-]+,?){0,4}? "
# How a conclusion may name a type, besides by the first letters of the type's last word.
_ALSO_CALLED = {
    "angioectasia": ("avm", "arteriovenous", "vascular", "telangi"),
    "bleeding": ("blood", "haemorrh", "hemorrh"),
    "hookworm": ("worm", "ancylost", "necator", "helminth"),
    "large worm": ("ascari", "helminth"),
    "stenosis": ("strictur", "narrow"),
    "tumour": ("mass", "neopla"),
    "varices": ("varix",),
}
_STEM = 4
_ULCERS = ("ulcer",)
_BREAKS = ("ulcer", "erosion", "aphtha")
_CECDAI_ULCER = 3
"""The least CECDAI grade of inflammation that stands for an ulcer."""


@dataclass(frozen=True)
class Concern:
    topic: Literal["conclusion", "scores", "findings"]
    """The part of the report in which it can be mended."""
    words: str


def concerns(contents: Contents, review: Review) -> list[Concern]:
    found = [
        *(Concern("conclusion", words) for words in _of_words(contents, review)),
        *(Concern("scores", words) for words in _of_scores(contents)),
    ]
    if contents.follow_up and (problem := contents.follow_up.problem):
        words = f"The comparison with the earlier study is left out, since {problem}."
        found.append(Concern("conclusion", words))
    if unchecked := len(review.unchecked):
        words = (
            f"The report holds {counted(unchecked, 'finding')} that only a pre-reader confirmed."
        )
        found.append(Concern("findings", words))
    return found


def unnamed(contents: Contents) -> list[ReportedFinding]:
    """The findings that have no type yet. A report with one cannot be signed."""
    return [each for each in contents.findings if is_unnamed(each.type)]


def changes_since(contents: Contents, review: Review) -> str:
    """What has changed since the reader wrote their own words; empty if nothing has."""
    basis = review.details.conclusion_basis
    if not basis or not (contents.text.conclusion or contents.text.recommendation):
        return ""
    then, now = basis.splitlines(), wording.basis(contents).splitlines()
    gone = [f"Was: {line}" for line in then if line not in now]
    return "\n".join([*gone, *(f"Now: {line}" for line in now if line not in then)])


def _of_words(contents: Contents, review: Review) -> Iterator[str]:
    conclusion = " ".join(contents.text.conclusion.casefold().split())
    if changes := changes_since(contents, review):
        text = "conclusion" if conclusion else "recommendation"
        yield f"The read has changed since the {text} was written.\n{changes}"
    if not conclusion:
        return
    if contents.findings and (said := _CALLED_NORMAL.search(conclusion)):
        findings = counted(len(contents.findings), "finding")
        yield f"The conclusion says “{said[0]}”, but the report has {findings}."
    if left_out := [
        wording.tally(alike)
        for alike in contents.groups
        if _is_significant(alike[0]) and not re.search(_named(alike[0].type), conclusion)
    ]:
        yield f"The conclusion does not mention: {listed(left_out)}."
    for alike in contents.groups:
        if denial := _denial(conclusion, alike[0].type):
            yield f"The conclusion says “{denial}”, but the report has: {wording.summary(alike)}"
    if contents.journey.caecum_reached is False and (said := _CALLED_COMPLETE.search(conclusion)):
        yield f"The conclusion says “{said[0]}”, but the caecum is marked as not reached."
    if contents.journey.caecum_reached and (said := _CALLED_INCOMPLETE.search(conclusion)):
        yield f"The conclusion says “{said[0]}”, but the caecum is marked as reached."
    if contents.scores.adequately_clean is False and (said := _CALLED_CLEAN.search(conclusion)):
        yield f"The conclusion says “{said[0]}”, but cleansing is graded as inadequate."


def _is_significant(finding: ReportedFinding) -> bool:
    weight, *_ = gravity(finding.type, finding.bleeding_potential, finding.facts.values())
    return weight >= SIGNIFICANT and not is_unnamed(finding.type)


def _named(kind: str) -> str:
    """A pattern for the words by which a conclusion may name a type."""
    name = usual_name(kind)
    stems = (name.split()[-1][:_STEM], *_ALSO_CALLED.get(name, ()))
    return rf"\w*({'|'.join(map(re.escape, stems))})\w*"


def _denial(conclusion: str, kind: str) -> str:
    """The words that deny a type of finding, unless the conclusion also affirms it."""
    denial = _DENIAL + _named(kind)
    said = re.search(denial, conclusion)
    return said[0] if said and not re.search(_named(kind), re.sub(denial, "", conclusion)) else ""


def _of_scores(contents: Contents) -> Iterator[str]:
    for name in contents.scores.out_of_date:
        yield f"The findings have changed since the {name} was entered."
    ulcers, stenoses = _in_small_bowel(contents, _ULCERS), _in_small_bowel(contents, ("stenosis",))
    if lewis := contents.scores.lewis_form:
        scored = {tertile for tertile, row in enumerate(lewis.ulcer, 1) if row.score}
        unscored = [
            each for each in ulcers if not scored or each.pictures[0].tertile not in (None, *scored)
        ]
        if unscored:
            yield f"The Lewis score of {lewis.score:,} leaves out: {wording.summary(unscored)}"
        if stenoses and not lewis.stenosis.score:
            yield f"The Lewis score of {lewis.score:,} leaves out: {wording.summary(stenoses)}"
        if scored and not _in_small_bowel(contents, _BREAKS):
            yield "The Lewis score counts ulcers, but no finding in the small bowel shows one."
        if lewis.stenosis.score and not stenoses:
            yield "The Lewis score counts a stenosis, but no finding in the small bowel shows one."
    if cecdai := contents.scores.cecdai_form:
        halves = cecdai.proximal, cecdai.distal
        if ulcers and not any(h.inflammation >= _CECDAI_ULCER and h.extent for h in halves):
            yield f"The CECDAI of {cecdai.score} leaves out: {wording.summary(ulcers)}"
        if stenoses and not any(half.stricture for half in halves):
            yield f"The CECDAI of {cecdai.score} leaves out: {wording.summary(stenoses)}"


def _in_small_bowel(contents: Contents, kinds: tuple[str, ...]) -> list[ReportedFinding]:
    """The findings of these types, but for those that the landmarks put elsewhere."""
    return [
        finding
        for finding in contents.findings
        if any(kind in usual_name(finding.type) for kind in kinds)
        and not finding.pictures[0].position.startswith(("Before", "Stomach", "Colon"))
    ]
