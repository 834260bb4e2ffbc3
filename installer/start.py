"""Sets Villus up in an environment of its own, and runs it. Needs nothing but Python.

    python installer/start.py demo      opens the synthetic study
    python installer/start.py test      runs the tests; further words go to pytest, such as -n0
    python installer/start.py WORDS     runs "villus WORDS"

VILLUS_EXTRAS names further extras to install, as in "train,check".

Any Python from 3.8 on can run this file, so it keeps to that version's syntax. Villus itself runs
on the version in .python-version, which this finds or fetches.
"""

from __future__ import annotations

import ctypes
import hashlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
FETCHED = ROOT / ".python"
"""Holds uv and the Python that it fetched, on a machine that had neither."""
PYTHON = (ROOT / ".python-version").read_text(encoding="utf-8").strip()
# Prints where a Python is, if it is the right version and not the free-threaded build.
PROBE = f"""
import sys, sysconfig
if sysconfig.get_python_version() == "{PYTHON}" and not sysconfig.get_config_var("Py_GIL_DISABLED"):
    print(sys._base_executable)
"""
HOW_TO_GET_PYTHON = f"""\
Villus needs Python {PYTHON}, which is not installed and could not be fetched. It can stand beside
other versions. Install it in one of these ways, and run this again:
  Windows   py install {PYTHON}
  macOS     brew install python@{PYTHON}
  Fedora    sudo dnf install python{PYTHON}
  anywhere  uv python install {PYTHON}, or an installer from https://www.python.org/downloads/"""
NEEDS_COMPILER = "hmmlearn, which fits the HMMs, is built from source and needs a C++ compiler."
ON_EVERY_CORE = ["-n", "logical", "--maxprocesses=4", "--dist=loadfile", "--max-worker-restart=0"]
"""A file's tests stay in one process and in order, so that they share their servers and studies."""

INSTALLERS = {
    "apt-get": ["apt-get", "install", "-y", "--no-install-recommends"],
    "dnf": ["dnf", "install", "-y"],
}
# What Qt loads on Linux, and the package that holds it for each of the installers in turn.
QT_LIBRARIES = {
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libGL.so.1": ("libgl1", "libglvnd-glx"),
    "libEGL.so.1": ("libegl1", "libglvnd-egl"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs"),
}
WINDOW_LIBRARIES = {
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11"),
}
FONT = ("fonts-dejavu-core", "dejavu-sans-fonts")
VENV = (f"python{PYTHON}-venv", "python3-pip")


def main(words: list[str]) -> int:
    testing = words[:1] == ["test"]
    on_screen = bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
    if sys.platform == "linux":
        provide(missing_packages(window=on_screen or testing))
    extras = extras_for(words)
    if not install(extras):
        hint = f" {NEEDS_COMPILER}" if extras & {"fit", "train"} else ""
        sys.exit(f"Installing failed, for the reason above. Mend that, and run this again.{hint}")
    if testing:
        if not install({"fit"}):
            say(f"{NEEDS_COMPILER} The tests that need it are skipped.")
        os.chdir(ROOT)
        return run([program("python"), "-m", "pytest", *ON_EVERY_CORE, *words[1:]])
    return run([program("villus"), *words])


def make_environment(folder: Path) -> None:
    """Make an empty environment with the Python that Villus needs."""
    python = installed_python() or fetched_python()
    if not python:
        sys.exit(HOW_TO_GET_PYTHON)
    if not output_of([python, "-c", "import ensurepip; print('found')"]):
        provide([VENV])
    say(f"Making an environment in {folder}")
    step([python, "-m", "venv", "--clear", str(folder)], "Making it failed")


def installed_python() -> str:
    """The path of a suitable Python on this machine, or else nothing."""
    for command in ([sys.executable], [f"python{PYTHON}"], ["py", f"-{PYTHON}"], ["python3"]):
        if found := output_of([*command, "-c", PROBE]):
            return found
    return ""


def fetched_python() -> str:
    """The path of a suitable Python from uv, which downloads one if need be; or else nothing."""
    uv = shutil.which("uv")
    settings = dict(os.environ)
    if not uv:
        # The user has no uv with which to manage this Python, so it stays in the checkout.
        settings["UV_PYTHON_INSTALL_DIR"] = str(FETCHED / "versions")
        if not shutil.which("uv", path=FETCHED / "bin"):
            say(f"Python {PYTHON} is not installed. Fetching uv, which can fetch it.")
            pip = [sys.executable, "-m", "pip", "install", "--quiet", "--only-binary", ":all:"]
            succeeds([*pip, "--upgrade", "--target", str(FETCHED), "uv"])
        if not (uv := shutil.which("uv", path=FETCHED / "bin")):
            return ""
    find = [uv, "python", "find", "--system", "--no-project", PYTHON]
    if not output_of(find, settings):
        fetch = [uv, "python", "install", "--no-bin", "--no-registry", PYTHON]
        subprocess.call(fetch, stdout=sys.stderr, env=settings)
    return output_of(find, settings)


def output_of(command: list[str], settings: dict[str, str] | None = None) -> str:
    """What a command prints, or nothing if it fails. In the checkout pyenv knows what is wanted."""
    settings = {**(settings or os.environ), "PYTHONIOENCODING": "utf-8"}
    try:
        ran = subprocess.run(command, cwd=ROOT, env=settings, capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return ""
    return ran.stdout.decode().strip()


def missing_packages(*, window: bool) -> list[tuple[str, str]]:
    libraries = {**QT_LIBRARIES, **(WINDOW_LIBRARIES if window else {})}
    missing = [package for library, package in libraries.items() if not loads(library)]
    if not any(Path("/usr/share/fonts").rglob("*.[ot]t[fc]")):
        missing.append(FONT)
    return missing


def loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def provide(packages: list[tuple[str, str]]) -> None:
    """Installs system packages as root, and otherwise prints the line that does.

    Either way it goes on, since the commands that draw nothing work without them.
    """
    if not packages:
        return
    for column, (installer, start) in enumerate(INSTALLERS.items()):
        if shutil.which(installer):
            command = [*start, *(package[column] for package in packages)]
            if not (is_root() and install_as_root(command)):
                say(
                    f"Villus needs some system packages. To install them:\nsudo {' '.join(command)}"
                )
            return
    names = " ".join(package[0] for package in packages)
    say(f"Villus needs the system packages that Debian calls: {names}")


def is_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0


def install_as_root(command: list[str]) -> bool:
    say("Installing system packages.")
    unattended = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
    if command[0] == "apt-get":
        subprocess.call(["apt-get", "update"], stdout=sys.stderr)
    return subprocess.call(command, stdout=sys.stderr, env=unattended) == 0


def extras_for(words: list[str]) -> set[str]:
    """Only what a command needs, since ``train`` is several gigabytes and ``fit`` is compiled."""
    extras = set(os.environ.get("VILLUS_EXTRAS", "").replace(",", " ").split())
    if words[:1] == ["test"]:
        extras.add("test")
    if words[:1] in (["train"], ["evaluate"]) and not {"-h", "--help"} & set(words):
        if {"paper", "--method=paper"} & set(words):
            extras.add("fit")  # evaluating the papers' method may cross-validate it
        else:
            extras.add(words[0])
    if any(word.startswith("--scheduler") for word in words):
        extras.add("cluster")
    return extras


def install(extras: set[str]) -> bool:
    """Whether the environment holds this project with these extras, after installing if need be."""
    note = ENVIRONMENT / "installed.json"
    place = f"{ROOT} {PYTHON}"
    project = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    try:
        done = json.loads(note.read_text(encoding="utf-8"))
    except (OSError, ValueError):
        done = {}
    # An environment stops working when it is moved, or when its Python goes or is the wrong one.
    if done.get("place") != place or not shutil.which(program("python")):
        make_environment(ENVIRONMENT)
        done = {"place": place}
        note.write_text(json.dumps(done), encoding="utf-8")
    held = set(done.get("extras", ()))
    if done.get("project") == project and extras <= held:
        return True
    wanted = sorted(extras | held)
    say("Installing Villus and its libraries. This takes a few minutes, once.")
    target = f".[{','.join(wanted)}]" if wanted else "."
    pip = [program("python"), "-m", "pip", "install", "--disable-pip-version-check"]
    if not succeeds([*pip, "--prefer-binary", "--editable", target]):
        return False
    # pip leaves an editable project uncompiled, which would slow its first start.
    succeeds([program("python"), "-m", "compileall", "-qq", "app", "core", "resources"])
    note.write_text(json.dumps({**done, "project": project, "extras": wanted}), encoding="utf-8")
    return True


def succeeds(command: list[str]) -> bool:
    """Its output goes with the messages, so that a script can read what Villus itself prints."""
    return subprocess.call(command, cwd=ROOT, stdout=sys.stderr) == 0


def step(command: list[str], failure: str) -> None:
    if not succeeds(command):
        sys.exit(f"{failure}, for the reason above. Mend that, and run this again.")


def program(name: str, environment: Path | None = None) -> str:
    environment = environment or ENVIRONMENT
    if os.name == "nt":
        return str(environment / "Scripts" / f"{name}.exe")
    return str(environment / "bin" / name)


def run(command: list[str]) -> int:
    """Becomes the command, so that signals reach it. Windows can only wait for it."""
    if os.name != "nt":
        os.execvp(command[0], command)
    return subprocess.call(command)


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
