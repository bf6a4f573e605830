"""The `swarmlib` command. Each subcommand imports what it needs, so that `--help` is instant."""

import io
import signal
import sys
from pathlib import Path
from typing import Any

import click

from .protocol.readings import DRAWS

FOLDER = click.Path(file_okay=False, path_type=Path)
parameter_option = click.option(
    "-p", "given", nargs=2, multiple=True, metavar="NAME VALUE", help="Set a notebook parameter. Repeatable."
)


def engine_options(command: Any) -> Any:
    seconds = click.FloatRange(0, min_open=True)
    jobs = click.option(
        "--jobs", type=click.IntRange(1), help="Cores to use on this machine.  [default: all]"
    )
    scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run the points on a Dask cluster.")
    limit = click.option("--time-limit", type=seconds, metavar="SECONDS", help="For each point.")
    return jobs(scheduler(limit(command)))


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        """Bad input gets one line and a non-zero exit, not a traceback."""
        try:
            return super().invoke(ctx)
        except (ValueError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands)
@click.version_option(package_name="swarm-clustering")
def main() -> None:
    """Reproduce five swarm-clustering papers, sweep them, or bring your own optimiser or table."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # stop as cleanly as at Ctrl-C
    for stream in (sys.stdout, sys.stderr):  # redirected on Windows, they would have a narrow code page
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


@main.command()
@click.argument("names", nargs=-1)
@parameter_option
@click.option("--out", type=FOLDER, default="results", show_default=True, help="Where the results go.")
def reproduce(names: tuple[str, ...], given: tuple[tuple[str, str], ...], out: Path) -> None:
    """Run notebooks, and write their figures, tables and verdicts.

    NAMES are our notebooks, such as fafcm, or paths of your own. By default, all the papers run.
    """
    from .batch.reproduce import reproduce
    from .protocol.notebooks import papers

    failed = []
    for name, error in reproduce(names or papers(), dict(given), out):
        failed += [name] if error else []
        outcome = f"{name} failed. {error}" if error else f"{name}: written to {out / name}"
        click.echo(outcome, err=bool(error))
    if failed:
        raise click.ClickException(
            f"Failed: {', '.join(failed)}. Their earlier results, if any, are unchanged."
        )
    click.echo(f"Open {out / 'index.html'}")


@main.command()
@click.argument("name", required=False)
@click.option("--grid", multiple=True, metavar="NAME=A,B,C", help="A parameter and its values. Repeatable.")
@click.option(
    "--sample",
    type=click.IntRange(1),
    metavar="N",
    help="Run N points, spread over ranges such as NAME=0.01:10:log.",
)
@parameter_option
@click.option(
    "--config", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="A YAML file of the above."
)
@click.option(
    "--out", type=FOLDER, required=True, help="The sweep's folder. Run again to resume or widen it."
)
@engine_options
@click.option("--dry-run", is_flag=True, help="List the points, and run nothing.")
def sweep(
    name: str | None,
    grid: tuple[str, ...],
    sample: int | None,
    given: tuple[tuple[str, str], ...],
    config: Path | None,
    out: Path,
    dry_run: bool,
    **how: Any,
) -> None:
    """Run the notebook NAME (a paper, your_optimiser, or a path) at every point of a grid, and write a report."""
    from .batch.grid import read_request

    plan = read_request(name, grid, dict(given), config, sample)
    if dry_run:
        for point in plan.points:
            click.echo(f"{point.key}  {'done ' if point.is_done(out) else 'to do'}  {point}")
        return
    from .batch.sweep import sweep

    ran, errors = sweep(plan, out, **how)
    for point, error in errors.items():
        click.echo(f"Failed at {point}: {error}", err=True)
    total, failed = len(plan.points), len(errors)
    click.echo(f"{total} points: {total - ran} done before, {ran - failed} run now, {failed} failed.")
    if failed < total:
        click.echo(f"Open {out / 'report' / 'report.html'}")
    if errors:
        raise click.ClickException("Some points failed. The same command retries them.")


@main.command()
@click.argument("names", nargs=-1)
@click.option(
    "--draws", type=click.IntRange(1, 2000), default=DRAWS, show_default=True, help="For each paper."
)
@parameter_option
@click.option(
    "--out", type=FOLDER, required=True, help="Where the results go. Run again to resume or add draws."
)
@engine_options
def readings(
    names: tuple[str, ...], given: tuple[tuple[str, str], ...], out: Path, draws: int, **how: Any
) -> None:
    """Judge the claims under a balanced sample of the ways to read each paper.

    NAMES are papers, such as fafcm. By default, all run, which takes over an hour on two cores.
    """
    from .batch.readings import readings

    failed = 0
    for name, ran, errors in readings(names, draws, dict(given), out, **how):
        for point, error in errors.items():
            click.echo(f"Failed at {point}: {error}", err=True)
        click.echo(
            f"{name}: {draws - ran} draws done before, {ran - len(errors)} run now, {len(errors)} failed."
        )
        failed += len(errors)
    if failed:
        raise click.ClickException("Some draws failed. The same command retries them.")
    click.echo(f"Open {out / 'report' / 'report.html'}")


@main.command()
@click.argument("entrants", nargs=-1, required=True, metavar="FILE.py:NAME...")
@click.option("--suite", metavar="NAME", help="bbob (default), cec2022, classic or clustering.")
@parameter_option
@click.option("--out", type=FOLDER, required=True, help="Where report.html and its tables go.")
def compare(
    entrants: tuple[str, ...], suite: str | None, given: tuple[tuple[str, str], ...], out: Path
) -> None:
    """Test your optimiser against strong rivals, at equal evaluations, and write a report.

    NAME is an Optimizer, or a function solve(func, bounds, max_evals, seed). Ours enter by name, such as mfo.

    Usual parameters: dim, max_evals, n_runs, pop_size, rivals, functions, optimizer__SETTING and, for
    clustering, datasets, label and objective.
    """
    from .batch.reports import compare

    click.echo(compare(list(entrants), dict(given) | ({"suite": suite} if suite else {}), out))


@main.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
@click.argument("names", nargs=-1)
def handout(folder: Path, names: tuple[str, ...]) -> None:
    """Write the lesson for students, without its solutions, and the teacher's copy beside it.

    NAMES may choose other notebooks with exercises, such as fafcm.
    """
    from .batch.handout import handout

    for path in handout(names or ["swarms_by_example"], folder):
        click.echo(path)


def reading_options(command: Any) -> Any:
    for option in (
        click.option(
            "--header/--no-header", default=None, help="Whether it has column names.  [default: detected]"
        ),
        click.option(
            "--decimal", type=click.Choice(["point", "comma"]), help="Where the file leaves it open."
        ),
        click.option("--encoding", help="Such as cp1250.  [default: detected]"),
        click.option(
            "--separator", help="A character, or comma, semicolon, tab, bar or space.  [default: detected]"
        ),
        click.option("--sheet", metavar="NAME", help="Of a workbook.  [default: the fullest visible one]"),
    ):
        command = option(command)
    return command


def given_only(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


@main.command()
@click.argument("file")
@click.option("-k", "n_clusters", type=int, help="The number of clusters.  [default: chosen from the data]")
@click.option("--label", metavar="COLUMN", help="A column of known classes, by name or by position from 1.")
@click.option("--out", type=FOLDER, required=True, help="Where clusters.csv and report.html go.")
@click.option(
    "--method",
    help="AutoClustering (default), MemeticKMeans, RMFOKMeans, IKHKMeans, FAFCM, FAAP, MMPAGMM, KMeans or "
    "GaussianMixture.",
)
@click.option("--compare", is_flag=True, default=None, help="Also run all those methods, and compare them.")
@click.option("--scale", type=click.Choice(["auto", "standard", "minmax", "none"]), help="[default: auto]")
@click.option("--features", metavar="A,B,C", help="Use just these columns, by name or position.")
@click.option("--ignore", metavar="A,B,C", help="Leave out these columns.")
@click.option(
    "--missing",
    type=click.Choice(["error", "skip", "median"]),
    help="For an empty or mistyped number: stop (default), leave the row unlabelled, or fill in the median.",
)
@reading_options
@click.option("--seed", type=int, help="[default: 0]")
@click.option("--jobs", "n_jobs", type=click.IntRange(1), help="Cores to use.  [default: all]")
def cluster(file: str, out: Path, **options: Any) -> None:
    """Cluster the rows of a CSV, TSV, Excel or ARFF FILE, and write a report."""
    from .batch.reports import cluster

    click.echo(cluster(file, out, given_only(options)))


@main.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), required=True, help="A new CSV file.")
@click.option("--missing", type=click.Choice(["error", "skip"]), help="For an empty or mistyped number.")
@reading_options
def assign(folder: Path, file: Path, out: Path, **reading: Any) -> None:
    """Label the rows of FILE by the clusters that swarmlib cluster left in DIR."""
    from .assignment import assign

    click.echo(assign(folder, file, out, **given_only(reading)))
