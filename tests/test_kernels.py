"""The compiled kernels against plain NumPy, across block edges and on both sides of the wide-data switch."""

from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.mixture import GaussianMixture

import swarmlib as sl
from swarmlib.cluster.core.em import Mixture
from swarmlib.cluster.core.lloyd import settle
from swarmlib.cluster.core.points import Points


@st.composite
def cases(draw):
    n, d = draw(st.sampled_from([9, 255, 256, 257, 700])), draw(st.sampled_from([1, 2, 4, 7, 13, 65]))
    rng = np.random.default_rng(draw(st.integers(0, 999)))
    points = Points(rng.normal(size=(n, d)) + 3 * rng.integers(3, size=(n, 1)))
    k = draw(st.integers(2, 6))
    return points, np.array([points.rows[rng.choice(n, k, replace=False)] + 1e-3 for _ in range(3)])


@given(cases())
def test_errors(case):
    points, population = case
    for centres, *found in zip(
        population, points.sse(population), points.distance_sum(population), points.mean_distance(population)
    ):
        distances = cdist(points.rows, centres)
        labels, nearest = distances.argmin(axis=1), distances.min(axis=1)
        phi = sum(nearest[labels == j].mean() if j in labels else np.inf for j in range(len(centres)))
        assert_allclose(found, [(nearest**2).sum(), nearest.sum(), phi])
        assert (points.nearest(centres)[0] == labels).all()


@given(cases(), st.sampled_from([1.3, 1.5, 2, 3.7]))
def test_fuzzy_step(case, m):
    points, population = case
    for centres, objective, moved in zip(population, *points.fuzzy_step(population, m)):
        squared = cdist(points.rows, centres, "sqeuclidean")
        u = squared ** (-1 / (m - 1))
        u /= u.sum(axis=1, keepdims=True)
        assert_allclose(points.memberships(centres, m), u, atol=1e-9)
        assert_allclose(objective, (u**m * squared).sum())
        assert_allclose(moved, (u**m).T @ points.rows / (u**m).sum(axis=0)[:, None], atol=1e-9)
        assert points.fuzzy_objective(moved[None], m)[0] <= objective
        assert 1 / len(centres) <= sl.metrics.partition_coefficient(u) <= 1
        assert 0 <= sl.metrics.partition_entropy(u) <= np.log(len(centres))


def plain_s_dbw(X, labels):
    clusters = [X[labels == j] for j in np.unique(labels)]
    k, spread = len(clusters), [np.linalg.norm(c.var(axis=0)) for c in clusters]

    def density(*group):
        middle = np.mean([c.mean(axis=0) for c in group], axis=0)
        return (np.linalg.norm(np.vstack(group) - middle, axis=1) <= np.sqrt(sum(spread)) / k).sum()

    ratios = [
        density(a, b) / max(density(a), density(b), 1) for a in clusters for b in clusters if a is not b
    ]
    return np.mean(spread) / np.linalg.norm(X.var(axis=0)) + np.mean(ratios)


@given(cases(), st.integers(1, 30))
def test_s_dbw(case, smallest):
    points, population = case
    for centres, score in zip(population, points.s_dbw(population, smallest)):
        labels = points.nearest(centres)[0]
        shortfall = np.maximum(smallest - np.bincount(labels, minlength=len(centres)), 0).sum()
        assert_allclose(sl.metrics.s_dbw(points.rows, labels), plain_s_dbw(points.rows, labels))
        assert_allclose(score, 1000 + shortfall if shortfall else plain_s_dbw(points.rows, labels))


@given(cases(), st.booleans(), st.sampled_from([0, 1, 4]))
def test_bounds_never_hide_a_nearer_centre(case, single_moves, skew):
    points, (first, second, _) = case
    points.weights = np.random.default_rng(0).lognormal(sigma=skew, size=points.n)
    parent = settle(points, first, single_moves=single_moves)
    child = settle(points, second[:1], parent, np.arange(1, len(first)), single_moves)
    for solution in (parent, child):
        labels, squared = points.nearest(solution.centres)
        assert (labels == solution.labels).all()
        assert_allclose(solution.error, points.weights @ squared)
        assert_allclose(points.kmeans_step(solution.centres), solution.centres, atol=1e-12)


@pytest.mark.parametrize("name", ["wine", "seeds", "control_charts"])
def test_bounded_lloyd_ends_where_scikit_learn_does(name):
    points = Points(sl.load(name).X)
    start = points.rows[::25][:7]
    assert_allclose(
        settle(points, start).centres,
        KMeans(7, init=start, tol=0).fit(points.rows).cluster_centers_,
        atol=1e-12,
    )


@pytest.mark.parametrize("method", ["sse", "distance_sum", "mean_distance", "s_dbw"])
@pytest.mark.parametrize("shape", [(2, 3, 5), (2, 0, 4), (3, 4)])
def test_misshapen_centres_never_reach_a_kernel(method, shape):
    with pytest.raises(ValueError, match="4 features"):
        getattr(Points(sl.load("iris").X), method)(np.zeros(shape))


@pytest.mark.parametrize(("name", "k"), [("iris", 3), ("wdbc", 2), ("control_charts", 2)])
def test_em_follows_scikit_learn(name, k):
    X = sl.load(name).scaled("standard").X
    start = Mixture.of_partition(X.T, np.arange(len(X)) * k // len(X), 1e-3)
    given = dict(
        weights_init=start.weights, means_init=start.means, precisions_init=np.linalg.inv(start.covariances)
    )
    with pytest.warns(UserWarning, match="converge"):
        theirs = GaussianMixture(k, reg_covar=1e-3, tol=0, max_iter=5, **given).fit(X)
    *_, (ours, likelihood) = islice(start.climb(X.T.copy(), 1e-3), 6)
    for mine, other in zip(ours, (theirs.weights_, theirs.means_, theirs.covariances_)):
        assert_allclose(mine, other, atol=1e-9)
    assert_allclose(likelihood, theirs.score(X))
    assert_allclose(ours.posteriors(X.T)[0].T, theirs.predict_proba(X), atol=1e-9)
