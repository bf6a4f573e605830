"""The sweep's report, on folders whose answers are known."""

import json
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import run
from scipy import stats

import swarmlib as sl
from swarmlib.batch.pages import parse_claims
from swarmlib.protocol.results import read_record
from swarmlib.study import SweepReport
from swarmlib.study.reports.sweep_report import _with_margin

STORED = Path(__file__).parent / "stored"


def made(folder, points, methods, verdict=lambda **_: "not run", seeds=10, sampled=(), curves=True):
    """`methods` map a run's seed and settings to its curve, as {evaluations: value}."""
    table = pd.DataFrame(points).assign(point=range(len(points)))
    runs, steps = [], []
    for (number, settings), (method, curve), seed in product(
        enumerate(points), methods.items(), range(seeds)
    ):
        own, key = (
            curve(seed, **settings),
            {"point": number, "experiment": "main", "method": method, "problem": "p", "run": seed},
        )
        runs.append(
            key | settings | {"run_seed": seed, "objective": own[max(own)], "n_evaluations": max(own)}
        )
        steps += [key | {"evaluations": spent, "objective": value} for spent, value in own.items()]
    claims = table.assign(claim="A", verdict=[verdict(**settings) for settings in points])
    for name, rows in {
        "points": table,
        "runs": runs,
        "claims": claims,
        "curves" if curves else "other": steps,
    }.items():
        pd.DataFrame(rows).to_csv(folder / f"{name}.csv", index=False)
    record = {"notebook": "n", "swept": [*points[0]], "fixed": {}, "sampled": sampled}
    (folder / "sweep.json").write_text(json.dumps(record | {"report": {"tunable": ["a", "b"], "aside": []}}))
    return SweepReport(folder)


def test_an_effect_of_two_values_is_the_paired_t_interval(tmp_path):
    values = 10 + np.random.default_rng(0).normal(size=(2, 10)) + [[0], [2]]
    report = made(tmp_path, [{"a": 0}, {"a": 1}], {"M": lambda seed, a: {9: values[a, seed]}})
    effect, interval = (
        report.series[0].effect("a"),
        stats.ttest_rel(values[1], values[0]).confidence_interval(),
    )
    assert (effect.gap - effect.margin, effect.gap + effect.margin) == pytest.approx(interval)
    assert (effect.best, effect.word, effect.cost) == ("0", "clear", 1)


def test_what_a_setting_does_not_reach_is_left_out_and_named(tmp_path):
    methods = {
        "Both": lambda seed, a, b: {9: seed + a + b},
        "Only b": lambda seed, a, b: {9: seed + b},
        "Neither": lambda seed, **_: {9: seed},
    }
    report = made(tmp_path, [{"a": a, "b": b} for a, b in product([1, 2], [10, 3])], methods)
    assert "does not affect Only b or Neither" in report.findings()[0]
    assert [ax.get_title() for ax in report.heat_map().axes if ax.get_title()] == ["Both (p)"]
    assert report.best_settings()["best setting"].to_dict() == {
        ("p", "Both"): "a=1, b=3",
        ("p", "Only b"): "b=3",
    }
    assert report.sensitivity("b")[1].columns.tolist() == ["3", "10"]
    assert "cannot say whether a verdict flips" in report.findings()[-1] and report.flips().empty


@pytest.mark.parametrize("curves", [True, False])
def test_a_lead_that_is_bought_with_evaluations_does_not_win(tmp_path, curves):
    def search(seed, pop_size):
        ends = {5: {100: 2}, 6: {100: 2 + (-1) ** seed / 9 + 0.01, 120: 1.9}, 20: {100: 3, 400: 1.9 * 0.9}}[
            pop_size
        ]
        return {spent: value + seed for spent, value in ends.items()}

    report = made(tmp_path, [{"pop_size": size} for size in (5, 6, 20)], {"M": search}, curves=curves)
    assert "20 beats 5" in report.findings()[0] and "spends 4 times the evaluations" in report.findings()[0]
    if curves:
        best = report.best_settings().iloc[0][["best setting", "evaluations", "cannot be told from it"]]
        assert best.tolist() == ["pop_size=5", 100, "pop_size=6"]
        assert report.rankings()["behind"].tolist() == pytest.approx([0, 0.01, 1])
    else:  # the cheapest has no rival left, so it is no winner
        assert report.best_settings().empty and "M (p)" in report.unranked()[0]


def test_settings_are_ranked_within_each_budget(tmp_path):
    points = [{"max_evals": n, "a": a} for n, a in product([10, 90], [1, 2])]
    search = {"M": lambda seed, max_evals, a: {max_evals: seed + (9 + a if max_evals == 10 else 3 - a)}}
    assert made(tmp_path, points, search).best_settings()["best setting"].to_dict() == {
        ("p, max_evals=10", "M"): "a=1",
        ("p, max_evals=90", "M"): "a=2",
    }


def test_an_erratic_worst_value_hides_no_clear_effect(tmp_path):
    search = {"M": lambda seed, a: {9: [10, 11, 12 + 9 * (-1) ** seed][a]}}
    assert "value 0 beats 1 by 1 ± 0" in made(tmp_path, [{"a": a} for a in range(3)], search).findings()[0]


def test_no_effect_is_denied_that_could_not_be_measured(tmp_path):
    points = [{"m": 1 + n / 10, "a": n} for n in range(8)]  # no two share the objective's meaning
    report = made(tmp_path, points, {"M": lambda seed, m, a: {9: seed + a}}, sampled=["m", "a"])
    assert "no result that can be compared across the values of a" in report.findings()[1]
    single = made(tmp_path, [{"a": 1}, {"a": 2}], {"M": lambda seed, a: {9: a}}, seeds=1)
    assert "no intervals" in single.findings()[0]


@pytest.mark.parametrize("own_code", [False, True])
def test_a_sample_credits_no_method_with_a_setting_that_it_was_never_given(tmp_path, own_code):
    class Mine(sl.optimize.PSO):  # it might read any of a notebook's parameters
        pass

    def runs(a, pop_size):
        optimizers = {"FA": sl.optimize.FA(gamma=a), "PSO": Mine() if own_code else "pso"}
        methods = sl.study.optimizer_runs(optimizers, pop_size=pop_size, max_iter=3)
        found = sl.study.repeat(methods, [sl.optimize.function("sphere", dim=2)], n_runs=2, n_jobs=1)
        return found.drop(columns=["model", "history", "history_evaluations"]).assign(a=a, pop_size=pop_size)

    points = [{"a": 0.1 * (3 * n % 7 + 1), "pop_size": 5 + n} for n in range(7)]
    made(tmp_path, points, {"M": lambda seed, **_: {9: 1}}, sampled=["a", "pop_size"])
    table = pd.concat([runs(**point).assign(point=n) for n, point in enumerate(points)])
    table.to_csv(tmp_path / "runs.csv", index=False)
    found = {series.method: series.settings for series in SweepReport(tmp_path).series}
    assert found == {"FA": ["a", "pop_size"], "PSO": ["a", "pop_size"] if own_code else ["pop_size"]}


@pytest.mark.parametrize(
    ("value", "margin", "text"),
    [
        (1476786.12, 9.44, "1,476,786.1 ± 9.4"),
        (0.449, 1.52, "0.4 ± 1.5"),
        (-0.0241, 0.134, "-0.02 ± 0.13"),
        (52345.6, 120.4, "52,346 ± 120"),
        (3.456e-9, 1.2e-10, "3.46e-09 ± 1.2e-10"),
    ],
)
def test_a_value_ends_where_its_margin_does(value, margin, text):
    assert _with_margin(value, margin) == text


def test_a_flip_is_put_in_terms_of_the_setting_that_decides_it(tmp_path):
    points = [{"a": a, "b": b} for a, b in product([1, 2, 3], [1, 2])]
    report = made(
        tmp_path, points, {"M": lambda seed, **_: {9: 1}}, lambda a, b: "partly" if a > 1 else "reproduced"
    )
    assert report.flips()["where"].to_dict() == {("A", "partly"): "a=2 or 3", ("A", "reproduced"): "a=1"}


def test_in_a_sample_a_setting_without_effect_is_seldom_called_clear(tmp_path):
    words = []
    for seed in range(12):
        points = [dict(zip("ab", row)) for row in stats.qmc.Sobol(2, rng=seed).random(32).round(4)]
        bowl = {"M": lambda seed, a, b: {9: 1 + 9 * a**2 + seed / 100}}
        series = made(tmp_path, points, bowl, seeds=3, sampled=["a", "b"]).series[0]
        words.append([series.effect(name).word == "clear" for name in "ab"])
    assert np.sum(words, axis=0)[0] == 12 and np.sum(words, axis=0)[1] <= 1


def test_a_stored_sweep_of_format_1_opens_and_is_never_ranked_across_m():
    stored, point = SweepReport(STORED / "format_1"), next((STORED / "format_1" / "points").iterdir())
    assert (len(stored.points), len(stored.runs), len(stored.claims), len(stored.curves)) == (4, 16, 32, 16)
    assert read_record(point)["parameters"]["n_runs"] == 2
    assert len(parse_claims((point / "claims.csv").read_bytes())) == 8
    cases = {f"iris{experiment}, m={m}" for experiment in ("", ", swarm alone") for m in (1.5, 3)}
    assert {series.case for series in stored.series} == cases and len(stored.best_settings())
    assert {series.quantity for series in stored.agreements} == {"ARI"}


@pytest.mark.slow
@pytest.mark.parametrize("folder", ["format_1", "format_2"])
def test_a_stored_sweep_still_reports(tmp_path, folder):
    run("swarmlib", "reproduce sweep_report -p sweep_dir", folder, "--out", tmp_path, cwd=STORED)
    assert "gamma=" in (tmp_path / "sweep_report/tables/best_settings.csv").read_text("utf-8")
