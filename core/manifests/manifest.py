"""A manifest: a table that lists labelled frames, one a row."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from core.errors import VillusError
from core.labels import CONTENTS, DISEASES, LESION_KINDS, Label
from core.manifests import manifest_table as table

FOLDS = 5
"""How many folds the groups are dealt into where the manifest gives none."""
_NO_FOLD = -1
_LABELS = {table.plain_name(name): label for label in Label for name in (label.caption, label)}


@dataclass(frozen=True, eq=False)
class Sample:
    """One labelled frame."""

    path: Path
    index: int = 0
    """The frame's place in its file, from 0."""
    source: str = ""
    group: str = ""
    """The recording or clip. Its frames are near copies, so it is never split between folds."""
    fold: int = 0
    sequence: str | None = None
    labels: frozenset[Label] = frozenset()
    box: tuple[float, ...] | None = None
    """A lesion's ``x0, y0, x1, y1`` in the frame's own pixels."""
    contents: Mapping[Label, bool] = field(default_factory=dict)
    """Bile, bubbles and debris, where they were judged."""
    visibility: int | None = None
    numbered: bool = True
    """False where the row gave no frame number, which only a single picture can do without."""
    also: frozenset[str] = frozenset()
    """Further findings, spelt as labels are (``lymph_follicle``). They need not be labels."""

    def truth(self, label: Label) -> bool | None:
        """Whether the frame shows this label, or None where nobody judged that."""
        lanes = {given.lane for given in self.labels}
        if label in CONTENTS:
            return self.contents.get(label, True if label in self.labels else None)
        if label is Label.NORMAL:
            return lanes.isdisjoint(DISEASES)
        if label in LESION_KINDS and Label.LESION in lanes and self.labels.isdisjoint(LESION_KINDS):
            return None
        return label in self.labels or label in lanes


def read_manifests(paths: Iterable[Path], further: Container[str] = ()) -> list[Sample]:
    """Every row of these manifests, in order. Paths are relative to their manifest.

    The ``further`` findings may stand among a row's labels, and count as a lesion of that type.
    """
    samples = [each for path in paths for each in _read_manifest(path, further)]
    return _with_folds(_spelt_alike(samples))


def sequences(samples: Sequence[Sample]) -> list[list[int]]:
    """The runs of frames that were consecutive in a recording, as positions in ``samples``."""
    runs = defaultdict(list)
    for position, sample in enumerate(samples):
        if sample.sequence is not None:
            runs[sample.source, sample.group, sample.sequence].append(position)
    return [
        sorted(run, key=lambda position: samples[position].index)
        if len({samples[position].path for position in run}) == 1
        else run
        for run in runs.values()
    ]


def _read_manifest(path: Path, further: Container[str]) -> list[Sample]:
    samples = []
    for line, cells in table.rows(path):
        try:
            samples.append(_sample(cells, path.parent, further))
        except ValueError as error:
            raise VillusError(f"{path}, line {line}: {error}.") from error
    if not samples:
        raise VillusError(f"{path} lists no frames. Add a row for each labelled frame.")
    return samples


def _sample(cells: Mapping[str, str], folder: Path, further: Container[str]) -> Sample:
    for name in table.REQUIRED:
        if not table.items_in(cells.get(name, "")):
            hint = ", with 'normal' for no disease" if name == "labels" else ""
            raise ValueError(f"'{name}' is empty. Fill it in{hint}")
    fold = table.whole_number(cells, "fold", 0)
    named = {name: table.plain_name(name) for name in table.items_in(cells["labels"])}
    also = [*map(table.plain_name, table.items_in(cells.get("also", "")))]
    return Sample(
        path=table.file_named(cells["path"], folder),
        index=(table.whole_number(cells, "frame", 1) or 1) - 1,
        source=cells.get("source", ""),
        group=cells["group"],
        fold=_NO_FOLD if fold is None else fold,
        sequence=cells.get("sequence") or None,
        labels=frozenset(Label.LESION if named[n] in further else _label(n) for n in named),
        also=frozenset([*also, *(name for name in named.values() if name in further)]),
        box=table.box(cells["box"]) if cells.get("box") else None,
        contents={
            label: shown
            for label in CONTENTS
            if (shown := table.yes_or_no(cells, label)) is not None
        },
        visibility=table.whole_number(cells, "visibility", 0, 3),
        numbered=bool(cells.get("frame")),
    )


def _label(name: str) -> Label:
    try:
        return _LABELS[table.plain_name(name)]
    except KeyError:
        raise ValueError(f"{name!r} is not a label. Use {', '.join(Label)}") from None


def _spelt_alike(samples: list[Sample]) -> list[Sample]:
    """Give each source, group and sequence its commonest spelling.

    Otherwise the frames of ``P01`` and ``p01`` could land on both sides of a test.
    """
    sources = _commonest(sample.source for sample in samples)
    groups = _commonest(sample.group for sample in samples)
    runs = _commonest(sample.sequence or "" for sample in samples)
    return [
        replace(
            sample,
            source=sources[sample.source],
            group=groups[sample.group],
            sequence=sample.sequence and runs[sample.sequence],
        )
        for sample in samples
    ]


def _commonest(names: Iterable[str]) -> dict[str, str]:
    """For each spelling, the commonest spelling of the same name."""
    usual: dict[str, str] = {}
    return {
        name: usual.setdefault(table.plain_name(name), name)
        for name, _ in Counter(names).most_common()
    }


def _with_folds(samples: Sequence[Sample]) -> list[Sample]:
    """Give each group one fold, dealing out those with none so that every label is spread."""
    folds: dict[str, int] = {}
    labels: dict[str, set[Label]] = defaultdict(set)
    for sample in samples:
        labels[sample.group] |= {label.lane for label in sample.labels}
        if sample.fold != _NO_FOLD and folds.setdefault(sample.group, sample.fold) != sample.fold:
            raise VillusError(
                f"The group '{sample.group}' lies in folds {folds[sample.group]} and "
                f"{sample.fold}. Put each group in one fold."
            )
    undealt = sorted(
        labels.keys() - folds.keys(),
        key=lambda group: ([lane not in labels[group] for lane in DISEASES], group),
    )
    folds |= {group: turn % FOLDS for turn, group in enumerate(undealt)}
    return [replace(sample, fold=folds[sample.group]) for sample in samples]
