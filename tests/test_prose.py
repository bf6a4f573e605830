"""The figures and counts in the notebooks' text, against the committed tables and the parameters."""

import re
from functools import cache

import nbformat
import numpy as np
import pandas as pd
import pytest

import swarmlib as sl
from swarmlib.paths import ROOT
from swarmlib.protocol.notebooks import Notebook, papers, shipped, tagged
from swarmlib.protocol.published import published
from swarmlib.protocol.readings import COMMITTED, DRAWS, standings

SWARMS, THREE = ["MMPA", "MPA", "GWO", "PSO"], ["iris", "wine", "glass"]
HARD = ["wine", "glass", "control_charts"]


@cache
def prose(name):
    cells = nbformat.read(shipped()[name], 4).cells
    return "\n\n".join(c.source for c in cells if c.cell_type == "markdown" and not tagged(c, "solution"))


class Committed:
    def __init__(self, name):
        self.name, self.folder = name, ROOT / "figures" / name

    def __call__(self, table, levels=1):
        return pd.read_csv(self.folder / "tables" / f"{table}.csv", index_col=[*range(levels)]).sort_index()

    def claim(self, name):
        return pd.read_csv(self.folder / "claims.csv", index_col="claim").loc[name]

    def draws(self, claim):
        return pd.read_csv(COMMITTED / f"{self.name}.csv").query("claim == @claim")

    def fails(self, *claims):
        return all(standings(self.name)[claim].name.startswith("fails") for claim in claims)


def above_the_minimum(t, method):
    before = t("ours_placements", 2).before.xs(f"{method}, none", level=1)
    return (100 * (before / t("ours_minima", 2).J_m.xs(1, level=1) - 1))[["iris", "glass"]].tolist()


def ranks(table):
    return table.rank().mean(axis=1).sort_values()


def final_errors(t):
    return t("table_1", 2).xs("mean", level=1)


def growth(t):
    medians = t("ours_shifted", 2)[["rastrigin", "ackley"]]
    return (medians.loc["shifted"] / medians.loc["centred"]).min(axis=1)


def equal(t, half):
    return t("ours_equal_evaluations", 2).loc[half].loc[SWARMS].dropna(axis=1)


def guarded_lead(t):
    ari = t("ours_ordinary_starts", 2).ari.unstack(0)
    lead = ari.loc["MMPA-GMM, guarded"] - ari.loc["GMM, from k-means"]
    return (np.sign(lead) * (abs(lead) > 0.03))[["iris", "wdbc", "seeds", "wine"]].tolist()


def hybrids_distances_per_iteration(k):
    X = sl.load("glass").X
    return np.diff(sl.RMFOKMeans.as_stated(k, max_iter=3).fit(X).history_distances_)[-1] / (len(X) * k)


FINDINGS = {
    "rmfo_kmeans": {
        "Two things tell against the paper": lambda t: t.fails("RMFO-9", "RMFO-10"),
        "lower fitness than its rivals on Iris and Glass, and on Wine we cannot tell": lambda t: t.claim(
            "RMFO-4"
        ).estimate.startswith("Holds: iris, glass. Open: wine."),
        "On Glass most of the gain comes from the spread-out start": lambda t: (
            (phi := t("table_2", 2).Phi["glass"])["MMDP + KMC"] < (phi["KMC"] + phi["RMFO-KMC"]) / 2
        ),
        "costs over ten of K-means'": lambda t: min(map(hybrids_distances_per_iteration, (3, 6))) > 10,
        "a lower squared error on all three": lambda t: all(
            (sse := t("ours_ablation", 2).SSE.unstack(0)).loc["K-means, 10 restarts"] < sse.loc["RMFO-KMC"]
        ),
    },
    "ikh_kmeans": {
        "the best of five optimisers": lambda t: len(final_errors(t).drop("IKH, repaired")) == 5,
        "than the plain herd on two functions, and a rival has the lowest on all six": lambda t: (
            sum((e := final_errors(t)).loc["IKH, repaired"] < e.loc["KH"]) == 2
            and sum(e.idxmin().isin(["CABC", "HGA", "CPSO"])) == 6
        ),
        "finds the true $k$ on the artificial set and on Iris": lambda t: (
            t("table_3_median_k").loc["IKH, repaired", ["S", "iris"]].tolist() == [4, 3]
        ),
        "On the other three it picks the largest $k$ offered; on two of them": lambda t: (
            set(t("table_3_median_k").loc["IKH, repaired", HARD]) == {10}
            and sum(sl.load(name).X.var(axis=0).sum() > 1000 for name in HARD) == 2
        ),
        "and the three rivals do not": lambda t: (
            growth(t)[["IKH, repaired", "KH"]].min() > 10 > growth(t)[["CABC", "HGA", "CPSO"]].max()
        ),
    },
    "fafcm": {
        "Iris has one minimum": lambda t: len(t("ours_minima", 2).loc["iris"]) == 1,
        "two minima unless fuzzy c-means starts from rows": lambda t: all(
            ((rows := t.draws("FAFCM-2")).verdict == "reproduced") == (rows.fcm_start != "random")
        ),
        "in nearly every run": lambda t: t("table_1", 2).found.drop("FCM", level=1).min() > 0.95,
        "fireflies end 2% above that minimum on Iris and 20% above it on Glass": lambda t: (
            np.round(above_the_minimum(t, "FAFCM")).tolist() == [2, 20]
        ),
        "the particles 0.3% and 43%": lambda t: (
            above_the_minimum(t, "PSOFCM") == [pytest.approx(0.3, abs=0.05), pytest.approx(43, abs=0.5)]
        ),
        "within 1% with under a twentieth of the evaluations": lambda t: all(
            20 * (n := t("ours_equal_cost", 2).evaluations_needed.unstack(0)).loc["FCM, restarted"]
            < n.loc["FAFCM"]
        ),
    },
    "faap": {
        "choose its two settings": lambda t: (
            sl.FAAP.as_stated(max_iter=0).fit(sl.load("iris").X).damping_ > 0
        ),
        "near the paper's own twenty numbers": lambda t: (
            set((rows := t.draws("FAAP-1")).quoted) == {20} and rows.near.max() < 10
        ),
        "on all four data sets, and is less accurate on three": lambda t: (
            sum(t("table_2").loc["FAAP"] > t("table_2").loc["AP"]) == 4
            and sum(t("table_3").loc["FAAP"] < t("table_3").loc["AP"]) == 3
        ),
        "two clusters on Iris, Glass and Wine": lambda t: (
            set(t("table_2").loc["FAAP, silhouette", THREE]) == {2}
        ),
        "by about as much as the paper says": lambda t: t.claim("FAAP-3").alternative_verdict == "reproduced",
        "mostly finds the same with a tenth of the runs": lambda t: (
            np.mean(
                abs(
                    (k := t("ours_fitnesses", 2).clusters.unstack(0)).loc["Grid, silhouette"]
                    - k.loc["FAAP, silhouette"]
                )
                < 1
            )
            > 0.5
            and len(sl.FAAP.as_stated().fit(sl.load("zoo").X).trials_) >= 10 * 20
        ),
    },
    "mmpa_gmm": {
        "Three changes": lambda t: (
            len(sl.study.ablations("M", sl.optimize.MMPA())) - 1 == 3
        ),  # per_agent is ours
        "near the paper's own sixteen numbers": lambda t: (
            set((rows := t.draws("MMPA-1")).quoted) == {16} and rows.near.max() < 8
        ),
        "leads on three of four functions at equal iterations, and only on Rastrigin": lambda t: (
            sum(t("table_3", 2).xs("mean", level=1).idxmin() == "MMPA") == 3
            and equal(t, "centred").idxmin().eq("MMPA").pipe(lambda won: [*won.index[won]]) == ["rastrigin"]
        ),
        "last on Rastrigin, but still beats the plain predators and the wolves on the other two": lambda t: (
            equal(t, "shifted").rank().loc["MMPA"].to_dict() == {"sphere": 2, "rastrigin": 4, "ackley": 2}
        ),
        "then leads on all three": lambda t: equal(t, "shifted").idxmin().tolist() == ["PSO"] * 3,
        "finds nothing of the classes of Wine or of Wdbc": lambda t: (
            t("table_6", 2).loc[("ari", "MMPA-GMM"), ["wine", "wdbc"]].max() < 0.01
        ),
        "all four swarms do about equally well": lambda t: (
            np.ptp(t("table_6", 2).loc["ari"].filter(like="guarded", axis=0), axis=0).max() < 0.05
        ),
        "tie on Iris and Wdbc, win on Seeds and lose on Wine": lambda t: guarded_lead(t) == [0, 0, 1, -1],
    },
    "head_to_head": {
        "For the lowest k-means error, use `MemeticKMeans`": lambda t: (
            t("excess_error").loc["Memetic"].max() < 0.05
        ),
        "The defaults of the two k-means papers match it": lambda t: (
            t("excess_error").loc[["RMFO-KMC", "IKH K-means"]].max(axis=None) < 0.1
        ),
        "Ten restarts of scikit-learn's `KMeans` come next": lambda t: (
            ranks(t("excess_error")).index[3] == "K-means, 10 restarts"
        ),
        "`GaussianMixture` ranks first": lambda t: ranks(-t("agreement")).index[0] == "GMM",
        "as stated beats ten restarts on error": lambda t: (
            (r := ranks(t("excess_error"))).filter(like="as stated").min() > r["K-means, 10 restarts"]
        ),
        "earns its place on unbalanced and elongated": lambda t: (
            t("agreement").loc["MMPA-GMM", ["unbalanced", "elongated"]].min() > 0.99
        ),
        "CMA-ES and L-SHADE lead on BBOB": lambda t: (
            set(t("optimisers")["mean rank"].nsmallest(2).index) == {"CMAES", "LSHADE"}
        ),
        "behind plain PSO in mean rank": lambda t: (
            t("optimisers")["mean rank"][["MFO", "MMPA", "PSO"]].idxmin() == "PSO"
        ),
        "near the bottom": lambda t: (
            [*t("optimisers")["mean rank"].nlargest(4).index] == ["Random", "IKH, as stated", "FA", "IKH"]
        ),
    },
}
# Phrases that quote a parameter, or a count in the code, which follows each.
COUNTS = {
    "swarms_by_example": {
        "to serve 300 houses": "make_blobs(300",
        "We start K-means 100 times": "range(100)",
        "300 evaluations each": "max_evals=300",
    },
    "rmfo_kmeans": {
        "30 moths and the true": "pop_size = 30",
        "The tables have 30 runs of each method": "dict(n_runs=30",
        "the verdicts 60": '{"judged": 60}',
        "300 where the moths fly alone": "judged_runs = 300",
        "in 100 random starts": "for i in range(100)",
    },
    "faap": {
        "Ten fireflies, 20 generations": "pop_size = 10",
        "20 generations and ten runs": "max_iter = 20",
        "and ten runs are": "dict(n_runs=10",
        "or after 5,000": "max_messages = 5000",
    },
    "fafcm": {"Twenty members per swarm": "pop_size = 20"},
    "mmpa_gmm": {"We draw 400 sequences": "rng.random((400, count))"},
}
NUMBER = r"\d|\b(two|three|four|five|six|ten|twenty|sixteen|tenth|twentieth)\b"


@pytest.mark.parametrize(
    ("name", "phrase"), [(name, phrase) for name in FINDINGS for phrase in FINDINGS[name]]
)
def test_a_finding_agrees_with_the_committed_tables(name, phrase):
    assert phrase in prose(name) and FINDINGS[name][phrase](Committed(name))


@pytest.mark.parametrize("name", FINDINGS)
def test_every_number_in_the_findings_is_checked(name):
    head = prose(name).split("\n\n")[:8]
    sentences = re.split(r"(?<=\.)\s", " ".join(p for p in head if p.startswith(("**What", "**In our"))))
    with_numbers = [s for s in sentences if re.search(NUMBER, s, re.IGNORECASE)]
    assert with_numbers and [s for s in with_numbers if not any(p in s for p in FINDINGS[name])] == []


@pytest.mark.parametrize("name", published())
def test_a_count_of_our_runs_is_that_of_the_code(name):
    code, own = "\n".join(Notebook(name).code), COUNTS.get(name, {})
    assert [phrase for phrase, text in own.items() if phrase not in prose(name) or text not in code] == []
    # Any other count is the paper's own, or belongs to an argument about the paper's 30 runs.
    counted = r"\b(?!30 runs)\d[\d,]* (random )?(runs|starts|seeds|moths|sequences|generations|evaluations)\b"
    sentences = [s for s in re.split(r"(?<=\.)\s", prose(name)) if re.search(counted, s) and "paper" not in s]
    assert [s for s in sentences if not any(phrase in s for phrase in own)] == []
    assert (f"under {DRAWS} readings" in prose(name)) == (name in papers())
