"""The methods of analysis, their model files, and the choice of model."""

import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from core.analysis.method import Method, MethodName
from core.analysis.store import Stage, analysis_stage
from core.methods.files import digest
from resources import MODELS


def load_method(name: MethodName = MethodName.DEFAULT, model: Path | None = None) -> Method:
    """Load a method from a folder that ``villus train`` wrote, or else from the shipped one."""
    if name == MethodName.PAPER:
        from core.methods.paper.method import PaperMethod

        return PaperMethod.load(model or MODELS)
    from core.methods.default.method import DefaultMethod

    return DefaultMethod.load(model or MODELS)


def shipped_stage(files: Mapping[str, os.DirEntry[str]]) -> Stage:
    """How far the analysis that the window uses has come, from the files in a study's folder."""
    return analysis_stage(files, MethodName.DEFAULT, _shipped_version())


@cache
def _shipped_version() -> str:
    return digest(MODELS / MethodName.DEFAULT)
