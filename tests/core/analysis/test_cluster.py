import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

import pytest

from core.analysis import MethodName, analyse, stored_analysis
from core.analysis.cluster import cluster_examiner, require_private
from core.errors import VillusError
from core.methods import load_method
from core.methods.work_order import WorkOrder
from core.study import open_study
from tests.studies import make_video, numbered_picture

ROOT = Path(__file__).parents[3]
LOOPBACK = "--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"


@contextmanager
def dask(*words, home):
    environment = {**os.environ, "VILLUS_HOME": str(home), "DASK_TEMPORARY_DIRECTORY": str(home)}
    command = [sys.executable, "-m", "dask", *map(str, words), *LOOPBACK]
    with subprocess.Popen(command, cwd=ROOT, env=environment) as process:
        try:
            yield process
        finally:
            process.kill()


def address_in(file):
    deadline = time.monotonic() + 120
    while not (file.exists() and file.read_text().endswith("}")):
        assert time.monotonic() < deadline, "The scheduler did not start"
        time.sleep(0.1)
    return json.loads(file.read_text())["address"]


def test_a_cluster_that_loses_a_worker_gives_the_result_of_a_local_run(tmp_path):
    from distributed import Client

    # Most frames repeat the one before, which keeps this quick.
    pictures = [numbered_picture(index // 40) for index in range(600)]
    video = make_video(tmp_path / "a.mp4", pictures, options={"g": "10", "qp": "0"})
    study, method = open_study(video), load_method(MethodName.DEFAULT)
    file, theirs = tmp_path / "scheduler.json", tmp_path / "workers"
    with ExitStack() as stack:
        stack.enter_context(dask("scheduler", "--port", 0, "--scheduler-file", file, home=theirs))
        address = address_in(file)
        words = "worker", address, "--nthreads", 1, "--no-nanny"
        doomed, _ = (stack.enter_context(dask(*words, home=theirs)) for _ in range(2))
        with Client(address, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        with cluster_examiner(address, WorkOrder.of) as examiner:
            steps = analyse(study, method, examiner=examiner)
            assert next(step for step in steps if step.done).done < study.frame_count
            doomed.kill()
            list(steps)

    remote = stored_analysis(study, method)
    *_, local = analyse(study, method, force=True)
    assert remote.rows.tobytes() == local.analysis.rows.tobytes()
    assert remote.packed_candidates == local.analysis.packed_candidates
    assert not (theirs / "studies").exists()


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl, to make a certificate")
def test_a_cluster_set_up_as_the_manual_says_works_over_tls(tmp_path, monkeypatch):
    manual = (ROOT / "docs" / "archives.md").read_text(encoding="utf-8")
    certify = re.search(r"^openssl .*?cluster\.crt", manual, re.DOTALL | re.MULTILINE)[0]
    subprocess.run(shlex.split(certify.replace("\\\n", " ")), cwd=tmp_path, check=True)
    settings = re.search(r"```yaml(.*?)```", manual, re.DOTALL)[1]
    (tmp_path / "villus.yaml").write_text(settings.replace("/etc/villus", tmp_path.as_posix()))
    monkeypatch.setenv("DASK_CONFIG", str(tmp_path / "villus.yaml"))

    video, file = make_video(tmp_path / "a.mp4", 5), tmp_path / "scheduler.json"
    words = "scheduler", "--protocol", "tls", "--port", 0, "--scheduler-file", file
    with dask(*words, home=tmp_path):
        address = address_in(file)
        with dask("worker", address, "--protocol", "tls", "--no-nanny", home=tmp_path):
            command = [sys.executable, "-m", "app", "analyze", video, "--scheduler", address]
            subprocess.run(command, cwd=ROOT, check=True)
    assert address.startswith("tls://127.0.0.1")
    assert stored_analysis(open_study(video), load_method()).complete


def test_a_worker_that_finds_another_study_or_model_refuses_the_work(tmp_path):
    study = open_study(make_video(tmp_path / "a.mp4", 3))
    order = WorkOrder.of(study, load_method(MethodName.PAPER))
    with pytest.raises(VillusError, match="another model"):
        replace(order, version="older").load()
    make_video(study.path, 3, first=50)
    with pytest.raises(VillusError, match="other files"):
        order.load()


@pytest.mark.parametrize(
    "address", ["127.0.0.1:8786", "tcp://localhost:8786", "tcp://[::1]:1", "tls://dask.invalid:1"]
)
def test_loopback_and_tls_addresses_are_private(address):
    assert require_private(address) is None


@pytest.mark.parametrize(
    "address",
    ["dask.invalid:1", "tcp://192.0.2.1:1", "tcp://localhost.invalid:1", "ws://127.0.0.1:1", "["],
)
def test_any_other_address_is_refused_by_its_spelling_alone(address):
    with pytest.raises(VillusError, match="patient data"):
        require_private(address)
