"""A manifest: a table that lists labelled frames, one a row."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from core.errors import VillusError
from core.labels import CONTENTS, DISEASES, LESION_KINDS, Label

FOLDS = 5
"""How many folds the groups are dealt into where the manifest gives none."""
REQUIRED = ("path", "group", "labels")
_NO_FOLD = -1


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


def read_manifests(paths: Iterable[Path]) -> list[Sample]:
    """Every row of these manifests, in order. Paths are relative to their manifest."""
    return _with_folds([sample for path in paths for sample in _read_manifest(path)])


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


def _read_manifest(path: Path) -> list[Sample]:
    samples = []
    for line, cells in _rows(path):
        try:
            samples.append(_sample(cells, path.parent))
        except ValueError as error:
            raise VillusError(f"{path}, line {line}: {error}.") from error
    if not samples:
        raise VillusError(f"{path} lists no frames. Add a row for each labelled frame.")
    return samples


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """The numbered rows under the header, whichever separator a spreadsheet chose."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            lines = file.readlines()
    except OSError as error:
        raise VillusError(f"Cannot read {path} ({error.strerror}). Check its name.") from error
    except UnicodeDecodeError as error:
        raise VillusError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8'.") from error
    try:
        top, separator, names = _header(path, lines)
        reader = csv.reader(lines[top + 1 :], delimiter=separator, skipinitialspace=True)
        for row in reader:
            line, cells = top + 1 + reader.line_num, [cell.strip() for cell in row]
            if any(cells[len(names) :]):
                raise VillusError(
                    f"{path}, line {line}: there are more cells than columns. "
                    f"Put quotes round a cell that holds {separator!r}."
                )
            if any(cells):
                yield line, dict(zip(names, cells, strict=False))
    except csv.Error as error:
        raise VillusError(f"{path} is not a table ({error}). Save it as 'CSV UTF-8'.") from error


def _header(path: Path, lines: Sequence[str]) -> tuple[int, str, list[str]]:
    """The header's line, separator and column names. A title may stand above it."""
    missing = list(REQUIRED)
    for top, line in enumerate(lines[:50]):
        for separator in ",;\t|":
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            names = [cell.strip().lower() for cell in cells]
            missing = min(missing, [name for name in REQUIRED if name not in names], key=len)
            if missing:
                continue
            if twice := [name for name in names if name and names.count(name) > 1]:
                raise VillusError(f"{path} has two columns named '{twice[0]}'. Remove one.")
            return top, separator, names
    raise VillusError(
        f"{path} has no column named {' or '.join(map(repr, missing))}. "
        "A manifest needs a header with path, group and labels."
    )


def _sample(cells: Mapping[str, str], folder: Path) -> Sample:
    for name in REQUIRED:
        if not cells.get(name, "").strip(";, "):
            hint = ", with 'normal' for no disease" if name == "labels" else ""
            raise ValueError(f"'{name}' is empty. Fill it in{hint}")
    path = folder / cells["path"].replace("\\", "/")
    if not path.is_file():
        raise ValueError(f"there is no file {path}. Give paths relative to the manifest")
    fold = _whole_number(cells, "fold", 0)
    return Sample(
        path=path,
        index=(_whole_number(cells, "frame", 1) or 1) - 1,
        source=cells.get("source", ""),
        group=cells["group"],
        fold=_NO_FOLD if fold is None else fold,
        sequence=cells.get("sequence") or None,
        labels=frozenset(map(_label, _names(cells["labels"]))),
        also=frozenset(_names(cells.get("also", ""))),
        box=_box(cells["box"]) if cells.get("box") else None,
        contents={
            label: bool(shown)
            for label in CONTENTS
            if (shown := _whole_number(cells, label, 0, 1)) is not None
        },
        visibility=_whole_number(cells, "visibility", 0, 3),
        numbered=bool(cells.get("frame")),
    )


def _names(cell: str) -> list[str]:
    """The names that a cell lists, in lower case and with underscores between their words."""
    names = (name.strip().lower() for name in re.split("[;,]", cell))
    return [re.sub(r"[\s-]+", "_", name) for name in names if name]


def _label(name: str) -> Label:
    try:
        return Label(name)
    except ValueError:
        raise ValueError(f"{name!r} is not a label. Use {', '.join(Label)}") from None


def _whole_number(
    cells: Mapping[str, str], name: str, least: int, most: int | None = None
) -> int | None:
    if not (text := cells.get(name)):
        return None
    # Spreadsheets write 7 as 7.0, but 7.000 may be seven thousand.
    if match := re.fullmatch(r"(\d+)([.,]00?)?", text):
        number = int(match[1])
        if number >= least and (most is None or number <= most):
            return number
    span = f"from {least}" if most is None else f"from {least} to {most}"
    raise ValueError(f"'{name}' is {text!r}. Give a whole number {span}, or leave it empty")


def _box(text: str) -> tuple[float, ...]:
    if not re.fullmatch(r"(-?\d+(\.\d+)?\s+){3}-?\d+(\.\d+)?", text):
        raise ValueError(f"'box' is {text!r}. Give four numbers, x0 y0 x1 y1")
    return tuple(map(float, text.split()))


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
