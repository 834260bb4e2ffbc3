"""``villus train`` for the default method."""

import hashlib
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np

from core.analysis.method import MethodName
from core.errors import VillusError
from core.files import atomic_write
from core.home import private_folder
from core.labels import Label
from core.manifests.manifest import FOLDS, Sample
from core.manifests.seen import seen_frames, unseen
from core.methods.default.format_1 import Format1Method
from core.methods.default.method import DefaultMethod, load_default
from core.methods.default.network.outputs import Look
from core.progress import OnProgress, quietly
from core.training.default.tuning import learnt_labels, tune
from core.training.evaluate import HELD_OUT_FOLDER, trial_tables
from core.training.evaluation.curves import draw_curves
from core.training.evaluation.findings import side_by_side
from core.training.evaluation.trial import Trial, try_method
from core.training.figure_tables import Table
from core.training.labelled_frames import Labelled
from core.training.network.outside import read_photographs
from core.training.network.recipe import Recipe
from core.training.network.split import SplitPart, assign_roles, trains_shipped, without_near_copies
from core.training.network.stages import HELD_OUT, SHIPPED

FIGURES = "figures.md"
CURVES = "roc.png"


def train(
    samples: Sequence[Sample],
    folder: Path,
    on_progress: OnProgress = quietly,
    effort: float = 1.0,
    start: Path | None = None,
    outside: Path | None = None,
) -> list[str]:
    """Write a model, carrying on from an interrupted run. Gives what its user should know.

    The held-out model never sees the test groups, and gives the figures. It then trains on with
    most of those groups and every worm frame, and that one ships. ``start`` is a model to carry
    on from, and ``outside`` holds photographs of the everyday world.
    """
    roles = assign_roles(samples)
    parts = {role: [one for one in samples if roles[one.group] is role] for role in SplitPart}
    # A data set may hold one picture under two names, and a test group with such a copy is no test.
    met = seen_frames([*parts[SplitPart.TRAINING], *parts[SplitPart.TUNING]])
    parts[SplitPart.TEST] = unseen(parts[SplitPart.TEST], met)
    if not all(any(one.truth(Label.NORMAL) for one in part) for part in parts.values()):
        raise VillusError(
            "There are too few groups to train on some, set thresholds on others and test on the "
            f"rest. Give normal frames in each of {FOLDS} folds, and so in {FOLDS} groups or more."
        )
    earlier = _starting_model(start, parts[SplitPart.TEST]) if start else None
    photographs = read_photographs(outside) if outside else []
    settings = effort, earlier and earlier.version, len(photographs)
    work = private_folder(folder / f"unfinished-{_digest(samples, settings)}")
    kept = without_near_copies(samples)
    network = earlier.network if earlier else None
    recipe = Recipe.begin(kept, photographs, network, work, effort, on_progress)

    def method_of(
        networks: Path, learnt: Sequence[Sample], tuning: Sequence[Sample]
    ) -> DefaultMethod:
        labels = learnt_labels(Labelled(learnt), earlier.thresholds if earlier else ())
        seen = seen_frames([*learnt, *tuning])
        return tune(networks, labels, tuning, seen | earlier.seen if earlier else seen, on_progress)

    training = np.array([roles[sample.group] is SplitPart.TRAINING for sample in kept])
    networks = recipe.networks(HELD_OUT, training)
    held_out = method_of(networks, parts[SplitPart.TRAINING], parts[SplitPart.TUNING])
    trial = try_method(held_out, parts[SplitPart.TEST], on_progress)
    held_out = replace(held_out, missed=trial.missed())
    _write(held_out, folder / HELD_OUT_FOLDER)

    networks = recipe.networks(SHIPPED, trains_shipped(kept, roles))
    learnt = trains_shipped(samples, roles)
    spared = list(compress(samples, ~learnt))
    shipped = method_of(networks, list(compress(samples, learnt)), spared)
    written = _write(replace(shipped, missed=held_out.missed), folder)

    models = {"Held-out": held_out, "Shipped": shipped}
    tables = [
        Table("The held-out model, on groups that it was neither trained nor tuned on", (), ()),
        *trial_tables(held_out, trial, on_progress),
        compare_models(
            {name: try_method(one, spared, on_progress) for name, one in models.items()}
        ),
    ]
    with atomic_write(written / FIGURES) as draft:
        draft.write_text("\n".join(table.markdown() for table in tables), encoding="utf-8")
    draw_curves(trial, written / CURVES)
    del recipe  # Windows cannot delete a file that is still mapped.
    shutil.rmtree(work)
    return _notes(shipped, written)


def compare_models(trials: Mapping[str, Trial]) -> Table:
    note = "These groups placed the thresholds, and so give no other figure."
    return side_by_side("Both models, as AUC on the groups that trained neither", trials, note)


def _starting_model(folder: Path, test: Sequence[Sample]) -> DefaultMethod | Format1Method:
    """The model in a folder, or its held-out forerunner if only that has not met the test."""
    for each in (folder, folder / HELD_OUT_FOLDER):
        if each is folder or each.is_dir():
            model = load_default(each)
            if len(unseen(test, model.seen)) == len(test):
                return model
    raise VillusError(
        f"The model in {folder} has learnt groups that would be the test, so the figures would "
        "flatter it. Give those groups another fold, or take them out of the manifest."
    )


def _write(method: DefaultMethod, folder: Path) -> Path:
    method.save(folder)
    for look in Look:
        shutil.copyfile(method.network.folder / look.file, folder / MethodName.DEFAULT / look.file)
    return folder / MethodName.DEFAULT


def _digest(samples: Sequence[Sample], settings: object) -> str:
    """Names the checkpoints, so that those of other frames or settings are never resumed."""
    rows = [
        vars(one)
        | {"path": one.path.resolve(), "labels": sorted(one.labels), "also": sorted(one.also)}
        for one in samples
    ]
    return hashlib.sha256(repr((rows, settings)).encode()).hexdigest()[:8]


def _notes(method: DefaultMethod, written: Path) -> list[str]:
    lacking = ", ".join(label for label in Label if label not in method.thresholds)
    return [
        *([f"The model does not detect {lacking}: no training frame shows it."] if lacking else []),
        f"Its figures are in {written / FIGURES}.",
    ]
