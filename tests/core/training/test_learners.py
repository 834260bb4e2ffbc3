from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score
from sklearn.svm import SVC

from core.roc import auc
from core.training.calibration import fit_calibration
from core.training.figure_tables import Table
from core.training.folds import balanced_weights, can_hold_out, splits
from core.training.metrics import Confusion, estimate, threshold_flagging
from core.training.rusboost import as_arrays, fit_rusboost, rusboost
from core.training.svm import GAMMAS, SvmSettings, fit_svm, grid_search


def rare_class(seed, cases=600):
    rng = np.random.default_rng(seed)
    truth = np.arange(cases) % 12 == 0
    return (rng.normal(size=(cases, 5)) + truth[:, None]).astype(np.float32), truth


def test_rusboost_keeps_every_round_and_its_arrays_vote_as_the_library_does():
    ensemble = rusboost(30).fit(*rare_class(0))
    features, _ = rare_class(1)
    trees = as_arrays(ensemble)
    assert len(trees.roots) == 30
    np.testing.assert_allclose(
        4 * trees.vote(features) - 2, ensemble.decision_function(features), atol=1e-9
    )


def test_trees_that_could_loop_or_overrun_are_refused():
    features, truth = rare_class(0)
    trees = fit_rusboost(features, truth, rounds=3)
    for children in (trees.children * 0, trees.children + 10_000):
        with pytest.raises(ValueError, match="not trees"):
            replace(trees, children=children)
    with pytest.raises(ValueError, match="more features"):
        trees.vote(features[:, :1])


def test_an_svms_arrays_decide_as_the_library_does():
    (features, truth), (others, _) = rare_class(0), rare_class(1)
    mean, spread = features.mean(axis=0), features.std(axis=0)
    machine = SVC(C=2, gamma=0.5 / 5, class_weight="balanced").fit(
        (features - mean) / spread, truth
    )
    np.testing.assert_allclose(
        fit_svm(features, truth, SvmSettings(2, 0.5)).decide(others),
        machine.decision_function((others - mean) / spread),
        atol=0.02,
    )


def test_grid_search_finds_that_a_fine_pattern_needs_a_narrow_kernel():
    features = np.random.default_rng(0).uniform(-1, 1, (300, 2))
    truth = np.sin(6 * features[:, 0]) * np.sin(3 * features[:, 1]) > 0
    assert grid_search(features, truth, np.arange(300) % 3).gamma == max(GAMMAS)


def test_calibration_recovers_the_odds_whatever_the_share_of_positives():
    features, truth = rare_class(0, 12_000)
    calibration = fit_calibration(features[:, :1], truth)
    outputs = np.array([[-0.5], [0.5], [2.5]])
    assert calibration.score(outputs) == pytest.approx(
        1 / (1 + np.exp(0.5 - outputs[:, 0])), abs=0.03
    )
    scores = np.array([0.2, 0.4, 0.6, 0.8])
    assert [calibration.flags(scores, more).sum() for more in (-1, 0, 1)] == [1, 2, 3]


def test_under_balanced_weights_the_source_says_nothing_of_the_class():
    sources = np.repeat(["a", "b"], 1000)
    truth = np.r_[np.arange(1000) < 900, np.arange(1000) < 100]
    weights = balanced_weights(truth, sources, np.arange(2000) // 70)
    for source in "ab":
        assert np.average(
            truth[sources == source], weights=weights[sources == source]
        ) == pytest.approx(0.5)


def test_a_fold_that_holds_every_positive_cannot_be_held_out():
    folds, truth = np.array([0, 0, 1, 2]), np.array([True, False, False, False])
    assert not can_hold_out(folds, truth)
    assert [folds[unseen].tolist() for _, unseen in splits(folds, truth)] == [[1], [2]]


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 5)), max_size=40))
def test_the_auc_is_the_librarys_even_with_ties(cases):
    truth, scores = map(np.array, zip(*cases, (True, 3), (False, 2), strict=True))
    assert auc(truth, scores) == pytest.approx(roc_auc_score(truth, scores))


@given(st.lists(st.integers(0, 9), min_size=1, max_size=60), st.floats(0, 1))
def test_a_threshold_flags_no_more_than_its_share(scores, share):
    scores = np.float32(scores) / 10
    assert (scores >= threshold_flagging(scores, share)).mean() <= share + 1e-9


def test_copying_frames_within_their_groups_does_not_narrow_an_interval():
    features, truth = rare_class(0, 120)
    cases = (truth, features[:, 0], np.arange(120) // 12)
    once, copied = estimate(auc, *cases), estimate(auc, *(one.repeat(5) for one in cases))
    assert once.low < once.value < once.high
    assert (copied.low, copied.high) == pytest.approx((once.low, once.high))


def test_a_table_shows_a_dash_for_a_figure_that_cannot_be_had():
    counts = Confusion.of(np.zeros(4, bool), np.array([True, False, False, False]))
    table = Table("T", ["n", "found", "cleared"], [[1200, counts.sensitivity, counts.specificity]])
    assert table.markdown().splitlines()[-1] == "| 1,200 | -     | 0.750   |"
