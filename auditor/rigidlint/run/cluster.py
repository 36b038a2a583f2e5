"""Running tasks on a Dask cluster whose workers see the assets at the same paths."""

import logging
import os
import threading
from collections.abc import Iterator

from rigidlint.config.plugins import check_rules, formats
from rigidlint.errors import UsageError
from rigidlint.run.tasks import Outcome, Task
from rigidlint.run.workers import Worker, library_variables
from rigidlint.version import __version__

CONNECT_SECONDS = 10
WORKER_SECONDS = 300  # seconds for the first worker to join

_local = threading.local()


def installation() -> list[str]:
    return [__version__, *sorted(check_rules()), *(found.name for found in formats())]


def run_isolated(
    task: Task, timeout: float, expected: list[str], folder: str, variables: dict[str, str]
) -> Outcome:
    """On a Dask worker, in a process of our own, so that failures read as they do locally."""
    if differences := set(installation()) ^ set(expected):
        raise UsageError(
            f"a cluster worker has another version or other extensions: {sorted(differences)}"
        )
    context = folder if os.path.isdir(folder) else None, variables
    if getattr(_local, "context", None) != context:
        if hasattr(_local, "worker"):
            _local.worker.close()
        _local.context, _local.worker = context, Worker(1, *context)
    worker: Worker = _local.worker
    return worker.run(task, timeout=timeout, reusable=False)


def run_on_cluster(
    tasks: dict[int, Task], address: str, *, timeout: float
) -> Iterator[tuple[int, Outcome]]:
    """The outcomes are not for the cache, which cannot vouch for another machine's libraries."""
    try:
        import distributed
    except ImportError:
        raise UsageError('--cluster needs the cluster extra: pip install ".[cluster]"') from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # failures are said below
    try:
        distributed.comm.get_address_host_port(address)
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot reach the scheduler at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=min(timeout, WORKER_SECONDS))
            settings = {
                "timeout": timeout,
                "expected": installation(),
                "folder": os.getcwd(),
                "variables": library_variables(),
            }
            futures = client.map(run_isolated, list(tasks.values()), pure=False, **settings)
            index_of = dict(zip(futures, tasks))
            for future in distributed.as_completed(futures, loop=client.loop):
                index = index_of[future]
                try:
                    yield index, future.result()
                except distributed.KilledWorker:
                    yield index, tasks[index].failure("every cluster worker that tried it died")
        except UsageError:
            raise
        except Exception as error:
            raise UsageError(f"the cluster at {address} failed: {error}") from error
