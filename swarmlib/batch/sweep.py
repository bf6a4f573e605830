"""`swarmlib sweep`: run the points that are missing, join all, and write the report."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path

from filelock import FileLock, Timeout
from joblib import cpu_count
from tqdm import tqdm

from ..paths import notebook_path
from ..results import FORMAT_VERSION, as_json, as_text, check_free, check_kind, write_folder
from .grid import Plan, Point
from .kernel import Kernel
from .pages import report_pages
from .workers import Outcome, run_locally, run_on_dask


def sweep(
    plan: Plan,
    out: Path,
    jobs: int | None = None,
    scheduler: str | None = None,
    time_limit: float | None = None,
    report: bool = True,
) -> tuple[int, dict[Point, str]]:
    """Return the number of points that were run, and the errors of those that failed."""
    check_kind(out, f"a sweep of {plan.name}")
    out.mkdir(parents=True, exist_ok=True)
    lock, errors = FileLock(out / ".swarmlib.lock"), {}
    try:
        lock.acquire(blocking=False)  # the system releases it even after kill -9
    except Timeout:
        raise ValueError(f"Another sweep is running in {out}.") from None
    try:
        check_free(out, ["runs.csv", "claims.csv", "points.csv", "sweep.json"])
        check_free(out / "report", ["report.html", "report.ipynb"])
        missing = [point for point in plan.points if not point.is_done(out)]
        progress = {"total": len(plan.points), "initial": len(plan.points) - len(missing), "disable": None}
        with tqdm(desc=plan.name, unit="point", smoothing=0, **progress) as bar:

            def store(point: Point, outcome: Outcome) -> None:
                if isinstance(outcome, str):
                    errors[point], outcome = outcome, {"error.txt": outcome.encode()}
                write_folder(point.folder(out), outcome)
                bar.update()

            if missing and scheduler:
                run_on_dask(plan, missing, store, time_limit, scheduler)
            elif missing:
                run_locally(plan, missing, store, time_limit, min(jobs or cpu_count(), cpu_count()))
        write_folder(out, join(plan, out, errors), keep_others=True)
        if report and len(errors) < len(plan.points):
            write_report(out)
    finally:
        lock.release()
    return len(missing), errors


def join(plan: Plan, out: Path, errors: dict[Point, str]) -> dict[str, bytes]:
    """The tables over all points of this grid. Cells are copied as text, so no digit changes."""

    def columns(point: Point) -> dict[str, object]:
        return {"point": point.key} | {name: as_text(value) for name, value in point.swept.items()}

    def rows(name: str) -> Iterable[dict[str, object]]:
        for point in plan.points:
            if point not in errors:
                with open(point.folder(out) / name, encoding="utf-8", newline="") as file:
                    yield from map(columns(point).__or__, csv.DictReader(file))

    swept = list(plan.points[0].swept)
    statuses = [
        columns(p) | {"status": "failed" if p in errors else "done", "error": as_text(errors.get(p, ""))}
        for p in plan.points
    ]
    tables = {
        "runs.csv": list(rows("runs.csv")),
        "claims.csv": list(rows("claims.csv")),
        "points.csv": statuses,
    }
    record = {"format_version": FORMAT_VERSION, "notebook": plan.name, "swept": swept, "fixed": plan.fixed}
    return {name: _as_csv(table, ["point", *swept]) for name, table in tables.items()} | {
        "sweep.json": as_json(record)
    }


def _as_csv(rows: list[dict[str, object]], first: list[str]) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(
        text, dict.fromkeys([*first, *(name for row in rows for name in row)]), lineterminator="\n"
    )
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


def write_report(out: Path) -> None:
    with Kernel() as kernel:
        notebook, files = kernel.run(
            notebook_path("sweep_report").read_bytes(), {"sweep_dir": str(out.absolute())}
        )
    write_folder(out / "report", files | report_pages(notebook))
