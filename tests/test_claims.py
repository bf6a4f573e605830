"""From samples to verdicts."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from swarmlib import study
from swarmlib.study.claims import ledger, statistics

LOW, HIGH, FLAT = np.arange(20.0) + 1, np.arange(20.0) + 41, np.full(20, 10.0)


def evidence(column="objective", thresholds="usual", **samples):
    rows = [
        (name, p, value) for name, own in samples.items() for p, values in zip("pq", own) for value in values
    ]
    runs = pd.DataFrame(rows, columns=["method", "problem", column])
    return study.Evidence(runs, "pq"[: max(map(len, samples.values()))], thresholds)


def verdict(checks, needed=None):
    return ledger.judge(lambda: checks, needed).verdict


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        ([LOW, LOW], [HIGH, HIGH], "reproduced"),
        ([LOW, HIGH], [HIGH, LOW], "partly"),
        ([HIGH, HIGH], [LOW, LOW], "not reproduced"),
        ([HIGH, LOW], [LOW, LOW], "not reproduced"),  # false in one case, and shown in none
        ([LOW, LOW], [HIGH, LOW], "inconclusive"),
        ([LOW, LOW], [LOW + 0.5, LOW - 0.5], "inconclusive"),
        ([FLAT], [FLAT + 1e-12], "not reproduced"),  # a tie is no win
        ([HIGH[:9]], [LOW[:9]], "inconclusive"),
        ([HIGH[:4]], [LOW[:4]], "untestable"),
        ([[*HIGH, np.nan]], [LOW], "inconclusive"),
        ([HIGH], [[*LOW, np.inf]], "inconclusive"),
        ([LOW, LOW], [HIGH], "not run"),
        ([LOW[:3], LOW[:3]], [HIGH[:3]], "not run"),
    ],
)
def test_verdicts(ours, theirs, expected):
    seen = evidence(ours=ours, theirs=theirs)
    assert ledger.judge(lambda: seen.lower("ours", ["theirs"])).verdict == expected


def test_a_claim_of_some_cases_needs_only_those():
    checks = [study.Check(case, holds, "") for case, holds in zip("abcd", [True, None, False, False])]
    assert [verdict(checks, needed) for needed in (1, 2, 3)] == ["reproduced", "inconclusive", "partly"]
    assert ledger.judge(lambda: checks).estimate.splitlines()[0] == "Holds: a. Fails: c, d. Open: b."
    assert ledger.judge(lambda: checks).account == "It holds on a, fails on c and d, and stays open on b."
    both = ledger.judge(lambda: statistics.parts(quick=checks[:1], steady=checks[1:2])).account
    assert both == "The part “quick” holds on a. The part “steady” stays open on b."


def test_being_no_worse_must_be_shown():
    for ours, theirs, expected in [(FLAT, FLAT, "reproduced"), (LOW, LOW, "inconclusive")]:
        assert verdict(evidence(ours=[ours], theirs=[theirs]).no_worse("ours", ["theirs"])) == expected


def test_the_mean_decides_and_not_the_typical_run():
    seen = evidence(ours=[[0.0] * 70 + [100] * 30], theirs=[np.ones(100)])
    assert verdict(seen.lower("ours", ["theirs"])) == "not reproduced"


def test_a_first_place_may_be_shared_but_not_by_all():
    seen = evidence(ours=[FLAT], level=[FLAT], behind=[2 * FLAT], ahead=[FLAT / 2])
    rivals = [["level", "behind"], ["level"], ["behind", "ahead"]]
    assert [verdict(seen.best("ours", own)) for own in rivals] == [
        "reproduced",
        "inconclusive",
        "not reproduced",
    ]


def test_a_steady_failure_is_no_pass():
    seen = evidence(good=[FLAT / 10], bad=[10 * FLAT], rival=[LOW])
    assert [verdict(seen.steadier(name, ["rival"])) for name in ("good", "bad")] == [
        "reproduced",
        "inconclusive",
    ]


def test_an_index_is_compared_by_its_difference():
    seen = evidence("ari", ours=[FLAT / 1e5], theirs=[FLAT / 1e6])
    assert verdict(seen.higher("ours", ["theirs"], "ari")) == "not reproduced"


def test_thresholds_move_the_margins():
    samples = {"ours": [FLAT * 1.006], "theirs": [FLAT]}
    level = [
        evidence(thresholds=t, **samples).no_worse("ours", ["theirs"]) for t in ("lenient", "usual", "strict")
    ]
    assert list(map(verdict, level)) == ["reproduced", "reproduced", "not reproduced"]


@pytest.mark.parametrize(
    ("ours", "claimed", "expected"),
    [
        (FLAT * 1.5, 99, "reproduced"),
        (FLAT * 1.5, 101, "not reproduced"),
        (FLAT, 0, "not reproduced"),
        (np.tile([1.0, 29], 10), 100, "inconclusive"),  # a wide interval is no pass
    ],
)
def test_a_gain_must_reach_half_of_the_papers(ours, claimed, expected):
    assert (
        verdict(evidence(ours=[ours], theirs=[FLAT]).gain("ours", "theirs", "objective", [claimed]))
        == expected
    )


def test_a_rare_event_is_not_refuted_by_a_few_runs_or_by_nan():
    def misses(values):
        return verdict(evidence(ours=[values]).share("ours", "misses", "objective > 0", at_least=0.05))

    assert [misses([0] * 5), misses([0] * 100), misses([0] * 100 + [np.nan])] == [
        "inconclusive",
        "not reproduced",
        "inconclusive",
    ]


def test_the_interval_shown_is_the_one_that_decides():
    # With no success in n runs, the upper end is 1 - (risk / 2) ** (1 / n).
    one = statistics.share("p", "x", [0] * 20, at_least=0.2)
    alone, among_ten = ledger.judge(lambda: [one]), ledger.judge(lambda: [one] * 10)
    assert alone.verdict == "not reproduced" and "[0%, 16.8%]; needs ≥ 20%" in alone.estimate
    assert among_ten.verdict == "inconclusive" and "[0%, 25.9%]" in among_ten.estimate


def test_the_interval_of_a_lead_is_near_welchs_and_covers_the_truth():
    rng, covered = np.random.default_rng(0), []
    a, b = rng.normal(size=(2, 40))
    welch = stats.ttest_ind(b, a, equal_var=False).confidence_interval()
    assert statistics.lead("", "", a, b, 0, index=True).interval(0.05) == approx(welch, abs=0.04)
    for _ in range(300):
        low, high = statistics.lead("", "", *rng.exponential([[1], [2]], (2, 20)), 0).interval(0.05)
        covered.append(low < 0.5 < high)
    assert 0.92 < np.mean(covered) < 0.99


def test_the_expected_minimum_by_hand():
    assert study.minimum(np.array([3.0, 1]), of=2) == approx(0.75 * 1 + 0.25 * 3)


def test_a_race_tells_apart_two_that_never_arrive():
    curves = [np.array([9.0, 8, 7, 6]), np.array([9.0, 6.05, 5, 4])]
    runs = pd.DataFrame({"method": ["slow", "quick"], "problem": "p", "run": 0, "history": curves})
    assert study.Evidence(runs, ["p"]).race("slow", "quick").runs.needed.tolist() == [3, 1]


@pytest.mark.parametrize(
    ("index", "slope", "expected"),
    [(LOW, -0.02, "reproduced"), (LOW, -1e-4, "not reproduced"), (FLAT, -0.02, "inconclusive")],
)
def test_a_guide_needs_a_least_effect(index, slope, expected):
    runs = pd.DataFrame({"method": "A", "problem": "p", "s_dbw": index, "ari": 0.9 + slope * LOW})
    assert verdict(study.Evidence(runs, ["p"]).guides(["A"], "s_dbw", "ari", 0.01)) == expected


def test_a_gain_that_our_baseline_makes_impossible_refutes_nothing():
    seen = evidence("ari", ours=[FLAT * 0.09], theirs=[FLAT * 0.09])
    assert [verdict(seen.gain("ours", "theirs", "ari", [g])) for g in (20, 30)] == [
        "not reproduced",
        "inconclusive",
    ]


def test_a_difference_of_shares_by_hand():
    every, none = statistics.share("p", "", [1] * 20), statistics.share("p", "", [0] * 20)
    assert study.difference(every, none).interval(0.05) == approx((1 - 2**0.5 * (1 - 0.025**0.05), 1))
