"""`swarmlib sweep`: run the points that are missing, join all, and write the report."""

import csv
import io
import re
import shutil
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from filelock import FileLock, Timeout
from joblib import cpu_count
from tqdm import tqdm

from ..protocol.notebooks import Notebook, tagged
from ..protocol.results import (
    FORMAT_VERSION,
    as_json,
    check_free,
    check_kind,
    guarded,
    manifest,
    read_record,
    write_folder,
)
from .executor import Executor
from .grid import Plan, Point
from .on_dask import run_on_dask
from .workers import Outcome, run_locally

CURVE_COLUMNS = ("experiment", "method", "problem", "run", "iteration", "evaluations", "objective")
ROW = re.compile(rb'[^"\n]*(?:"[^"]*"[^"\n]*)*\n')  # a line break within quotes ends no row


def sweep(
    plan: Plan,
    out: Path,
    jobs: int | None = None,
    scheduler: str | None = None,
    time_limit: float | None = None,
    report: bool = True,
) -> tuple[int, dict[Point, str]]:
    """Return the number of points that were run, and the errors of those that failed."""
    check_kind(out, f"a sweep of {plan.notebook.name}")
    out.mkdir(parents=True, exist_ok=True)
    lock, errors = FileLock(out / ".swarmlib.lock"), {}
    try:
        lock.acquire(blocking=False)  # the system releases it even after kill -9
    except Timeout:
        raise ValueError(f"Another sweep is running in {out}.") from None
    shared_runs = out.absolute() / ".swarmlib-shared-runs"
    with ExitStack() as afterwards:
        afterwards.callback(lock.release)
        afterwards.callback(shutil.rmtree, shared_runs, ignore_errors=True)
        executor = afterwards.enter_context(Executor(True, shared_runs))
        if shared_runs.exists():  # they are pickles, so only this sweep's own are ever opened
            shutil.rmtree(shared_runs)
        check_free(out, ["runs.csv", "curves.csv", "claims.csv", "points.csv", "sweep.json"])
        check_free(out / "report", ["report.html", "report.ipynb", *manifest(out / "report")])
        missing = [point for point in plan.points if not point.is_done(out)]
        progress = {"total": len(plan.points), "initial": len(plan.points) - len(missing), "disable": None}
        with tqdm(desc=plan.notebook.name, unit="point", smoothing=0, **progress) as bar:

            def store(point: Point, outcome: Outcome) -> None:
                if isinstance(outcome, str):
                    errors[point], outcome = outcome, {"error.txt": outcome.encode()}
                write_folder(point.folder(out), outcome)
                bar.update()

            if missing and scheduler:
                run_on_dask(plan, missing, store, time_limit, scheduler)
            elif missing:
                cores = min(jobs or cpu_count(), cpu_count())
                run_locally(plan, missing, store, time_limit, cores, executor)
        write_folder(out, join(plan, out, errors), keep_others=True)
        if report and len(errors) < len(plan.points):
            write_report(executor, "sweep_report", {"sweep_dir": str(out.absolute())}, out / "report")
    return len(missing), errors


def join(plan: Plan, out: Path, errors: dict[Point, str]) -> dict[str, bytes]:
    """The tables over all points of this grid. Cells are copied as text, so no digit changes."""

    def columns(point: Point) -> dict[str, object]:
        return {"point": point.key} | {name: guarded(value) for name, value in point.swept.items()}

    def rows(name: str) -> Iterable[dict[str, object]]:
        for point in done:
            with open(point.folder(out) / name, encoding="utf-8", newline="") as file:
                yield from map(columns(point).__or__, csv.DictReader(file))

    def status(point: Point) -> dict[str, object]:
        return {"status": "failed" if point in errors else "done", "error": guarded(errors.get(point, ""))}

    swept, done = list(plan.points[0].swept), [point for point in plan.points if point not in errors]
    tables = {name: list(rows(name)) for name in ("runs.csv", "claims.csv")}
    tables["points.csv"] = [columns(point) | status(point) for point in plan.points]
    record = {"format_version": FORMAT_VERSION, "notebook": plan.notebook.name, "swept": swept}
    record |= {"sampled": plan.sampled, "software": plan.software}
    record |= {"fixed": plan.fixed, "report": read_record(done[0].folder(out))["report"] if done else None}
    files = {name: as_csv(table, ["point", *swept]) for name, table in tables.items()}
    return files | {"curves.csv": joined_curves(done, out, swept), "sweep.json": as_json(record)}


def joined_curves(points: list[Point], out: Path, swept: list[str]) -> bytes:
    """These are long, and have the same columns at every point, so their cells are not parsed."""
    parts = [as_csv([], ["point", *swept, *CURVE_COLUMNS])]
    for point in points:
        csv.writer(text := io.StringIO()).writerow([point.key, *map(guarded, point.swept.values())])
        first = text.getvalue().removesuffix("\r\n").encode() + b","
        parts.append(first.join([b"", *ROW.findall((point.folder(out) / "curves.csv").read_bytes())[1:]]))
    return b"".join(parts)


def as_csv(rows: list[dict[str, object]], first: list[str]) -> bytes:
    text, names = io.StringIO(), dict.fromkeys([*first, *(name for row in rows for name in row)])
    writer = csv.DictWriter(text, names, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


def write_report(executor: Executor, notebook: str, parameters: dict[str, str], folder: Path) -> None:
    from .pages import report_pages  # a slow import, which a sweep's points never need

    executed, files = executor.run(Notebook(notebook), parameters)
    executed.cells = [cell for cell in executed.cells if not tagged(cell, "example")]
    write_folder(folder, report_pages(executed, files))
