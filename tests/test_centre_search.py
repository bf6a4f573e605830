"""Clustering with any optimiser and objective, against the best known values and scikit-learn."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.spatial.distance import cdist
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import davies_bouldin_score, silhouette_score

import swarmlib as sl
from swarmlib.cluster import centre_problem
from swarmlib.study.comparison.suites import BEST_KNOWN

IRIS = sl.load("iris").X
SUMS = {"iris": 96.5403, "wine": 16292.1846, "cancer": 2964.387, "cmc": 5532.1847}
ORACLES = {
    "distance_sum": lambda X, labels, centres: cdist(X, centres).min(axis=1).sum(),
    "sse": lambda X, labels, centres: cdist(X, centres, "sqeuclidean").min(axis=1).sum(),
    "davies_bouldin": lambda X, labels, centres: davies_bouldin_score(X, labels),
    "s_dbw": lambda X, labels, centres: sl.metrics.s_dbw(X, labels),
}


@pytest.mark.parametrize(
    ("name", "shape", "classes", "total"),
    [("cancer", (683, 9), 2, 19353), ("cmc", (1473, 9), 3, 72374), ("ecoli", (336, 7), 8, 1174.98)],
)
def test_the_usual_data_sets(name, shape, classes, total):
    data = sl.load(name)
    assert (data.X.shape, data.n_classes, data.X.sum()) == (shape, classes, approx(total, abs=1e-9))


@pytest.mark.parametrize("name", SUMS)
def test_an_optimiser_alone_reaches_the_best_known_sums(name):
    data = sl.load(name)
    model = sl.CentreSearch(data.n_classes, "cpso", max_evals=50_000, random_state=0).fit(data.X)
    assert model.objective_ == approx(SUMS[name], rel=2e-6) == BEST_KNOWN[name]["distance_sum"]


@pytest.mark.parametrize("objective", ["distance_sum", "sse"])
def test_the_restarted_local_method_comes_to_each_best_known_value_and_not_below(objective):
    runs = sl.study.compare("random", "clustering", objective=objective, n_runs=1, rivals=["pso"], n_jobs=1)
    local = runs[runs.method.str.startswith("K-")]
    assert len(local) == 6 and (local.objective / local.best_known).between(1 - 1e-7, 1.003).all()
    assert (local.n_evaluations == 10_000).all()


@given(st.sampled_from(list(ORACLES)), st.integers(0, 999), st.integers(2, 6), st.sampled_from([1, 3, 70]))
def test_each_objective_of_any_centres(objective, seed, k, d):
    X = 50 + np.random.default_rng(seed).normal(size=(300, d)) * 7
    expected = ORACLES[objective](X, cdist(X, X[:k]).argmin(axis=1), X[:k])
    assert centre_problem(X, k, objective)(X[:k].ravel()) == approx(expected)


@pytest.mark.parametrize("objective", ORACLES)
def test_the_objective_is_that_of_the_result_and_a_users_function_gives_the_same(objective):
    named, own = (
        sl.CentreSearch(3, "pso", o, 300, random_state=0).fit(IRIS) for o in (objective, ORACLES[objective])
    )
    for model in (named, own):
        assert model.objective_ == approx(ORACLES[objective](IRIS, model.labels_, model.cluster_centers_))
        assert model.n_evaluations_ == 300


def test_nothing_helps_the_optimiser():
    model = sl.CentreSearch(3, "random", "sse", max_evals=60, random_state=3).fit(IRIS)
    drawn = IRIS.min(axis=0) + np.ptp(IRIS, axis=0) * np.random.default_rng(3).random((60, 3, 4))
    assert model.objective_ == approx(min(ORACLES["sse"](IRIS, None, centres) for centres in drawn))


def test_a_users_index_never_sees_an_empty_cluster():
    def silhouette(X, labels, centres):
        assert len(set(labels)) == len(centres)
        return -silhouette_score(X, labels)

    assert sl.CentreSearch(2, "pso", silhouette, 150, random_state=0).fit(IRIS).objective_ < -0.6
    with pytest.warns(ConvergenceWarning, match="empty"):
        sl.CentreSearch(40, "random", silhouette, 30, random_state=0).fit(IRIS)
    with pytest.raises(ValueError, match="at least two"):
        sl.CentreSearch(1, objective="davies_bouldin").fit(IRIS)
