from dataclasses import replace
from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from app.hospital.patient_form import PatientForm
from app.widgets.fields import TypedLine
from app.widgets.typed import parse_birth_date, parse_rate, parse_study_date
from core.errors import VillusError
from core.review import Patient, Review


@pytest.mark.parametrize(
    "text",
    ["14 Dec 21", "14dec2021", "Dec 14, 21", "14th of December 2021", "14.12.2021", "20211214"],
)
def test_a_date_is_read_as_people_write_it(text):
    assert parse_study_date(text) == date(2021, 12, 14)


def test_today_and_yesterday_are_dates_and_tomorrow_is_refused():
    assert parse_study_date(" Today") == date.today()
    assert parse_study_date("yesterday") == date.today() - timedelta(1)
    with pytest.raises(VillusError, match="in the future"):
        parse_study_date(str(date.today() + timedelta(1)))


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("4 Mar 2961", "in the future"),
        ("4 Mar 1861", "too long ago"),
        ("3/4/1964", "4 Mar 1964 or 3 Apr 1964"),
        ("14 Dec 24", "14 Dec 1924 or 14 Dec 2024"),
        ("31 Feb 1990", "not a date"),
    ],
)
def test_a_doubtful_date_of_birth_is_refused_with_the_reason(text, reason):
    with pytest.raises(VillusError, match=reason):
        parse_birth_date(text)


@given(
    st.dates(date(1950, 1, 1), date(2025, 1, 1)),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%y-%m-%d", "%d.%m.%y", "%d %b %y", "%d%m%Y"]),
)
def test_a_date_is_never_read_as_another(when, style):
    try:
        assert parse_birth_date(when.strftime(style)) == when
    except VillusError as error:
        assert "could be" in str(error)


@pytest.mark.parametrize("text", ["2,5", "2.5", " 2,5 fps", "2.50 frames a second"])
def test_a_rate_takes_a_decimal_comma(text):
    assert parse_rate(text) == 2.5


@pytest.mark.parametrize("text", ["", "0", "-2", "2-6", "1,000.5", "nan"])
def test_what_is_no_rate_is_refused(text):
    with pytest.raises(VillusError):
        parse_rate(text)


def test_a_refused_date_keeps_the_stored_one(qtbot):
    form, edits = PatientForm(), []
    form.show_review(replace(Review(), patient=Patient(birth_date=date(1961, 3, 4))))
    form.edited.connect(lambda *edit: edits.append(edit))
    field = form.findChild(TypedLine)
    field.line.selectAll()
    QTest.keyClicks(field.line, "4 Mar 2961")
    QTest.keyClick(field.line, Qt.Key.Key_Return)
    assert field.problem.text() == "4 Mar 2961 is in the future. It stays 4 Mar 1961."
    assert (edits, form.values()["patient.birth_date"]) == ([], date(1961, 3, 4))
    field.line.setText("5 mar 61")
    form.finish()
    assert edits == [("patient.birth_date", date(1961, 3, 5))]
