"""How another process finds a study and a model, and makes sure that they are the same ones."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Self

from core.analysis.method import Method, MethodName
from core.cores import limit_library_threads
from core.errors import VillusError
from core.methods import load_method
from core.study import PixelBox, Study, open_study


@dataclass(frozen=True)
class WorkOrder:
    path: Path
    join: bool
    fingerprint: str
    drawn: tuple[PixelBox, ...]
    method: MethodName
    model: Path | None
    version: str

    @classmethod
    def of(cls, study: Study, method: Method, model: Path | None = None) -> Self:
        joined, folder = len(study.clip_starts) > 1, model and model.absolute()
        return cls(
            study.path, joined, study.fingerprint, study.drawn, method.name, folder, method.version
        )

    def load(self) -> tuple[Study, Method]:
        """Open the study and load the method. The last few are kept, since work comes by chunks."""
        method = _method(self.method, self.model, self.version)
        return _study(self.path, self.join, self.fingerprint, self.drawn), method


@lru_cache(maxsize=2)
def _method(name: MethodName, model: Path | None, version: str) -> Method:
    method = load_method(name, model)
    limit_library_threads()
    if method.version != version:
        raise VillusError("A worker has another model. Run the same version of Villus everywhere.")
    return method


@lru_cache(maxsize=2)
def _study(path: Path, join: bool, fingerprint: str, drawn: tuple[PixelBox, ...]) -> Study:
    study = open_study(path, join=join)
    if study.fingerprint != fingerprint:
        raise VillusError(
            f"A worker found other files at {path}. Check that they are shared and not changing."
        )
    return study.with_drawn(drawn)
