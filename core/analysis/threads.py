"""Examining chunks on this machine's cores."""

import threading
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from queue import Empty, SimpleQueue

from core.analysis.examine import examine_chunk
from core.analysis.method import Method
from core.analysis.results import Batch
from core.cores import limit_library_threads, usable_cores
from core.spans import Span
from core.study import Study


def examine_on_threads(
    study: Study,
    method: Method,
    chunks: Sequence[Span],
    stills: bool,
    *,
    workers: int | None = None,
) -> Generator[Batch]:
    """Give batches as they are finished. Closing this stops each worker after its batch."""
    waiting: SimpleQueue[Span] = SimpleQueue()
    for chunk in chunks:
        waiting.put(chunk)
    finished: SimpleQueue[Batch | BaseException] = SimpleQueue()
    stopping = threading.Event()

    def work() -> None:
        try:
            with study.reader() as reader:
                while not stopping.is_set():
                    chunk = waiting.get_nowait()
                    for batch in examine_chunk(study, reader, method, chunk, stills=stills):
                        finished.put(batch)
                        if stopping.is_set():
                            return
        except Empty:
            return
        except BaseException as error:
            finished.put(error)

    workers = workers or usable_cores()
    left = sum(stop - start for start, stop in chunks)
    limit_library_threads()
    with ThreadPoolExecutor(workers, "analysis") as pool:
        try:
            for _ in range(min(workers, len(chunks))):
                pool.submit(work)
            while left:
                batch = finished.get()
                if isinstance(batch, BaseException):
                    raise batch
                left -= len(batch.rows)
                yield batch
        finally:
            stopping.set()
