"""Every benchmark in turn, at its default sizes. Each has options when it is run by itself.

xvfb-run -a -s "-screen 0 1920x1080x24" python -m tests.benchmarks
"""

import subprocess
import sys

for name in (
    "analysis",
    "shortcuts",
    "memory",
    "clock",
    "lettering",
    "starting",
    "window",
    "whole_read",
    "reading",
    "records",
    "worklist",
    "report",
    "training",
    "learning",
    "soak",
):
    print(f"\n== {name}", flush=True)
    subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}"], check=True)
