"""No acknowledged work is lost. ``tests.benchmarks.records`` kills as often as asked."""

import os
import random

import pytest

from core.analysis import Status, analyse, stored_analysis
from core.study import open_study
from tests.core.records.busy_reader import run, until_killed, until_the_disk_is_full, whole_edits
from tests.methods import ThresholdMethod
from tests.studies import make_video

FRAMES = 300


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    path = tmp_path_factory.mktemp("study") / "a.mp4"
    return open_study(make_video(path, FRAMES, options={"g": "30", "preset": "ultrafast"}))


def finished(study, **options):
    *_, step = analyse(study, ThresholdMethod(), **options)
    return step.analysis.rows.tobytes(), step.analysis.packed_candidates


def test_a_kill_at_any_moment_loses_no_edit_and_no_analysis_that_was_acknowledged(study, unit):
    chance, unbroken, afresh = random.Random(7), finished(study), True
    for _ in range(4):
        said = run(until_killed, study, afresh, kill_after=chance.uniform(0, 0.3))
        assert whole_edits(study) - said["edited"] in (0, 1)
        analysis = stored_analysis(study, ThresholdMethod())
        done = (~analysis.frames_that_are(Status.PENDING)).sum() if analysis else 0
        assert done >= said.get("analysed", 0)
        afresh = bool(done == FRAMES)
    assert finished(study) == unbroken


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
def test_a_full_disk_is_reported_loses_nothing_and_is_got_over(study):
    said = run(until_the_disk_is_full, study, 20_000)
    assert "Cannot keep the review" in said["edit refused"] and "free space" in said["edit refused"]
    assert "Cannot keep the analysis" in said["analysis refused"]
    assert whole_edits(study) == said["edited"] > 2
    assert finished(study) == finished(study, force=True)
