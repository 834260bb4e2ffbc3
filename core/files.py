"""Writing a file so that a failure leaves no part of it and harms no earlier one."""

import csv
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from core.errors import VillusError
from core.home import OWNER_ONLY_FILE, private_folder


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Give an empty file to fill, which takes the place of ``path`` if the block succeeds.

    The file has the suffix of ``path``, for writers that choose a format by it. It holds patient
    data, so only its owner can read it. Missing folders are made.
    """
    target = Path(os.path.realpath(path))  # So that a link goes on pointing at the file.
    draft = target.parent / f".villus-{secrets.token_hex(6)}{path.suffix}"
    try:
        if path.exists() and not path.is_file():
            raise VillusError(f"Cannot write {path}: it is a folder or a device. Name a file.")
        private_folder(target.parent)
        draft.touch(OWNER_ONLY_FILE, exist_ok=False)
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise VillusError(
            f"Cannot write {path}: {error.strerror or error}. "
            "Check the name, the free space, your right to write there, and that it is not open."
        ) from error
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Give an empty folder of the same name to fill, which then takes the place of ``path``."""
    target = Path(os.path.realpath(path))
    holder = target.parent / f".villus-{secrets.token_hex(6)}"
    try:
        yield (draft := private_folder(holder / target.name))
        if target.is_dir():
            target.rename(holder / ".replaced")
        draft.rename(target)
    except OSError as error:
        raise VillusError(
            f"Cannot write {path}: {error.strerror or error}. "
            "Check the name, the free space and your right to write there."
        ) from error
    finally:
        shutil.rmtree(holder, ignore_errors=True)


def write_file(path: Path, data: bytes) -> None:
    with atomic_write(path) as draft:
        draft.write_bytes(data)


def write_csv(
    path: Path, header: Sequence[str], rows: Iterable[Iterable[object]], *, encoding: str = "utf-8"
) -> None:
    """Write a table, with ``'`` before text that a spreadsheet would run as a formula."""
    with (
        atomic_write(path) as draft,
        draft.open("w", encoding=encoding, errors="backslashreplace", newline="") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(map(_inert, row) for row in rows)


def _inert(cell: object) -> object:
    formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if formula else cell
