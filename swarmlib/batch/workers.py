"""Running a sweep's points on warm kernels of this machine."""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import nullcontext
from pathlib import Path

import nbformat

from ..protocol.fingerprints import make_room, software
from .executor import Executor, NotebookError
from .grid import Plan, Point

MAX_SHARED_BYTES = 10**9
POLL = 0.2  # seconds; on Windows, Ctrl-C cannot interrupt a wait that has no end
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
        _check_software(plan)
        notebook, files = executor.run(
            plan.notebook, parameters, inputs, time_limit, cancelled=cancelled, exercises=False
        )
        _check_software(plan)  # which someone may have changed meanwhile
    except NotebookError as error:
        return str(error)
    return files | {f"{plan.notebook.name}.ipynb": nbformat.writes(notebook).encode()}


def _check_software(plan: Plan) -> None:
    here = software()
    if other := [
        f"{name} {here.get(name)}, not {own}" for name, own in plan.software.items() if here.get(name) != own
    ]:
        raise NotebookError(
            f"The software here differs from that which planned the sweep: {'; '.join(other)}."
        )


def run_locally(
    plan: Plan, points: list[Point], store: Store, time_limit: float | None, cores: int, first: Executor
) -> None:
    """`first` does its share, and is left warm for the report."""
    waiting: queue.SimpleQueue[Point | None] = queue.SimpleQueue()
    count, stop = min(cores, len(points)), threading.Event()
    for point in [*points, *[None] * count]:
        waiting.put(point)

    def work(number: int) -> None:
        with Executor(True, first.shared_runs) if number else nullcontext(first) as executor:
            while not stop.is_set() and (point := waiting.get()):
                make_room(Path(first.shared_runs), MAX_SHARED_BYTES)
                outcome = run_point(executor, plan, point, cores // count, time_limit, stop.is_set)
                if isinstance(outcome, dict) or not stop.is_set():  # an interrupted point has not failed
                    store(point, outcome)

    with ThreadPoolExecutor(count) as pool:
        try:
            busy = {pool.submit(work, number) for number in range(count)}
            while busy:
                ended, busy = wait(busy, POLL, FIRST_COMPLETED)
                for worker in ended:
                    worker.result()
        finally:
            stop.set()
