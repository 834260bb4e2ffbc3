import atexit
import gc
import io
import os
import shutil
import subprocess
import sys
import tarfile
from importlib import import_module
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("MPLCONFIGDIR", str(Path(__file__).parents[1] / "build" / "matplotlib"))
os.environ["HF_HUB_OFFLINE"] = "1"  # no test may depend on a download
import_module("core")  # which switches telemetry off before any test can import a library
if sys.platform == "win32":  # where the offscreen platform finds no font by itself
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["WINDIR"], "Fonts")))

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_unconfigure():
    """``villus analyze`` skips the last collection, without which PyTorch would report leaks."""
    atexit.unregister(gc.freeze)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Each test keeps its records in a folder of its own."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("VILLUS_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def capsule():
    """The folder of real, labelled frames that lies beside the checkout."""
    folder = Path(__file__).parents[2] / "shared" / "capsule"
    if not folder.is_dir():
        pytest.skip("needs the real frames in ../shared/capsule, which are not distributed")
    return folder


@pytest.fixture(scope="session")
def cases():
    """Small files that follow other programs' bug reports, which lie beside the checkout."""
    folder = Path(__file__).parents[2] / "shared" / "cases" / "files"
    if not folder.is_dir():
        pytest.skip("needs the sample files in ../shared/cases/files, which are not distributed")
    return folder


@pytest.fixture(scope="session")
def first_release(tmp_path_factory):
    """A folder with the code and models of the first release, from the project's history."""
    command = [
        "git",
        "-C",
        Path(__file__).parents[1],
        "archive",
        "686513e",
        "app",
        "core",
        "resources",
    ]
    if (
        not shutil.which("git")
        or (archive := subprocess.run(command, capture_output=True)).returncode
    ):
        pytest.skip("needs git, and the project's history back to its first release")
    folder = tmp_path_factory.mktemp("first-release")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder)
    # That release compiled some loops with Numba. Here they run as the Python that they are.
    (folder / "numba.py").write_text("def njit(loop=None, **_):\n    return loop or njit\n")
    return folder
