"""The sample of readings, the command that runs it, and the committed tables."""

import csv
import io
import json
from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from commands import refused, run
from pytest import approx

import swarmlib as sl
from swarmlib import study
from swarmlib.batch.executor import Executor
from swarmlib.batch.readings import verdicts
from swarmlib.protocol import readings
from swarmlib.protocol.fingerprints import make_room
from swarmlib.protocol.notebooks import Notebook, papers
from swarmlib.protocol.results import SHARED_RUNS
from swarmlib.study.reports.survival import explained

PAPERS = list(readings.listed())


def committed(paper):
    return pd.read_csv(readings.COMMITTED / f"{paper}.csv", dtype=str, keep_default_na=False)


@pytest.mark.parametrize("paper", PAPERS)
def test_each_choice_is_a_parameter_that_is_used_and_starts_at_its_default(paper):
    notebook = Notebook(paper)
    for name, levels in readings.choices(paper).items():
        values = [notebook.parameters.resolve({name: level})[name] for level in levels]
        assert (
            values[0] == notebook.parameters.defaults[name] and len(set(map(str, values))) == len(levels) > 1
        )
        assert name == "scale" or name in "".join(notebook.code[3:])
    assert paper in papers()


@pytest.mark.parametrize("paper", PAPERS)
def test_the_sample_is_balanced_and_can_grow(paper):
    draws, choices = readings.design(paper), readings.choices(paper)
    table = pd.DataFrame(draws)
    assert table.seed.nunique() == 12 and not table.duplicated().any()
    assert all(set(table[name].value_counts()) == {48 / len(choices[name])} for name in choices)
    assert all(pd.crosstab(table[a], table[b]).min().min() > 0 for a, b in combinations(choices, 2))
    assert readings.design(paper, 60)[:48] == draws and readings.design(paper, 8) == draws[:8]
    assert (table.groupby("seed")[readings.listed()[paper].get("by_seed", [])].nunique() == 1).all().all()


@pytest.mark.parametrize("paper", PAPERS)
def test_the_committed_table_is_of_that_sample(paper):
    table, draws = committed(paper), readings.design(paper)
    assert table.drop_duplicates("draw")[list(draws[0])].to_dict("records") == draws
    assert set(table.claim.value_counts()) == {48} and not table.verdict.isin(["not run", "untestable"]).any()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("paper", "draw", "less", "claims"),
    [
        ("rmfo_kmeans", 2, {}, 10),
        ("ikh_kmeans", 1, {"datasets": ["S", "iris"], "functions": ["schwefel"]}, 2),
        ("fafcm", 1, {}, 8),
        ("faap", 1, {}, 8),
        ("mmpa_gmm", 2, {"datasets": ["iris"]}, 5),
    ],
)
def test_committed_rows_can_be_recomputed(paper, draw, less, claims):
    notebook = Notebook(paper)
    parameters = notebook.parameters.resolve(readings.design(paper)[draw - 1] | readings.fixed(paper) | less)
    with Executor(one_thread=True) as executor:
        _, files = executor.run(notebook, parameters | {"n_jobs": 1})
    fresh = pd.DataFrame(verdicts(list(csv.DictReader(io.StringIO(files["claims.csv"].decode())))))
    fresh, table = fresh[fresh.verdict != "not run"], committed(paper)
    kept = table[(table.draw == str(draw)) & table.claim.isin(fresh.claim)]
    assert len(fresh) == claims and fresh.to_dict("records") == kept[fresh.columns].to_dict("records")
    assert not any(mark in files["runs.csv"] for mark in (b"repaired", b"guarded", b"FAAP, silhouette"))


@pytest.mark.parametrize(
    ("counts", "name"),
    [
        ({"reproduced": 44, "not reproduced": 4}, readings.HOLDS),
        ({"partly": 22, "not reproduced": 22, "inconclusive": 4}, readings.FAILS),
        ({"reproduced": 43, "partly": 5}, readings.DEPENDS),
        ({"reproduced": 2, "not reproduced": 40, "inconclusive": 6}, readings.OPEN),
        ({"not run": 48}, readings.OPEN),
    ],
)
def test_standings(counts, name):
    assert readings.Standing(Counter(counts)).name == name


def test_what_a_choice_explains_by_hand():
    levels = pd.Series(list("xxxxyyyy"))
    shares = [
        explained(pd.Series(list(own)), levels) for own in ("aaaabbbb", "aabbaabb", "aaababbb", "a" * 8)
    ]
    assert shares == approx([1, 0, 0.25, 0])


def test_the_distance_from_quoted_numbers_by_hand():
    paper = study.Study("mine", {"output_dir": None})
    paper.quoted([10, 10, 10, 10], [10, 12, 30, -1])
    assert paper.diagnostics == {"distance": round((0 + 2 / 22 + 0.5 + 1) / 4, 3), "near": 2, "quoted": 4}


def test_bad_requests_are_refused_before_any_work(tmp_path):
    assert "Choose from rmfo_kmeans" in refused("readings head_to_head --out", tmp_path)
    assert "n_runs must be" in refused("readings -p n_runs 0 --out", tmp_path)
    assert not list(tmp_path.iterdir())
    (tmp_path / "faap.csv").write_text("mine")
    assert "not written by swarmlib" in refused("readings faap --out", tmp_path)


@pytest.mark.slow
def test_the_command_resumes_and_reports(tmp_path):
    command = "readings fafcm -p n_runs 5 -p max_iter 3 -p pop_size 5 --out"
    run("swarmlib", command, tmp_path, "--draws 2")
    assert "2 draws done before, 1 run now" in run("swarmlib", command, tmp_path, "--draws 3")
    table = pd.read_csv(tmp_path / "fafcm.csv")
    assert len(table) == 24 and set(table.seed) == {1, 2, 3} and set(table.pop_size) == {5}
    assert "not reproduced" not in set(table[table.claim == "FAFCM-3"].verdict)  # five runs are too few
    assert "judged in 3 draws" in (tmp_path / "report" / "report.html").read_text("utf-8")
    records = [json.loads(path.read_bytes()) for path in tmp_path.glob("fafcm/points/*/run.json")]
    assert {record["parameters"]["fcm_step"] for record in records} == {"best", "none", "all"}
    assert "holds the results of readings" in refused("reproduce fafcm --out", tmp_path)


# Runs that points share


@pytest.fixture
def shared(tmp_path, monkeypatch):
    monkeypatch.setenv(SHARED_RUNS, str(tmp_path))
    monkeypatch.setattr("swarmlib.study.sharing.WORTH_KEEPING", 0)
    return tmp_path


def test_a_run_is_shared_only_if_all_that_it_rests_on_is_equal(shared):
    iris, bowl = sl.load("iris"), sl.optimize.function("sphere", 2)

    def seconds(data=iris, seed=0, gamma=1.0):
        method = sl.FAFCM.as_stated(max_iter=2, optimizer=sl.optimize.FA(gamma=gamma))
        return study.repeat({"A": method}, [data], 1, seed, n_jobs=1).seconds[0]

    assert (
        seconds() == seconds()
        and len({seconds(), seconds(iris.scaled()), seconds(seed=1), seconds(gamma=2.0)}) == 4
    )
    first, again, moved = (
        study.repeat({"A": "pso"}, [p], 1).seconds[0] for p in (bowl, bowl, bowl.shifted())
    )
    assert first == again != moved


def test_a_half_written_run_is_computed_again(shared):
    first = study.repeat({"A": "pso"}, [bowl := sl.optimize.function("sphere", 2)], 1)
    (path,) = shared.iterdir()
    path.write_bytes(path.read_bytes()[:500])
    assert study.repeat({"A": "pso"}, [bowl], 1).objective[0] == first.objective[0]


class Mine(sl.optimize.Optimizer):
    """It might read a notebook's parameter."""

    def step(self, swarm):
        swarm.move_to(swarm.uniform())


def test_a_users_own_code_is_never_shared(shared):
    own = sl.optimize.Problem("own", lambda x: np.abs(x).sum(axis=1), np.array([[0.0, 1]]))
    study.repeat({"A": Mine()}, [sl.optimize.function("sphere", 2)], 1)
    study.repeat({"A": "pso"}, [own], 1)
    assert not list(shared.iterdir())


def test_shared_runs_are_limited_in_size(tmp_path, monkeypatch):
    for name in "abc":
        (tmp_path / name).write_bytes(bytes(10))
    make_room(tmp_path, 25)
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.slow
def test_a_sweep_computes_once_what_a_setting_does_not_affect(tmp_path):
    grid = (
        "--grid gamma=1,2 -p datasets glass -p n_runs 1 -p max_iter 3000 -p pop_size 4 -p verdicts_only yes"
    )
    run("swarmlib", "sweep fafcm --jobs 1", grid, "--out", tmp_path)
    times = pd.read_csv(tmp_path / "runs.csv").groupby("method").seconds.nunique()
    assert (times["PSOFCM"], times["FAFCM"]) == (1, 2) and not list(tmp_path.glob(".swarmlib-shared*"))
