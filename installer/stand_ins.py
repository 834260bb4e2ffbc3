"""Replaces the libraries that a Linux bundle must load, but never calls, with tiny stand-ins.

The wheels of OpenCV and PyAV are linked to these, so deleting one would stop the import. A stand-in
has the same names in it. If one of its functions is ever called, it says so and ends the program.
"""

from __future__ import annotations

import subprocess
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

NEVER_CALLED = {
    # OpenCV's own FFmpeg. PyAV reads and writes all video.
    "opencv_python_headless.libs": "avcodec avformat avutil swresample swscale dav1d vpx",
    # Two encoders, since Villus writes only H.264; screen and sound capture; and two filters.
    "av.libs": "x265 SvtAv1Enc xcb xcb-shape xcb-shm xcb-xfixes Xau drm asound harfbuzz vmaf",
    # Screen capture again.
    "pillow.libs": "Xau",
}
_REFUSAL = """
int dprintf(int, const char *, ...);
void abort(void);
static void refuse(void) {{ dprintf(2, "villus: This bundle leaves out {name}.\\n"); abort(); }}
"""


def replace_unused_libraries(internal: Path) -> None:
    """``internal`` is the bundle's folder of libraries. Each one named must be there."""
    for folder, names in NEVER_CALLED.items():
        for name in names.split():
            [library] = (internal / folder).glob(f"lib{name}-{'[0-9a-f]' * 8}.so*")
            _replace(library)


def _replace(library: Path) -> None:
    source, versions = [_REFUSAL.format(name=library.name)], defaultdict(list)
    listed = ["nm", "--dynamic", "--defined-only", "--format=posix", str(library)]
    for line in subprocess.check_output(listed, text=True).splitlines():
        symbol, kind, *place_and_size = line.split()
        name, _, version = symbol.partition("@@")
        # The versions' own names, private symbols, and older versions of a symbol.
        if kind == "A" or name.startswith("_") or "@" in name:
            continue
        if kind in "TWi":
            source.append(f'void {name}(void) __attribute__((alias("refuse")));')
        else:
            source.append(f"char {name}[0x{place_and_size[-1]}];")
        if version:
            versions[version].append(f"{name};")
    with TemporaryDirectory() as scratch:
        command = ["cc", "-shared", "-fPIC", "-s", "-w", f"-Wl,-soname,{library.name}"]
        if versions:
            script = Path(scratch, "versions")
            script.write_text(
                "".join(f"{version} {{{''.join(names)}}};" for version, names in versions.items())
            )
            command.append(f"-Wl,--version-script={script}")
        command += ["-o", str(library), "-x", "c", "-"]
        subprocess.run(command, input="\n".join(source), text=True, check=True)
