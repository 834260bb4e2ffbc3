"""Builds the desktop bundle for this system, and its installer, in dist/.

    python installer/bundle.py

Linux needs binutils and a C compiler, and Windows NSIS. Like start.py, this runs on any Python
from 3.8 on.
"""

from __future__ import annotations

import os
import platform
import shutil
import sys
from pathlib import Path

import start
from stand_ins import replace_unused_libraries
from start import ROOT, program, say, step

INSTALLER = ROOT / "installer"
BUILD = ROOT / "build"
DIST = ROOT / "dist"
ENVIRONMENT = BUILD / "environment"


def main() -> int:
    if sys.platform == "linux":
        start.provide(start.missing_packages(window=True))
    install_pinned()
    freeze()
    package = {"win32": for_windows, "darwin": for_macos}.get(sys.platform, for_linux)
    say(f"Built {package(DIST / f'Villus-{version()}-{platform.system()}-{platform.machine()}')}")
    return 0


def install_pinned() -> None:
    """In an environment of its own, so that nothing but what Villus needs can be bundled."""
    start.make_environment(ENVIRONMENT)
    pip = [program("python", ENVIRONMENT), "-m", "pip", "install", "--disable-pip-version-check"]
    pins = ["--only-binary", ":all:", "--constraint", str(INSTALLER / "versions.txt")]
    step([*pip, "--quiet", "--no-compile", *pins, ".", "pyinstaller"], "Installing failed")


def version() -> str:
    asked = "from importlib.metadata import version; print(version('villus'))"
    return start.output_of([program("python", ENVIRONMENT), "-c", asked])


def freeze() -> None:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # PyInstaller imports the libraries to inspect them
    folders = ["--distpath", str(DIST), "--workpath", str(BUILD)]
    command = [program("pyinstaller", ENVIRONMENT), "--noconfirm", "--log-level", "WARN", *folders]
    step([*command, str(INSTALLER / "villus.spec")], "PyInstaller failed")


def for_linux(name: Path) -> Path:
    internal = DIST / "Villus" / "_internal"
    replace_unused_libraries(internal)
    # Only these have many symbols to lose, and stripping breaks NumPy's libraries.
    packages = (f"{name}/**/*.so" for name in ("python3*", "av", "PIL"))
    bulky = ("libpython*", "_libjpeg.*.so", "_openjpeg.*.so", *packages)
    libraries = (path for each in bulky for path in internal.glob(each))
    step(["strip", "--strip-unneeded", *map(str, libraries)], "Stripping failed")
    for file in (*(INSTALLER / "linux").iterdir(), ROOT / "resources" / "icons" / "villus.svg"):
        shutil.copy(file, DIST / "Villus")
    return Path(shutil.make_archive(str(name), "gztar", DIST, "Villus", owner="root", group="root"))


def for_windows(name: Path) -> Path:
    setup = Path(f"{name}-setup.exe")
    compiler = shutil.which("makensis") or shutil.which(
        "makensis", path=r"C:\Program Files (x86)\NSIS"
    )
    if compiler is None:
        sys.exit(
            f"The bundle is in {DIST}, but its installer needs NSIS. Install that, and try again."
        )
    given = {
        "VERSION": version(),
        "BUNDLE": DIST / "Villus",
        "ICON": BUILD / "villus" / "villus.ico",
        "OUTPUT": setup,
    }
    defined = [f"-D{key}={value}" for key, value in given.items()]
    script = INSTALLER / "windows" / "villus.nsi"
    step([compiler, "-V2", "-WX", *defined, str(script)], "NSIS failed")
    return setup


def for_macos(name: Path) -> Path:
    image = Path(f"{name}.dmg")
    command = ["hdiutil", "create", "-ov", "-volname", "Villus", "-srcfolder"]
    step([*command, str(DIST / "Villus.app"), str(image)], "Making the disk image failed")
    return image


if __name__ == "__main__":
    sys.exit(main())
