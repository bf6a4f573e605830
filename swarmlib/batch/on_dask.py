"""Running a sweep's points on a Dask cluster."""

import logging
import shutil
import sys
import time
import uuid
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..protocol.fingerprints import make_room
from .executor import Executor
from .grid import Plan, Point
from .workers import MAX_SHARED_BYTES, POLL, Outcome, Store, run_point

PATIENCE = 15  # seconds for the scheduler to answer


def run_on_dask(
    plan: Plan, points: list[Point], store: Store, time_limit: float | None, address: str
) -> None:
    try:
        import distributed
    except ImportError:
        raise ValueError('--scheduler needs Dask: pip install ".[dask]" in the swarmlib folder.') from None
    logging.disable()  # Dask would log tracebacks for what we say in a line
    try:
        client = distributed.Client(address, timeout=PATIENCE)
    except OSError as error:
        raise ValueError(f"No Dask scheduler answers at {address}.") from error
    name = f"swarmlib-{uuid.uuid4().hex}"
    try:
        # As a task's result, the plan is sent once, and can be made again if the worker that holds it dies.
        shared = client.submit(replace, replace(plan, points=[]), pure=False)
        tasks = {client.submit(_point, shared, p, time_limit, name, pure=False): p for p in points}
        ended, workers = distributed.as_completed(tasks), True
        while tasks:
            if not ended.has_ready():
                had, workers = workers, _has_workers(client, address)
                if had and not workers:
                    tqdm.write(
                        f"Waiting for workers: the scheduler at {address} has none. Ctrl-C stops.", sys.stderr
                    )
                time.sleep(POLL)
                continue
            try:
                outcome = (task := next(ended)).result(timeout=20 * PATIENCE)
            except Exception as error:
                _has_workers(client, address, lost=task.cancelled())  # then it is not the point that failed
                outcome = f"{type(error).__name__}: {error}"
            store(tasks.pop(task), outcome)
            task.release()
    finally:
        with suppress(Exception):  # the scheduler may be gone
            if client.status == "running":
                client.sync(client.run, _tidy, name, on_error="ignore", callback_timeout=PATIENCE)
        with suppress(Exception):
            client.close(timeout=2)


def _has_workers(client: Any, address: str, lost: bool = False) -> bool:
    if not lost:
        with suppress(OSError, AttributeError):  # a client without its scheduler has None in that place
            return bool(client.sync(client.scheduler.ncores, callback_timeout=4 * PATIENCE))
    raise ValueError(
        f"The scheduler at {address} was lost. Finished points are kept, and the same command resumes."
    )


def _tidy(name: str, dask_worker: Any) -> None:
    shutil.rmtree(Path(dask_worker.local_directory, name), ignore_errors=True)


def _point(plan: Plan, point: Point, time_limit: float | None, name: str) -> Outcome:
    from distributed import get_worker

    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    make_room(shared_runs := Path(worker.local_directory, name), MAX_SHARED_BYTES)
    with Executor(True, shared_runs) as executor:  # one for each point, so that none stays behind
        return run_point(executor, plan, point, 1, time_limit, lambda: task.state == "cancelled")
