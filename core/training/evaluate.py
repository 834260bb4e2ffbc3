"""``villus evaluate``: either method's figures on the frames of a manifest."""

from collections.abc import Sequence
from pathlib import Path

from core.analysis.method import Method, MethodName
from core.errors import VillusError
from core.home import home
from core.methods.default.method import DefaultMethod
from core.methods.paper.method import PaperMethod
from core.training.evaluation.curves import draw_curves
from core.training.evaluation.findings import finding_tables
from core.training.evaluation.robustness import robustness_table
from core.training.evaluation.trial import Trial, try_method
from core.training.manifest import Sample
from core.training.paper.evaluate import evaluate_paper
from core.training.progress import OnProgress, quietly
from core.training.tables import Table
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
    else:
        method, title = _fairest_default(samples, model or MODELS)
        tables, trial = _evaluate_default(samples, method, title, on_progress)
    held_out = method.groups.isdisjoint(trial.groups)
    tables += finding_tables(trial)
    tables.append(robustness_table(method, trial.samples, on_progress, held_out=held_out))
    curves = curves or home() / "evaluations" / f"roc-{name}-{method.version}.png"
    if draw_curves(trial, curves):
        tables.append(Table("ROC curves", (), (), f"They are drawn in {curves}."))
    return tables


def _fairest_default(samples: Sequence[Sample], folder: Path) -> tuple[DefaultMethod, str]:
    """The model, or its held-out forerunner if that leaves more of these groups to measure."""
    method = DefaultMethod.load(folder)
    if (folder / HELD_OUT_FOLDER).is_dir():
        held_out = DefaultMethod.load(folder / HELD_OUT_FOLDER)
        if (method.groups - held_out.groups) & {one.group for one in samples}:
            return held_out, (
                f"The model {method.version} has learnt these groups, so this is the held-out "
                f"model that it was trained on from, {held_out.version}"
            )
    return method, f"The model {method.version}"


def _evaluate_default(
    samples: Sequence[Sample], method: DefaultMethod, title: str, on_progress: OnProgress
) -> tuple[list[Table], Trial]:
    unseen = [sample for sample in samples if sample.group not in method.groups]
    if not unseen:
        raise VillusError(
            "The model was trained or tuned on groups of all these names. "
            "Give a manifest of other groups."
        )
    trial = try_method(method, unseen, on_progress)
    basis = (
        f"{title}, on {len(unseen):,} frames of {len(set(trial.groups)):,} groups that it was "
        "neither trained nor tuned on. Brackets hold 95% intervals from resampling groups."
    )
    if seen := len(samples) - len(unseen):
        basis += f" {seen:,} frames were left out: it has seen groups of the same name."
    return [Table("The default method: what was measured", (), (), basis)], trial
