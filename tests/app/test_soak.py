import subprocess
import sys
from pathlib import Path


def test_a_fresh_process_opens_and_closes_study_after_study():
    command = [sys.executable, "-m", "tests.benchmarks.soak", "--studies", "6"]
    ran = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    assert "After 6 studies" in ran.stdout
