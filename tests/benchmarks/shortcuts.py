"""What the gate costs: the held-out model, against itself with both looks at every frame.

    python -m tests.benchmarks.shortcuts [--model DIR]

It needs the real frames in ../shared/capsule, and takes about a quarter of an hour of one core.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from core.labels import DISEASES, Label, columns
from core.manifests.manifest import read_manifests
from core.manifests.seen import unseen
from core.methods.default.method import load_default
from core.methods.default.network.runtime import Network
from core.progress import quietly
from core.training.evaluation.findings import side_by_side
from core.training.evaluation.trial import try_method
from resources import MODELS
from tests.benchmarks.analysis import MANIFEST


def without_gate(method):
    """The gate is lowered out of reach, and the close calls stay where they were."""
    layout = method.network.layout
    gate, again = (np.add(layout.gate, -100), np.add(layout.again, 100))
    layout = replace(layout, gate=tuple(gate), again=tuple(again))
    return replace(method, network=Network(method.network.folder, layout))


def sequences_found(trial):
    found = trial.shown[:, columns(DISEASES)].any(axis=1) & ~trial.showing(Label.NORMAL)
    return {number for number, run in enumerate(trial.sequences) if found[run].any()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, default=MODELS / "held-out")
    method = load_default(parser.parse_args().model)
    samples = unseen(read_manifests([MANIFEST]), method.seen)
    gated, whole = (try_method(one, samples, quietly) for one in (method, without_gate(method)))
    print(side_by_side("AUC", {"With the gate": gated, "Without": whole}).markdown())
    lost = sequences_found(whole) - sequences_found(gated)
    print(f"Lesion sequences that the gate loses: {len(lost)} of {len(sequences_found(whole))}")


if __name__ == "__main__":
    main()
