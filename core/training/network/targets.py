"""What each frame should score, and how often it is drawn."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from core.arrays import Array, Mask
from core.labels import LESIONS, Label
from core.manifests.manifest import Sample
from core.methods.default.network.outputs import BREAK, CHANNELS, DEEP, DISEASE, OUTSIDE, VISIBILITY
from core.training.model_labelled import is_ulcer

VISIBLE_SHARE = (0.25, 0.625, 0.825, 0.95)
"""The middle of each grade of visibility."""
_NEAR_COPIES = 40
"""A recording's frames of one label count as about the root of this times their number."""


def channel_targets(samples: Sequence[Sample]) -> Array:
    """What each channel should give, as (frames, channels); NaN where nobody judged it."""
    with_ulcers = {sample.source for sample in samples if Label.ULCER in sample.labels}

    def targets(sample: Sample) -> Array:
        known: dict[str, float | None] = {label: sample.truth(label) for label in Label}
        known[BREAK] = known[Label.ULCER] or known[Label.EROSION]
        if known[BREAK]:
            known[DEEP] = known[Label.ULCER] if sample.source in with_ulcers else is_ulcer(sample)
        known[DISEASE] = any(known[label] for label in LESIONS)
        known[OUTSIDE] = False
        if sample.visibility is not None:
            known[VISIBILITY] = VISIBLE_SHARE[sample.visibility]
        if "erosion" in sample.also:
            known[BREAK] = True
        for name in ("foreign_body", "polyp"):
            known[name] = known[name] or name in sample.also
        return by_channel(known)

    return np.array([targets(sample) for sample in samples])


def by_channel(values: Mapping[str, float | None]) -> Array:
    """One value for each of ``CHANNELS``, NaN for those not given."""
    return np.array([values.get(name) for name in CHANNELS], np.float32)


def drawing_chances(samples: Sequence[Sample], allowed: Mask) -> Array:
    """Each frame's chance of being drawn: rare labels more often, and video frames less."""

    def kind(sample: Sample) -> tuple[str, Label | None]:
        rarest = min(sample.labels, key=lambda label: (totals[label], label), default=None)
        return sample.source, Label.ULCER if is_ulcer(sample) else rarest

    totals = Counter(label for sample in samples for label in sorted(sample.labels))
    kinds = [kind(sample) for sample in samples]
    copies = Counter((sample.group, sample.labels) for sample in samples if sample.sequence)
    alike = np.array([copies[sample.group, sample.labels] for sample in samples])
    worth = allowed * (_NEAR_COPIES / np.maximum(alike, _NEAR_COPIES)) ** 0.5
    counts: defaultdict[object, float] = defaultdict(float)
    for one, weight in zip(kinds, worth, strict=True):
        counts[one] += weight
    chances = worth * np.array([max(counts[one], 200) ** -0.25 for one in kinds])
    return chances / chances.sum()
