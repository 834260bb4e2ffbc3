"""One study's journal files and blobs, on this computer and in the unit's folder.

Everything is first written on this computer, so that no edit waits for the network or is lost
with it. Where there is a unit, it is then delivered there, and the copy here is dropped.
"""

import hashlib
import json
import os
import re
import secrets
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

from core.errors import VillusError
from core.home import study_folder
from core.records.folders import BLOBS, JOURNAL, Unit, files_in, saving_in, write_whole
from core.records.journal_files import (
    SUFFIX,
    Parser,
    header,
    is_being_written,
    line_of,
    new_file_name,
    whole_lines,
)
from core.review.journal import Entry, adapter

SET_ASIDE = "damaged"
"""The folder that keeps damaged files, once a person has chosen to go on without them."""
KNOWN_FILES = "journal-files.json"
DIGEST = re.compile("[0-9a-f]{64}")
_FILE_NAME = re.compile("[0-9a-f]{16}" + re.escape(SUFFIX))


class DamagedBlob(VillusError):
    """A kept picture or document is missing, or no longer matches its checksum."""


@dataclass(frozen=True)
class Damage:
    path: Path
    fault: str

    def __str__(self) -> str:
        return f"{self.path} is damaged: {self.fault}."


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class Shelf:
    def __init__(self, fingerprint: str, unit: Unit | None) -> None:
        self.fingerprint, self.unit = fingerprint, unit
        self.local = study_folder(fingerprint)
        self.folders = (self.local, unit.study(fingerprint)) if unit else (self.local,)
        self._parsers: dict[Path, Parser] = {}
        self._faults: dict[Path, str] = {}

    @property
    def damage(self) -> list[Damage]:
        """The journal files that were found damaged when they were last read."""
        return [Damage(path, fault) for path, fault in sorted(self._faults.items()) if fault]

    def journal_files(self) -> list[os.DirEntry[str]]:
        listed = (each for folder in self.folders for each in files_in(folder / JOURNAL).values())
        return [each for each in listed if each.name.endswith(SUFFIX)]

    def read(self) -> dict[Path, list[Entry]]:
        """The entries that each file has gained since the last call."""
        entries, parsers = {}, {}
        with self.in_plain_words():
            expected = self.known_lengths()
            # This computer's first: a file that is delivered meanwhile is then found in the unit.
            for folder in self.folders:
                for name in sorted(files_in(folder / JOURNAL)):
                    path = folder / JOURNAL / name
                    if name.endswith(SUFFIX) and (read := self._read_on(path)):
                        parsers[path], entries[path] = read
            faults = {path: parser.fault for path, parser in parsers.items()}
            faults |= self._losses(expected, parsers)
            if self.unit:
                self.unit.reach()
        self._parsers, self._faults = parsers, faults
        return entries

    def remember_files(self, *, forgetting: str = "") -> None:
        """Note each journal file and its length on this computer, so that any loss shows."""
        with suppress(OSError):
            known = self.known_lengths()
            seen = [(path.name, p.offset) for path, p in self._parsers.items() if not p.fault]
            for name, file in files_in(self.local / JOURNAL).items():
                if name.endswith(SUFFIX) and not self._faults.get(Path(file)):
                    seen.append((name, len(whole_lines(Path(file).read_bytes()))))
            lengths = dict(sorted([*known.items(), *seen]))
            lengths.pop(forgetting, None)
            if lengths != known:
                write_whole(self.local / KNOWN_FILES, json.dumps(lengths).encode())

    def write_file(self, entries: list[Entry]) -> Path:
        """Keep entries in a file of their own."""
        with saving_in(self.local / JOURNAL) as folder:
            write_whole(
                path := folder / new_file_name(), header(self.fingerprint) + line_of(entries)
            )
        return path

    def put_back(self, files: Mapping[str, bytes]) -> None:
        """Write journal files that are absent under their own names, so that nobody misses them."""
        with self.in_plain_words():
            present = {each.name for each in self.journal_files()}
        with saving_in(self.local / JOURNAL) as folder:
            for name in filter(_FILE_NAME.fullmatch, files.keys() - present):
                write_whole(folder / name, files[name])

    def keep(self, data: bytes) -> str:
        """Keep a picture or document, and return its SHA-256."""
        digest = digest_of(data)
        with saving_in(self.local / BLOBS) as folder:
            if not _holds(folder / digest, data):
                _set_aside(folder / digest)
                write_whole(folder / digest, data)
        return digest

    def blob(self, digest: str) -> bytes:
        for folder in self.folders if DIGEST.fullmatch(digest) else ():
            with suppress(OSError):
                if digest_of(data := (folder / BLOBS / digest).read_bytes()) == digest:
                    return data
        if self.unit:
            self.unit.reach()
        raise DamagedBlob(
            f"{self.folders[-1] / BLOBS / digest} is damaged or missing. "
            "Import a backup of this review to bring it back."
        )

    def deliver(self) -> None:
        """Copy to the unit what it lacks, and drop here what is safely there and is finished."""
        if (unit := self.unit) is None:
            return
        unit.reach()
        there = unit.study(self.fingerprint)
        with unit.in_plain_words():
            # Listed before the blobs, so that no entry arrives ahead of a blob that it names.
            waiting = []
            for name in files_in(self.local / JOURNAL):
                path = self.local / JOURNAL / name
                with suppress(FileNotFoundError):
                    finished = not is_being_written(path)
                    waiting.append((path, finished, path.read_bytes()))
            for name in files_in(self.local / BLOBS):
                self._deliver_blob(unit, self.local / BLOBS / name, there / BLOBS / name)
            for path, finished, data in waiting:
                _deliver_lines(
                    unit, whole_lines(data) or data, there / JOURNAL / path.name, finished
                )
                if finished:
                    with suppress(OSError):
                        path.unlink()

    def set_aside(self, damage: Damage, is_sound: Callable[[Entry], bool]) -> None:
        """Move a damaged file out of the way, and keep its sound entries in a new one."""
        with self.in_plain_words():
            if damage.path.suffix == SUFFIX and damage.path.exists():
                entries = Parser(self.fingerprint).feed(damage.path.read_bytes())
                if sound := list(filter(is_sound, entries)):
                    self.write_file(sound)
                    if not damage.path.is_relative_to(self.local):
                        self.deliver()
            if self.unit and not damage.path.is_relative_to(self.local):
                self.unit.make_folder(self.folders[-1] / SET_ASIDE)
            _set_aside(damage.path)
        self.remember_files(forgetting=damage.path.name)

    def known_lengths(self) -> dict[str, int]:
        """How long each journal file was when this computer last closed the study."""
        with suppress(FileNotFoundError, NotADirectoryError, ValueError):
            data = (self.local / KNOWN_FILES).read_bytes()
            return dict(adapter(dict[str, int]).validate_json(data))
        return {}

    def _losses(self, expected: dict[str, int], parsers: dict[Path, Parser]) -> dict[Path, str]:
        """The files that are gone or shorter than they were, and that nobody has set aside."""
        longest = {path.name: path for path in sorted(parsers, key=lambda p: parsers[p].offset)}
        losses = {}
        for name, length in expected.items():
            if (path := longest.get(name)) is None:
                losses[self.folders[-1] / JOURNAL / name] = "it is missing"
            elif parsers[path].offset < length and not parsers[path].fault:
                losses[path] = "it is cut short"
        if not losses:
            return {}
        aside = {n.partition("-")[2] for each in self.folders for n in files_in(each / SET_ASIDE)}
        return {path: fault for path, fault in losses.items() if path.name not in aside}

    def _read_on(self, path: Path) -> tuple[Parser, list[Entry]] | None:
        known = self._parsers.get(path)
        # A damaged file is read from its start, since someone may have put a good copy back.
        if known is None or known.fault:
            parser = Parser(self.fingerprint)
        else:
            parser = Parser(self.fingerprint, known.offset, known.lines)
        try:
            with path.open("rb") as file:
                if os.fstat(file.fileno()).st_size < parser.offset:
                    parser = Parser(self.fingerprint)
                file.seek(parser.offset)
                return parser, parser.feed(file.read())
        except FileNotFoundError:
            return None

    def _deliver_blob(self, unit: Unit, path: Path, target: Path) -> None:
        with suppress(FileNotFoundError):
            data = path.read_bytes()
            if digest_of(data) != path.name:
                _set_aside(path)
                return
        if not path.exists():
            return
        if not _holds(target, data):
            if target.exists():
                unit.make_folder(target.parents[1] / SET_ASIDE)
                _set_aside(target)
            unit.write(target, data)
        with suppress(OSError):
            path.unlink()

    def in_plain_words(self) -> AbstractContextManager[object]:
        if self.unit:
            return self.unit.in_plain_words()
        return saving_in(self.local) if self.local.is_dir() else nullcontext()


def _deliver_lines(unit: Unit, data: bytes, target: Path, finished: bool) -> None:
    """Append to the unit's copy of a journal file what it lacks.

    Bytes go to the same place in the unit's copy, so delivering twice at once does no harm.
    """
    try:
        size = target.stat().st_size
    except FileNotFoundError:
        unit.write(target, data)
        return
    if size < len(data):
        with target.open("r+b") as file:
            file.seek(size)
            file.write(data[size:])
            file.flush()
            os.fsync(file.fileno())
    if finished and not target.read_bytes().startswith(data):
        unit.write(target.with_stem(digest_of(data)[:16]), data)


def _holds(path: Path, data: bytes) -> bool:
    return path.exists() and path.read_bytes() == data


def _set_aside(path: Path) -> None:
    if path.exists():
        study = path.parents[1] if path.parent.name in (JOURNAL, BLOBS) else path.parent
        (study / SET_ASIDE).mkdir(0o700, exist_ok=True)
        path.rename(study / SET_ASIDE / f"{secrets.token_hex(4)}-{path.name}")
