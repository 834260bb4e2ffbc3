"""The methods of analysis, their model files, and the choice of model."""

from pathlib import Path

from core.analysis.method import Method, MethodName
from resources import MODELS


def load_method(name: MethodName = MethodName.DEFAULT, model: Path | None = None) -> Method:
    """Load a method from a folder that ``villus train`` wrote, or else from the shipped one."""
    if name == MethodName.PAPER:
        from core.methods.paper.method import PaperMethod

        return PaperMethod.load(model or MODELS)
    from core.methods.default.method import load_default

    return load_default(model or MODELS)
