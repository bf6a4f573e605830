"""A user's copy of a paper's notebook, with parameters, a method and a data file of its own."""

import json
import shutil

import pandas as pd
import pytest
from commands import copy_of, refused, run

import swarmlib as sl
from swarmlib.protocol.sources import DATA
from swarmlib.study import Study, SweepReport

pytestmark = pytest.mark.slow
BRIEF = "-p n_runs 2 -p max_iter 3 -p extras false"
METHOD = """
import swarmlib as sl
def softer(rho, kind):
    return sl.FuzzyCMeans(m=1 + rho, max_iter={"fast": 1, "slow": 50}[kind])
"""


def edit(code):
    if code.startswith("datasets = "):
        return code.replace('["iris", "glass"]', '["own.csv"]') + '\nrho = 0.5\nkind = "fast"'
    entry = 'from method import softer\ncontenders = {"Mine": softer(rho, kind), "K": KMeans(), '
    return code.replace("contenders = {", "from sklearn.cluster import KMeans\n" + entry)


@pytest.fixture
def mine(tmp_path):
    (home := tmp_path / "my work").mkdir()
    (home / "method.py").write_text(METHOD)
    shutil.copy(DATA / "iris.csv", home / "own.csv")
    return copy_of("fafcm", home / "mine.ipynb", edit)


def recorded(folder):
    record, runs = json.loads((folder / "run.json").read_bytes()), pd.read_csv(folder / "runs.csv")
    return (
        record["parameters"]["rho"],
        record["parameters"]["kind"],
        runs.query("method == 'Mine'").n_iter.max(),
    )


def test_plain_papermill(mine):
    run("papermill", mine, "out.ipynb -p rho 0.25 -p output_dir here", BRIEF, cwd=mine.parent)
    assert recorded(mine.parent / "here") == (0.25, "fast", 1)
    assert "rho must be a number" in run("papermill", mine, "out.ipynb -p rho x", cwd=mine.parent, ok=False)


def test_reproduce(mine, tmp_path):
    assert "Did you mean 'rho'" in refused("reproduce", mine, "-p roh 1 --out", tmp_path / "out")
    assert "rho must be a number" in refused("reproduce", mine, "-p rho x --out", tmp_path / "out")
    for _ in range(2):  # the second run must know the folder for its own
        run("swarmlib", "reproduce", mine, "fafcm -p kind slow", BRIEF, "--out", tmp_path / "out")
    rho, kind, iterations = recorded(tmp_path / "out" / "mine")
    assert (rho, kind) == (0.5, "slow") and iterations > 1
    assert '<h2 id="mine">mine: FAFCM' in (tmp_path / "out" / "index.html").read_text("utf-8")
    assert "my work" not in (tmp_path / "out" / "mine" / "mine.html").read_text("utf-8")


def test_a_sweep_ranks_only_what_is_tunable(mine, tmp_path):
    run(
        "swarmlib",
        "sweep",
        mine,
        "--grid rho=0.5,2 --grid gamma=1,2 -p label species",
        BRIEF,
        "--out",
        tmp_path / "s",
    )
    report = SweepReport(tmp_path / "s")
    assert (report.settings, report.meaning) == (["gamma"], ["rho"])
    own = report.headline.query("method == 'Mine'").groupby("rho").objective
    assert own.max()["2"] < own.min()["0.5"]  # a softer objective is lower, but no better
    assert "my work" not in (tmp_path / "s" / "report" / "report.html").read_text("utf-8")


def test_what_is_no_notebook_of_ours_is_refused(tmp_path):
    (tmp_path / "text.ipynb").write_text("text")
    assert "not a Jupyter notebook" in refused("reproduce", tmp_path / "text.ipynb", "--out", tmp_path)
    bare = copy_of("fafcm", tmp_path / "bare.ipynb", lambda _: "pass")
    assert "sets output_dir" in refused("reproduce", bare, "--out", tmp_path)
    silent = copy_of("fafcm", tmp_path / "silent.ipynb", lambda _: "output_dir = None")
    assert "must call finish()" in run("swarmlib", "reproduce", silent, "--out", tmp_path, ok=False)


def test_methods_can_be_chosen_by_editing_the_cell():
    cell = 'methods = ["B"]  # in {A, B}\noutput_dir = None'
    paper = Study("mine", {"In": ["", "oops(", cell], "methods": ["B"], "output_dir": None})
    bowl, search = sl.optimize.function("sphere", 2), sl.study.optimizer_runs({"A": "pso"}, max_iter=1)["A"]
    runs = paper.run("main", dict.fromkeys(["A", ("A", "x"), "B", "C"], search), [bowl], n_runs=1)
    assert runs.method.tolist() == ["B", "C"]
