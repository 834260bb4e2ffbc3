"""Writes a report's contents as data, stills, clips and DICOM files.

The writers of a folder are generators that yield each file's path. No file takes its place until
all are written, so a failure or a cancellation leaves the folder as it was.
"""

import hashlib
import json
from collections.abc import Generator, Iterator
from functools import partial
from pathlib import Path

from core.export.clips import write_clip
from core.export.folder import Origin, fill_folder
from core.files import write_csv, write_file
from core.pictures import exported_png
from core.report.case import Case
from core.report.contents import Contents, ReportedFinding
from core.report.stills import stills

CSV_COLUMNS = (
    "finding",
    "type",
    "heading",
    "frame",
    "first_frame",
    "last_frame",
    "file",
    "time_s",
    "position",
    "tertile",
    "transit_index",
    "bleeding_potential",
    "worms",
    "note",
    "author",
    "confirmed",
)

Written = Generator[Path]


def json_schema() -> str:
    schema = Contents.model_json_schema(mode="serialization")
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(dialect | schema, indent=1) + "\n"


def write_json(path: Path, contents: Contents) -> None:
    write_file(path, contents.model_dump_json(indent=1).encode() + b"\n")


def write_findings_csv(path: Path, contents: Contents) -> None:
    """With a byte order mark, without which Excel garbles accented and Chinese notes."""
    write_csv(path, CSV_COLUMNS, map(_row, contents.findings), encoding="utf-8-sig")


def origin_of(case: Case, contents: Contents) -> Origin:
    version = repr(case.review.signature or contents)
    return Origin(case.study.fingerprint, version, case.anonymous)


def write_stills(folder: Path, case: Case, contents: Contents) -> Written:
    origin = origin_of(case, contents)
    files = (
        (picture.name, partial(Path.write_bytes, data=exported_png(pixels, origin.tag)))
        for picture, pixels in stills(case, contents)
    )
    return fill_folder(folder, origin, ".png", files)


def write_clips(folder: Path, case: Case, contents: Contents) -> Written:
    origin = origin_of(case, contents)
    write = partial(write_clip, case=case, contents=contents, comment=origin.tag)
    files = (
        (picture.name, partial(write, picture=picture))
        for picture in contents.subjects
        if not picture.withheld
    )
    return fill_folder(folder, origin, ".mp4", files)


def write_dicom(folder: Path, case: Case, contents: Contents, pdf: bytes) -> Written:
    from core.export.dicom import dicom_objects, save_dicom

    origin = origin_of(case, contents)
    files = (
        (
            f"{name}-{hashlib.sha256(dataset.SOPInstanceUID.encode()).hexdigest()[:8]}",
            partial(save_dicom, dataset, preamble=origin.tag),
        )
        for name, dataset in dicom_objects(case, contents, pdf)
    )
    return fill_folder(folder, origin, ".dcm", files)


def _row(finding: ReportedFinding) -> Iterator[object]:
    picture = finding.pictures[0]
    index = picture.transit_index
    cells = dict(picture) | dict(finding)
    cells |= {
        "finding": finding.number,
        "first_frame": finding.first.frame,
        "last_frame": finding.last.frame,
        "transit_index": None if index is None else round(index, 3),
        "worms": finding.hookworms and finding.hookworms.worms,
        "confirmed": finding.confirmed and finding.confirmed.isoformat(timespec="seconds"),
    }
    return (cells[column] for column in CSV_COLUMNS)
