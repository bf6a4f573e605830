"""Repeated runs, tables and the results folder."""

import errno
import io

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import swarmlib as sl
from swarmlib import study
from swarmlib.protocol import results
from swarmlib.study import formats, plots
from swarmlib.study.measures import curve_shape

IRIS, WINE = sl.load("iris"), sl.load("wine")
METHODS = {
    "a": sl.RMFOKMeans(init="random", polish=False, max_iter=3),
    "b": sl.FuzzyCMeans(init="random", max_iter=2),
}


def test_a_run_does_not_depend_on_workers_or_on_other_runs(monkeypatch):
    monkeypatch.setattr("swarmlib.study.workers.WORKER_START_SECONDS", 0)
    together, alone = (
        study.repeat(METHODS, [IRIS, WINE], 4, n_jobs=2),
        study.repeat({"b": METHODS["b"]}, [WINE], 2, n_jobs=1),
    )
    assert (
        together.query("method == 'b' and problem == 'wine' and run < 2").objective.tolist()
        == alone.objective.tolist()
    )
    assert together.run_seed.nunique() == 8
    assert study.repeat({"b": METHODS["b"]}, [WINE], 1, seed=1).objective[0] != alone.objective[0]


def test_a_number_of_clusters_that_was_chosen_is_kept():
    methods = {
        "2": sl.MemeticKMeans(2),
        "8": sl.MemeticKMeans(8),
        "ours": sl.MemeticKMeans(),
        "theirs": KMeans(),
    }
    assert study.repeat(methods, [sl.load("zoo")], 1).k.tolist() == [2, 8, 7, 7]


@pytest.mark.parametrize("last", [KMeans(n_init=1), GaussianMixture(init_params="random")])
def test_a_pipeline_is_seeded_and_only_its_last_step_gets_k(last):
    methods = {"piped": make_pipeline(StandardScaler(), make_pipeline(PCA(4), last))}
    first, again = (study.repeat(methods, [sl.load("glass")], 4) for _ in range(2))
    assert first.objective.tolist() == again.objective.tolist() and first.objective.nunique() > 1
    assert set(first.k) == {6} and first.model[0][1][0].n_components == 4
    assert first.objective_name[0].endswith("after StandardScaler(), PCA(n_components=4)")


def test_problems_of_one_name_stay_apart():
    small, large = (sl.optimize.function("rastrigin", dim) for dim in (2, 30))
    runs = study.repeat({"PSO": "pso"}, [small, large, large.shifted(0), large.shifted(1)], 1)
    ends = ["2-D", "30-D", "30-D, shifted (1)", "30-D, shifted (2)"]
    assert study.grid(runs).columns.tolist() == [f"rastrigin, {end}" for end in ends]
    assert runs.objective[1] == study.repeat({"PSO": sl.optimize.PSO()}, [large], 1).objective[0]
    assert study.repeat(METHODS, [IRIS, IRIS.scaled()], 1).problem.nunique() == 2


def test_different_objectives_are_named_and_never_tabled_together():
    runs = study.repeat(METHODS | {"c": KMeans(), "d": sl.MemeticKMeans(), "e": GaussianMixture()}, [IRIS], 1)
    names = ["mean_distance", "fuzzy error with m=2", "sse", "sse", "negative log-likelihood"]
    assert runs.objective_name.tolist() == names
    for tabulate in (study.grid, study.relative, lambda runs: study.summary(runs, mean="objective")):
        with pytest.raises(ValueError, match="cannot be compared"):
            tabulate(runs)
    assert (study.grid(runs, "sse").iris["d"], study.grid(runs[2:4]).iris["d"]) == approx([78.85144] * 2)


@pytest.mark.parametrize(
    ("method", "problem", "cause"),
    [
        ("pso", IRIS, "Mine is an optimiser"),
        (sl.optimize.PSO(), IRIS, "Mine is an optimiser"),
        (study.optimizer_runs({"": "pso"})[""], IRIS, "Mine is an optimiser"),
        (KMeans, IRIS, "Mine is a class"),
        (KMeans(), "iris", "comes from load"),
        (KMeans(), sl.optimize.function("sphere"), "Mine is an estimator"),
        (sl.optimize.PSO, sl.optimize.function("sphere"), r"such as PSO\(\)"),
    ],
)
def test_a_method_of_the_wrong_kind_is_named(method, problem, cause):
    with pytest.raises(ValueError, match=cause):
        study.repeat({"Mine": method}, [problem])


def test_long_curves_are_thinned_but_keep_their_ends():
    runs = study.repeat(
        study.optimizer_runs({"PSO": "pso"}, max_iter=999), [sl.optimize.function("sphere", 2)], 1
    )
    curve = study.curves(runs)
    grid, history = np.r_[:30, np.linspace(0, 999, 201).round().astype(int)], runs.history[0]
    assert len(curve) < 201 and curve.objective[:-1].is_unique
    assert curve.set_index("iteration").objective.reindex(range(1000)).ffill()[grid].tolist() == [
        *history[grid]
    ]
    assert curve.iloc[-1][["iteration", "evaluations", "objective"]].tolist() == [
        999,
        30_000,
        runs.objective[0],
    ]


def test_baselines_spend_exactly_their_budget():
    assert (
        study.Restarts(sl.FuzzyCMeans(init="random"), 123, random_state=0).fit(IRIS.X).n_evaluations_ == 123
    )


def test_a_curve_has_settled_only_once_it_stays():
    curve = np.array([9.0, 12, 10, 11, 10, 10])
    assert curve_shape(curve, curve, 10) == {"needed": 4, "rise": 0.4, "late_range": 0.1}


def test_users_text_stays_text():
    table = pd.DataFrame({"=A1": ["=1+1", "-5", "-x", "50% $a_b$"]}, index=["@x", "[y]", "a&b", "c"])
    written = pd.read_csv(io.BytesIO(formats.as_csv(table, index=True)), index_col=0)
    assert written["'=A1"].tolist() == ["'=1+1", "-5", "'-x", "50% $a_b$"] and written.index[0] == "'@x"
    latex = formats.as_latex(table)
    assert r"50\% \$a\_b\$" in latex and r"a\&b" in latex and "{[y]}" in latex
    plots.panels([r"$\notacommand$"])[0].savefig(io.BytesIO())  # as mathematics, this would raise


def test_only_single_numbers_keep_a_bare_sign():
    assert list(map(results.guarded, ["-1+1", "+1-555-1234", "-5%", "-1e-3"])) == [
        "'-1+1",
        "'+1-555-1234",
        "-5%",
        "-1e-3",
    ]


def test_results_of_another_kind_are_not_replaced(tmp_path):
    results.write_folder(tmp_path, {"sweep.json": b'{"notebook": "faap"}'})
    results.check_kind(tmp_path, "a sweep of faap")
    with pytest.raises(FileExistsError, match="a sweep of faap"):
        results.check_kind(tmp_path, "your_data")


def test_a_method_keeps_its_colour():
    methods = dict.fromkeys(["FAFCM", ("FAFCM", "none"), "PSOFCM, with a comma"], METHODS["b"])
    runs = study.repeat(methods, [IRIS], 1)
    assert runs.family.tolist() == ["FAFCM", "FAFCM", "PSOFCM, with a comma"] and runs.variant[1] == "none"
    whole, variant = (plots.styles(runs)[name] for name in ("FAFCM", "FAFCM, none"))
    assert whole["color"] == variant["color"] == plots.ORANGE and whole["linestyle"] != variant["linestyle"]


def contents(folder):
    return {
        str(p.relative_to(folder)): p.read_bytes()
        for p in folder.rglob("*")
        if p.is_file() and not p.name.startswith(".")
    }


def test_a_folder_loses_our_stale_files_and_no_others(tmp_path):
    results.write_folder(tmp_path, {"run.json": b"1", "figures/old.png": b"1"})
    (tmp_path / "figures" / "mine.png").write_bytes(b"mine")
    results.write_folder(tmp_path, {"run.json": b"2"})
    with pytest.raises(FileExistsError, match="mine.png"):
        results.write_folder(tmp_path, {"run.json": b"3", "figures/mine.png": b"3"})
    assert contents(tmp_path) == {"run.json": b"2", "figures/mine.png": b"mine"} and results.is_whole(
        tmp_path
    )


@pytest.mark.parametrize("failing", ["fsync", "replace"])
@pytest.mark.parametrize("after", range(4))
def test_a_failed_write_never_leaves_a_mixture_that_looks_whole(tmp_path, monkeypatch, failing, after):
    old, new = ({"a.csv": digit, "b.csv": digit, "run.json": digit} for digit in (b"1", b"2"))
    results.write_folder(tmp_path, old)
    real, calls = getattr(results.os, failing), iter(range(99))

    def fail_later(*arguments):
        if next(calls) >= after:
            raise OSError(errno.ENOSPC, "No space left on device")
        real(*arguments)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(results.os, failing, fail_later)
        results.write_folder(tmp_path, new)
    assert contents(tmp_path) == old or (failing == "replace" and not results.is_whole(tmp_path))
    results.write_folder(tmp_path, new)
    assert contents(tmp_path) == new and results.is_whole(tmp_path)


def test_a_side_experiment_keeps_its_curves_only_if_a_figure_draws_them(tmp_path):
    paper = study.Study("mine", {"output_dir": str(tmp_path), "n_jobs": 1}, aside=["drawn", "tabled"])
    methods, bowl = study.optimizer_runs({"PSO": "pso"}, max_iter=5), [sl.optimize.function("sphere", 2)]
    runs = {name: paper.run(name, methods, bowl, n_runs=2) for name in ("main", "drawn", "tabled")}
    paper.figure("drawn", study.plots.convergence(runs["drawn"], "error"))
    paper.finish()
    ends = pd.read_csv(tmp_path / "curves.csv").groupby(["experiment", "run"]).objective.last()
    assert set(ends.index.unique("experiment")) == {"main", "drawn"}
    assert ends["drawn"].tolist() == pytest.approx(runs["drawn"].objective.tolist())
