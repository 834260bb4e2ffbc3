"""The whole unit as one file: every review, and this computer's settings, phrases and models.

It is a plain zip, which holds each review as a ``.villus`` file.
"""

import configparser
import io
import json
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from core.errors import VillusError
from core.files import atomic_write, write_file
from core.home import home, unit_folder
from core.methods.choice import FILE as CHOICE_FILE
from core.methods.choice import chosen
from core.records.folders import UnitAway, current_unit
from core.records.index import StudyCard, read_local_card, write_local_card
from core.records.journal_files import FORMAT, NewerFormat
from core.records.opening import open_by_id, open_saved
from core.records.transfer import (
    MANIFEST,
    MOST_BLOB_BYTES,
    MOST_FILES,
    SUFFIX,
    ZIP_ERRORS,
    check_replaceable,
    keep_earlier,
    pack,
    take_saved,
    unpack,
)
from core.records.worklist import worklist
from core.study.output_guard import Output, check_outputs

_SETTINGS = "settings.ini"
_FILES = (_SETTINGS, CHOICE_FILE)
_FOLDERS = _PHRASES, _MODELS = "phrases", "models"
_REVIEW = re.compile(rf"reviews/([0-9a-f]{{12,}}){re.escape(SUFFIX)}")
_NAME = r"[^./\\:\x00][^/\\:\x00]*"
_OWN_FILE = re.compile(
    rf"home/({'|'.join(map(re.escape, _FILES))}|(?:{'|'.join(_FOLDERS)})(?:/{_NAME})+)"
)
_CARD = re.compile(r"cards/([0-9a-f]{12,})\.json")


@dataclass(frozen=True)
class BackupStep:
    done: int
    total: int
    problem: str = ""
    """What this step had to leave out. The others go on."""


def back_up_unit(path: Path) -> Iterator[BackupStep]:
    """Write the backup and read it all back. Only then does it take the name ``path``."""
    check_outputs(path, kind=Output.BACKUP)
    check_replaceable(path, None)
    cards, files = [row.card for row in worklist()], _own_files()
    total, written, whole = 2 * len(cards) + 1, {}, True
    with atomic_write(path) as draft:
        with zipfile.ZipFile(draft, "w") as archive:
            archive.writestr(MANIFEST, json.dumps({"villus": "unit", "format": FORMAT}))
            for name, file in files.items():
                archive.writestr(name, file if isinstance(file, bytes) else file.read_bytes())
            for done, card in enumerate(cards, 1):
                written[card.fingerprint], problem = _add_study(archive, card)
                whole = whole and not problem
                yield BackupStep(done, total, problem and f"{card.name or card.id}: {problem}")
        try:
            with zipfile.ZipFile(draft) as archive:
                for done, (fingerprint, ids) in enumerate(written.items(), len(cards) + 1):
                    _verify(archive, fingerprint, ids)
                    yield BackupStep(done, total)
                for name in filter(_OWN_FILE.fullmatch, archive.namelist()):
                    archive.read(name)
        except (*ZIP_ERRORS, VillusError) as error:
            raise VillusError(
                f"The backup did not read back as it was written, so {path} is unchanged. "
                "Try another disk."
            ) from error
        kept = [] if whole else keep_earlier(path)
    yield BackupStep(total, total, " ".join(kept))


def restore_unit(path: Path) -> Iterator[BackupStep]:
    """Add what the backup holds and this unit lacks. Nothing that is here is replaced."""
    with _opened(path) as archive:
        names = [name for name in archive.namelist() if name != MANIFEST]
        for done, name in enumerate(names, 1):
            problem = ""
            try:
                _restore(archive, name)
            except UnitAway:
                raise
            except VillusError as error:
                problem = str(error)
            except (*ZIP_ERRORS, OSError, ValueError, configparser.Error):
                problem = f"{name} in {path.name} cannot be read. Use another backup for it."
            yield BackupStep(done, len(names), problem)


def _own_files() -> dict[str, bytes | Path]:
    """The settings, phrases and models to back up, by their names in the backup.

    Phrases come in the order in which they were saved.
    """
    files: dict[str, bytes | Path] = {n: home() / n for n in _FILES if (home() / n).is_file()}
    for folder in filter(None, (home(), unit_folder())):
        files |= _files_below(folder / _PHRASES, _PHRASES)
    files |= _files_below(home() / _MODELS, _MODELS)
    with suppress(VillusError):
        choice = chosen()
        # The model in use may lie anywhere, and a new computer will not have that place.
        if choice.model and choice.version and not choice.model.is_relative_to(home() / _MODELS):
            name = f"{_MODELS}/Model {choice.version}"
            files |= _files_below(choice.model / choice.method, f"{name}/{choice.method}")
            files[CHOICE_FILE] = json.dumps({"method": choice.method, "model": name}).encode()
    return {f"home/{n}": file for n, file in files.items() if _OWN_FILE.fullmatch(f"home/{n}")}


def _files_below(folder: Path, name: str) -> dict[str, Path]:
    files = sorted(
        filter(Path.is_file, folder.rglob("*")), key=lambda file: file.stat().st_mtime_ns
    )
    return {f"{name}/{file.relative_to(folder).as_posix()}": file for file in files}


def _add_study(archive: zipfile.ZipFile, card: StudyCard) -> tuple[set[str] | None, str]:
    """The ids of the entries that the backup must hold, and what it lacks."""
    if noted := read_local_card(card.fingerprint):
        archive.writestr(f"cards/{card.fingerprint}.json", json.dumps(noted))
    try:
        record = open_by_id(card.fingerprint)
    except VillusError as error:
        if isinstance(error, UnitAway) and not card.damage:
            raise
        return None, str(error)
    with record:
        if not (ids := set(record.review.journal.entries)):
            return None, record.damage
        name = f"reviews/{card.fingerprint}{SUFFIX}"
        with (
            archive.open(name, "w", force_zip64=True) as member,
            zipfile.ZipFile(member, "w") as inner,
        ):
            return ids, " ".join(pack(record, inner))


def _verify(archive: zipfile.ZipFile, fingerprint: str, ids: set[str] | None) -> None:
    if ids is not None:
        name = f"reviews/{fingerprint}{SUFFIX}"
        with archive.open(name) as member, zipfile.ZipFile(member) as inner:
            saved = unpack(inner, name)
            sum(map(len, saved.blobs))  # Each is checked against its name as it is read.
        if not ids <= {entry.id for entry in saved.entries}:
            raise zipfile.BadZipFile(name)


def _opened(path: Path) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(path)
    except ZIP_ERRORS:
        raise _not_a_backup(path) from None
    except OSError as error:
        raise VillusError(f"Cannot read {path}: {error.strerror}. Check the name.") from error
    try:
        _check(archive, path)
    except BaseException:
        archive.close()
        raise
    return archive


def _check(archive: zipfile.ZipFile, path: Path) -> None:
    """Raise ``VillusError`` unless the zip is a unit's backup that is safe to unpack.

    Nothing in a backup is compressed, so it unpacks to no more than its own size.
    """
    said = {}
    with suppress(*ZIP_ERRORS, KeyError, TypeError, ValueError), archive.open(MANIFEST) as file:
        said = dict(json.loads(file.read(1000)))
    if said.get("villus") == "review":
        raise VillusError(f"{path.name} is one study’s review. Open that study, and import it.")
    if said.get("villus") != "unit":
        raise _not_a_backup(path)
    if said.get("format") != FORMAT:
        raise NewerFormat(f"{path.name} was saved by a newer version of Villus. Update Villus.")
    members = archive.infolist()
    for each in members:
        name = each.filename
        small = name == MANIFEST or _OWN_FILE.fullmatch(name) or _CARD.fullmatch(name)
        known = _REVIEW.fullmatch(name) or (small and each.file_size <= MOST_BLOB_BYTES)
        if not known or each.compress_type != zipfile.ZIP_STORED or len(members) > 10 * MOST_FILES:
            raise _not_a_backup(path)


def _restore(archive: zipfile.ZipFile, name: str) -> None:
    if match := _REVIEW.fullmatch(name):
        with archive.open(name) as member, zipfile.ZipFile(member) as inner:
            saved = unpack(inner, name)
            with open_saved(match[1]) as record:
                take_saved(record, saved, restoring=True)
                record.sync()
            if record.damage:
                raise VillusError(record.damage)
    elif match := _CARD.fullmatch(name):
        if not read_local_card(match[1]):
            write_local_card(match[1], dict(json.loads(archive.read(name))))
    elif name.startswith(f"home/{_PHRASES}/") and (unit := current_unit()):
        unit.reach()
        if not (target := unit.folder / name.removeprefix("home/")).exists():
            with unit.in_plain_words():
                unit.write(target, archive.read(name))
    elif not (target := home() / name.removeprefix("home/")).exists():
        write_file(target, archive.read(name))
    elif target == home() / _SETTINGS:
        write_file(target, _merged_settings(archive.read(name), target.read_bytes()))


def _merged_settings(saved: bytes, present: bytes) -> bytes:
    """The present settings, and those saved ones that are not set here. Values keep their bytes."""
    merged = configparser.RawConfigParser(delimiters="=", strict=False)
    merged.optionxform = str  # type: ignore[assignment, method-assign]
    for data in (saved, present):
        merged.read_string(data.decode(errors="surrogateescape").removeprefix("\ufeff"))
    merged.write(text := io.StringIO(), space_around_delimiters=False)
    return text.getvalue().encode(errors="surrogateescape")


def _not_a_backup(path: Path) -> VillusError:
    return VillusError(f"{path.name} is damaged, or is not a unit’s backup. Use another copy.")
