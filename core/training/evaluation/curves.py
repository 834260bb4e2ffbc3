"""ROC curves."""

from pathlib import Path

from matplotlib.figure import Figure
from sklearn.metrics import roc_curve

from core.files import atomic_write
from core.roc import auc
from core.training.evaluation.findings import disease_contrasts
from core.training.evaluation.trial import Trial


def draw_curves(trial: Trial, path: Path) -> bool:
    """One panel for each disease, with a dot at the model's threshold. False if there is none."""
    contrasts = list(disease_contrasts(trial))
    labels = list(dict.fromkeys(one.label for one in contrasts))
    if not labels:
        return False
    figure = Figure(figsize=(3.4 * len(labels), 3.6), layout="constrained")
    panels = dict(zip(labels, figure.subplots(1, len(labels), squeeze=False)[0], strict=True))
    for one in contrasts:
        false, found, _ = roc_curve(one.truth, one.scores)
        # Matplotlib reads text between dollar signs as mathematics.
        name = f"{one.name}: {auc(one.truth, one.scores):.3f}".replace("$", r"\$")
        (line,) = panels[one.label].plot(false, found, label=name)
        chosen = one.shown[~one.truth].mean(), one.shown[one.truth].mean()
        panels[one.label].plot(*chosen, "o", color=line.get_color())
    for label, panel in panels.items():
        panel.set_xscale("symlog", linthresh=0.01)
        panel.set_xticks([0, 0.01, 0.1, 1], ["0", "1%", "10%", "100%"])
        panel.set(title=label.caption, xlabel="Falsely flagged", xlim=(0, 1), ylim=(0, 1.02))
        panel.grid(alpha=0.3)
        panel.legend(title="AUC", loc="lower right", fontsize="small")
    panels[labels[0]].set_ylabel("Found")
    with atomic_write(path) as draft:
        figure.savefig(draft, format="png", dpi=100)
    return True
