import cv2
import numpy as np

from core.labels import Label
from core.manifests.manifest import Sample
from core.manifests.seen import seen_frames, unseen
from core.progress import quietly
from core.training.evaluation.reads import read_tables
from core.training.evaluation.trial import try_method
from tests.methods import ThresholdMethod


def filmed(folder, name, label, levels):
    """A sequence of stills, which the threshold method flags where they are bright."""
    samples = []
    for index, level in enumerate(levels):
        path = folder / f"{name}{index:03}.png"
        cv2.imwrite(
            str(path), np.full((64, 64, 3), (level - 30 + index % 2, level, level + 30), np.uint8)
        )
        samples.append(Sample(path, group=name, sequence=name, labels=frozenset({label})))
    return samples


def test_lesions_found_are_set_against_false_events_at_each_sensitivity(tmp_path):
    clear = np.full(100, 50)
    clear[[3, 4, 5, 50]], clear[70] = 220, 110
    samples = [
        *filmed(tmp_path, "a", Label.NORMAL, clear),
        *filmed(tmp_path, "b", Label.LESION, [50, 220, 50, 50, 50]),
        *filmed(tmp_path, "c", Label.LESION, [110] * 5),
    ]
    method = ThresholdMethod()
    trial = try_method(method, samples, quietly)
    rows = {row[0]: row for row in read_tables(method, trial)[0].rows}
    assert [(row[1], row[5].value, row[6]) for row in (rows["0"], rows["1"])] == [
        ("1 of 2", 0.04, "1,000"),
        ("2 of 2", 0.05, "1,500"),
    ]
    assert trial.missed() == {Label.LESION: 0.9}


def test_a_group_is_seen_by_its_frames_whatever_it_is_called(tmp_path):
    learnt, other = (
        filmed(tmp_path, name, Label.NORMAL, [level, level])
        for name, level in (("a", 50), ("b", 90))
    )
    renamed = [Sample(one.path, group="another name") for one in learnt]
    namesake = [Sample(one.path, group="a") for one in other]
    assert unseen([*renamed, *namesake], seen_frames(learnt[:1])) == namesake
