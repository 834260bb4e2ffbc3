from dataclasses import replace

import numpy as np
import pytest

from core.errors import VillusError
from core.learning.from_reviews import NEAR_A_FINDING, unit_labels
from core.learning.learn import learn
from core.records import open_by_id
from core.spans import spans_of
from tests.learning import (
    FRAMES,
    TRAINED,
    USUAL,
    analysed_study,
    evidence,
    looks_of,
    read_rightly,
    result_of,
    seeing,
)
from tests.methods import event
from tests.records import file_study
from tests.reviews import (
    CONFIRMED,
    DEFERRED,
    NURSE,
    REJECTED,
    TRAINEE,
    capturing,
    deciding,
    setting,
)


def enter(fingerprint, reader, *edits):
    with open_by_id(fingerprint, reader, read_only=False) as record:
        for edit in edits:
            record.edit(edit)


def only_study():
    ((_, study),) = result_of(unit_labels(TRAINED)).studies
    return study


def test_findings_dismissals_and_what_was_seen_and_left_unmarked_are_the_labels():
    analysed_study(
        1,
        deciding(CONFIRMED, event(40, 44), relabel="tumor"),
        deciding(REJECTED, event(50, 53), event(200, 203)),
        deciding(DEFERRED, event(90, 93)),
        capturing(160, "Mr Smith’s clip"),
        setting(landmarks={"gastric": 5}),
        seeing(range(190)),
        seeing(range(190, 230), skimmed=True),
    )
    study = only_study()
    assert [(one.types, list(one.frames)) for one in study.lesions] == [
        ({"Tumour"}, [40, 41, 42, 43])
    ]
    assert spans_of(study.dismissed[0]) == ((50, 53), (200, 203))
    assert NEAR_A_FINDING == 25
    clear = (5, 15), (50, 53), (69, 90), (93, 135), (186, 190), (200, 203)
    assert spans_of(study.clear[0]) == clear


def test_a_trainee_an_unsigned_read_an_unsigned_amendment_and_the_demo_teach_nothing():
    fingerprint = analysed_study(1, capturing(10), seeing(range(100, 110)))
    enter(
        fingerprint, TRAINEE, capturing(200), deciding(REJECTED, event(50, 53)), seeing(range(99))
    )
    enter(fingerprint, None, lambda review: review.amended("More"), capturing(230))
    enter(analysed_study(2, signing=False), NURSE, capturing(10), seeing(range(FRAMES)))
    analysed_study(3, capturing(10), synthetic=True)
    study = only_study()
    assert [list(one.frames) for one in study.lesions] == [[10]]
    assert spans_of(study.clear[0]) == ((100, 110),)


def test_without_a_signed_study_that_can_be_used_the_reason_is_given():
    file_study(1, capturing(10))
    with pytest.raises(VillusError, match=r"too few.*nor their files.*Keep the current"):
        list(learn(TRAINED))


def test_it_learns_without_the_studies_files_and_again_from_a_learnt_models_analyses():
    for number in range(5):
        read_rightly(number)
    *_, first = learn(TRAINED)
    assert first.outcome.recommended and first.outcome.test.new.false_events == 0

    current = replace(first.method, version="learnt")
    read_rightly(5, current)
    *_, second = learn(current)
    assert (second.outcome.labels.patients, second.outcome.test.patients) == (6, 1)
    assert second.method.learnt.start == TRAINED.version
    rows = evidence(looks_of(USUAL), 99)
    old, new = (one.method.learnt.applied(rows)["disease"] > 0.5 for one in (first, second))
    assert np.array_equal(old, new)
