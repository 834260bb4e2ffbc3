"""The model that learning starts from, and the folders in which learnt models are kept."""

import json
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from core.analysis import MethodName
from core.errors import VillusError
from core.files import atomic_folder
from core.home import home
from core.methods.choice import chosen
from core.methods.default.method import DefaultMethod, load_default
from core.methods.default.network.outputs import Look
from core.methods.model_files import DESCRIPTION
from core.study.output_guard import check_output_folder
from resources import MODELS


def current_model(model: Path | None = None) -> DefaultMethod:
    """The default method of this folder, or else of the model that is chosen in Settings."""
    choice = chosen(None, model)
    method = load_default((choice.method is MethodName.DEFAULT and choice.model) or MODELS)
    if not isinstance(method, DefaultMethod):
        raise VillusError(
            "That model is from Villus 0.1.0, and cannot learn. Choose the shipped one in Settings."
        )
    return method


def before_learning(method: DefaultMethod) -> DefaultMethod:
    """The model as it was trained. It still counts as having met what it has learnt since."""
    return replace(method, learnt=None, version=method.learnt.start) if method.learnt else method


def kept_models() -> list[Path]:
    """The folders of the models adopted in this computer's Settings, the oldest first."""
    return sorted(each for each in (home() / "models").glob("[!.]*") if each.is_dir())


def learnt_from(start: DefaultMethod) -> Iterator[DefaultMethod]:
    """The kept models that were learnt from this one. Their analyses can stand in for its own."""
    for folder in kept_models():
        with suppress(VillusError):
            method = current_model(folder)
            if before_learning(method).version == start.version:
                yield method


def keep_model(method: DefaultMethod) -> Path:
    """Write a learnt model among this computer's, under the time as its name."""
    folder = home() / "models" / f"Learnt {datetime.now():%Y-%m-%d %H.%M.%S}"
    write_learnt(method, folder)
    return folder


def check_model_folder(folder: Path) -> None:
    """Refuse a folder in which a learnt model would replace a trained one, or the one in use."""
    check_output_folder(folder)
    own = folder / MethodName.DEFAULT
    if not own.exists():
        return
    with suppress(VillusError):
        if (in_use := chosen().model) and in_use.resolve() == folder.resolve():
            own = folder
    with suppress(OSError, TypeError, ValueError):
        if own != folder and "learnt" in json.loads((own / DESCRIPTION).read_bytes()):
            return
    held = "the model that is in use" if own == folder else "a model that was not learnt"
    raise VillusError(f"{folder} holds {held}, which would be lost. Give another folder.")


def write_learnt(method: DefaultMethod, folder: Path) -> None:
    """Write a learnt model, whole or not at all, with its own copy of the networks."""
    check_model_folder(folder)
    with atomic_folder(folder / MethodName.DEFAULT) as draft:
        method.save(draft.parent)
        for look in Look:
            shutil.copyfile(method.network.folder / look.file, draft / look.file)
