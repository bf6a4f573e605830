import tracemalloc

import numba
import numpy as np
import pytest
from pytest import approx
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs

import swarmlib as sl
from swarmlib.cluster.core.points import Points
from swarmlib.cluster.memetic import limits

# Proven by Aloise, Hansen and Liberti (2012), and printed to about six digits
IRIS = dict(
    zip(range(2, 11), [152.348, 78.8514, 57.2285, 46.4462, 39.0400, 34.2982, 29.9889, 27.7861, 25.834])
)
GLASS = {30: 63.2478, 35: 49.2386, 40: 39.4983, 45: 32.0395}


@pytest.mark.parametrize(
    ("name", "k", "optimum"), [("iris", *o) for o in IRIS.items()] + [("glass", *o) for o in GLASS.items()]
)
def test_proven_optima(name, k, optimum):
    assert sl.MemeticKMeans(k, random_state=0).fit(sl.load(name).X).inertia_ == approx(optimum, rel=1e-5)


@pytest.mark.parametrize("seed", range(4))
def test_never_above_ten_restarts(seed):
    X, k = make_blobs(1500, 2 + 3 * seed, centers=30, cluster_std=2, random_state=seed)[0], 10 + 8 * seed
    assert (
        sl.MemeticKMeans(k, random_state=seed).fit(X).inertia_
        <= KMeans(k, n_init=10, random_state=seed).fit(X).inertia_
    )


@pytest.mark.parametrize("seed", range(4))
def test_a_few_far_points_in_large_data_get_their_own_centres(seed):
    X = make_blobs(40_000, 10, centers=4, random_state=seed)[0]
    X[1234:1237] += 60
    X[31_007] -= 60
    assert sorted(np.bincount(sl.MemeticKMeans(6, random_state=seed).fit(X).labels_))[:2] == [1, 3]


def test_threads_do_not_change_the_result(monkeypatch):
    X, fits = make_blobs(30_000, 3, centers=12, cluster_std=2, random_state=0)[0], []
    for threads in (1, 3):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        fits.append(sl.MemeticKMeans(8, random_state=0).fit(X))
    assert (fits[0].history_ == fits[1].history_).all() and (fits[0].labels_ == fits[1].labels_).all()


def test_max_time_ends_a_search_that_would_never_stop(monkeypatch):
    ticks = iter(range(10**9))  # a clock that advances one second whenever it is read
    monkeypatch.setattr(limits, "perf_counter", lambda: next(ticks))
    model = sl.MemeticKMeans(20, max_time=500, patience=10**9, random_state=0).fit(sl.load("glass").X)
    assert 500 <= model.history_seconds_[-1] < 520
    assert model.inertia_ <= model.history_[-1] * (1 + 1e-9) < model.history_[0]


def test_memory_has_no_matrix_of_points_by_clusters():
    X, model = (
        np.random.default_rng(0).random((20_000, 2)),
        sl.MemeticKMeans(200, pop_size=2, patience=2, random_state=0),
    )
    model.fit(X[:500])
    tracemalloc.start()
    model.fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000 * 200 * 8 / 3


@pytest.mark.parametrize("seed", range(4))
def test_a_weight_counts_as_that_many_copies(seed):
    X, weights = sl.load("iris").X, np.random.default_rng(seed).integers(0, 5, 150)
    weighted = sl.MemeticKMeans(4 + seed, random_state=0).fit(X, sample_weight=weights)
    copied = sl.MemeticKMeans(4 + seed, random_state=0).fit(X.repeat(weights, axis=0))
    assert weighted.inertia_ == approx(copied.inertia_) == approx(-weighted.score(X, sample_weight=weights))
    assert (
        weighted.history_[-1] == approx(weighted.inertia_) and (weighted.labels_ == copied.predict(X)).all()
    )


@pytest.mark.parametrize("unit", [1e-30, 1, 1e30])
def test_skewed_weights_end_no_higher_than_scikit_learns(unit):
    X = make_blobs(6000, 3, centers=20, cluster_std=2, random_state=0)[0]
    weights = np.random.default_rng(0).lognormal(sigma=3, size=len(X))
    theirs = KMeans(12, n_init=10, random_state=0).fit(X, sample_weight=weights)
    ours = sl.MemeticKMeans(12, random_state=0).fit(X, sample_weight=unit * weights)
    assert ours.inertia_ / unit == approx(weights @ ours.transform(X).min(axis=1) ** 2)
    assert ours.inertia_ / unit <= theirs.inertia_ * (1 + 1e-9)


@pytest.mark.parametrize("weights", [[1, 1], [1, -1, 1], [0, 0, 0], [1, np.nan, 1], [[1, 1, 1]]])
def test_bad_weights_are_named(weights):
    with pytest.raises(ValueError, match="sample_weight"):
        sl.MemeticKMeans(2).fit(np.c_[[1, 2, 3]], sample_weight=weights)


@pytest.mark.parametrize("d", [60, 100])
def test_single_precision_is_not_copied(d, monkeypatch):
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 1)  # each thread has a buffer
    X = make_blobs(100_000, d, centers=4, center_box=(990, 1010), random_state=0)[0].astype(np.float32)
    model = sl.MemeticKMeans(4, pop_size=1, patience=1, random_state=0)
    exact = model.fit(X.astype(float)).inertia_
    model.fit(X[:2000])
    tracemalloc.start()
    model.fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.8 * X.nbytes and model.inertia_ == approx(exact, rel=1e-9)


@pytest.mark.parametrize(("d", "k"), [(1, 50), (3, 50), (3, 4), (17, 20), (90, 20)])
@pytest.mark.parametrize("kind", ["cloud", "far and tight", "grid", "single precision", "one wild row"])
def test_screening_in_single_precision_changes_no_label_and_no_error(kind, d, k):
    rng = np.random.default_rng(d)
    X = rng.normal(size=(n := 9000 + 60_000 // d, d))
    X = {
        "cloud": X,
        "far and tight": X + 1e7 * rng.integers(2, size=(n, 1)),
        "grid": X.round() + 1e-9 * X,  # all but tied
        "single precision": (X + 1e4).astype(np.float32),
        "one wild row": np.vstack([X, np.full(d, 1e30)]),
    }[kind]
    centres = (points := Points(X)).rows[-k:].astype(float)
    assert points.large
    (labels, squared), exact = points.nearest(centres), cdist(points.rows, centres, "sqeuclidean")
    assert squared == approx(exact.min(axis=1), rel=1e-8, abs=0)
    means, sizes, error = points.moments(labels, centres)
    assert error == approx(np.square(points.rows - means[labels]).sum(), rel=1e-6, abs=0)
    assert sizes.tolist() == np.bincount(labels, minlength=k).tolist()


@pytest.mark.parametrize(("d", "k"), [(2, 40), (12, 15), (80, 10)])
def test_large_overlapping_data_ends_below_ten_restarts(d, k):
    X = make_blobs(
        10_000 + 60_000 // d,
        d,
        centers=2 * k,
        center_box=(-20 / d**0.5, 20 / d**0.5),
        cluster_std=3,
        random_state=d,
    )[0]
    ours = sl.MemeticKMeans(k, random_state=0).fit(X)
    assert ours.inertia_ <= KMeans(k, n_init=10, random_state=0).fit(X).inertia_
    assert ours.inertia_ == approx(np.square(X - ours.cluster_centers_[ours.labels_]).sum())


def test_with_no_time_at_all_large_data_still_gets_a_usable_answer():
    X, truth = make_blobs(50_000, 8, centers=10, cluster_std=0.2, random_state=0)
    model = sl.MemeticKMeans(10, max_time=1e-9, random_state=0).fit(X)
    assert sl.metrics.accuracy(truth, model.labels_) == 1 and model.history_.tolist() == [model.inertia_]
