"""The `swarmlib` command. Each subcommand imports what it needs, so that `--help` is instant."""

from pathlib import Path
from typing import Any

import click

from .paths import PAPERS

FOLDER = click.Path(file_okay=False, path_type=Path)
parameter_option = click.option(
    "-p", "given", nargs=2, multiple=True, metavar="NAME VALUE", help="Set a notebook parameter. Repeatable."
)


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
    """Reproduce five swarm-clustering papers, sweep their parameters, or cluster your own table."""


@main.command()
@click.argument("names", nargs=-1)
@parameter_option
@click.option("--out", type=FOLDER, default="results", show_default=True, help="Where the results go.")
def reproduce(names: tuple[str, ...], given: tuple[tuple[str, str], ...], out: Path) -> None:
    """Run notebooks, and write their figures, tables and verdicts.

    NAMES default to the five papers: rmfo_kmeans, ikh_kmeans, fafcm, faap and mmpa_gmm.
    """
    from .batch.reproduce import reproduce

    failed = []
    for name, error in reproduce(names or PAPERS, dict(given), out):
        click.echo(
            f"{name} failed. {error}" if error else f"{name}: written to {out / name}", err=bool(error)
        )
        failed += [name] if error else []
    if failed:
        raise click.ClickException(
            f"Failed: {', '.join(failed)}. Their earlier results, if any, are unchanged."
        )
    click.echo(f"Open {out / 'index.html'}")
