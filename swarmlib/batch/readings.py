"""`swarmlib readings`: a sweep over a sample of each paper's readings, boiled down to one small table."""

import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ..protocol.notebooks import Notebook
from ..protocol.parameters import check_names
from ..protocol.readings import design, fixed, listed
from ..protocol.results import FORMAT_VERSION, as_json, check_free, check_kind, read_record, write_folder
from .executor import Executor
from .grid import Plan, Point, make_plan
from .pages import parse_claims
from .sweep import as_csv, sweep, write_report


def plans(names: Sequence[str], draws: int, given: dict[str, Any]) -> dict[str, tuple[Plan, list[dict]]]:
    """Each paper's sweep and its draws. A parameter goes to the papers that have it, and ends that choice."""
    if unknown := [name for name in names if name not in listed()]:
        raise ValueError(f"There are no readings of {unknown[0]!r}. Choose from {', '.join(listed())}.")
    known = {name: Notebook(name).parameters.rules for name in names or listed()}
    check_names(given, {parameter for own in known.values() for parameter in own})
    found = {}
    for name, parameters in known.items():
        own = {parameter: value for parameter, value in given.items() if parameter in parameters}
        rows = [{p: own.get(p, level) for p, level in row.items()} for row in design(name, draws)]
        grid = {parameter: [row[parameter] for row in rows] for parameter in rows[0]}
        others = {parameter: value for parameter, value in own.items() if parameter not in grid}
        found[name] = make_plan(name, grid, fixed(name) | others, crossed=False), rows
    return found


def verdicts(claims: list[dict[str, str]]) -> list[dict[str, str]]:
    """What is kept of a ledger. The checksum of its estimates lets a test tell that it is not stale."""
    kept = ("claim", "verdict", "holds", "fails", "cases", "paper_says")
    return [
        {key: c[key] for key in kept} | {"checksum": f"x{zlib.crc32(c['estimate'].encode()):08x}"}
        for c in claims
    ]


def readings(
    names: Sequence[str], draws: int, given: dict[str, Any], out: Path, **how: Any
) -> Iterator[tuple[str, int, dict[Point, str]]]:
    """Yield each paper as it ends, with the number of draws that were run, and the errors of those that failed."""
    planned, complete = plans(names, draws, given), True
    check_kind(out, "readings")
    check_free(out, [f"{name}.csv" for name in planned])
    check_free(out / "report", ["report.html", "report.ipynb"])
    write_folder(out, {"readings.json": as_json({"format_version": FORMAT_VERSION})}, keep_others=True)
    for name, (plan, rows) in planned.items():
        ran, errors = sweep(plan, out / name, report=False, **how)
        if not errors:  # a table without its failed draws would no longer be balanced
            table: list[dict[str, object]] = []
            for draw, (point, row) in enumerate(zip(plan.points, rows), 1):
                claims = verdicts(
                    parse_claims(((folder := point.folder(out / name)) / "claims.csv").read_bytes())
                )
                table += [{"draw": draw} | c | row | read_record(folder)["diagnostics"] for c in claims]
            write_folder(out, {f"{name}.csv": as_csv(table, ["draw", "seed"])}, keep_others=True)
        complete &= not errors
        yield name, ran, errors
    if complete:
        with Executor() as executor:
            write_report(executor, "what_survives", {"readings_dir": str(out.absolute())}, out / "report")
