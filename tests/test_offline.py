"""No process of Villus reaches for the network, or leaves a file outside Villus's own folders."""

import sys

import pytest

from tests.offline import run_offline
from tests.studies import make_video

COMMANDS = """
import sys
from app.cli import main
study, to = sys.argv[1:]
kinds = [f"--{kind}={to}/{kind}" for kind in ("json", "csv", "pictures", "clips", "dicom")]
for words in ["analyze", study], ["report", study, "-o", f"{to}/a.pdf"], ["export", study, *kinds]:
    assert main(words) == 0
assert "onnxruntime" in sys.modules
import matplotlib, pynetdicom, sklearn
print(matplotlib.get_cachedir())
"""
# The worker starts before Villus is imported, so it inherits nothing from it.
CLUSTER = """
import sys
from distributed import LocalCluster
with LocalCluster(1, 1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
    from app.cli import main
    assert main(["analyze", sys.argv[1], "--scheduler", cluster.scheduler_address]) == 0
    assert "onnxruntime" not in sys.modules
"""
CARELESS = """
import pathlib, socket
socket.socket().connect_ex(("127.0.0.1", 53))
(pathlib.Path.home() / ".cache").mkdir()
(pathlib.Path.home() / ".cache" / "id").touch()
"""


@pytest.fixture
def study(tmp_path):
    return make_video(tmp_path / "study.mp4", 3)


def test_a_careless_program_is_caught(tmp_path):
    trace = run_offline([sys.executable, "-c", CARELESS], tmp_path)
    cache = tmp_path / "user" / ".cache"
    assert trace.remote == {("127.0.0.1", 53)}
    assert trace.written_outside() == {cache, cache / "id"}


def test_the_command_line_keeps_to_itself(study, home, tmp_path):
    outputs = tmp_path / "outputs"
    trace = run_offline(
        [sys.executable, "-c", COMMANDS, study, outputs], tmp_path, VILLUS_HOME=home
    )
    assert (trace.addresses, trace.written_outside(home, outputs)) == (set(), set())


def test_the_window_and_its_analysis_keep_to_themselves(tmp_path):
    records = tmp_path / "records"
    records.mkdir()
    command = [sys.executable, "-m", "tests.benchmarks.soak", "--studies", "1"]
    trace = run_offline(command, tmp_path, TMPDIR=records, QT_QPA_PLATFORM="offscreen")
    assert (trace.addresses, trace.written_outside(records)) == (set(), set())


def test_a_clusters_worker_speaks_only_to_the_cluster(study, home, tmp_path):
    scratch = tmp_path / "dask"
    command = [sys.executable, "-c", CLUSTER, study]
    trace = run_offline(command, tmp_path, VILLUS_HOME=home, DASK_TEMPORARY_DIRECTORY=scratch)
    assert trace.addresses
    assert (trace.remote, trace.written_outside(home, scratch)) == (set(), set())
