import pytest

from tests.reports import unread_case


@pytest.fixture
def case(tmp_path):
    case = unread_case(tmp_path)
    with case.record:
        yield case
