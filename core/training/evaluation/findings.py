"""How well each label is found, and what the reader pays for it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Array, Mask
from core.labels import CONTENTS, DISEASES, LESION_KINDS, WORMS, Label
from core.roc import auc
from core.training.evaluation.trial import Trial
from core.training.figure_tables import Cell, Table
from core.training.metrics import Confusion, Estimate, estimate, share

CLASSES = (Label.BLEEDING, Label.POLYP, *LESION_KINDS, Label.FOREIGN_BODY, Label.NORMAL)
"""The classes of the Capsule Vision 2024 challenge, but for its worms."""


@dataclass(frozen=True, eq=False)
class Contrast:
    """The frames of one source that show a label, and those that they are set against."""

    label: Label
    name: str
    truth: Mask
    scores: Array
    shown: Mask
    groups: Array

    @property
    def area(self) -> float:
        return auc(self.truth, self.scores)

    @property
    def area_with_interval(self) -> Estimate:
        return estimate(auc, self.truth, self.scores, self.groups)


def finding_tables(trial: Trial) -> list[Table]:
    tables = [
        _disease_table(trial),
        _class_table(trial),
        _contents_table(trial),
    ]
    return [table for table in tables if table.rows]


def side_by_side(title: str, trials: Mapping[str, Trial], note: str = "") -> Table:
    """Several models' AUC on the same frames."""

    def areas(trial: Trial) -> dict[tuple[str, str], float]:
        diseases = {
            (f"{one.label} against normal", one.name): one.area for one in disease_contrasts(trial)
        }
        classes: dict[tuple[str, str], float] = {}
        for source, contrasts in _classes_by_source(trial).items():
            classes |= {(str(one.label), source): one.area for one in contrasts}
            classes["mean of the classes", source] = _mean_area(contrasts)
        return diseases | classes

    found = [areas(trial) for trial in trials.values()]
    rows: list[list[Cell]] = [[*row, *(each[row] for each in found)] for row in found[0]]
    return Table(title, ["Label", "Frames of", *trials], rows, note)


def disease_contrasts(trial: Trial) -> Iterator[Contrast]:
    """Each disease against the same source's normal frames, or else against each other's."""
    normal = trial.showing(Label.NORMAL)
    with_normal = np.unique(trial.sources[normal])
    for label in DISEASES:
        shows = trial.showing(label)
        for source in np.unique(trial.sources[shows]):
            positives = shows & (trial.sources == source)
            for other in [source] if source in with_normal else with_normal:
                name = source if other == source else f"{source} against {other}"
                yield from _contrast(
                    trial, label, name, positives, normal & (trial.sources == other)
                )
            if label in WORMS and source not in with_normal:
                others = ~shows & (trial.sources == source)
                yield from _contrast(trial, label, f"{source}, other disease", positives, others)


def _contrast(
    trial: Trial, label: Label, name: str, positives: Mask, negatives: Mask
) -> Iterator[Contrast]:
    """One contrast, or none if either side has no scored frame."""
    scores = trial.scores[:, label.column]
    rows = (positives | negatives) & ~np.isnan(scores)
    if (positives & rows).any() and (negatives & rows).any():
        shown = trial.flagged_for(label)[rows]
        yield Contrast(
            label, name or "all", positives[rows], scores[rows], shown, trial.groups[rows]
        )


def _within_sources(trial: Trial, label: Label) -> Iterator[Contrast]:
    truth, known = trial.truth(label)
    for source in np.unique(trial.sources):
        rows = known & (trial.sources == source)
        yield from _contrast(trial, label, source, truth & rows, ~truth & rows)


def _classes_by_source(trial: Trial) -> dict[str, list[Contrast]]:
    contrasts = [one for label in CLASSES for one in _within_sources(trial, label)]
    sources = sorted({one.name for one in contrasts})
    return {source: [one for one in contrasts if one.name == source] for source in sources}


def _mean_area(contrasts: Sequence[Contrast]) -> float:
    return float(np.mean([one.area for one in contrasts]))


def _counts(contrast: Contrast) -> list[Cell]:
    return [contrast.label, contrast.name, int(contrast.truth.sum()), int((~contrast.truth).sum())]


def _disease_table(trial: Trial) -> Table:
    return Table(
        "Diseases against normal frames, at the model's thresholds",
        ["Label", "Frames of", "With", "Without", "AUC", "Found", "Falsely flagged"],
        [
            [
                *_counts(one),
                one.area_with_interval,
                share(one.shown[one.truth], one.groups[one.truth]),
                share(one.shown[~one.truth], one.groups[~one.truth]),
            ]
            for one in disease_contrasts(trial)
        ],
        "A bleed, polyp or lesion counts as flagged under any of those three names.",
    )


def _class_table(trial: Trial) -> Table:
    rows: list[list[Cell]] = []
    for source, contrasts in _classes_by_source(trial).items():
        rows += [[*_counts(one), one.area_with_interval] for one in contrasts]
        rows.append(["mean", source, "", "", _mean_area(contrasts)])
    headings = ["Label", "Source", "With", "Without", "AUC"]
    return Table("Each class against all other frames of its source", headings, rows)


def _contents_table(trial: Trial) -> Table:
    def balanced(truth: Mask, shown: Mask) -> float:
        return Confusion.of(truth, shown).balanced_accuracy

    contrasts = [
        one
        for label in CONTENTS
        for truth, known in [trial.truth(label)]
        for one in _contrast(trial, label, "", truth, known & ~truth)
    ]
    return Table(
        "Bile, bubbles and debris",
        ["Label", "Source", "With", "Without", "AUC", "Balanced accuracy"],
        [
            [
                *_counts(one),
                one.area_with_interval,
                estimate(balanced, one.truth, one.shown, one.groups),
            ]
            for one in contrasts
        ],
    )
