"""``villus train`` for the default method."""

import hashlib
import shutil
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np

from core.analysis.method import MethodName
from core.errors import VillusError
from core.files import atomic_write
from core.home import private_folder
from core.labels import Label
from core.methods.default.method import DefaultMethod
from core.methods.default.network.outputs import Look
from core.methods.default.network.runtime import Network
from core.methods.paper.synopsis.classifier import CLASSES
from core.training.default.tuning import Tuner, described
from core.training.default.worms import MIXTURE, fit_trees
from core.training.evaluate import HELD_OUT_FOLDER
from core.training.evaluation.curves import draw_curves
from core.training.evaluation.findings import finding_tables, side_by_side
from core.training.evaluation.robustness import robustness_table
from core.training.evaluation.trial import try_method
from core.training.manifest import FOLDS, Sample
from core.training.network.batches import Batches
from core.training.network.recipe import HELD_OUT, SHIPPED, Recipe
from core.training.network.split import Role, assign_roles, trains_shipped, without_near_copies
from core.training.paper.synopsis import fit_classifier
from core.training.progress import OnProgress, each, quietly
from core.training.tables import Table

FIGURES = "figures.md"
CURVES = "roc.png"
_WORM_BATCHES = 120


def train(
    samples: Sequence[Sample], folder: Path, on_progress: OnProgress = quietly, effort: float = 1.0
) -> list[str]:
    """Write a model, carrying on from an interrupted run. Gives what its user should know.

    The held-out model never sees the test groups, and gives the figures. It then trains on with
    those groups and every worm frame, and that one ships.
    """
    roles = assign_roles(samples)
    parts = {role: [one for one in samples if roles[one.group] is role] for role in Role}
    if not all(any(one.truth(Label.NORMAL) for one in part) for part in parts.values()):
        raise VillusError(
            "There are too few groups to train on some, set thresholds on others and test on the "
            f"rest. Give normal frames in each of {FOLDS} folds, and so in {FOLDS} groups or more."
        )
    work = private_folder(folder / f"unfinished-{_digest(samples, effort)}")
    recipe = Recipe.begin(without_near_copies(samples), roles, work, effort, on_progress)

    networks = recipe.networks(HELD_OUT, recipe.training)
    network = Network(networks)
    tuner = _tuner(recipe, network, parts[Role.TUNING], on_progress)
    held_out, worth = tuner.tune(network, on_progress)
    trial = try_method(held_out, parts[Role.TEST], on_progress)
    held_out = replace(held_out, missed=trial.missed())
    _write(held_out, networks, folder / HELD_OUT_FOLDER)

    learnt = trains_shipped(recipe.bank.samples, roles)
    networks = recipe.networks(SHIPPED, learnt)
    shipped, _ = tuner.tune(Network(networks), on_progress, held_out.trees_weight)
    learnt_groups = set(recipe.bank.groups[learnt].tolist())
    shipped = replace(shipped, groups=held_out.groups | learnt_groups, missed=held_out.missed)
    written = _write(shipped, networks, folder)

    spared = [one for one in samples if one.group not in learnt_groups]
    models = {"Held-out": held_out, "Shipped": shipped}
    tables = [
        Table("The held-out model, on groups that it was neither trained nor tuned on", (), ()),
        *finding_tables(trial),
        robustness_table(held_out, parts[Role.TEST], on_progress),
        worth,
        side_by_side({name: try_method(one, spared, on_progress) for name, one in models.items()}),
    ]
    with atomic_write(written / FIGURES) as draft:
        draft.write_text("\n".join(table.markdown() for table in tables), encoding="utf-8")
    draw_curves(trial, written / CURVES)
    del recipe  # Windows cannot delete a file that is still mapped.
    shutil.rmtree(work)
    return _notes(shipped, written)


def _write(method: DefaultMethod, networks: Path, folder: Path) -> Path:
    method.save(folder)
    for look in Look:
        shutil.copyfile(networks / look.file, folder / MethodName.DEFAULT / look.file)
    return folder / MethodName.DEFAULT


def _tuner(
    recipe: Recipe, network: Network, tuning: Sequence[Sample], on_progress: OnProgress
) -> Tuner:
    """Fit the papers' classifiers to the groups that the network was trained on."""
    training = described(list(compress(recipe.bank.samples, recipe.training)), on_progress)
    folds = np.unique(training.folds, return_inverse=True)[1] % FOLDS
    fitted = each(
        lambda label: fit_classifier(training, folds, label), CLASSES, "Training SVMs", on_progress
    )
    classifiers = {label: one for label, one in zip(CLASSES, fitted, strict=True) if one}
    trees = fit_trees(
        network,
        Batches(recipe.bank, recipe.training, MIXTURE),
        recipe.alarms,
        steps=recipe.scaled(_WORM_BATCHES),
        on_progress=on_progress,
    )
    return Tuner(training, described(tuning, on_progress), classifiers, trees)


def _digest(samples: Sequence[Sample], effort: float) -> str:
    """Names the checkpoints, so that those of other frames or labels are never resumed."""
    rows = [
        vars(one) | {"path": one.path.resolve(), "labels": sorted(one.labels)} for one in samples
    ]
    return hashlib.sha256(repr((rows, effort)).encode()).hexdigest()[:8]


def _notes(method: DefaultMethod, written: Path) -> list[str]:
    lacking = ", ".join(label for label in Label if label not in method.lanes)
    return [
        *([f"The model does not detect {lacking}: no training frame shows it."] if lacking else []),
        f"Its figures are in {written / FIGURES}.",
    ]
