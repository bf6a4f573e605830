"""Running many small tasks, in this process or in workers, with a bar if someone is watching."""

import os
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from joblib import Parallel, delayed, effective_n_jobs
from tqdm import tqdm

from ..protocol.results import PROGRESS
from ..watching import someone_is_watching

WORKER_START_SECONDS = 2.0
_serial_seconds = 0.0  # spent by this process so far; past the price of starting workers, they are worth it


def run_all(run: Callable, tasks: list[tuple], n_jobs: int) -> Iterator[Any]:
    global _serial_seconds
    done, alone = 0, effective_n_jobs(n_jobs) == 1 or len(tasks) == 1
    while done < len(tasks) and (alone or _serial_seconds < WORKER_START_SECONDS):
        start, row = time.perf_counter(), run(*tasks[done])
        done, _serial_seconds = done + 1, _serial_seconds + time.perf_counter() - start
        yield row
    if done < len(tasks):
        # joblib replaces a worker that has grown or idled. That loses nothing, but its warning would be stored.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs")
        workers = Parallel(n_jobs, return_as="generator", initializer=_leave_with, initargs=(os.getpid(),))
        yield from workers(delayed(run)(*task) for task in tasks[done:])


def _leave_with(parent: int) -> None:
    """End this worker when its parent ends. Otherwise a busy worker outlives a killed notebook."""
    import psutil

    def watch() -> None:
        try:
            process = psutil.Process(parent)
            while process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        finally:
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def with_bar(runs: Iterable[Any], title: str, total: int) -> Iterable[Any]:
    # JupyterLab paints standard error pink, and would leave a strip where the bar was.
    in_lab = "ipykernel" in sys.modules and not os.environ.get(PROGRESS)
    where: dict[str, Any] = {"file": sys.stdout, "delay": 0.5} if in_lab else {}
    return tqdm(runs, title, total, leave=False, unit="run", disable=not someone_is_watching(), **where)
