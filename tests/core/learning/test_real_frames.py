"""These show that the parts work on real pictures. They measure no accuracy."""

from dataclasses import replace

import numpy as np
import pytest

from core.analysis import Analysis, summarise
from core.labels import Label
from core.learning.from_manifests import studies_of_samples
from core.learning.landmarks import learn_landmarks, proposed_landmarks
from core.learning.learn import learn_from
from core.learning.models import current_model
from core.manifests.manifest import read_manifests
from core.methods.default.learnt import Learnt
from core.review import Landmarks
from tests.learning import labelled, result_of


@pytest.fixture(scope="module")
def stills(capsule):
    return [one for one in read_manifests([capsule / "frames.csv"]) if one.source == "see-ai"]


def some(stills, count, wanted):
    chosen = [one for one in stills if wanted(one)]
    return chosen[:: len(chosen) // count][:count]


def test_a_class_that_the_model_has_no_label_for_is_learnt_and_named(stills):
    trained = current_model()
    thresholds = {k: v for k, v in trained.thresholds.items() if k is not Label.BLEEDING}
    trained = replace(trained, thresholds=thresholds)
    blood = some(stills, 36, lambda one: one.labels == {Label.BLEEDING})
    clear = some(stills, 30, lambda one: one.labels == {Label.NORMAL})
    studies = result_of(studies_of_samples([*blood[:30], *clear], trained))
    learnt, _ = result_of(learn_from(studies, trained))
    assert list(learnt.types) == ["Bleeding"]

    def named(method):
        studies = result_of(studies_of_samples(blood[30:], method))
        events = (event for one in studies for event in summarise(one.analysis(), method).events)
        return sum(event.caption == "Bleeding" for event in events)

    assert named(trained) == 0 and named(replace(trained, learnt=learnt)) >= 3


def test_landmarks_are_learnt_in_studies_that_are_assembled_from_real_frames(stills):
    """No real stomach or colon is at hand, so clean mucosa and then debris stand for two organs."""
    trained = current_model()
    clean, dirty = (
        some(stills, 27, wanted)
        for wanted in (
            lambda one: one.visibility == 3 and one.labels == {Label.NORMAL},
            lambda one: one.visibility == 0 and one.labels == {Label.NORMAL},
        )
    )
    clean, dirty = (
        np.concatenate([one.analysis().rows for one in result_of(studies_of_samples(own, trained))])
        for own in (clean, dirty)
    )

    def study(number):
        caecal, own = 120 + 10 * number, np.s_[3 * number : 3 * number + 3]
        rows = np.concatenate([np.resize(clean[own], caecal), np.resize(dirty[own], 260 - caecal)])
        analysis = Analysis(trained.name, trained.version, False, rows)
        return replace(
            labelled(number, landmarks=Landmarks(caecal=caecal)), analysis=lambda: analysis
        )

    (attempt,) = result_of(learn_landmarks([study(number) for number in range(8)]))
    method = replace(trained, learnt=Learnt(landmarks={attempt.name: attempt.fitted.whole}))
    (proposed,) = proposed_landmarks(study(8).analysis(), method).values()
    assert attempt.supported and proposed == pytest.approx(200, abs=5)
