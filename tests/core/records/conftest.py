import pytest

from core.study import open_study
from tests.studies import make_stills


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """It is shared, so a test that moves or changes a study makes its own."""
    return open_study(make_stills(tmp_path_factory.mktemp("study") / "stills", 30))


@pytest.fixture
def sit_at(tmp_path, monkeypatch):
    """Makes what follows happen on the computer of that name."""
    return lambda name: monkeypatch.setenv("VILLUS_HOME", str(tmp_path / name))


@pytest.fixture
def unit(tmp_path, monkeypatch):
    """The folder that all the computers share."""
    (folder := tmp_path / "unit").mkdir()
    monkeypatch.setenv("VILLUS_UNIT", str(folder))
    return folder
