"""Labelled studies from a manifest: each group's frames are examined, and make one study."""

from collections import defaultdict
from collections.abc import Generator, Sequence
from dataclasses import replace
from itertools import batched, pairwise

import numpy as np

from core.analysis import Analysis
from core.analysis.examine import examine_camera
from core.arrays import Array
from core.labels import Label
from core.learning.labelled_study import LABELS, OTHER_TYPES, LabelledStudy, Lesion, Step
from core.manifests.frames import read_frames
from core.manifests.manifest import Sample
from core.manifests.manifest_table import plain_name
from core.manifests.seen import seen_frames
from core.methods.default.method import DefaultMethod
from core.progress import each, quietly
from core.study import Frame

FURTHER_FINDINGS = {plain_name(type): type for type in OTHER_TYPES} | {
    "tumor": "Tumour",
    "submucosal_tumour": "Tumour",
    "edema": "Oedema",
    "stricture": "Stenosis",
}
"""How a manifest spells the types of finding that are not labels."""
_BATCH = 50


def studies_of_samples(
    samples: Sequence[Sample], method: DefaultMethod
) -> Generator[Step, None, list[LabelledStudy]]:
    """Examine a manifest's frames, and make a labelled study of each group.

    A frame that is listed twice counts once, with the findings of both rows.
    """
    samples = _merged(samples)

    def examine(some: Sequence[Sample]) -> Array:
        return examine_camera(method, [Frame(0, None), *read_frames(some)]).rows

    rows: list[Array] = []
    for part in each(examine, list(batched(samples, _BATCH, strict=False)), "", quietly):
        rows.append(part)
        yield Step("Examining the frames", sum(map(len, rows)), len(samples))
    return studies_of_evidence(samples, np.concatenate(rows), method)


def studies_of_evidence(
    samples: Sequence[Sample], rows: Array, method: DefaultMethod
) -> list[LabelledStudy]:
    groups = defaultdict[str, list[int]](list)
    for position, sample in enumerate(samples):
        groups[sample.group].append(position)
    return [_study([samples[at] for at in own], rows[own], method) for own in groups.values()]


def _merged(samples: Sequence[Sample]) -> list[Sample]:
    merged: dict[tuple[str, int], Sample] = {}
    for sample in samples:
        first = merged.setdefault(place := (str(sample.path.resolve()), sample.index), sample)
        labels, also = first.labels | sample.labels, first.also | sample.also
        merged[place] = replace(first, labels=labels, also=also)
    return [merged[place] for place in sorted(merged)]


def _study(samples: Sequence[Sample], rows: Array, method: DefaultMethod) -> LabelledStudy:
    """One group's frames as a study: a video if most follow on from each other, else stills."""
    follows = [
        (one.path, one.index + 1, one.sequence) == (then.path, then.index, then.sequence)
        for one, then in pairwise(samples)
    ]
    starts = (0, *(at for at, goes_on in enumerate(follows, 1) if not goes_on))
    stills = 2 * len(starts) > len(samples)
    analysis = Analysis(method.name, method.version, stills, rows, (0,) if stills else starts)
    lesions = defaultdict[tuple[object, frozenset[str]], list[int]](list)
    for at, sample in enumerate(samples):
        if types := _types(sample):
            run = at if stills else np.searchsorted(starts, at, "right")
            lesions[sample.sequence or int(run), types].append(at)
    clear = ~np.array([[bool(_types(one)) or Label.FOREIGN_BODY in one.labels for one in samples]])
    return LabelledStudy(
        samples[0].group,
        seen_frames(samples),
        lambda: analysis,
        tuple(Lesion(types, 0, np.array(frames)) for (_, types), frames in lesions.items()),
        clear,
        np.zeros_like(clear),
    )


def _types(sample: Sample) -> frozenset[str]:
    labelled = {label.caption for label in sample.labels} & LABELS.keys()
    further = {type for name, type in FURTHER_FINDINGS.items() if name in sample.also}
    return frozenset(labelled | further)
