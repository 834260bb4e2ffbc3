"""The files in a folder that are opened together."""

import posixpath
from dataclasses import dataclass, field
from pathlib import Path

from core.study.kinds import FileKind
from core.study.source import Listed


@dataclass(frozen=True)
class FileGroup:
    """Files that are opened together: one video, one folder's stills, or all the DICOM files."""

    kind: FileKind
    files: list[Listed]
    nearby: list[Listed] = field(default_factory=list)
    """Further DICOM files, which belong with these only if they are of the same study."""
    missing: int = 0
    """How many pictures a DICOMDIR lists that are not there."""

    def path(self, root: Path) -> Path:
        """The video, or the nearest folder that holds all the files."""
        if self.kind is FileKind.VIDEO:
            return root / self.files[0].name
        return root / common_folder(self.files)


def common_folder(files: list[Listed]) -> str:
    """The nearest folder that holds all the files; empty for the root."""
    return posixpath.commonpath({file.name.rpartition("/")[0] for file in files})
