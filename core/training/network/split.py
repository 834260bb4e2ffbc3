"""Which groups train the network, which set its thresholds, and which measure it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from enum import StrEnum

import numpy as np

from core.arrays import Mask
from core.labels import WORMS, Label
from core.manifests.manifest import Sample
from core.spans import spread_over

TEST_FOLD = 2
TUNING_FOLD = 4
MOST_NEAR_COPIES = 1_000
"""How many frames of one label are kept from one recording."""


class SplitPart(StrEnum):
    TRAINING = "training"
    TUNING = "tuning"
    TEST = "test"


def assign_roles(samples: Sequence[Sample]) -> dict[str, SplitPart]:
    """Each group's role.

    One fold is the test, and every other group of another is for tuning, with one group of
    hookworms where there are two to spare. A source with no normal frame would teach its
    hospital in place of its disease, so apart from its worms it is all test.
    """
    folds = {sample.group: sample.fold for sample in samples}
    roles = {
        group: SplitPart.TEST if fold == TEST_FOLD else SplitPart.TRAINING
        for group, fold in folds.items()
    }
    for group in sorted(group for group, fold in folds.items() if fold == TUNING_FOLD)[::2]:
        roles[group] = SplitPart.TUNING

    hookworms = sorted({sample.group for sample in samples if Label.HOOKWORM in sample.labels})
    spare = [group for group in hookworms if roles[group] is SplitPart.TRAINING]
    if len(spare) > 1 and all(roles[group] is not SplitPart.TUNING for group in hookworms):
        roles[spare[0]] = SplitPart.TUNING

    return roles | dict.fromkeys(_one_sided(samples), SplitPart.TEST)


def trains_shipped(samples: Sequence[Sample], roles: Mapping[str, SplitPart]) -> Mask:
    """The frames of the last stage: every worm joins in, and each test group with a disease.

    The disease-free test groups are of more use for placing the thresholds.
    """
    diseased = {sample.group for sample in samples if not sample.truth(Label.NORMAL)}
    learnt = {
        group
        for group, role in roles.items()
        if role is SplitPart.TRAINING or (role is SplitPart.TEST and group in diseased)
    }
    return np.array([shows_worm(sample) or sample.group in learnt for sample in samples])


def shows_worm(sample: Sample) -> bool:
    return not sample.labels.isdisjoint(WORMS)


def _one_sided(samples: Sequence[Sample]) -> set[str]:
    """The worm-free groups of the sources that have no normal frame."""
    with_normal = {sample.source for sample in samples if sample.truth(Label.NORMAL)}
    with_worms = {sample.group for sample in samples if shows_worm(sample)}
    return {sample.group for sample in samples if sample.source not in with_normal} - with_worms


def without_near_copies(samples: Sequence[Sample]) -> list[Sample]:
    """Every still, and evenly spaced frames of each recording's sequences."""
    kept = set()
    recordings = defaultdict(list)
    for position, sample in enumerate(samples):
        if sample.sequence is None or sample.contents:
            kept.add(position)
        if sample.sequence is not None:
            recordings[sample.group, sample.labels].append(position)
    for positions in recordings.values():
        kept.update(spread_over(np.array(positions), MOST_NEAR_COPIES))
    return [samples[position] for position in sorted(kept)]
