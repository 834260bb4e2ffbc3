"""Model files: arrays and JSON, never pickles, so that another hospital's are safe to load."""

import dataclasses
import hashlib
import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from core.arrays import Array
from core.errors import VillusError
from core.labels import Label

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

FORMAT = 2
ARRAYS = "arrays.npz"
DESCRIPTION = "model.json"


@dataclass(frozen=True, eq=False)
class Seen:
    """The frames that a model was trained or tuned on."""

    keys: Array = field(default_factory=lambda: np.zeros(0, np.int64))
    """A digest of each one's file and number. It tells nothing of the patient."""
    groups: frozenset[str] = frozenset()
    """Format 1 gives the names of their groups instead. These are never written again."""

    def __or__(self, other: Seen) -> Seen:
        return Seen(np.union1d(self.keys, other.keys), self.groups | other.groups)


@dataclass(frozen=True, eq=False)
class ModelFiles:
    """What one method's folder holds."""

    folder: Path
    arrays: Mapping[str, Array]
    description: Mapping[str, Any]
    digest: str

    @property
    def seen(self) -> Seen:
        if self.description["format"] == 1:
            return Seen(groups=frozenset(self.description["groups"]))
        return Seen(self.arrays["seen"])

    @property
    def missed(self) -> dict[Label, float]:
        return {Label(name): share for name, share in self.description["missed"].items()}

    def part[Part: DataclassInstance](self, name: str, kind: type[Part]) -> Part:
        """The dataclass of arrays and numbers that `write_model` stored under this name."""
        stored = {
            each.name: self.arrays[f"{name}.{each.name}"] for each in dataclasses.fields(kind)
        }
        return kind(**{key: value if value.ndim else value.item() for key, value in stored.items()})


def write_model(
    folder: Path, parts: Mapping[str, DataclassInstance], description: Mapping[str, Any], seen: Seen
) -> None:
    """Store named dataclasses, whose fields are arrays or numbers, beside a JSON description."""
    arrays: dict[str, Any] = {
        f"{name}.{each.name}": getattr(part, each.name)
        for name, part in parts.items()
        for each in dataclasses.fields(part)
    }
    text = json.dumps({"format": FORMAT, **description}, indent=1, allow_nan=False)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        np.savez_compressed(folder / ARRAYS, allow_pickle=False, seen=seen.keys, **arrays)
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
        if description["format"] > FORMAT:
            raise VillusError(f"The model in {folder} is from a later Villus. Update Villus.")
        with (folder / ARRAYS).open("rb") as file, np.load(file, allow_pickle=False) as stored:
            arrays = dict(stored)
        yield ModelFiles(folder, arrays, description, digest(folder))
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
