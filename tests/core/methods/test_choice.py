import shutil

import pytest

from core.analysis import MethodName
from core.errors import VillusError
from core.methods.choice import FILE, Choice, choose, chosen
from resources import MODELS


def test_an_option_sets_the_stored_choice_aside_whole(tmp_path):
    assert chosen() == Choice()
    choose(Choice(MethodName.PAPER, tmp_path))
    assert chosen() == Choice(MethodName.PAPER, tmp_path)
    assert chosen("default") == Choice()
    assert chosen(model=tmp_path / "other") == Choice(model=tmp_path / "other")


def test_a_model_among_the_records_moves_with_them(home, tmp_path, monkeypatch):
    choose(Choice(model=home / "models" / "ours"))
    monkeypatch.setenv("VILLUS_HOME", str(shutil.copytree(home, tmp_path / "moved")))
    assert chosen().model == tmp_path / "moved" / "models" / "ours"


def test_a_damaged_choice_is_named_and_never_taken_for_the_shipped_model(home):
    (home / FILE).write_text('{"method": "pap')
    with pytest.raises(VillusError, match="Choose again in Settings"):
        chosen()


def test_the_version_is_known_without_loading(tmp_path):
    shutil.copytree(MODELS / "paper", tmp_path / "paper")
    choice = Choice(MethodName.PAPER, tmp_path)
    assert choice.version == choice.load().version
    assert Choice(model=tmp_path).version == ""
