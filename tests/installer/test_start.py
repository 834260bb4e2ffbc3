"""start.py, run for real on a project so small that installing it needs no network."""

import ast
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from installer import start

PROJECT = """
[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]
"""

BACKEND = """
import zipfile

def build_editable(folder, config_settings=None, metadata_directory=None):
    name = "villus-0-py3-none-any.whl"
    with zipfile.ZipFile(f"{folder}/{name}", "w") as wheel:
        wheel.writestr("echo.py", "import sys\\ndef main():\\n print(sys.argv[1:])\\n return 3")
        for file, text in {
            "METADATA": "Metadata-Version: 2.1\\nName: villus\\nVersion: 0",
            "WHEEL": "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any",
            "entry_points.txt": "[console_scripts]\\nvillus = echo:main",
            "RECORD": "",
        }.items():
            wheel.writestr(f"villus-0.dist-info/{file}", text)
    return name
"""


def other_python():
    """A Python of another version, the newest that this machine has; or else our own."""
    for minor in (15, 13, 12, 11, 10, 9):
        for folder in os.get_exec_path():
            found = shutil.which(f"python3.{minor}", path=folder)
            if found and "shims" not in found:  # pyenv's work only where that version is chosen
                return found
    return sys.executable


@pytest.fixture
def script(tmp_path):
    root = tmp_path / "a checkout"
    (root / "installer").mkdir(parents=True)
    (root / "pyproject.toml").write_text(PROJECT)
    (root / "backend.py").write_text(BACKEND)
    shutil.copy(start.ROOT / ".python-version", root)
    return Path(shutil.copy(start.__file__, root / "installer"))


def run(python, script, *words, **variables):
    environment = {**os.environ, "VILLUS_EXTRAS": "", "PIP_NO_INDEX": "1", **variables}
    environment.pop("PIP_FIND_LINKS", None)
    return subprocess.run([python, script, *words], capture_output=True, text=True, env=environment)


def test_any_python_installs_it_once_and_passes_words_and_status_through(script):
    path = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    first, second = (
        run(python, script, "analyze", "my study.mp4", PATH=path)
        for python in (other_python(), sys.executable)
    )

    assert "Installing Villus" in first.stderr
    assert "Installing Villus" not in second.stderr
    for result in (first, second):
        assert (result.returncode, result.stdout) == (3, "['analyze', 'my study.mp4']\n")
    assert f"version = {start.PYTHON}." in (script.parents[1] / ".venv" / "pyvenv.cfg").read_text()


def test_it_says_what_to_install_where_the_python_cannot_be_had(script, tmp_path):
    (script.parents[1] / ".python-version").write_text("3.99\n")
    ran = run(sys.executable, script, "demo", PATH=str(tmp_path), PIP_CONFIG_FILE=os.devnull)
    assert ran.returncode == 1
    assert "Villus needs Python 3.99" in ran.stderr and "uv python install 3.99" in ran.stderr


@pytest.mark.skipif(os.name == "nt", reason="its stand-in for uv is a shell script")
def test_uv_is_asked_for_a_python_that_is_not_installed(tmp_path, monkeypatch):
    (tmp_path / "uv").write_text(
        '#!/bin/sh\ncase $2 in install) echo "$@" > "$0.asked";;'
        ' find) [ -e "$0.asked" ] && echo /fetched/python;; esac'
    )
    (tmp_path / "uv").chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert start.fetched_python() == "/fetched/python"
    assert (tmp_path / "uv.asked").read_text().split()[-1] == start.PYTHON


@pytest.mark.parametrize("name", ["start.py", "bundle.py"])
def test_an_old_python_can_read_the_scripts(name):
    ast.parse((start.ROOT / "installer" / name).read_text(encoding="utf-8"), feature_version=(3, 8))


def test_the_project_requires_the_python_that_the_scripts_choose():
    project = tomllib.loads((start.ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert project["requires-python"] == f"=={start.PYTHON}.*"


@pytest.fixture
def steps(tmp_path, monkeypatch):
    """The last word of each venv or pip command of ``install``, in a project of one file."""
    taken = []

    def succeeds(command):
        Path(start.program("python")).parent.mkdir(parents=True, exist_ok=True)
        Path(start.program("python")).touch(0o700)
        if "compileall" not in command:
            taken.append(Path(command[-1]).name or command[-1])
        return "[fit" not in command[-1]  # as on a machine with no compiler

    (tmp_path / "pyproject.toml").write_text("one")
    monkeypatch.setattr(start, "ROOT", tmp_path)
    monkeypatch.setattr(start, "ENVIRONMENT", tmp_path / ".venv")
    monkeypatch.setattr(start, "succeeds", succeeds)
    monkeypatch.delenv("VILLUS_EXTRAS", raising=False)
    return taken


def test_a_new_extra_or_a_changed_project_installs_again(steps, tmp_path):
    start.install(set())
    start.install({"test"})
    start.install(set())
    (tmp_path / "pyproject.toml").write_text("two")
    start.install(set())
    assert steps == [".venv", ".", ".[test]", ".[test]"]


def test_an_environment_that_lost_its_python_is_made_again(steps):
    start.install(set())
    Path(start.program("python")).unlink()
    start.install(set())
    assert steps == [".venv", ".", ".venv", "."]


def test_an_environment_of_an_older_python_is_made_again(steps, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(start, "PYTHON", "3.11")
        start.install(set())
    start.install(set())
    assert steps == [".venv", ".", ".venv", "."]


def test_with_no_compiler_the_tests_still_run_and_training_says_why_not(steps, monkeypatch):
    monkeypatch.setattr(start, "run", lambda command: command[1:])
    monkeypatch.setattr(start, "provide", lambda packages: None)
    monkeypatch.chdir(start.ROOT)
    assert start.main(["test", "-q"]) == ["-m", "pytest", *start.ON_EVERY_CORE, "-q"]
    with pytest.raises(SystemExit, match=r"C\+\+ compiler"):
        start.main(["train", "frames.csv", "--method", "paper"])


def test_only_training_installs_torch_or_hmmlearn(monkeypatch):
    monkeypatch.delenv("VILLUS_EXTRAS", raising=False)
    assert start.extras_for(["demo"]) == set()
    assert start.extras_for(["test"]) == {"test"}
    assert start.extras_for(["train", "frames.csv", "--method", "paper"]) == {"fit"}
    assert start.extras_for(["evaluate", "frames.csv"]) == {"evaluate"}
    assert start.extras_for(["evaluate", "frames.csv", "--method=paper"]) == {"fit"}
    assert start.extras_for(["train", "frames.csv"]) == {"train"}


@pytest.mark.parametrize("root", [False, True])
def test_a_missing_library_is_installed_by_root_and_named_to_others(root, monkeypatch, capsys):
    commands = []
    monkeypatch.setattr(start, "loads", lambda library: library != "libEGL.so.1")
    monkeypatch.setattr(start, "is_root", lambda: root)
    monkeypatch.setattr(shutil, "which", lambda name: name == "apt-get")
    monkeypatch.setattr(subprocess, "call", lambda command, **_: commands.append(command) or 0)

    start.provide(start.missing_packages(window=True)[:1])

    line = "apt-get install -y --no-install-recommends libegl1"
    assert (line.split() in commands) == root
    assert (f"sudo {line}\n" in capsys.readouterr().err) != root
