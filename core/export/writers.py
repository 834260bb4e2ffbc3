"""Writes a report's contents as data, stills, clips and DICOM files.

The writers of a folder are generators that yield each file's path. No file takes its place until
all are written, so a failure or a cancellation leaves the folder as it was.
"""

import hashlib
import json
from collections.abc import Generator
from functools import partial
from pathlib import Path

from core.export.folder import Origin, fill_folder
from core.files import atomic_write, write_csv, write_file
from core.pictures import exported_png
from core.report.contents import Contents, ReportedFinding
from core.report.page import Page
from core.report.report import Report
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


def write_html(path: Path, page: Page) -> None:
    with atomic_write(path) as draft, draft.open("wb") as file:
        file.writelines(page.self_contained())


def write_findings_csv(path: Path, contents: Contents) -> None:
    """Write one row a finding, with the byte order mark that Excel needs to read UTF-8."""
    columns = (*CSV_COLUMNS, "camera") if contents.study.cameras > 1 else CSV_COLUMNS
    rows = (map(_cells(finding).get, columns) for finding in contents.findings)
    write_csv(path, columns, rows, encoding="utf-8-sig")


def origin_of(report: Report) -> Origin:
    return Origin(report.fingerprint, report.version, report.contents.anonymous)


def write_stills(folder: Path, report: Report) -> Written:
    origin = origin_of(report)
    files = (
        (picture.name, partial(Path.write_bytes, data=exported_png(pixels, origin.tag)))
        for picture, pixels in stills(report)
    )
    return fill_folder(folder, origin, ".png", files)


def write_clips(folder: Path, report: Report) -> Written:
    from core.export.clips import clips

    origin = origin_of(report)
    files = (
        (picture.name, partial(Path.write_bytes, data=clip))
        for picture, clip in clips(report, comment=origin.tag)
    )
    return fill_folder(folder, origin, ".mp4", files)


def write_dicom(folder: Path, report: Report, pdf: bytes) -> Written:
    from core.export.dicom import dicom_objects, save_dicom

    origin = origin_of(report)
    files = (
        (
            f"{name}-{hashlib.sha256(dataset.SOPInstanceUID.encode()).hexdigest()[:8]}",
            partial(save_dicom, dataset, preamble=origin.tag),
        )
        for name, dataset in dicom_objects(report, pdf)
    )
    return fill_folder(folder, origin, ".dcm", files)


def _cells(finding: ReportedFinding) -> dict[str, object]:
    picture = finding.pictures[0]
    index = picture.transit_index
    return (
        dict(picture)
        | dict(finding)
        | {
            "finding": finding.number,
            "first_frame": finding.first.frame,
            "last_frame": finding.last.frame,
            "transit_index": None if index is None else round(index, 3),
            "worms": finding.hookworms and finding.hookworms.worms,
            "confirmed": finding.confirmed and finding.confirmed.isoformat(timespec="seconds"),
        }
    )
