"""A model that the first release shipped still gives what it gave there."""

import csv
import os
import subprocess
import sys

import cv2
import pytest

from app.cli import main
from core.labels import Label
from core.synthetic.journey import BLOOD, WORMS, Journey


def test_scores_labels_and_flags_are_those_of_the_first_release(first_release, tmp_path):
    stills, journey = tmp_path / "stills", Journey()
    stills.mkdir()
    for index in (30, 400, *range(WORMS[0][0] - 3, WORMS[0][4]), *BLOOD[0][4:40:6], 2300):
        cv2.imwrite(str(stills / f"{index:04}.png"), journey.picture(index)[..., ::-1])
    then, now = tmp_path / "then.csv", tmp_path / "now.csv"
    words = [sys.executable, "-m", "app", "analyze", stills, "--csv", then]
    own = {"PYTHONPATH": str(first_release), "VILLUS_HOME": str(tmp_path / "home")}
    subprocess.run(words, cwd=first_release, env=os.environ | own, check=True)
    model = first_release / "resources" / "models"
    assert main(["analyze", str(stills), "--csv", str(now), "--model", str(model)]) == 0

    tables = (list(csv.DictReader(path.read_text().splitlines())) for path in (then, now))
    flags = set()
    for old, new in zip(*tables, strict=True):
        assert [float(new[label]) for label in Label] == pytest.approx(
            [float(old[label]) for label in Label], abs=1e-4
        )
        assert (new["labels"], new["flagged"]) == (old["labels"], old["flagged"])
        flags.add(new["flagged"])
    assert flags == {"0", "1"}
