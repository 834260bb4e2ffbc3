"""Building the default method around trained networks."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from core.arrays import Array
from core.labels import WORMS, Label
from core.manifests.frames import over_frames
from core.manifests.manifest import Sample
from core.methods.default.likeness import Whitening, pooled_textures
from core.methods.default.method import BREAK_TRUST, DefaultMethod, alarm_thresholds
from core.methods.default.network.outputs import CHANNELS, SIZE, Layout
from core.methods.default.network.reading import BREAKS, disease_patches, label_logits
from core.methods.default.network.runtime import Network
from core.methods.model_files import Seen
from core.progress import OnProgress
from core.study import Frame
from core.training.default.thresholds import thresholds
from core.training.labelled_frames import Labelled

GATE_MARGIN = 2.5
"""How far below each threshold its gate lies, in log odds."""
CLOSE_CALL = (-0.5, 1.0)
"""A frame that two looks put this near a threshold gets both looks again."""
_NO_GATE = Layout(CHANNELS, SIZE, (-np.inf,) * 4)


def tune(
    networks: Path,
    labels: Collection[Label],
    samples: Sequence[Sample],
    seen: Seen,
    on_progress: OnProgress,
) -> DefaultMethod:
    """The method that scores these labels, set on samples that the networks did not learn."""
    network = Network(networks, _NO_GATE)

    def answer(_: Sample, frame: Frame) -> tuple[Array, Array]:
        reading = network.read(frame.view(SIZE))
        textures = pooled_textures(reading.textures, disease_patches(_NO_GATE, reading))
        return label_logits(_NO_GATE, reading, break_trust=BREAK_TRUST), textures

    answers = over_frames(answer, samples, "Setting thresholds", on_progress)
    logits, textures = map(np.array, zip(*answers, strict=True))
    chosen = thresholds(labels, Labelled(samples), logits)
    gate = tuple(round(one - GATE_MARGIN, 3) for one in alarm_thresholds(chosen))
    low, high = CLOSE_CALL
    layout = replace(_NO_GATE, gate=gate, again=(GATE_MARGIN + low, GATE_MARGIN + high))
    return DefaultMethod(Network(networks, layout), chosen, Whitening.fit(textures), seen)


def learnt_labels(training: Labelled, earlier: Collection[Label]) -> list[Label]:
    """The labels that the model will score: those in its training frames, and the worms.

    Worms can always be drawn, and an ulcer teaches erosion too.
    """
    learnt = {*WORMS, *earlier, *(label for label in Label if training.showing(label).any())}
    if learnt & set(BREAKS):
        learnt.update(BREAKS)
    return [label for label in Label if label in learnt]
