"""`swarmlib compare`, a user's file, and sweeps of its settings."""

import sys

import pandas as pd
import pytest
from commands import refused, run

import swarmlib as sl
from swarmlib.batch.grid import read_request

MINE = """
from __future__ import annotations
from dataclasses import dataclass
import swarmlib as sl
from moves.hops import hop

@dataclass
class Mine(sl.optimize.Optimizer):
    b: float = 0.1
    greedy: bool = True

    def step(self, swarm):
        print("a step")
        (swarm.move_if_better if self.greedy else swarm.move_to)(hop(swarm, self.b))

def farthest(X, labels, centres):
    return abs(X - centres[labels]).max()
"""
HOPS = (
    "def hop(swarm, b):\n    return swarm.best_x + b * swarm.width * swarm.rng.normal(size=swarm.x.shape)\n"
)
SMALL = "-p dim 2 -p max_evals 150 -p n_runs 2 -p rivals [pso,random]"


@pytest.fixture
def home(tmp_path, monkeypatch):
    (tmp_path / "my code" / "moves").mkdir(parents=True)
    (tmp_path / "my code" / "mine.py").write_text(MINE)
    (tmp_path / "my code" / "moves" / "hops.py").write_text(HOPS)
    monkeypatch.chdir(tmp_path / "my code")
    return tmp_path / "my code"


def errors(entrant="mine.py:Mine", **changes):
    small = {"dim": 2, "max_evals": 150, "n_runs": 2, "rivals": [], "functions": [1, 8], "n_jobs": 1}
    return sl.study.compare(entrant, **small | changes).objective.tolist()


@pytest.mark.slow
def test_from_a_file_to_the_report(home):
    output = run("swarmlib", "compare mine.py:Mine --out study -p functions [1,8] -p optimizer__b 0.2", SMALL)
    page, runs = (home / "study/report.html").read_text("utf-8"), pd.read_csv("study/runs.csv")
    assert "0/12" in output and "Mine takes place" in output and "can be significant" in output
    assert page.index("Mine takes place") < page.index("<table") and "Mine, no greedy" in page
    assert not any(word in page for word in ("hale", "a step", str(home)))
    assert runs.query("method == 'Mine' and experiment == 'bbob'").objective.tolist() == pytest.approx(
        errors(optimizer__b=0.2)
    )
    assert {p.name for p in home.iterdir()} == {"mine.py", "moves", "study"}
    assert r"\shown{means}" in (home / "study/tables.tex").read_text("utf-8")


@pytest.mark.slow
def test_a_users_table_and_objective(home):
    pd.DataFrame(sl.load("iris").X).add_prefix("x").to_csv("table.csv", index=False)
    given = "-p datasets table.csv -p n_clusters 3 -p objective mine.py:farthest -p extras false"
    output = run("swarmlib", "compare mine.py:Mine mfo --suite clustering --out study", given, SMALL)
    assert "Against K-means, MFO" in output and "The objective is farthest" in output


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("yours.py:Mine", "no file 'yours.py'"),
        ("mine.py", "mine.py:NAME"),
        ("mine.py:Yours", "It defines Mine, farthest"),
        ("mine.py:Mine --suite bob", "'bbob' or"),
        ("mine.py:Mine -p max_eval 9", "Did you mean 'max_evals'"),
        ("mine.py:Mine -p optimizer__b x", "in hop)"),
    ],
)
def test_mistakes_get_one_line(home, arguments, message):
    assert message in refused("compare --out study", arguments)


@pytest.mark.slow
def test_an_edit_reaches_workers_that_are_already_running(home, monkeypatch):
    monkeypatch.setattr("swarmlib.study.workers.WORKER_START_SECONDS", 0)
    before = errors(n_jobs=2)
    (home / "moves/hops.py").write_text(HOPS.replace("+ b", "- b"))
    assert errors(n_jobs=2) == errors() != before


def test_a_file_that_cannot_load_or_has_a_librarys_name(home):
    (home / "broken.py").write_text("x = 1\nimport not_installed\n")
    with pytest.raises(ValueError, match=r"broken.py cannot be loaded.*not_installed.*line 2"):
        errors("broken.py:x")
    (home / "ioh.py").write_text(MINE)
    assert errors("ioh.py:Mine") == errors() and hasattr(sys.modules["ioh"], "get_problem")


def test_a_change_to_the_users_code_makes_new_points(home):
    def keys():
        plan = read_request("your_optimiser", ["optimizer__b=0.1,1"], {"optimizer": "mine.py:Mine"}, None)
        return {point.key for point in plan.points}

    seen = keys()
    assert len(seen) == 2 and keys() == seen
    for file, text in {"mine.py": MINE, "moves/hops.py": HOPS}.items():
        (home / file).write_text(text + "# changed\n")
        assert not keys() & seen
        seen |= keys()


@pytest.mark.slow
def test_a_sweep_of_a_setting_on_dask(home):
    from distributed import LocalCluster

    sweep = "sweep your_optimiser -p optimizer mine.py:Mine --grid optimizer__b=0.1,1 -p functions [1,8]"
    quiet = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=1, threads_per_worker=2, host="127.0.0.1", **quiet) as cluster:
        run("swarmlib", sweep, SMALL, "-p extras false --out swept --scheduler", cluster.scheduler_address)
    runs = pd.read_csv("swept/runs.csv").query("method == 'Mine'")
    for b, own in runs.groupby("optimizer__b"):
        assert own.objective.tolist() == pytest.approx(errors(optimizer__b=b))
    assert len(runs) == 8 and "optimizer__b=" in (home / "swept/report/tables/best_settings.csv").read_text(
        "utf-8"
    )
