"""Model files: arrays and JSON, never pickles, so that another hospital's are safe to load."""

import dataclasses
import hashlib
import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from core.arrays import Array
from core.errors import VillusError

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

FORMAT = 1
ARRAYS = "arrays.npz"
DESCRIPTION = "model.json"


@dataclass(frozen=True, eq=False)
class ModelFiles:
    """What one method's folder holds."""

    arrays: Mapping[str, Array]
    description: Mapping[str, Any]
    digest: str

    def part[Part: DataclassInstance](self, name: str, kind: type[Part]) -> Part:
        """The dataclass of arrays and numbers that `write_model` stored under this name."""
        stored = {
            field.name: self.arrays[f"{name}.{field.name}"] for field in dataclasses.fields(kind)
        }
        return kind(**{key: value if value.ndim else value.item() for key, value in stored.items()})


def write_model(
    folder: Path, parts: Mapping[str, DataclassInstance], description: Mapping[str, Any]
) -> None:
    """Store named dataclasses, whose fields are arrays or numbers, beside a JSON description."""
    arrays: dict[str, Any] = {
        f"{name}.{field.name}": getattr(part, field.name)
        for name, part in parts.items()
        for field in dataclasses.fields(part)
    }
    text = json.dumps({"format": FORMAT, **description}, indent=1, allow_nan=False)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        np.savez_compressed(folder / ARRAYS, allow_pickle=False, **arrays)
        (folder / DESCRIPTION).write_text(text + "\n", encoding="utf-8")
    except OSError as error:
        raise VillusError(
            f"Cannot write the model to {folder} ({error.strerror}). Choose another folder."
        ) from error


@contextmanager
def open_model(folder: Path) -> Iterator[ModelFiles]:
    """Read one method's folder. A part found missing inside the block is reported as damage."""
    if not (folder / DESCRIPTION).is_file():
        raise VillusError(
            f"{folder.parent} holds no model for the {folder.name} method. "
            f"Give a folder that 'villus train --method {folder.name}' wrote."
        )
    try:
        description = json.loads((folder / DESCRIPTION).read_bytes())
        if description["format"] != FORMAT:
            raise VillusError(f"The model in {folder} is from a later Villus. Update Villus.")
        with (folder / ARRAYS).open("rb") as file, np.load(file, allow_pickle=False) as stored:
            arrays = dict(stored)
        yield ModelFiles(arrays, description, digest(folder))
    except (
        OSError,
        EOFError,
        KeyError,
        TypeError,
        ValueError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise VillusError(
            f"The model in {folder} is damaged or incomplete. Copy it or train it again."
        ) from error


def digest(folder: Path) -> str:
    """A short digest of the files that decide what the model in a folder answers."""
    hashed = hashlib.sha256()
    for path in sorted(folder.iterdir()):
        if path.suffix in {".npz", ".json", ".onnx"}:
            hashed.update(path.read_bytes())
    return hashed.hexdigest()[:12]
