"""A review as one ``.villus`` file: a zip of its journal files and blobs."""

import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from core.errors import VillusError
from core.files import atomic_write
from core.records import format1
from core.records.facts import blobs_named_by
from core.records.folders import BLOBS, JOURNAL
from core.records.format1_carrying import carried
from core.records.index import read_local_card
from core.records.journal_files import FORMAT, NewerFormat, Parser, header, line_of, whole_lines
from core.records.loading import sift
from core.records.migration import entries_of
from core.records.record import Record
from core.records.shelf import DamagedBlob, digest_of
from core.review.journal import Entry
from core.study.output_guard import Output, check_outputs

SUFFIX = ".villus"
MANIFEST = "villus.json"
MOST_FILES = 100_000
MOST_BYTES = 8 * 2**30
"""What a review may unpack to: ten times one of 2,000 findings."""
MOST_JOURNAL_BYTES = 128 * 2**20
MOST_BLOB_BYTES = 2**30
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError)
_SQLITE = b"SQLite format 3\0"
_MEMBER = re.compile(rf"{MANIFEST}|{JOURNAL}/[^/\\:]+\.jsonl|{BLOBS}/[0-9a-f]{{64}}")


def back_up(record: Record, path: Path) -> list[str]:
    """Save a review as one file, with its pictures and signed reports.

    It returns what had to be left out because it is damaged, which is usually nothing.
    """
    place = record.study.path if record.study else read_local_card(record.fingerprint).get("path")
    check_outputs(path, kind=Output.BACKUP, inputs=[Path(place)] if place else [])
    check_replaceable(path, record.fingerprint)
    if not record.read_only:
        list(record.keep_pictures())
    with atomic_write(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        left_out = pack(record, archive)
        return [*left_out, *keep_earlier(path)] if left_out else []


def check_replaceable(path: Path, fingerprint: str | None) -> None:
    """Raise ``VillusError`` if ``path`` is a zip other than this study's backup.

    A ``fingerprint`` of None stands for a backup of the whole unit.
    """
    if not zipfile.is_zipfile(path):
        return
    with suppress(*ZIP_ERRORS, KeyError, TypeError, ValueError), zipfile.ZipFile(path) as archive:
        if dict(json.loads(archive.read(MANIFEST))).get("study") == fingerprint:
            return
    raise VillusError(f"{path} is a backup of something else. Choose another name, or delete it.")


def keep_earlier(path: Path) -> list[str]:
    """Rename the backup at ``path``, because the new one is incomplete. Gives a message."""
    if not path.exists():
        return []
    made = datetime.fromtimestamp(path.stat().st_mtime)
    kept = path.rename(path.with_stem(f"{path.stem}-{made:%Y-%m-%d-%H%M%S-%f}"))
    return [f"The earlier backup is kept as {kept}."]


def pack(record: Record, archive: zipfile.ZipFile) -> list[str]:
    """Write a review into an open zip, and return what is left out as damaged."""
    record.sync()
    files: dict[str, bytes] = {}
    with record.shelf.in_plain_words():
        for file in record.shelf.journal_files():
            with suppress(FileNotFoundError):
                files[file.name] = max(files.get(file.name, b""), Path(file).read_bytes(), key=len)
    if not files:
        raise VillusError("This study has no review yet, so there is nothing to back up.")
    said = {"villus": "review", "format": FORMAT, "study": record.fingerprint}
    archive.writestr(MANIFEST, json.dumps(said))
    entries = []
    for name, data in sorted(files.items()):
        parser = Parser(record.fingerprint)
        entries += (sound := parser.feed(data))
        if parser.fault:
            data = header(record.fingerprint) + line_of(sound)
            name = f"{digest_of(data)[:16]}.jsonl"
        archive.writestr(f"{JOURNAL}/{name}", whole_lines(data), zipfile.ZIP_DEFLATED)
    left_out = [str(each) for each in record.damaged_files]
    for digest in sorted(blobs_named_by(entries)):
        try:
            archive.writestr(f"{BLOBS}/{digest}", record.shelf.blob(digest))
        except DamagedBlob as error:
            left_out.append(str(error))
    return left_out


def import_review(record: Record, path: Path) -> int:
    """Add a saved review's entries to this one's, and say how many were new.

    Nothing is replaced: where the two disagree, both stand, as a conflict. A damaged file of the
    record that the saved review holds whole is set aside.
    """
    with saved_review(path) as saved:
        return take_saved(record, saved)


@dataclass(frozen=True)
class Saved:
    """A saved review whose journal has been read and checked."""

    name: str
    fingerprint: str
    entries: list[Entry]
    files: dict[str, bytes]
    """The record's files that it was made from, by name."""
    blobs: Iterator[bytes]


def take_saved(record: Record, saved: Saved, *, restoring: bool = False) -> int:
    """Add a saved review's entries to a record, and say how many were new.

    ``restoring`` puts lost files back under the names by which other computers know them.
    """
    was = record.study and record.study.released
    entries = saved.entries
    if saved.fingerprint != record.fingerprint:
        same_study = was and saved.fingerprint == was.fingerprint
        if not (same_study and record.study and (entries := carried(entries, record.study))):
            raise VillusError(f"{saved.name} is the review of another study. Open that one first.")
    entries = record.in_todays_numbers(entries)
    entries, damage = sift({Path(saved.name): entries}, record.frame_limit)
    if damage:
        raise VillusError(f"{saved.name} has entries that do not fit the study. Use another copy.")
    record.check_writable()
    for data in saved.blobs:
        record.shelf.keep(data)
    if restoring:
        record.shelf.put_back(saved.files)
        record.sync()
    new = record.take(entries)
    lengths = record.shelf.known_lengths()
    whole = {name for name, data in saved.files.items() if len(data) >= lengths.get(name, 0)}
    if mended := [each for each in record.damaged_files if each.path.name in whole]:
        record.set_aside(mended)
    return new


@contextmanager
def saved_review(path: Path) -> Iterator[Saved]:
    try:
        with path.open("rb") as file:
            is_format_1 = file.read(len(_SQLITE)) == _SQLITE
        if is_format_1:
            with format1.opened(path) as old:
                yield _migrated(old, path.name)
        else:
            with zipfile.ZipFile(path) as archive:
                yield unpack(archive, path.name)
    except ZIP_ERRORS as error:
        raise _damaged(path.name) from error
    except FileNotFoundError:
        raise VillusError(f"There is no file {path}. Check the name.") from None
    except OSError as error:
        raise VillusError(f"Cannot read {path}: {error.strerror}. Check the name.") from error


def _migrated(file: format1.File, name: str) -> Saved:
    entries, unreadable = entries_of(file, digest_of)
    if unreadable:
        raise _damaged(name)
    return Saved(name, str(file.fingerprint), entries, {format1.FILE: b""}, file.blobs())


def unpack(archive: zipfile.ZipFile, name: str) -> Saved:
    members = [each for each in archive.infolist() if not each.is_dir()]
    if any(each.filename.startswith("reviews/") for each in members):
        raise VillusError(f"{name} is a whole unit’s backup. Restore it instead of importing it.")
    _check_limits(members, name)
    try:
        said = json.loads(archive.read(MANIFEST))
        version, fingerprint = int(said["format"]), str(said["study"])
    except KeyError, TypeError, ValueError:
        raise _damaged(name) from None
    if version > FORMAT:
        raise NewerFormat(f"{name} was saved by a newer version of Villus. Update Villus first.")
    entries, files = [], {}
    for member in members:
        if member.filename.startswith(JOURNAL):
            parser = Parser(fingerprint)
            files[member.filename.partition("/")[2]] = data = archive.read(member)
            entries += parser.feed(data)
            if parser.fault:
                raise _damaged(name)

    def blobs() -> Iterator[bytes]:
        for member in members:
            if member.filename.startswith(BLOBS):
                if not member.filename.endswith(digest_of(data := archive.read(member))):
                    raise _damaged(name)
                yield data

    return Saved(name, fingerprint, entries, files, blobs())


def _check_limits(members: list[zipfile.ZipInfo], name: str) -> None:
    """Refuse a zip that would unpack to too much, or holds what no review does.

    Its directory is enough to tell, since Python reads no more of a member than that declares.
    """
    journal = sum(each.file_size for each in members if not each.filename.startswith(BLOBS))
    sizes = [each.file_size for each in members] or [0]
    if (
        len(members) > MOST_FILES
        or sum(sizes) > MOST_BYTES
        or max(sizes) > MOST_BLOB_BYTES
        or journal > MOST_JOURNAL_BYTES
    ):
        raise VillusError(f"{name} would unpack to far more than any review. Use another copy.")
    for member in members:
        usual = member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        if not usual or not _MEMBER.fullmatch(member.filename):
            raise VillusError(f"{name} holds files that are no part of a review. Use another copy.")


def _damaged(name: str) -> VillusError:
    return VillusError(f"{name} is damaged, or is not a Villus review. Use another copy.")
