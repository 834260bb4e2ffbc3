"""A reader who edits without end and is killed, for the test and the benchmark of durability."""

import multiprocessing
import os
import threading
import time
from itertools import count

from core.analysis import analyse
from core.errors import VillusError
from core.records import open_record
from core.records.journal_files import line_of
from core.study import open_study
from tests.methods import ThresholdMethod
from tests.reviews import NURSE, Desk, capturing, fill, setting

PROCESSES = multiprocessing.get_context("forkserver" if os.name == "posix" else "spawn")
PROCESSES.set_forkserver_preload([__name__])
# The validators are built once, in the server from which each process is forked.
line_of(Desk(NURSE).edit(fill).entries)


def edit(record):
    """Changes two subjects, so that half an edit would show, and gives the number of edits."""
    number = len(record.review.findings) + 1
    finding = capturing(number % record.facts.frame_count, note="x" * 500)
    record.edit(lambda review: setting(details={"conclusion": str(number)})(finding(review)))
    return number


def whole_edits(study):
    with open_record(study, read_only=True) as record:
        assert not record.damage, record.damage
        assert int(record.review.details.conclusion) == len(record.review.findings)
        return len(record.review.findings)


def until_killed(study, say, force=None):
    def analysing():
        for step in analyse(study, ThresholdMethod(), force=force):
            say("analysed", step.done)

    def delivering():
        while True:
            list(record.keep_pictures())
            record.sync()

    record = open_record(study, NURSE)
    for work in (delivering,) if force is None else (delivering, analysing):
        threading.Thread(target=work, daemon=True).start()
    while True:
        say("edited", edit(record))


def until_the_disk_is_full(study, say, room):
    import resource

    with open_record(study, NURSE) as record:
        unlimited = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, unlimited[1]))
        try:
            for _ in count():
                say("edited", edit(record))
        except VillusError as error:
            say("edit refused", str(error))
        try:
            list(analyse(study, ThresholdMethod(), force=True))
        except VillusError as error:
            say("analysis refused", str(error))
        resource.setrlimit(resource.RLIMIT_FSIZE, unlimited)
        say("edited", edit(record))


def run(work, study, *arguments, kill_after=None):
    """The last thing of each kind that a process said. Its time counts from its first edit."""
    hearing, saying = PROCESSES.Pipe(duplex=False)
    job = dict(os.environ), work, study.path, saying, arguments
    (process := PROCESSES.Process(target=_work, args=job)).start()
    saying.close()
    said = {}
    try:
        while True:
            first = "edited" not in said
            said.update([hearing.recv()])
            if kill_after is not None and first and "edited" in said:
                time.sleep(kill_after)
                process.kill()
    except EOFError, OSError:
        process.join()
    finally:
        process.kill()
        hearing.close()
    return said


def _work(environment, work, path, pipe, arguments):
    os.environ.pop("VILLUS_UNIT", None)
    os.environ.update(environment)
    speaking = threading.Lock()

    def say(*words):
        with speaking:
            pipe.send(words)

    work(open_study(path), say, *arguments)
