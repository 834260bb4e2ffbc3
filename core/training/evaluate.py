"""``villus evaluate``: either method's figures on the frames of a manifest."""

from collections.abc import Sequence
from pathlib import Path

from core.analysis.method import Method, MethodName
from core.errors import VillusError
from core.home import home
from core.manifests.manifest import Sample
from core.manifests.seen import unseen
from core.methods.default.method import load_default
from core.methods.paper.method import PaperMethod
from core.progress import OnProgress, quietly
from core.training.evaluation.curves import draw_curves
from core.training.evaluation.findings import finding_tables
from core.training.evaluation.reads import read_tables
from core.training.evaluation.robustness import robustness_table
from core.training.evaluation.trial import Trial, try_method
from core.training.figure_tables import Table
from core.training.paper.evaluate import evaluate_paper
from core.words import listed
from resources import MODELS

HELD_OUT_FOLDER = "held-out"
"""In a model folder: another, with the default method as it was before it saw the test groups."""


def evaluate(
    samples: Sequence[Sample],
    name: MethodName,
    model: Path | None = None,
    curves: Path | None = None,
    on_progress: OnProgress = quietly,
) -> list[Table]:
    """The tables to print. The ROC curves go to ``curves``, or else beside the records."""
    method: Method
    if name is MethodName.PAPER:
        method = PaperMethod.load(model or MODELS)
        tables, trial = evaluate_paper(samples, method, on_progress)
        held_out = bool(unseen(trial.samples, method.seen))
    else:
        method, new, title = _fairest_default(samples, model or MODELS)
        trial, held_out = try_method(method, new, on_progress), True
        tables = [_basis(title, trial, samples)]
    tables += trial_tables(method, trial, on_progress, held_out=held_out)
    curves = curves or home() / "evaluations" / f"roc-{name}-{method.version}.png"
    if draw_curves(trial, curves):
        tables.append(Table("ROC curves", (), (), f"They are drawn in {curves}."))
    return tables


def trial_tables(
    method: Method, trial: Trial, on_progress: OnProgress, *, held_out: bool = True
) -> list[Table]:
    return [
        *read_tables(method, trial),
        *finding_tables(trial),
        robustness_table(method, trial.samples, on_progress, held_out=held_out),
    ]


def _fairest_default(samples: Sequence[Sample], folder: Path) -> tuple[Method, list[Sample], str]:
    """The model, or its held-out forerunner if that leaves more of these frames to measure."""
    method = load_default(folder)
    new, title = unseen(samples, method.seen), f"The model {method.version}"
    if (folder / HELD_OUT_FOLDER).is_dir():
        forerunner = load_default(folder / HELD_OUT_FOLDER)
        if len(more := unseen(samples, forerunner.seen)) > len(new):
            method, new = forerunner, more
            title += (
                " has learnt these groups, so this is the held-out model that it was trained on "
                f"from, {forerunner.version}"
            )
    if not new:
        raise VillusError(
            "The model was trained or tuned on all these groups. Give a manifest of other groups."
        )
    return method, new, title


def _basis(title: str, trial: Trial, samples: Sequence[Sample]) -> Table:
    basis = (
        f"{title}, on {len(trial.samples):,} frames of {len(set(trial.groups)):,} groups that it "
        "was neither trained nor tuned on. Brackets hold 95% intervals from resampling groups."
    )
    if seen := len(samples) - len(trial.samples):
        basis += f" {seen:,} frames were left out: it has met their groups."
    measured = set(trial.groups)
    met = {sample.source for sample in samples if sample.group not in measured}
    if left_out := sorted(set(trial.sources) - met - {""}):
        basis += f" It has met no frame here from {listed(left_out, 'or')}."
    return Table("The default method: what was measured", (), (), basis)
