"""Checks that a plain install needs no compiler on Linux, Windows or macOS. It installs nothing.

    python installer/wheels.py

The bundle's pinned versions are the ones tried, so this also shows that each system has them.
"""

import subprocess
import sys
import tempfile
import tomllib

from start import PYTHON, ROOT

# The oldest system of each kind that is supported. pip adds older tags by itself only for macOS.
PLATFORMS = {
    "Linux": [*(f"manylinux_2_{glibc}_x86_64" for glibc in range(17, 35)), "manylinux2014_x86_64"],
    "Windows": ["win_amd64"],
    "macOS": ["macosx_15_0_arm64"],
}


def resolves(requirements: list[str], platforms: list[str]) -> bool:
    with tempfile.TemporaryDirectory() as unused:
        command = [
            *(sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"),
            *("--dry-run", "--ignore-installed", "--target", unused, "--only-binary", ":all:"),
            *("--python-version", PYTHON, *(f"--platform={tag}" for tag in platforms)),
            *("--constraint", str(ROOT / "installer" / "versions.txt"), *requirements),
        ]
        return subprocess.call(command) == 0


def main() -> int:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    failures = 0
    for system, platforms in PLATFORMS.items():
        found = resolves(project["dependencies"], platforms)
        print(f"{system}: {'wheels alone' if found else 'a wheel is missing'}", flush=True)
        failures += not found
    return failures


if __name__ == "__main__":
    sys.exit(main())
