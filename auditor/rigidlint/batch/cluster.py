"""Running tasks on a Dask cluster whose workers see the assets at the same paths."""

import threading
from collections.abc import Iterator

from rigidlint.batch.errors import UsageError
from rigidlint.batch.tasks import Outcome, Task
from rigidlint.batch.workers import Worker
from rigidlint.version import __version__

CONNECT_SECONDS = 10

_local = threading.local()


def run_isolated(task: Task, timeout: float, reusable: bool, version: str) -> Outcome:
    """On a Dask worker, in a process of our own, so that failures read as they do locally."""
    if version != __version__:
        raise UsageError(f"a cluster worker has rigidlint {__version__}, not {version}")
    if not hasattr(_local, "worker"):
        _local.worker = Worker()
    worker: Worker = _local.worker
    return worker.run(task, timeout=timeout, reusable=reusable)


def run_on_cluster(
    tasks: dict[int, Task], address: str, *, timeout: float, reusable: bool
) -> Iterator[tuple[int, Outcome]]:
    try:
        import distributed
    except ImportError:
        raise UsageError('--cluster needs the cluster extra: pip install ".[cluster]"') from None
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot reach the scheduler at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=timeout)
            settings = {"timeout": timeout, "reusable": reusable, "version": __version__}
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
