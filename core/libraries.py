"""Keeps the libraries off the network, and their caches in Villus's own folder."""

import os

from core.home import home


def confine_libraries() -> None:
    """Set the variables that libraries read when they are first imported."""
    # Unless told not to, ONNX Runtime reports to Microsoft and keeps a device id, from its import
    # on. The Hugging Face Hub, from which training downloads, reports the versions in use.
    os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
    os.environ.setdefault("MPLCONFIGDIR", str(home() / "cache" / "matplotlib"))
