"""What each frame should score, and how often it is drawn."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from core.arrays import Array, Mask
from core.labels import Label
from core.methods.default.network.outputs import CHANNELS
from core.training.manifest import Sample

VISIBLE_SHARE = (0.25, 0.625, 0.825, 0.95)
"""The middle of each grade of visibility."""
_NEAR_COPY_WEIGHT = 0.4


def channel_targets(samples: Sequence[Sample]) -> Array:
    """(frames, channels and visibility), NaN where nobody judged it."""
    with_ulcers = {sample.source for sample in samples if Label.ULCER in sample.labels}

    def target(sample: Sample, label: Label) -> bool | None:
        broken = sample.truth(Label.ULCER) or sample.truth(Label.EROSION)
        if label is Label.EROSION:
            return broken
        if label is Label.ULCER:
            return sample.truth(label) if broken and sample.source in with_ulcers else None
        if label is Label.NORMAL:
            return any(map(sample.truth, (Label.BLEEDING, Label.POLYP, Label.LESION)))
        return sample.truth(label)

    return np.array(
        [
            [
                *(target(sample, label) for label in CHANNELS),
                None if sample.visibility is None else VISIBLE_SHARE[sample.visibility],
            ]
            for sample in samples
        ],
        np.float32,
    )


def drawing_chances(samples: Sequence[Sample], allowed: Mask) -> Array:
    """Each frame's chance of being drawn: rare labels more often, and video frames less."""

    def kind(sample: Sample) -> tuple[str, Label | None]:
        return sample.source, min(
            sample.labels, key=lambda label: (totals[label], label), default=None
        )

    totals = Counter(label for sample in samples for label in sorted(sample.labels))
    counts = Counter(kind(sample) for sample, use in zip(samples, allowed, strict=True) if use)
    chances = allowed * np.array(
        [
            max(counts[kind(sample)], 200) ** -0.3 * (_NEAR_COPY_WEIGHT if sample.sequence else 1)
            for sample in samples
        ]
    )
    return chances / chances.sum()
