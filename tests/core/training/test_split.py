from pathlib import Path

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from core.labels import Label
from core.manifests.manifest import Sample
from core.methods.default.network.outputs import BREAK, CHANNELS, DEEP
from core.training.network.split import TEST_FOLD, SplitPart, assign_roles, trains_shipped
from core.training.network.targets import channel_targets, drawing_chances


def sample(group, fold, label, source="here"):
    return Sample(Path(group), source=source, group=group, fold=fold, labels=frozenset({label}))


@given(st.lists(st.tuples(st.integers(0, 4), st.sampled_from(Label)), min_size=1, max_size=30))
def test_no_group_of_the_test_fold_is_ever_drawn_for_training(groups):
    samples = [sample(str(name), *group) for name, group in enumerate(groups)]
    samples.append(sample("plain", 0, Label.NORMAL))
    roles = assign_roles(samples)
    chances = drawing_chances(
        samples, np.array([roles[one.group] is SplitPart.TRAINING for one in samples])
    )
    for one, chance in zip(samples, chances, strict=True):
        assert (roles[one.group] is SplitPart.TEST) == (one.fold == TEST_FOLD)
        assert (chance > 0) == (roles[one.group] is SplitPart.TRAINING)


def test_a_hospital_with_no_normal_frame_trains_only_with_its_worms():
    roles = assign_roles(
        [
            sample("plain", 0, Label.NORMAL),
            sample("ulcers", 0, Label.ULCER, "there"),
            sample("worms-a", 0, Label.HOOKWORM, "there"),
            sample("worms-b", 1, Label.HOOKWORM, "there"),
        ]
    )
    assert list(roles.values()) == [
        SplitPart.TRAINING,
        SplitPart.TEST,
        SplitPart.TUNING,
        SplitPart.TRAINING,
    ]


def test_the_last_stage_learns_every_worm_and_diseased_test_group_and_nothing_else_new():
    learnt = {
        sample("plain", 0, Label.NORMAL): True,
        sample("tested", TEST_FOLD, Label.POLYP): True,
        sample("tested-clear", TEST_FOLD, Label.NORMAL): False,
        sample("tuned", 4, Label.NORMAL): False,
        sample("ulcers", 0, Label.ULCER, "there"): True,
        sample("worms-a", 0, Label.HOOKWORM, "there"): True,
        sample("worms-b", 1, Label.HOOKWORM, "there"): True,
    }
    samples = list(learnt)
    assert trains_shipped(samples, assign_roles(samples)).tolist() == list(learnt.values())


def test_an_erosion_is_no_ulcer_only_at_a_hospital_that_tells_them_apart():
    kinds = [(Label.ULCER, "apart"), (Label.EROSION, "apart"), (Label.EROSION, "together")]
    targets = channel_targets([sample("a", 0, *kind) for kind in kinds])
    assert (targets[:, CHANNELS.index(BREAK)] == 1).all()
    np.testing.assert_equal(targets[:, CHANNELS.index(DEEP)], [1, 0, np.nan])
