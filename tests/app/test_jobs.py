import itertools
import threading
import time

from PySide6.QtCore import QObject, QThread

from app.jobs import Job, Latest, wait_for_jobs
from core.errors import VillusError
from tests.workstation import until


def test_a_generator_reports_each_value_on_the_callers_thread(qtbot):
    owner, heard = QObject(), []

    def hear(value):
        heard.append((value, threading.current_thread()))

    job = Job(
        lambda: (n for n in [(1,), {2: 3}]),
        owner=owner,
        on_progress=hear,
        on_done=hear,
        on_failure=hear,
    )
    until(lambda: not job.running)
    assert heard == [(value, threading.main_thread()) for value in [(1,), {2: 3}, {2: 3}]]


def test_a_job_has_ended_when_its_result_comes_so_that_the_next_is_not_refused(qtbot):
    owner, running = QObject(), []

    def hear(_):
        running.append(job.running)

    for work in (int, lambda: 1 / 0):
        job = Job(work, owner=owner, on_done=hear, on_failure=hear)
        until(lambda job=job: not job.running)
    assert running == [False, False]


def test_cancelling_closes_the_generator_and_silences_the_job(qtbot):
    owner, heard, closed = QObject(), [], threading.Event()

    def endless():
        try:
            for count in itertools.count():
                yield count
                closed.wait(0.01)
        finally:
            closed.set()

    def hear(value):
        heard.append(value)
        job.cancel()

    job = Job(endless, owner=owner, on_progress=hear, on_done=hear, on_failure=hear)
    until(lambda: not job.running)
    assert heard == [0]
    assert closed.is_set()


def test_only_failures_meant_for_users_are_quoted(qtbot):
    owner, heard = QObject(), []
    for error in (VillusError("No such study."), KeyError("secret")):

        def fail(error=error):
            raise error

        job = Job(fail, owner=owner, on_failure=heard.append)
        until(lambda job=job: not job.running)
    assert heard[0] == "No such study."
    assert "secret" not in heard[1]


def test_no_thread_serves_a_second_job(qtbot):
    owner, threads = QObject(), []
    for _ in range(3):
        job = Job(QThread.currentThread, owner=owner, on_done=threads.append, on_failure=print)
        until(lambda job=job: not job.running)
    assert len(set(map(id, threads))) == 3


def test_jobs_that_wait_for_one_another_all_finish(qtbot):
    owner, heard, everyone = QObject(), [], threading.Barrier(30, timeout=20)
    for _ in range(everyone.parties):
        Job(everyone.wait, owner=owner, on_done=heard.append, on_failure=heard.append)
    until(lambda: len(heard) == everyone.parties)
    assert set(heard) == set(range(everyone.parties))


def test_an_owner_waits_for_its_own_jobs_alone(qtbot):
    owner, other, done, release = QObject(), QObject(), [], threading.Event()
    foreign = Job(lambda: done.append(release.wait(20)), owner=other, on_failure=print)
    Job(lambda: done.append(time.sleep(0.05)), owner=owner, on_failure=print)
    Latest(owner, on_failure=print).run(lambda: done.append(time.sleep(0.1)))
    wait_for_jobs(owner)
    assert done == [None, None]
    release.set()
    until(lambda: not foreign.running)
