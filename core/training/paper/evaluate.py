"""The two papers' tables, for the frames of a manifest."""

from collections.abc import Sequence
from math import nan

import numpy as np

from core.arrays import Array, Mask
from core.errors import VillusError
from core.labels import Label
from core.manifests.manifest import Sample
from core.manifests.seen import unseen
from core.methods.paper.method import PaperMethod
from core.methods.paper.synopsis.classifier import CLASSES
from core.methods.paper.synopsis.descriptors import DESCRIPTORS
from core.progress import OnProgress, quietly
from core.roc import auc
from core.training.evaluation.trial import Trial
from core.training.figure_tables import Cell, Table
from core.training.metrics import Confusion, estimate
from core.training.paper.comparisons import comparison_tables
from core.training.paper.measurements import Measurements, measure
from core.training.paper.train import TOO_FEW, as_trial, cross_validate, try_out


def evaluate_paper(
    samples: Sequence[Sample], method: PaperMethod, on_progress: OnProgress = quietly
) -> tuple[list[Table], Trial]:
    """Measure a model on the groups that it never saw, or its recipe where it saw them all."""
    new = unseen(samples, method.seen)
    measured = measure(new or samples, on_progress)
    if new:
        outcomes = try_out(method, measured)
        basis = f"The model {method.version}, on groups that it was not trained on."
        if seen := len(samples) - len(new):
            basis += f" {seen:,} frames were left out: it was trained on their groups."
    else:
        outcomes = cross_validate(measured, on_progress)
        basis = (
            "The model was trained on all these groups, so the figures are not its own: each fold "
            "was scored by a model trained and tuned in the same way on the other folds."
        )
        if np.isnan(outcomes["scores"]).all():
            raise VillusError(
                "The model was trained on all these groups, and they are too few to hold some "
                f"out. Give a manifest of other groups. {TOO_FEW}"
            )
    basis += (
        f" {len(measured.samples):,} frames of {len(set(measured.groups)):,} groups were used, "
        "with long sequences cut short. Brackets hold 95% intervals from resampling groups, "
        "and '-' marks a figure that these frames cannot give."
    )
    tables = [
        Table("The papers' method: what was measured", (), (), basis),
        *hookworm_tables(measured, outcomes),
        *comparison_tables(measured, on_progress),
        *synopsis_tables(measured, outcomes),
    ]
    return tables, as_trial(measured, outcomes)


def hookworm_tables(measured: Measurements, outcomes: Array) -> list[Table]:
    """Wu's table I, and the AUC against the frames of each source."""
    title = "Hookworm frames"
    scores = outcomes["scores"][:, Label.HOOKWORM.column]
    flagged = outcomes["flagged"][:, Label.HOOKWORM.column]
    scored = ~np.isnan(scores)
    if not scored.any():
        return [Table(title, (), (), "Not measured: no detector was trained without these frames.")]
    worms, normal = measured.showing(Label.HOOKWORM) & scored, measured.showing(Label.NORMAL)
    with_tubes = np.array([bool(one and len(one.features)) for one in measured.searched])
    positives = {
        f"Hookworm, {group}": worms & (measured.groups == group)
        for group in np.unique(measured.groups[worms])
    }
    negatives = {
        ", ".join(filter(None, (kind, source))): scored & rows & (measured.sources == source)
        for kind, rows in (("Normal", normal), ("Other disease", ~normal & ~worms))
        for source in np.unique(measured.sources)
    }
    positives["All with hookworms"], negatives["All without"] = worms, scored & ~worms

    def shares(rows: Mask) -> list[Cell]:
        return [int(rows.sum()), float(with_tubes[rows].mean())]

    found: list[list[Cell]] = [
        [name, *shares(rows), float(flagged[rows].mean()), nan, nan]
        for name, rows in positives.items()
        if rows.any()
    ]
    cleared: list[list[Cell]] = [
        [
            name,
            *shares(rows),
            nan,
            float(1 - flagged[rows].mean()),
            _auc(measured, worms, scores, rows | worms),
        ]
        for name, rows in negatives.items()
        if rows.any()
    ]
    columns = [
        "Frames",
        "Count",
        "With a parallel region",
        "Sensitivity",
        "Specificity",
        "AUC of hookworms against them",
    ]
    note = "" if worms.any() else "No hookworm frame was scored, so there is no sensitivity or AUC."
    return [Table(title, columns, found + cleared, note)]


def synopsis_tables(measured: Measurements, outcomes: Array) -> list[Table]:
    """Zhao's tables 3 and 6 for the frames in sequences, and the same for unrelated stills."""
    in_sequence = np.array([sample.sequence is not None for sample in measured.samples])
    against: list[list[Cell]] = []
    decoded: list[list[Cell]] = []
    stills: list[list[Cell]] = []
    lacking = []
    for label in CLASSES:
        truth, known = measured.truth(label)
        scores = outcomes["scores"][:, label.column]
        known &= ~np.isnan(scores)
        if not (truth & known).any():
            lacking.append(label)
        for table, rows in ((decoded, known & in_sequence), (stills, known & ~in_sequence)):
            if rows.any():
                counts = Confusion.of(truth[rows], outcomes["flagged"][rows, label.column])
                area = _auc(measured, truth, scores, rows)
                table.append([label, *_figures(counts), counts.specificity, area])
        against += _frames_against_sequences(measured, outcomes, label, known & in_sequence)
    figures = ["With", "Without", "Accuracy", "Precision", "Recall"]
    columns = ["Class", *figures, "Specificity", "AUC of the frame's score"]
    none = "" if in_sequence.any() else "Not measured: the manifest has no 'sequence' values."
    unscored = (
        f"No frame with {', '.join(lacking)} was both labelled and scored." if lacking else ""
    )
    return [
        Table(
            "Synopsis: frame-based against sequence-based",
            ["Class", "Decided by", *figures],
            against,
            none,
        ),
        Table("Synopsis: frames in sequences, decoded by Viterbi", columns, decoded, none),
        Table(
            "Synopsis: unrelated stills",
            columns,
            stills,
            unscored or ("" if stills else "There are none."),
        ),
    ]


def _frames_against_sequences(
    measured: Measurements, outcomes: Array, label: Label, rows: Mask
) -> list[list[Cell]]:
    if not rows.any():
        return []
    truth = measured.showing(label)
    symbols = outcomes["symbols"][rows, label.column]
    counts = {
        f"{name} SVM, frames": Confusion.of(truth[rows], symbols >> bit & 1 == 1)
        for name, bit in zip(DESCRIPTORS, reversed(range(len(DESCRIPTORS))), strict=True)
    }
    runs = [run for run in measured.sequences if rows[run].any()]
    counts["HMM, whole sequences"] = Confusion.of(
        np.array([truth[run][rows[run]].mean() >= 0.5 for run in runs]),
        outcomes["whole"][[run[0] for run in runs], label.column],
    )
    return [[label, name, *_figures(one)] for name, one in counts.items()]


def _figures(counts: Confusion) -> list[Cell]:
    return [
        counts.positives,
        counts.negatives,
        counts.accuracy,
        counts.precision,
        counts.sensitivity,
    ]


def _auc(measured: Measurements, truth: Mask, scores: Array, rows: Mask) -> Cell:
    return estimate(auc, truth[rows], scores[rows], measured.groups[rows])
