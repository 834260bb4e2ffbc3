"""The model and method that this computer uses unless it is told another."""

import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

from core.analysis.method import Method, MethodName
from core.analysis.store import Stage, analysis_stage
from core.errors import VillusError
from core.files import write_file
from core.home import home
from core.methods import load_method
from core.methods.model_files import digest
from resources import MODELS

FILE = "model.json"


@dataclass(frozen=True)
class Choice:
    method: MethodName = MethodName.DEFAULT
    model: Path | None = None
    """A folder that ``villus train`` or ``villus learn`` wrote; None for the shipped model."""

    def load(self) -> Method:
        return load_method(self.method, self.model)

    @property
    def version(self) -> str:
        """That of the method, without loading it; empty if its files cannot be read."""
        folder = (self.model or MODELS) / self.method
        try:
            return _digest(folder, max(each.stat().st_mtime_ns for each in folder.iterdir()))
        except OSError, ValueError:
            return ""


_for_this_run: list[Choice] = []


def chosen(method: str | None = None, model: Path | None = None) -> Choice:
    """The choice made in Settings, or else the shipped default.

    ``method`` and ``model`` are the command line's options. Either one sets the stored choice
    aside whole, so that a command means the same on every computer.
    """
    if method or model:
        return Choice(MethodName(method or MethodName.DEFAULT), model and model.absolute())
    if _for_this_run:
        return _for_this_run[0]
    try:
        stored = json.loads((home() / FILE).read_bytes())
        # A folder among Villus's own is stored relative to them, so that a backup can move it.
        return Choice(MethodName(stored["method"]), stored["model"] and home() / stored["model"])
    except FileNotFoundError, NotADirectoryError:
        return Choice()
    except (OSError, KeyError, TypeError, ValueError) as error:
        raise VillusError(
            f"The choice of model in {home() / FILE} cannot be read. Choose again in Settings."
        ) from error


def choose(choice: Choice, *, remember: bool = True) -> None:
    """Use this from now on; without ``remember``, until the program ends."""
    if remember:
        model = choice.model and choice.model.absolute()
        if model and model.is_relative_to(home().absolute()):
            model = model.relative_to(home().absolute())
        stored = {"method": choice.method, "model": model and model.as_posix()}
        write_file(home() / FILE, json.dumps(stored).encode())
    _for_this_run[:] = [] if remember else [choice]


def chosen_stage() -> Callable[[Mapping[str, os.DirEntry[str]]], Stage]:
    """Tells, from the files in a study's folder, how far the chosen model's analysis has come."""
    try:
        choice = chosen()
    except VillusError:
        return lambda _files: Stage.WAITING
    return partial(analysis_stage, method=choice.method, version=choice.version)


@lru_cache(maxsize=8)
def _digest(folder: Path, _last_changed: int) -> str:
    return digest(folder)
