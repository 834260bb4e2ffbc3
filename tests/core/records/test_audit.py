from datetime import date

import pytest

from core.records import Measure, audit, by_quarter, worklist
from core.review import INDICATIONS, BleedingPotential, Landmarks, usual_indication
from tests.methods import event
from tests.records import file_study
from tests.reviews import CONFIRMED, REJECTED, capturing, deciding, setting

COMPLETE = setting(landmarks=Landmarks(1, 10, 900))
STUCK = setting(landmarks=Landmarks(1, 10, None, caecum_not_reached=True))


def on(month, indication=""):
    return setting(details={"study_date": date(2025, month, 1), "indication": indication})


def test_each_measure_names_the_signed_studies_that_pass_fail_and_do_not_say():
    clean, dirty = (setting(scores={"cleanliness": each}) for each in ((2, 3, 2), (1, 3, 3)))
    suggested = deciding(CONFIRMED, event(20, 22), relabel="Ulcer")
    false = deciding(REJECTED, event(30, 32), event(40, 42))
    file_study(1, on(1, "?Crohns"), COMPLETE, clean, suggested, false, capturing(5, "Scar"))
    harmless = capturing(5, "Angioectasia", bleeding_potential=BleedingPotential.P0)
    file_study(2, on(2, "Pain"), STUCK, dirty, setting(retained=True), harmless)
    file_study(3, on(4), STUCK)
    file_study(4, on(4, "Anaemia"), COMPLETE, signing=False)
    file_study(5, on(4, "Anaemia"), COMPLETE, synthetic=True)
    file_study(6, on(12, "Anaemia"), COMPLETE)

    def numbers(cards):
        return sorted(int(card.id, 16) for card in cards)

    half = audit(worklist(), date(2025, 1, 1), date(2025, 4, 1))
    assert (numbers(half.studies), numbers(half.left_out)) == ([1, 2, 3], [4])
    assert {m.caption: list(map(numbers, (m.yes, m.no, m.missing))) for m in half.measures} == {
        "Accepted indication": [[1], [2], [3]],
        "Caecum seen": [[1], [2, 3], []],
        "Significant finding": [[1], [2, 3], []],
        "Adequate preparation": [[1], [2], [3]],
        "Capsule retained": [[2], [1], [3]],
    }
    assert (half.suggested_findings, half.findings, half.false_events_a_study) == (1, 3, 2 / 3)
    quarters = {name: numbers(each.studies) for name, each in by_quarter(worklist()).items()}
    assert quarters == {"2025 Q1": [1, 2], "2025 Q2": [3], "2025 Q4": [6]}
    assert audit([]).false_events_a_study is audit([]).measures[0].met is None


@pytest.mark.parametrize(
    ("counts", "limit", "met"),
    [
        ((8, 2, 0), {"at_least": 0.8}, True),
        ((8, 1, 1), {"at_least": 0.8}, True),
        ((7, 0, 3), {"at_least": 0.8}, None),
        ((6, 3, 1), {"at_least": 0.8}, False),
        ((0, 0, 5), {"at_least": 0.8}, None),
        ((0, 100, 1), {"under": 0.02}, True),
        ((0, 98, 2), {"under": 0.02}, None),
        ((2, 98, 0), {"under": 0.02}, False),
        ((5, 0, 0), {}, None),
    ],
)
def test_a_standard_is_met_only_if_it_is_whatever_the_missing_values_are(counts, limit, met):
    assert Measure("", "", *((None,) * count for count in counts), **limit).met is met


def test_an_indication_is_recognised_as_people_type_it():
    assert [usual_indication(each) for each in INDICATIONS] == list(INDICATIONS)
    typed = "IDA, no overt bleed", "suspected  CROHN'S", "uncomplicated coeliac", "Florida", " "
    assert [usual_indication(each) for each in typed] == [*INDICATIONS[1:3], "Other", "Other", ""]
