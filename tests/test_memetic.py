import tracemalloc

import numpy as np
import pytest
from pytest import approx
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs

import swarmlib as sl
from swarmlib.cluster.memetic import search as memetic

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
        monkeypatch.setattr(memetic.numba.config, "NUMBA_NUM_THREADS", threads)
        fits.append(sl.MemeticKMeans(8, random_state=0).fit(X))
    assert (fits[0].history_ == fits[1].history_).all() and (fits[0].labels_ == fits[1].labels_).all()


def test_max_time_ends_a_search_that_would_never_stop(monkeypatch):
    ticks = iter(range(10**9))  # a clock that advances one second whenever it is read
    monkeypatch.setattr(memetic, "perf_counter", lambda: next(ticks))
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
