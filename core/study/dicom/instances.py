"""Sorts DICOM files into studies, and a study's files into the order of taking."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pydicom.uid import MPEGTransferSyntaxes

from core.errors import VillusError
from core.study.dicom import times
from core.study.dicom.header import Header, read_header
from core.study.dicom.patient import Identity
from core.study.dicom.released_order import ReleasedPlace, released_place, released_runs
from core.study.group import common_folder
from core.study.released import Run
from core.study.source import Listed


@dataclass(frozen=True, slots=True)
class Series:
    uid: str = ""
    number: int = 0


@dataclass(frozen=True, slots=True)
class Instance:
    """The little that is kept of each file, of which a study may have 100,000."""

    file: Listed
    identity: Identity | None = None
    """None if the file is damaged."""
    uid: str = ""
    series: Series = Series()
    series_began: float | None = None
    number: int = 0
    began: float | None = None
    format: tuple[str, int, int] | None = None
    """Its transfer syntax and size."""
    clip: Header | None = None
    """The header of a file of several frames."""


class Instances:
    """Reads the header of each of a folder's files once."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._read: dict[str, tuple[Instance | None, ReleasedPlace | None]] = {}

    def of(self, files: Iterable[Listed]) -> list[Instance]:
        """An instance for each file of pictures. Reports and the like are left out."""
        return [instance for file in files if (instance := self._both(file)[0])]

    def of_one_study(self, files: Sequence[Listed], nearby: Sequence[Listed]) -> list[Instance]:
        """The files' instances in order, with those of ``nearby`` from the same study.

        It is empty if no file is sound, and raises if they are of several studies.
        """
        instances = self.of(files)
        studies = by_study(instances)
        if len(studies) > 1:
            first, second = (members[0].file.name for _, members in studies[:2])
            raise VillusError(
                f"{self.root} holds DICOM files of different studies or patients, such as {first} "
                f"and {second}, and these are never joined. Open a file or a sub-folder, or put "
                "each study in a folder of its own."
            )
        if not studies:
            return []
        identity = studies[0][0]
        for each in self.of(nearby):
            # Without a UID, nothing shows that two files are of one study.
            if each.identity and identity.study[0] and (both := identity.merged(each.identity)):
                identity = both
                instances.append(each)
        return _in_order(_without_copies(instances))

    def released_runs(self, files: list[Listed]) -> list[Run]:
        return released_runs((file, self._both(file)[1]) for file in files)

    def _both(self, file: Listed) -> tuple[Instance | None, ReleasedPlace | None]:
        if file.name not in self._read:
            header = read_header(self.root / file.name)
            self._read[file.name] = _instance(file, header), released_place(header)
        return self._read[file.name]


def by_study(instances: Iterable[Instance]) -> list[tuple[Identity, list[Instance]]]:
    """Each study's identity and sound files."""
    alike: dict[tuple[str, ...], list[tuple[Identity, list[Instance]]]] = defaultdict(list)
    for instance in instances:
        if instance.identity is None:
            continue
        studies = alike[instance.identity.study]
        for place, (identity, members) in enumerate(studies):
            if both := identity.merged(instance.identity):
                studies[place] = both, members
                members.append(instance)
                break
        else:
            studies.append((instance.identity, [instance]))
    return [study for studies in alike.values() for study in studies]


def study_paths(root: Path, files: Sequence[Listed]) -> list[Path]:
    """A path for each study among the files: its folder, or its only file. Empty for one study.

    Studies of several files that share a folder have no path each. That folder is given, and is
    refused with the reason when it is opened.
    """
    studies = by_study(Instances(root).of(files)) if len(files) > 1 else []
    if len(studies) < 2:
        return []
    each_studys = ([instance.file for instance in members] for _, members in studies)
    names = (own[0].name if len(own) == 1 else common_folder(own) for own in each_studys)
    return [root / name for name in dict.fromkeys(names)]


def _instance(file: Listed, header: Header | None) -> Instance | None:
    if header is None or not header.has_pictures:
        return None if header and header.is_document else Instance(file)
    syntax = header.syntax
    return Instance(
        file,
        Identity.of(header),
        header.text("SOPInstanceUID"),
        Series(header.text("SeriesInstanceUID"), header.value("SeriesNumber", int) or 0),
        times.series_began(header),
        header.value("InstanceNumber", int) or 0,
        times.began(header),
        (syntax, *header.size),
        header if syntax in MPEGTransferSyntaxes or header.frame_count > 1 else None,
    )


def _without_copies(instances: list[Instance]) -> list[Instance]:
    """Leaves out a file that another folder holds too, under the same name and UID."""
    kept: dict[object, Instance] = {}
    for each in instances:
        name = each.file.name
        kept.setdefault((name.rpartition("/")[2], each.file.size, each.uid or name), each)
    return list(kept.values())


def _in_order(instances: list[Instance]) -> list[Instance]:
    """Series by time, and the files of each by Instance Number and then time."""
    series: dict[Series, list[Instance]] = defaultdict(list)
    before = next(instance for instance in instances if instance.identity)
    before = replace(before, number=-1)
    for instance in instances:
        if instance.identity is None:  # It keeps its place after the file whose name comes before.
            instance = replace(before, file=instance.file, identity=None, format=None, clip=None)
        series[instance.series].append(before := instance)
    runs = [sorted(run, key=lambda i: (i.number, i.began or 0)) for run in series.values()]
    runs.sort(key=lambda run: (run[0].series.number, run[0].number))
    # The pictures' own times decide, or else the series', but only if every series has one.
    for time_of in (lambda i: i.series_began, lambda i: i.began):
        if all(time_of(run[0]) is not None for run in runs):
            runs.sort(key=lambda run: time_of(run[0]))
    return [instance for run in runs for instance in run]
