import pytest

from core.records import UnitAway
from core.report.phrases import Topic, phrases, remove_phrase, save_phrase


def test_a_units_computers_share_their_phrases_and_keep_their_own(tmp_path, monkeypatch):
    save_phrase(Topic.CONCLUSION, "From before")
    (unit := tmp_path / "unit").mkdir()
    monkeypatch.setenv("VILLUS_UNIT", str(unit))
    save_phrase(Topic.CONCLUSION, " Two\nlines: ../é ")
    assert sorted(phrases(Topic.CONCLUSION)) == ["From before", "Two\nlines: ../é"]
    monkeypatch.setenv("VILLUS_HOME", str(tmp_path / "another computer"))
    assert phrases(Topic.CONCLUSION) == ["Two\nlines: ../é"]
    remove_phrase(Topic.CONCLUSION, "Two\nlines: ../é")
    assert phrases(Topic.CONCLUSION) == []


def test_a_phrase_is_refused_while_the_units_folder_is_away(tmp_path, monkeypatch):
    monkeypatch.setenv("VILLUS_UNIT", str(tmp_path / "unit"))
    save_phrase(Topic.CONCLUSION, "Kept")
    (tmp_path / "unit").rename(tmp_path / "away")
    with pytest.raises(UnitAway):
        save_phrase(Topic.CONCLUSION, "Lost?")
    assert not (tmp_path / "unit").exists()
