import numpy as np
import pytest

from core.calibration import Calibration
from core.errors import VillusError
from core.methods.model_files import ARRAYS, DESCRIPTION, Seen, digest, open_model, write_model


@pytest.fixture
def folder(tmp_path):
    write_model(
        tmp_path / "paper", {"curve": Calibration(np.ones(3), -2.0)}, {"said": ["é"]}, Seen()
    )
    return tmp_path / "paper"


def test_a_model_is_read_as_it_was_written(folder):
    with open_model(folder) as files:
        curve = files.part("curve", Calibration)
    assert (curve.weights.tolist(), curve.bias, curve.threshold) == ([1, 1, 1], -2, 0.5)
    assert files.description["said"] == ["é"]


def test_the_digest_follows_the_contents_alone(folder, tmp_path):
    for name, bias in (("same", -2.0), ("other", -1.0)):
        write_model(
            tmp_path / name, {"curve": Calibration(np.ones(3), bias)}, {"said": ["é"]}, Seen()
        )
    assert digest(folder) == digest(tmp_path / "same") != digest(tmp_path / "other")


@pytest.mark.parametrize("name", [ARRAYS, DESCRIPTION])
@pytest.mark.parametrize("kept", [0, 20])
def test_a_file_cut_short_is_reported(folder, name, kept):
    (folder / name).write_bytes((folder / name).read_bytes()[:kept])
    with pytest.raises(VillusError, match="damaged"), open_model(folder):
        pass


def test_a_pickled_array_is_refused(folder):
    np.savez(folder / ARRAYS, curve=np.array([{}], object))
    with pytest.raises(VillusError, match="damaged"), open_model(folder):
        pass


def test_a_missing_model_names_the_command_that_makes_one(tmp_path):
    with (
        pytest.raises(VillusError, match="villus train --method paper"),
        open_model(tmp_path / "paper"),
    ):
        pass
