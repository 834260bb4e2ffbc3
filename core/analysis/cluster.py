"""Examining chunks on a Dask cluster whose workers see the study at the same path."""

from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import partial
from ipaddress import ip_address
from itertools import islice
from typing import Any, Protocol
from urllib.parse import urlsplit

from core.analysis.examine import examine_chunk
from core.analysis.method import Method
from core.analysis.results import Batch
from core.analysis.run import Examiner
from core.errors import VillusError
from core.spans import Span
from core.study import Study

CONNECT_SECONDS = 20
WORKER_SECONDS = 120
"""How long to wait while the cluster has no worker."""
TASKS_A_THREAD = 3


class Loadable(Protocol):
    """What is sent to a worker, from which it opens the same study and method."""

    def load(self) -> tuple[Study, Method]: ...


Describe = Callable[[Study, Method], Loadable]


def require_private(address: str) -> None:
    """Refuse an address that is neither TLS nor on this computer: results are patient data."""
    with suppress(ValueError):
        parts = urlsplit(address if "://" in address else f"tcp://{address}")
        if parts.scheme == "tls" or (
            parts.scheme == "tcp"
            and (parts.hostname == "localhost" or ip_address(parts.hostname or "").is_loopback)
        ):
            return
    raise VillusError(
        f"Results are patient data, and {address} is neither encrypted nor on this computer. "
        "Use a tls:// address, or tcp://127.0.0.1."
    )


@contextmanager
def cluster_examiner(address: str, describe: Describe) -> Iterator[Examiner]:
    """Connect to a scheduler. TLS certificates are named in Dask's own configuration."""
    require_private(address)
    try:
        from distributed import Client, Security
    except ImportError:
        raise VillusError(
            "--scheduler needs Dask. Install Villus from source, with its 'cluster' extra."
        ) from None
    encrypted = address.lower().startswith("tls://")
    security = Security(require_encryption=encrypted)
    if encrypted and not security.tls_ca_file:
        raise VillusError(
            "A tls:// scheduler needs certificates. "
            "Name them in Dask's configuration, under distributed.comm.tls."
        )
    try:
        client = Client(address, timeout=CONNECT_SECONDS, security=security)
    except (OSError, ValueError, TypeError) as error:
        raise VillusError(
            f"Cannot reach the scheduler at {address}: {error}. Check that it is running."
        ) from error
    with client:
        yield partial(_examine_on_cluster, client, describe)


def _examine_on_cluster(
    client: Any,
    describe: Describe,
    study: Study,
    method: Method,
    chunks: Sequence[Span],
    stills: bool,
) -> Generator[Batch]:
    from distributed import KilledWorker, wait
    from distributed.client import ClosedClientError

    order = describe(study, method)
    waiting = iter(chunks)
    running: set[Any] = set()
    try:
        while True:
            # Asked each time round, so that workers can come and go.
            threads = _worker_threads(client)
            room = max(TASKS_A_THREAD * sum(threads.values()) - len(running), 0)
            running |= {
                client.submit(_examine, order, chunk, stills, pure=False)
                for chunk in islice(waiting, room)
            }
            if not running:
                return
            with suppress(TimeoutError):
                wait(running, timeout=2, return_when="FIRST_COMPLETED")
            for future in [future for future in running if future.done()]:
                running.remove(future)
                yield from future.result()
    except (OSError, KilledWorker, CancelledError, ClosedClientError) as error:
        raise VillusError(
            f"The cluster stopped working ({type(error).__name__}). "
            "Restart it and run this again: the analysis resumes."
        ) from error


def _worker_threads(client: Any) -> dict[str, int]:
    threads: dict[str, int] = client.nthreads()
    if not threads:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise VillusError("The cluster has no workers. Start one with `dask worker`.") from None
        return _worker_threads(client)
    for address in threads:
        require_private(address)
    return threads


def _examine(order: Loadable, chunk: Span, stills: bool) -> list[Batch]:
    """Examine one chunk on a worker, and return its batches without storing them."""
    study, method = order.load()
    with study.reader() as reader:
        return list(examine_chunk(study, reader, method, chunk, stills=stills))
