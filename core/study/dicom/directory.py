"""Reads a disc's DICOMDIR, which says which of its files are the patient's pictures."""

import re
from contextlib import suppress
from pathlib import Path

from core.study.dicom.header import read_header

_ADDED_BY_COPYING = re.compile(r"(\.DCM|\.?;1|\.)$")


def listed_pictures(directory: Path) -> list[str]:
    """The pictures that a DICOMDIR lists, as paths from its folder; none if it is damaged.

    pydicom's FileSet would give up at a missing file, or at a name in another letter case.
    """
    header = read_header(directory)
    with suppress(Exception):  # pydicom raises a dozen kinds on damaged files.
        records = header.dataset.DirectoryRecordSequence if header else ()
        names = (r.ReferencedFileID for r in records if r.DirectoryRecordType == "IMAGE")
        return [name if isinstance(name, str) else "/".join(name) for name in names]
    return []


def plain_path(name: str) -> str:
    """A path without what systems change in mounting or copying a disc."""
    return _ADDED_BY_COPYING.sub("", name.upper())
