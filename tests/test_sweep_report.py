"""The sweep's report, on folders whose answers are known."""

import json
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import run
from scipy import stats

from swarmlib.batch.pages import parse_claims
from swarmlib.protocol.results import read_record
from swarmlib.study import SweepReport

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


@pytest.mark.parametrize(("curves", "level"), [(True, "pop_size=6"), (False, "none")])
def test_a_lead_that_is_bought_with_evaluations_does_not_win(tmp_path, curves, level):
    def search(seed, pop_size):
        ends = {5: {100: 2}, 6: {100: 2 + (-1) ** seed / 9 + 0.01, 120: 1.9}, 20: {100: 3, 400: 1.9 * 0.9}}[
            pop_size
        ]
        return {spent: value + seed for spent, value in ends.items()}

    report = made(tmp_path, [{"pop_size": size} for size in (5, 6, 20)], {"M": search}, curves=curves)
    assert "20 beats 5" in report.findings()[0] and "spends 4 times the evaluations" in report.findings()[0]
    best = report.best_settings().iloc[0]
    assert best[["best setting", "evaluations", "cannot be told from it"]].tolist() == [
        "pop_size=5",
        100,
        level,
    ]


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
