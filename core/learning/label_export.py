"""The unit's labels as a manifest with pictures, from which no patient can be told."""

import random
from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from core.analysis import Analysis
from core.errors import VillusError
from core.files import atomic_folder, write_csv
from core.labels import Label
from core.learning.examples import examples_in
from core.learning.from_reviews import SignedStudy, unit_labels
from core.learning.labelled_study import LABELS, LabelledStudy, Step
from core.learning.models import before_learning, learnt_from
from core.manifests.manifest_table import plain_name
from core.methods.default.method import DefaultMethod
from core.pictures import exported_png
from core.study import Frame, is_clean
from core.study.field import crop
from core.study.output_guard import check_output_folder
from core.words import counted

MANIFEST = "frames.csv"
CLEAR_A_STUDY = 200
FRAMES_A_LESION = 10

type _Place = tuple[int, int]
"""A frame and a camera."""


@dataclass(frozen=True)
class Exported:
    summary: str


def export_labels(current: DefaultMethod, folder: Path) -> Generator[Step | Exported]:
    """Write a new folder, which appears whole or not at all. What was written comes last.

    Patients are numbered at random. A picture is one camera's field alone, and is withheld unless
    it is known to be from inside the body and free of lettering.
    """
    check_output_folder(folder)
    if folder.is_dir() and any(folder.iterdir()):
        raise VillusError(f"{folder} is not empty. Give a new folder for the labels.")
    start = before_learning(current)
    unit = yield from unit_labels(start, [current, *learnt_from(start)])
    studies = random.sample(unit.studies, len(unit.studies))
    patients: dict[str, int] = {}
    rows, wanted = list[tuple[str, ...]](), 0
    with atomic_folder(folder) as draft:
        (draft / "pictures").mkdir()
        for done, (signed, labelled) in enumerate(studies):
            analysis = labelled.analysis()
            types = _labelled_places(labelled, analysis)
            wanted += len(types)
            for frame, place in _anonymous_frames(signed, analysis, sorted(types)):
                yield Step("Writing the pictures", done, len(studies))
                path = f"pictures/{len(rows) + 1:06}.png"
                (draft / path).write_bytes(_png(frame))
                patient = patients.setdefault(labelled.patient, len(patients) + 1)
                rows.append((path, f"patient-{patient:04}", *_cells(types[place])))
        withheld = (
            f"Pictures left out: {wanted - len(rows):,}. They may show lettering or the outside "
            "of the body, or their study’s files are not on this computer."
        )
        notes = [*unit.notes, *[withheld] * (wanted > len(rows))]
        if not rows:
            raise VillusError(" ".join(["No signed study has a picture to export.", *notes]))
        write_csv(draft / MANIFEST, ("path", "group", "labels", "also"), rows)
    written = f"{counted(len(rows), 'picture')} of {counted(len(patients), 'patient')}"
    yield Exported(" ".join([f"Wrote {written}, listed in {folder / MANIFEST}.", *notes]))


def _labelled_places(study: LabelledStudy, analysis: Analysis) -> dict[_Place, set[str]]:
    """The types of finding in each chosen picture; none in a clear one."""
    chosen = examples_in(study, analysis, CLEAR_A_STUDY, FRAMES_A_LESION)
    types: dict[_Place, set[str]] = {(one.frame, one.camera): set() for one in chosen}
    for lesion in study.lesions:
        for place in types.keys() & {(at, lesion.camera) for at in lesion.frames.tolist()}:
            types[place] |= lesion.types
    return types


def _anonymous_frames(
    signed: SignedStudy, analysis: Analysis, places: list[_Place]
) -> Iterator[tuple[Frame, _Place]]:
    inside = analysis.inside_body
    with suppress(VillusError), signed.open().reader() as reader:
        for index, camera in places:
            if inside[index] and is_clean(frame := reader.read(index).cameras()[camera]):
                yield frame, (index, camera)


def _png(frame: Frame) -> bytes:
    blanked = frame.blank_margin()
    assert blanked is not None
    return exported_png(crop(blanked, frame.field.box))


def _cells(types: set[str]) -> tuple[str, str]:
    """The manifest's ``labels`` and ``also`` for a picture with these types of finding.

    A type that is no label counts as a lesion, and is named under ``also``.
    """
    labels = {LABELS.get(type, Label.LESION) for type in types} or {Label.NORMAL}
    return ";".join(sorted(labels)), ";".join(sorted(map(plain_name, types - LABELS.keys())))
