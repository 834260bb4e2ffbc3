import os
import shutil
import threading
from itertools import pairwise

import numpy as np
import pytest

from core.analysis import MethodName, Status, analyse, stored_analysis
from core.analysis.examine import LONGEST_CHUNK, plan
from core.analysis.store import Stage, analysis_stage
from core.errors import VillusError
from core.home import study_folder
from core.labels import Label
from core.study import open_study
from tests.methods import ThresholdMethod
from tests.studies import damage_packet, make_stills, make_video, numbered_picture


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return open_study(make_video(tmp_path_factory.mktemp("study") / "a.mp4", 230))


def finish(study, method=None, **options):
    *_, last = analyse(study, method or ThresholdMethod(), **options)
    return last.analysis


def stage(study, version="test"):
    files = {entry.name: entry for entry in os.scandir(study_folder(study.fingerprint))}
    return analysis_stage(files, MethodName.DEFAULT, version)


def content(analysis):
    return analysis.rows.tobytes(), dict(analysis.packed_candidates)


def test_every_frame_is_examined_once_and_keeps_its_own_evidence(study):
    method = ThresholdMethod()
    analysis = finish(study, method, workers=3)
    assert sorted(method.examined) == list(range(230))
    with study.reader() as reader:
        means = [frame.pixels.mean() / 255 for frame in reader.frames()]
    assert analysis.rows["scores"][:, Label.LESION.column] == pytest.approx(means)
    assert [len(analysis.candidates(index)) for index in range(230)] == [i % 3 for i in range(230)]
    assert analysis.candidates(200)[1].outline[0].tolist() == [200, 9]
    assert analysis.complete


def test_results_do_not_depend_on_the_number_of_workers(study):
    assert content(finish(study, workers=1)) == content(finish(study, workers=4, force=True))


def test_a_cancelled_pass_resumes_with_the_result_of_an_unbroken_one(study):
    steps = analyse(study, ThresholdMethod(), workers=2)
    done = next(step.done for step in steps if step.done)
    steps.close()
    assert not [each for each in threading.enumerate() if each.name.startswith("analysis")]
    assert not stored_analysis(study, ThresholdMethod()).complete
    assert stage(study) is not Stage.COMPLETE

    method = ThresholdMethod()
    resumed = finish(study, method)
    assert len(method.examined) == 230 - done
    assert content(resumed) == content(finish(study, force=True))
    assert stage(study) is Stage.COMPLETE


def test_a_progress_shows_the_analysis_as_it_was_however_late_it_is_asked(study):
    steps = list(analyse(study, ThresholdMethod()))
    assert len(steps) > 2
    for step in steps:
        assert (~step.analysis.frames_that_are(Status.PENDING)).sum() == step.done
    assert steps[0].analysis.candidates(2) == ()


def test_an_analysis_is_reused_only_for_the_same_method_model_and_setting(study):
    finish(study)
    method = ThresholdMethod()
    assert finish(study, method).complete
    assert method.examined == []
    assert stored_analysis(study, ThresholdMethod(version="retrained")) is None
    assert stored_analysis(study, ThresholdMethod(name=MethodName.PAPER)) is None
    assert stored_analysis(study, method, stills=True) is None


def test_an_analysis_that_is_gone_or_by_another_model_does_not_count_as_complete(study):
    finish(study, stills=True)
    assert stage(study) is Stage.WAITING
    finish(study)
    assert (stage(study), stage(study, "newer")) == (Stage.COMPLETE, Stage.WAITING)
    next(study_folder(study.fingerprint).glob("*sequence.sqlite")).unlink()
    assert stage(study) is Stage.WAITING


def test_a_field_that_the_reader_drew_gets_an_analysis_of_its_own(study):
    finish(study)
    assert stored_analysis(study.with_drawn([(8, 8, 56, 56)]), ThresholdMethod()) is None


def test_a_damaged_store_is_made_again(study):
    whole = finish(study)
    next(study_folder(study.fingerprint).glob("analysis-*.sqlite")).write_bytes(b"rubbish" * 999)
    assert content(finish(study)) == content(whole)


def test_unreadable_frames_have_no_scores_and_later_ones_are_analysed(tmp_path):
    study = open_study(damage_packet(make_video(tmp_path / "a.mp4", 40), 10))
    analysis = finish(study)
    unreadable = analysis.frames_that_are(Status.UNREADABLE)
    assert unreadable[10] and not unreadable[20:].any()
    assert np.isnan(analysis.rows["scores"][unreadable]).all()
    assert analysis.rows["change"][20] == 1


def test_a_good_copy_in_place_of_a_damaged_one_is_analysed_again(tmp_path):
    damaged = open_study(damage_packet(make_video(tmp_path / "a.mp4", 20), 10))
    assert finish(damaged).frames_that_are(Status.UNREADABLE).any()
    good = open_study(make_video(tmp_path / "b.mp4", 20))
    good.fingerprint = damaged.fingerprint  # As for a large file, of which only parts are digested.
    assert finish(good).frames_that_are(Status.OK).all()


def test_a_drive_that_vanishes_stops_the_pass_and_marks_nothing_unreadable(tmp_path):
    study = open_study(make_stills(tmp_path / "drive", 20))
    shutil.move(tmp_path / "drive", tmp_path / "away")
    with pytest.raises(VillusError):
        finish(study)
    shutil.move(tmp_path / "away", tmp_path / "drive")
    assert finish(study).frames_that_are(Status.OK).all()


def test_a_repeated_frame_is_scored_once_and_shows_no_change(tmp_path):
    study = open_study(make_stills(tmp_path / "s", [numbered_picture(n) for n in (1, 2, 2, 7)]))
    method = ThresholdMethod()
    rows = finish(study, method).rows
    assert method.examined == [0, 1, 3]
    assert rows["scores"][1].tobytes() == rows["scores"][2].tobytes()
    assert (rows["change"] > 0).tolist() == [True, True, False, True]


def test_very_large_frames_are_examined_a_few_at_a_time(study, monkeypatch):
    monkeypatch.setattr("core.analysis.examine.BATCH_BYTES", 3 * 64 * 64 * 3)
    analysis = finish(study)
    assert analysis.complete
    assert analysis.rows["visibility"].max() == pytest.approx(0.03)  # The method's batch size.


def test_a_video_with_one_key_frame_is_still_shared_between_workers(tmp_path):
    options = {"g": "9999", "sc_threshold": "0", "preset": "ultrafast"}
    study = open_study(make_video(tmp_path / "a.mp4", LONGEST_CHUNK + 70, options=options))
    chunks = plan(study, np.ones(study.frame_count, bool))
    assert len(chunks) == 2
    assert all(one[1] == other[0] for one, other in pairwise(chunks))


def test_a_study_of_ten_frames_is_shared_between_two_workers(tmp_path) -> None:
    study = open_study(make_video(tmp_path / "a.mp4", 10))
    assert plan(study, np.ones(10, bool)) == [(0, 5), (5, 10)]
