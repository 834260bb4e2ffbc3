"""Training the papers' method, and trying it on frames that it has not seen."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from core.arrays import Array
from core.errors import VillusError
from core.labels import Label
from core.manifests.manifest import FOLDS, Sample
from core.manifests.seen import seen_frames
from core.methods.paper.method import PaperMethod
from core.methods.paper.synopsis.classifier import CLASSES
from core.progress import OnProgress, each, quietly
from core.training.evaluation.trial import Trial
from core.training.model_labelled import traced_bodies
from core.training.paper.hookworm import fit_detector
from core.training.paper.measurements import Measurements, measure
from core.training.paper.synopsis import fit_classifier

OUTCOME = np.dtype(
    [
        # NaN where the label was not scored.
        ("scores", "<f4", len(Label)),
        ("symbols", "u1", len(Label)),
        # By Viterbi for a frame in a sequence, and by its own score for any other.
        ("flagged", "?", len(Label)),
        # Whether the frame's sequence, as a whole, was given the label.
        ("whole", "?", len(Label)),
    ]
)
TOO_FEW = "A label needs several frames with it and without it, each in two folds or more."


def train(samples: Sequence[Sample], folder: Path, on_progress: OnProgress = quietly) -> list[str]:
    """Write a model trained on all the samples. Gives what its user should know of it."""
    measured = measure(samples, on_progress)
    method = fit_paper(measured, on_progress)
    if not method.labels:
        raise VillusError(f"No label can be learnt from these frames. {TOO_FEW}")
    outcomes = cross_validate(measured, on_progress)
    missed = as_trial(measured, outcomes).missed()
    replace(method, seen=seen_frames(samples), missed=missed).save(folder)
    notes = []
    if lacking := [label for label in (Label.HOOKWORM, *CLASSES) if label not in method.labels]:
        notes.append(f"The model does not detect {', '.join(lacking)}. {TOO_FEW}")
    if method.detector and (untraced := sum(traced_bodies(one) is None for one in samples)):
        notes.append(f"In {untraced:,} hookworm frames the longest tube was taken for the worm.")
    return notes


def fit_paper(measured: Measurements, on_progress: OnProgress = quietly) -> PaperMethod:
    """Train and tune both papers' classifiers, on these frames alone."""
    folds = np.unique(measured.folds, return_inverse=True)[1] % FOLDS
    fitted = each(
        lambda label: fit_classifier(measured, folds, label), CLASSES, "Training", on_progress
    )
    classifiers = {label: one for label, one in zip(CLASSES, fitted, strict=True) if one}
    return PaperMethod(fit_detector(measured, folds), classifiers)


def cross_validate(measured: Measurements, on_progress: OnProgress = quietly) -> Array:
    """Each frame's `OUTCOME` under a model that was trained and tuned without its fold."""
    outcomes = _blank_outcomes(len(measured.samples))
    folds = np.unique(measured.folds)
    for done, fold in enumerate(folds if len(folds) > 1 else ()):
        on_progress("Holding out each fold", done, len(folds))
        unseen = measured.folds == fold
        outcomes[unseen] = try_out(fit_paper(measured[~unseen]), measured[unseen])
    on_progress("Holding out each fold", len(folds), len(folds))
    return outcomes


def try_out(method: PaperMethod, measured: Measurements) -> Array:
    """Each frame's `OUTCOME`. The two papers are kept apart: no worm unsettles `normal` here."""
    rows = method.classify(measured.descriptors)
    outcomes = _blank_outcomes(len(rows))
    outcomes["scores"], outcomes["symbols"] = rows["scores"], rows["symbols"]
    outcomes["flagged"] = method.track(rows, ordered=False)
    for run in measured.sequences:
        outcomes["flagged"][run] = method.track(rows[run], ordered=True)
        for label, classifier in method.classifiers.items():
            symbols = rows["symbols"][run, label.column]
            outcomes["whole"][run, label.column] = classifier.hmm.classify(symbols)
    if detector := method.detector:
        scores = outcomes["scores"][:, Label.HOOKWORM.column]
        scores[:] = [
            detector.frame_score(detector.trees.vote(searched.features)) if searched else np.nan
            for searched in measured.searched
        ]
        outcomes["flagged"][:, Label.HOOKWORM.column] = detector.calibration.flags(scores)
    return outcomes


def as_trial(measured: Measurements, outcomes: Array) -> Trial:
    return Trial(measured.samples, outcomes["scores"], outcomes["flagged"])


def _blank_outcomes(frames: int) -> Array:
    outcomes = np.zeros(frames, OUTCOME)
    outcomes["scores"] = np.nan
    return outcomes
