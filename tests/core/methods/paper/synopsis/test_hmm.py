from importlib.util import find_spec

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.methods.paper.synopsis.hmm import Hmm, encode, viterbi
from core.training.hmm import Observed, as_hmmlearn, baum_welch, counted_hmm, refined_hmm

needs_hmmlearn = pytest.mark.skipif(not find_spec("hmmlearn"), reason="needs the 'fit' extra")
STICKY = Hmm(np.array([[0.99, 0.01], [0.05, 0.95]]), np.array([[0.8, 0.2], [0.2, 0.8]]))


@needs_hmmlearn
@given(st.integers(0, 10_000), st.integers(2, 16), st.integers(1, 200))
def test_decoding_finds_a_path_as_likely_as_hmmlearns(seed, alphabet, frames):
    rng = np.random.default_rng(seed)
    hmm = Hmm(rng.dirichlet([2, 2], 2), rng.dirichlet(np.ones(alphabet), 2))
    symbols = rng.integers(0, alphabet, frames)
    states = hmm.decode(symbols).astype(int)
    steps = [
        hmm.start[states[:1]],
        hmm.transitions[states[:-1], states[1:]],
        hmm.emissions[states, symbols],
    ]
    best, _ = as_hmmlearn(hmm).decode(symbols[:, None], algorithm="viterbi")
    assert np.log(np.concatenate(steps)).sum() == pytest.approx(best)


@needs_hmmlearn
def test_a_whole_study_is_decoded_to_the_same_states_as_by_hmmlearn():
    rng = np.random.default_rng(0)
    hmm = Hmm(STICKY.transitions, rng.dirichlet(np.ones(8), 2))
    symbols, _ = as_hmmlearn(hmm).sample(5_000, random_state=0)
    symbols = np.resize(symbols, 50_001)
    _, states = as_hmmlearn(hmm).decode(symbols[:, None], algorithm="viterbi")
    assert 0.05 < states.mean() < 0.5
    np.testing.assert_array_equal(hmm.decode(symbols), states)


def test_certain_evidence_and_impossible_transitions_are_obeyed():
    certain = np.array([-9, np.inf, -np.inf, -1, 30])
    assert viterbi(certain, STICKY.transitions, STICKY.start).tolist() == [0, 1, 0, 0, 1]
    never_left = np.array([[0.5, 0.5], [0, 1]])
    assert viterbi(np.array([-9, 9, -1, -1]), never_left, STICKY.start).tolist() == [0, 1, 1, 1]


def test_three_answers_are_eight_symbols():
    answers = np.array(list(np.ndindex(2, 2, 2)), bool)
    assert encode(answers).tolist() == list(range(8))


def test_a_lone_answer_is_smoothed_away_unless_further_evidence_holds_it():
    symbols = (np.arange(21) == 10).astype(int)
    assert not STICKY.decode(symbols).any()
    assert np.flatnonzero(STICKY.decode(symbols, 10.0 * symbols)).tolist() == [10]


def test_a_short_sequence_is_classified_as_a_whole():
    assert STICKY.classify(np.array([1, 0, 1]))
    assert not STICKY.classify(np.array([0, 1, 0, 0]))
    assert not STICKY.classify(np.array([], int))


def test_emissions_are_counted_and_no_symbol_is_impossible():
    hmm = counted_hmm((0.1, 0.7), np.array([0, 0, 0, 2]), np.array([False] * 3 + [True]), 3)
    np.testing.assert_allclose(hmm.emissions, [[4 / 6, 1 / 6, 1 / 6], [1 / 4, 1 / 4, 2 / 4]])
    np.testing.assert_allclose(hmm.transitions, [[0.9, 0.1], [0.3, 0.7]])


@needs_hmmlearn
def test_a_heavier_anchor_lets_baum_welch_move_less():
    quiet = [np.zeros(50, int)] * 4
    loose, tight = (baum_welch(STICKY, quiet, weight).emissions[0, 0] for weight in (1, 100))
    assert 0.8 < tight < 0.81 < loose


def _sequences(*kinds):
    return [
        Observed(np.array(symbols), np.full(len(symbols), truth), np.ones(len(symbols), bool), fold)
        for fold in range(3)
        for symbols, truth in kinds
    ]


@needs_hmmlearn
def test_baum_welch_is_kept_where_held_out_frames_do_not_suffer():
    refined = refined_hmm(STICKY, _sequences(([0] * 30, False), ([1] * 30, True)))
    assert refined.emissions[1, 1] > 0.85


@needs_hmmlearn
def test_baum_welch_stops_before_it_flags_more_false_frames():
    false_run = [0] * 10 + [1] * 5 + [0] * 10
    sequences = _sequences((false_run, False), ([0] * 200, False), ([1] * 30, True))
    loose = baum_welch(STICKY, [one.symbols for one in sequences], 1)
    assert loose.decode(np.array(false_run)).any()
    assert not refined_hmm(STICKY, sequences).decode(np.array(false_run)).any()
