"""`compare` and its report: the referee, the statistics against published examples, and the figures."""

import shutil
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations

import ioh
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import scikit_posthocs
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import swarmlib as sl
from swarmlib.optimize import PSO, Optimizer
from swarmlib.study import Comparison, as_latex, formats, friedman, plots
from swarmlib.study.comparison import statistics


def compare(entrants, suite="bbob", **changes):
    small = {"dim": 2, "max_evals": 300, "n_runs": 2, "rivals": ["random"], "n_jobs": 1}
    return sl.study.compare(
        entrants, suite, **small | ({"functions": [1, 8]} if suite == "bbob" else {}) | changes
    )


@dataclass
class Shrinker(Optimizer):
    """With its switch on, it is drawn to the origin."""

    pull: bool = True

    def step(self, swarm):
        near = swarm.best_x + swarm.width * 0.9**swarm.nit * (swarm.rng.random(swarm.x.shape) - 0.5)
        swarm.move_if_better(swarm.x / 4 if self.pull else near)


def sampler(func, bounds, max_evals, seed, size=7):
    rng = np.random.default_rng(seed)
    while True:
        with suppress(Exception):
            func(rng.uniform(*bounds.T, size=(size, len(bounds))))


# The referee


@given(st.integers(30, 200), st.integers(1, 50), st.booleans())
def test_a_solver_is_counted_stopped_and_recorded(budget, size, singly):
    seen = []

    def solver(func, bounds, max_evals, seed):
        for batch in np.random.default_rng(seed).uniform(-7, 7, (max_evals + 1, size, 2)):
            seen.extend(batch)
            list(map(func, batch)) if singly else func(batch)
        return -1e9

    (run,) = compare(solver, max_evals=budget, n_runs=1, functions=[8], rivals=[]).itertuples()
    f, first = ioh.get_problem(8, 1, 2), np.random.default_rng(run.run_seed).uniform(-7, 7, (budget, 2))
    curve = np.minimum.accumulate(f(first.clip(-5, 5))) - f.optimum.y
    assert run.n_evaluations == run.history_evaluations[-1] == budget and run.objective == curve[-1]
    assert (run.history == curve[run.history_evaluations - 1]).all() and len(seen) <= 2 * (budget + size)


def test_a_solver_cannot_swallow_or_disguise_the_stop():
    def wrapping(func, bounds, max_evals, seed):
        try:
            sampler(func, bounds, max_evals, seed)
        except BaseException as error:
            raise RuntimeError("from a library in C") from error

    runs = compare([sampler, wrapping])
    assert (runs.n_evaluations == 300).all() and runs.failure.isna().all()


def test_an_optimiser_runs_as_in_minimize_and_each_run_has_its_instance():
    for run in compare("pso", functions=[8], rivals=[]).itertuples():
        f = ioh.get_problem(8, run.run + 1, 2)
        found = sl.minimize(f, [(-5, 5)] * 2, "pso", max_evals=300, random_state=run.run_seed)
        assert run.objective == found.fun - f.optimum.y


@pytest.mark.parametrize(
    ("suite", "count"), {"bbob": 24, "cec2022": 12, "classic": 16, "clustering": 6}.items()
)
def test_every_suite_with_the_usual_rivals(suite, count):
    runs = sl.study.compare({"Mine": Shrinker()}, suite, max_evals=6e1, n_runs=1, n_jobs=1)
    local = ["K-medians"] * (suite == "clustering")
    assert list(runs.method.unique()) == ["Mine", "CMAES", "LSHADE", "PSO", "GWO", "Random", *local]
    assert (
        runs.problem.nunique() == count and (runs.n_evaluations == 60).all() and (runs.objective >= 0).all()
    )


@pytest.mark.slow
def test_state_and_global_generators_do_not_tie_runs_together(monkeypatch):
    class Untidy(Optimizer):
        reach = 1.0

        def step(self, swarm):
            self.reach *= 0.8
            swarm.move_if_better(swarm.x + self.reach * np.random.randn(*swarm.x.shape))  # noqa: NPY002

    monkeypatch.setattr("swarmlib.study.workers.WORKER_START_SECONDS", 0)
    before = np.random.get_state()[1].copy()  # noqa: NPY002
    assert compare(Untidy()).objective.equals(compare(Untidy(), n_jobs=2).objective)
    assert (np.random.get_state()[1] == before).all()  # noqa: NPY002


@pytest.mark.parametrize("where", [{}, {"suite": "clustering", "datasets": ["iris"]}])
def test_only_the_users_runs_are_repeated(where, tmp_path, monkeypatch):
    monkeypatch.setenv("SWARMLIB_CACHE", str(tmp_path))
    first, second = compare(Shrinker(), **where), compare(Shrinker(), **where)
    assert (first.seconds == second.seconds).equals(first.role == "rival")
    for change in ({"max_evals": 301}, {"seed": 1}, {"pop_size": 10}, {"walls": "clip"}):
        assert (first.seconds != compare(Shrinker(), **where | change).seconds).all()
    for file in tmp_path.glob("*/*"):
        file.write_bytes(file.read_bytes()[:40])
    assert compare(Shrinker(), **where).objective.equals(first.objective)


def test_names_never_collide():
    runs = compare([PSO(c1=1), "gwo", sampler, sampler], rivals=["pso", "gwo"], optimizer__size=3)
    assert list(runs.method.unique()) == ["PSO (yours)", "GWO", "sampler 1", "sampler 2", "PSO"]
    runs = compare({"K-medians": "pso"}, "clustering", datasets=["iris"])
    assert list(runs.method.unique()) == ["K-medians (yours)", "Random", "K-medians"]


def test_class_attributes_are_settings_too():
    class Plain(Optimizer):
        pop_size, greedy = 5, True

        def step(self, swarm):
            assert swarm.size == 7
            (swarm.move_if_better if self.greedy else swarm.move_to)(swarm.x + swarm.rng.normal(size=(7, 2)))

    runs = compare(Plain, optimizer__pop_size=7, rivals=[], functions=1, n_runs=1, extras=True)
    assert runs.failure.isna().all() and runs.method[1] == "Plain, no greedy" and runs.objective[:2].is_unique


class Raises(Optimizer):
    def step(self, swarm):
        swarm.move_to(swarm.uniform() if swarm.progress < 0.7 else swarm.velocity)


class Renames(Optimizer):
    def __init__(self, reach=1):
        self.r = reach


class Idles(Optimizer):
    def step(self, swarm):
        pass


@pytest.mark.parametrize(
    ("entrant", "changes", "message"),
    [
        (Raises, {}, r"Raises fails in a trial run. AttributeError: .*velocity.*\(line \d+, in step\)"),
        (Idles, {}, "evaluated nothing"),
        (lambda func, bounds, max_evals, seed: None, {}, "evaluated nothing"),
        (lambda func, bounds, max_evals, seed: func([0]), {}, "a point of 2 numbers"),
        (lambda x: 0, {}, "must be an Optimizer"),
        (sl.FAFCM(), {}, "must be an Optimizer"),
        ("whale", {}, "neither FILE.py:NAME nor one of"),
        ("nowhere.py:Whale", {}, "no file 'nowhere.py'"),
        ([], {}, "no entrant"),
        ("pso", {"max_evals": 29}, "below one population"),
        ("pso", {"max_evals": 1e12}, "at most 100,000,000"),
        ("pso", {"optimizer__c3": 1}, "optimizer__c2"),
        ("pso", {"optimizer__c1": -1}, "c1 must be"),
        ("pso", {"functions": [25]}, "1 to 24"),
        ("pso", {"functions": []}, "no problems"),
        ("pso", {"suite": "cec2022"}, "10 or 20"),
        ("pso", {"datasets": ["iris"]}, "for the suite clustering"),
        (
            "pso",
            {"suite": "clustering", "objective": lambda X, labels, centres: None},
            "objective <lambda> fails",
        ),
        ("pso", {"suite": "clustering", "objective": lambda X, labels, centres: np.nan}, "is NaN on iris"),
        (Renames, {}, "store each argument under its own name"),
        ("pso", {"suite": "clustering", "objective": "db"}, "davies_bouldin"),
    ],
)
def test_mistakes_are_named_before_any_run(entrant, changes, message, monkeypatch):
    monkeypatch.setattr("swarmlib.study.runs.run_all", None)
    with pytest.raises(ValueError, match=message):
        compare(entrant, **changes)


def test_a_failed_run_is_reported_and_ranks_last():
    def flaky(func, bounds, max_evals, seed):
        sl.minimize(func, bounds, "pso", max_evals=max_evals - 1 if seed % 2 else max_evals, batched=True)
        raise ZeroDivisionError("odd")

    runs = compare(flaky, n_runs=6, max_evals=600)
    own, shown = runs[runs.method == "flaky"], Comparison(runs)
    assert len(own) == 12 and own.failure.notna().equals(own.run_seed % 2 == 1)
    assert shown.ranks.to_dict() == {"Random": 1, "flaky": 2}
    assert shown.mean_table()["flaky"].str.endswith(" failed").all()
    assert f"flaky failed in {own.failure.count()} of 12 runs" in shown.findings()[-1]
    for figure in (shown.convergence_figure(), shown.target_figure()):
        figure.canvas.draw()


def test_a_problem_on_which_every_run_fails_has_an_empty_panel():
    def fussy(func, bounds, max_evals, seed):
        assert len(bounds) == 12
        sampler(func, bounds, max_evals, seed)

    shown = Comparison(compare(fussy, "clustering", datasets=["iris", "wine"], rivals=[], scale="minmax"))
    shown.convergence_figure().canvas.draw()
    assert (
        shown.mean_table().loc["wine", "fussy"] == "2 failed"
        and shown.rank_table()["lowest mean on"].item() == 1
    )
    assert "best known" not in shown.findings()[0] and "merely the lowest in this study" in shown.protocol()


# Statistics


def test_friedman_on_the_pulse_rates_of_seven_students():
    """Sprent and Smeeton's example: rank sums of 10, 21 and 11, and a chi-squared of 10.57."""
    pulses = {"before": [72, 96, 88, 92, 74, 76, 82], "after": [120, 120, 132, 120, 101, 96, 112]}
    ranks, p, _ = friedman(pd.DataFrame(pulses | {"later": [76, 95, 104, 96, 84, 72, 76]}).T)
    assert (7 * ranks).to_dict() == approx({"before": 10, "later": 11, "after": 21})
    assert p == approx(np.exp(-10.57 / 2), rel=1e-3)


@given(st.integers(0, 999))
def test_the_critical_difference_is_demsars_and_agrees_with_scikit_posthocs(seed):
    scores = pd.DataFrame(
        np.random.default_rng(seed).random((4, 14)) + np.c_[[0, 0.1, 0.3, 0.4]], list("abcd")
    )
    ranks, _, critical = friedman(scores)
    assert critical == approx(1.25, abs=0.005)  # Demšar (2006), for four methods on 14 data sets
    apart = scikit_posthocs.posthoc_nemenyi_friedman(scores.T) < 0.05
    assert all(apart[a][b] == (abs(ranks[a] - ranks[b]) > critical) for a, b in combinations("abcd", 2))


def test_holm_on_demsars_example():
    adjusted = statistics.holm(pd.Series({"cf": 0.607, "m+cf": 0.016, "m": 0.019}))
    assert adjusted.to_dict() == approx({"cf": 0.607, "m+cf": 0.048, "m": 0.048})


def test_the_rank_sum_test_on_hollander_and_wolfes_example():
    """Permeability of the chorioamnion: U = 35 of 50, and a one-sided p of 0.1272."""
    term, early = [0.80, 0.83, 1.89, 1.04, 1.45, 1.38, 1.91, 1.64, 0.73, 1.46], [1.15, 0.88, 0.90, 0.74, 1.21]
    assert statistics.rank_sum(early, term) == approx((2 * 0.1272, 35 / 50), abs=1e-4)
    assert statistics.rank_sum([0] * 3, [1] * 3) == (0.1, 1) and statistics.rank_sum([0] * 3, [0] * 3) == (
        1,
        0.5,
    )
    assert statistics.rank_sum([0, 0, 1, 2, 3], [4, 5, 6, 7, 8]) == (2 / 252, 1)  # a tie must not cost a win


def test_holms_correction_decides_the_signs():
    def outcomes(rivals):
        values = {"mine": range(4)} | {f"rival {i}": range(10, 14) for i in range(rivals)}
        runs = pd.DataFrame(values).melt(var_name="method", value_name="objective").assign(problem="p")
        return "".join(statistics.duels(runs, "mine").outcome), statistics.duels(
            runs, "rival 0"
        ).outcome.iloc[0]

    assert outcomes(1) == ("+", "−") and outcomes(2) == ("==", "=")  # p is 2 / 70


# The report


@pytest.fixture(scope="module")
def shown():
    entrants = {r"_50% $\mine$ <b>&": Shrinker(), "fair": Shrinker(False)}
    functions = ["sphere", "rastrigin", "ackley"]
    return Comparison(compare(entrants, "classic", functions=functions, max_evals=900, n_runs=5, extras=True))


def test_the_audit_and_the_ablation_find_a_pull_to_the_origin(shown):
    biased, _, fair, _ = shown.findings()
    assert "It is centre-biased" in biased and "shifted functions alone it takes place 3 of 3" in biased
    assert "shows no centre bias" in fair
    assert shown.ablation_table()["+/=/−"].dropna().index[1] == "fair, with pull"
    wins = shown.duel_table(shown.entrants[0])["Random"]
    assert wins[:3].tolist() == ["1.00 +"] * 3 and wins.iloc[-1].startswith("3/")


def test_the_lowest_mean_is_bold(shown):
    table, means = shown.mean_table(), shown.runs.pivot_table("objective", "problem", "method")
    for problem, cells in table.iterrows():
        assert [m for m, cell in cells.items() if isinstance(cell, formats.Bold)] == [
            means.loc[problem].idxmin()
        ]
    assert formats.as_html(table).count("<b>") == len(table)


def test_figures_from_a_plain_script(shown):
    with plt.rc_context(plt.rcParamsDefault | {"backend": "Agg"}):
        figures = [
            shown.convergence_figure(),
            shown.target_figure(),
            shown.rank_figure(),
            shown.bias_figure(),
        ]
        for figure in figures:
            figure.canvas.draw()
        boxes = [ax.get_tightbbox() for ax in figures[0].axes]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert len(figures[1].legends[0].texts) == 3
    names = ["A", "B", "CABC", "CMAES", "LSHADE", "PSO", "GWO", "Random", "K-means"]
    assert (
        len({s["color"] for s in plots.styles(pd.DataFrame({"method": names, "family": names})).values()})
        == 9
    )


def test_numbers_are_set_as_mathematics():
    latex = as_latex(pd.DataFrame({"a<b": [-1234.5, 2e-9, formats.Bold("1.50 ± 0.25"), "1e5 & co"]}))
    assert all(
        part in latex
        for part in ("a$<$b", "$-1{,}234$", r"$2{\cdot}10^{-9}$", r"\mathbf{1.50}", r"1e5 \& co")
    )


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs TeX")
def test_the_latex_compiles_and_fits(shown, tmp_path):
    tables = [shown.mean_table(), shown.range_table(), shown.duel_table("fair"), shown.rank_table()]
    tables += [shown.bias_table(), shown.ablation_table()]
    (tmp_path / "tables").mkdir()
    for number, table in enumerate(tables):
        (tmp_path / "tables" / f"t_{number}.tex").write_text(as_latex(table), "utf-8")
    captions = {
        f"t_{number}": {"label": "Table 1", "caption": shown.entrants[0]} for number in range(len(tables))
    }
    (tmp_path / "all.tex").write_text(formats.latex_document(captions), "utf-8")
    log = subprocess.check_output(["pdflatex", "-interaction=nonstopmode", "all.tex"], cwd=tmp_path)
    assert b"Overfull" not in log and b"Output written" in log
