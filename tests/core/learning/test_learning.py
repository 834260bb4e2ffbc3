from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from core.analysis import caveat, summarise
from core.labels import Label
from core.learning.examples import folds_of
from core.learning.fitting import fit_head
from core.learning.landmarks import proposed_landmarks
from core.learning.learn import learn_from
from core.learning.outcome import Advice
from core.methods.default.learnt import INPUTS, unlearnt
from core.methods.model_files import Seen
from core.review import Landmark, Landmarks
from core.roc import auc
from tests.learning import (
    FRAMES,
    TRAINED,
    USUAL,
    analysis_with,
    evidence,
    labelled,
    looks_of,
    result_of,
)


def learning(studies, current=TRAINED):
    learnt, outcome = result_of(learn_from(studies, current))
    return replace(TRAINED, learnt=learnt), outcome


def events(method, shown):
    """The first frame and the caption of each event, in a study that nobody has learnt from."""
    rows = evidence(looks_of(shown), seed=99)
    rows = method.learnt.applied(rows) if method.learnt else rows
    return {one.start: one.caption for one in summarise(analysis_with(rows), method).events}


@pytest.fixture(scope="module")
def taught():
    return learning([labelled(number) for number in range(5)])


def test_it_finds_what_the_model_missed_and_drops_what_readers_rejected(taught):
    method, outcome = taught
    assert list(events(TRAINED, USUAL)) == [20, 50, 80, 110, 200, 230]
    assert events(method, USUAL) == dict.fromkeys([20, 80, 140], "Erosion")
    assert outcome.table[1:3] == [
        ("Lesions found", "10 of 15", "15 of 15"),
        ("False events a study", "4.0", "0.0"),
    ]
    assert outcome.recommended


def test_what_the_labels_lack_stays_flagged_though_it_looks_like_what_was_rejected(taught):
    shown = {range(10, 11): "Polyp", range(50, 53): "debris", range(90, 93): "Hookworm"}
    assert events(taught[0], shown) == {10: "Polyp", 90: "Hookworm"}
    assert Label.POLYP in taught[0].learnt.lacking and Label.ULCER not in taught[0].learnt.lacking


def test_an_analysis_by_a_learnt_model_gives_back_the_trained_models_scores(taught):
    rows = evidence(looks_of(USUAL))
    learnt = taught[0].learnt.applied(rows)
    assert not np.allclose(learnt["disease"], rows["disease"], atol=0.1)
    assert np.allclose(unlearnt(learnt)["scores"], rows["scores"], atol=0.01)


@pytest.mark.parametrize(
    ("studies", "advice"),
    [
        ([labelled(number, said={}) for number in range(5)], Advice.ONE_CLASS),
        ([labelled(0, said={range(FRAMES): "Ulcer"})], Advice.ONE_CLASS),
        ([labelled(number) for number in range(3)], Advice.TOO_FEW),
        ([replace(labelled(number), patient="one") for number in range(5)], Advice.TOO_FEW),
        ([labelled(n, {range(a, a + 3): "Erosion" for a in (9, 99)}) for n in range(5)], None),
    ],
)
def test_with_too_few_labels_one_class_or_nothing_to_gain_the_current_model_is_kept(
    studies, advice
):
    outcome = learning(studies)[1]
    assert outcome.advice is advice or advice is None
    assert outcome.recommendation.endswith("Keep the current model.")


def test_readers_who_contradict_each_other_make_a_model_that_is_said_to_be_worse():
    """Each patient's lesions are on frames that look like the others' rejected ones."""
    runs = [range(start, start + 3) for start in range(10, 250, 30)]
    looks = {"Erosion": {"Erosion": "Erosion"}, "debris": {"debris": "Erosion"}}
    studies = []
    for number, look in enumerate(["Erosion", "debris"] * 2):
        shown = dict(zip(runs, [look] * 6 + [*looks.keys() - {look}] * 2, strict=True))
        studies.append(labelled(number, shown, said=dict.fromkeys(runs[:6], "Erosion")))
    outcome = learning(studies)[1]
    assert outcome.advice is Advice.WORSE and outcome.test.new.error > outcome.test.old.error


def test_a_model_that_has_learnt_is_compared_on_the_patients_that_are_new_to_it(taught):
    current = replace(taught[0], seen=Seen(np.arange(5)))
    again = learning([labelled(number) for number in range(5)], current)[1]
    assert again.test.flatters_old and not again.recommended
    more = learning([labelled(number) for number in range(7)], current)[1].test
    assert (more.patients, more.old.found, more.flatters_old) == (2, 6, False)


def test_a_patients_studies_are_never_on_both_sides_of_the_test():
    studies = [replace(labelled(number), patient=str(number % 6)) for number in range(12)]
    folds = folds_of(studies)
    assert folds[:6] == folds[6:] and len(set(folds)) == 5


def test_a_new_type_is_flagged_and_named_only_when_the_self_test_supports_it():
    tumours = {range(start, start + 4): "Tumour" for start in (170, 180, 250)}
    method, outcome = learning([labelled(number, USUAL | tumours) for number in range(5)])
    assert events(TRAINED, tumours) == {} and "tumours" in caveat(TRAINED)
    assert events(method, {range(5, 9): "Tumour", range(40, 44): "Erosion"}) == {
        5: "Tumour",
        40: "Erosion",
    }
    assert "Tumour is learnt: 15 of 15 found and named." in outcome.notes
    assert "tumours" not in caveat(method) and "varices" in caveat(method)

    few = learning([labelled(n, USUAL | tumours if n < 2 else USUAL) for n in range(5)])
    said = dict.fromkeys(tumours, "Varices")
    invisible = learning([labelled(number, said=said) for number in range(5)])
    for method, outcome in (few, invisible):
        assert not method.learnt.types and any("is not learnt" in n for n in outcome.notes)


def journey(number, *, seen=True):
    duodenal, caecal = 40 + 3 * number, 240 - 5 * number
    organs = ["stomach"] * duodenal + ["bowel"] * (caecal - duodenal) + ["colon"] * FRAMES
    organs[duodenal + 20 : duodenal + 26] = ["stomach"] * 6  # The capsule falls back.
    landmarks = Landmarks(0, duodenal, caecal)
    return labelled(number, organs=organs[:FRAMES] if seen else None, landmarks=landmarks)


def test_landmarks_are_proposed_in_order_only_when_the_self_test_supports_it():
    method, outcome = learning([journey(number) for number in range(8)])
    assert "First caecal image is learnt: placed rightly in 8 of 8 studies." in outcome.notes
    assert list(proposed_landmarks(journey(9).analysis(), method).values()) == [67, 195]
    stuck = labelled(9, organs=["stomach"] * 60 + ["bowel"] * 200).analysis()
    assert proposed_landmarks(stuck, method) == {Landmark.DUODENAL: 60}

    for studies in ([journey(n) for n in range(4)], [journey(n, seen=False) for n in range(8)]):
        assert proposed_landmarks(stuck, learning(studies)[0]) == {}


def test_the_head_and_the_auc_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    inputs, truth = random.normal(size=(400, INPUTS)), np.arange(400) % 2 == 0
    inputs[truth, :9] += 1
    inputs = (inputs - inputs.mean(axis=0)) / inputs.std(axis=0)
    head = fit_head(inputs, truth, np.ones(400), np.zeros(400), penalty=10)
    theirs = LogisticRegression(C=1 / 13, tol=1e-8).fit(inputs, truth)
    assert head.logits(inputs) == pytest.approx(theirs.decision_function(inputs), abs=0.1)
    scores, weights = inputs[:, 0].round(), random.random(400)
    expected = roc_auc_score(truth, scores, sample_weight=weights)
    assert auc(truth, scores, weights) == pytest.approx(expected)
