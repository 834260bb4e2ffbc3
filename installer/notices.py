"""Gathers the licences of all that a bundle holds into one file."""

import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.metadata import Distribution, distributions
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
_LICENCE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)

Notice = tuple[str, str]
"""A title and its text."""


def write_notices(folder: Path, bundled: Iterable[str]) -> Path:
    """``bundled`` is where each module and library was taken from."""
    files = {Path(source).resolve() for source in bundled}
    own = (ROOT / "LICENSE", *sorted((ROOT / "installer" / "licences").glob("*.txt")))
    notices = [
        ("About this bundle", _text(ROOT / "docs" / "licences.md")),
        *(("Villus" if path.name == "LICENSE" else path.stem, _text(path)) for path in own),
        _python(),
        *sorted(map(_package, packages_of(files))),
        *_system_libraries(files),
    ]
    path = folder / "LICENCES.txt"
    sections = (f"==== {title} ====\n\n{text}\n\n" for title, text in notices)
    path.write_text("".join(sections), encoding="utf-8")
    return path


def packages_of(bundled: Iterable[str | Path]) -> list[Distribution]:
    """The installed packages from which any of these files were taken."""
    files = {Path(source).resolve() for source in bundled}
    return [each for each in distributions() if _gave_any(each, files)]


def _python() -> Notice:
    folders = (sysconfig.get_path("stdlib"), sys.base_prefix)
    texts = [_text(path) for folder in folders for path in Path(folder).glob("LICENSE*.txt")]
    return f"Python {platform.python_version()}", "\n".join(texts)


def _gave_any(package: Distribution, files: set[Path]) -> bool:
    # PyInstaller gives the program's launcher, which is no module.
    owned = (Path(file.locate()).resolve() for file in package.files or ())
    return package.name == "pyinstaller" or not files.isdisjoint(owned)


def _package(package: Distribution) -> Notice:
    stated = package.metadata.get_all("License-Expression") or package.metadata.get_all("License")
    texts = [
        _text(Path(file.locate()))
        for file in package.files or ()
        if _LICENCE.search(file.name) and file.suffix not in (".py", ".pyc", ".pyi")
    ]
    return f"{package.name} {package.version}", "\n\n".join([*(stated or ()), *texts])


def _system_libraries(files: set[Path]) -> Iterator[Notice]:
    """Only a Linux bundle holds any, and only Debian and its kin say whose they are."""
    if not shutil.which("dpkg"):
        return
    names = [f"*/{file.name}" for file in files if file.is_relative_to("/usr/lib")]
    owners = subprocess.run(["dpkg", "--search", *names], capture_output=True, text=True).stdout
    for package in sorted({line.partition(":")[0] for line in owners.splitlines()}):
        if (path := Path("/usr/share/doc") / package / "copyright").exists():
            yield f"{package} (system library)", _text(path)


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")
