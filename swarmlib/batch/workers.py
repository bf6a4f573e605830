"""Where a sweep's points run: on warm local kernels, or on a Dask cluster."""

import queue
import shutil
import threading
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from pathlib import Path
from typing import Any

import nbformat

from ..protocol.fingerprints import library_digest, make_room
from .executor import Executor, NotebookError
from .grid import Plan, Point

MAX_SHARED_BYTES = 10**9
Outcome = dict[str, bytes] | str  # a point's files, or its error
Store = Callable[[Point, Outcome], None]


def run_point(
    executor: Executor,
    plan: Plan,
    point: Point,
    n_jobs: int,
    time_limit: float | None,
    cancelled: Callable[[], bool],
) -> Outcome:
    inputs = {name: file for name, file in plan.inputs.items() if name.split("/")[1] in str(point.parameters)}
    cores = {"n_jobs": n_jobs} if "n_jobs" in plan.notebook.parameters.defaults else {}
    parameters = point.parameters | cores
    try:
        notebook, files = executor.run(
            plan.notebook, parameters, inputs, time_limit, cancelled=cancelled, exercises=False
        )
    except NotebookError as error:
        return str(error)
    if library_digest() != plan.library:
        return "The swarmlib that ran this point differs from the one that planned the sweep."
    return files | {f"{plan.notebook.name}.ipynb": nbformat.writes(notebook).encode()}


def run_locally(
    plan: Plan, points: list[Point], store: Store, time_limit: float | None, cores: int, shared_runs: Path
) -> None:
    waiting: queue.SimpleQueue[Point | None] = queue.SimpleQueue()
    count, stop = min(cores, len(points)), threading.Event()
    for point in [*points, *[None] * count]:
        waiting.put(point)

    def work() -> None:
        with Executor(True, shared_runs) as executor:
            while not stop.is_set() and (point := waiting.get()):
                make_room(shared_runs, MAX_SHARED_BYTES)
                outcome = run_point(executor, plan, point, cores // count, time_limit, stop.is_set)
                if isinstance(outcome, dict) or not stop.is_set():  # an interrupted point has not failed
                    store(point, outcome)

    with ThreadPoolExecutor(count) as pool:
        try:
            for worker in as_completed([pool.submit(work) for _ in range(count)]):
                worker.result()
        finally:
            stop.set()


def run_on_dask(
    plan: Plan, points: list[Point], store: Store, time_limit: float | None, address: str
) -> None:
    try:
        import distributed
    except ImportError:
        raise ValueError('--scheduler needs Dask: pip install ".[dask]" in the swarmlib folder.') from None
    with distributed.Client(address, timeout=15) as client:
        # As a task's result, the plan is sent once, and can be made again if the worker that holds it dies.
        shared = client.submit(replace, replace(plan, points=[]), pure=False)
        name = f"swarmlib-{uuid.uuid4().hex}"
        tasks = {client.submit(_dask_point, shared, p, time_limit, name, pure=False): p for p in points}
        for task in distributed.as_completed(tasks):
            try:
                outcome = task.result()
            except Exception as error:
                outcome = f"{type(error).__name__}: {error}"
            store(tasks.pop(task), outcome)
            task.release()
        client.run(_dask_tidy, name, on_error="ignore")


def _dask_tidy(name: str, dask_worker: Any) -> None:
    shutil.rmtree(Path(dask_worker.local_directory, name), ignore_errors=True)


def _dask_point(plan: Plan, point: Point, time_limit: float | None, name: str) -> Outcome:
    from distributed import get_worker

    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    make_room(shared_runs := Path(worker.local_directory, name), MAX_SHARED_BYTES)
    with Executor(True, shared_runs) as executor:  # one for each point, so that none stays behind
        return run_point(executor, plan, point, 1, time_limit, lambda: task.state == "cancelled")
