"""Small inputs on which such software goes wrong, with their right values."""

import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pytest import approx
from sklearn.exceptions import ConvergenceWarning

import swarmlib as sl
from swarmlib.cluster.baselines.kmeans import PlainKMeans
from swarmlib.cluster.baselines.plain_ap import PlainAffinityPropagation
from swarmlib.cluster.core.affinity import Messages
from swarmlib.cluster.core.points import Points
from swarmlib.datasets import Dataset
from swarmlib.metrics import (
    accuracy,
    f_measure,
    partition_coefficient,
    partition_entropy,
    purity,
    s_dbw,
    squared_error,
)

KMEANS = [sl.RMFOKMeans, sl.IKHKMeans, sl.MemeticKMeans]


def memberships(centres, points, m):
    model = sl.FuzzyCMeans(len(centres), m, init=np.c_[centres], max_iter=0).fit(np.c_[[0.0, 1, 2, 5]])
    return model.predict_proba(np.c_[points])


@pytest.mark.filterwarnings("ignore:.*centres coincide")
def test_memberships():
    assert_allclose(memberships([0, 0.03], [0.01], 1.002), [[1, 0]], atol=1e-12)
    assert_allclose(memberships([2, 6], [2, 3], 2), [[1, 0], [0.9, 0.1]])
    assert_allclose(memberships([2, 2, 6], [2], 2), [[0.5, 0.5, 0]])
    with pytest.raises(ValueError, match="m must be a number above 1"):
        memberships([0, 0.03], [0.01], 0.5)


@pytest.mark.parametrize("kind", KMEANS)
def test_an_empty_cluster_is_refilled(kind):
    model = kind(3, init=np.c_[[-3, 7, 20]], random_state=0).fit(X := np.c_[[0, 0, 5, 9]])
    assert (sorted(model.cluster_centers_.ravel()), model.inertia_) == ([0, 5, 9], 0)
    assert (model.predict(X) == model.labels_).all()


@pytest.mark.parametrize("kind", KMEANS)
def test_read_only_arguments(kind):
    X, init = np.c_[[0.0, 1, 10, 11]], np.c_[[0.0, 1]]
    X.flags.writeable = init.flags.writeable = False
    for start in ("k-means++", init):
        assert sorted(kind(2, init=start, random_state=0).fit(X).cluster_centers_.ravel()) == [0.5, 10.5]


def test_moths_stay_inside_the_data():
    X = sl.load("wine").X
    path = sl.RMFOKMeans(3, "mmdp", kmeans_step=False, random_state=0).fit(X).path_
    assert (path >= X.min(axis=0) - 1e-9).all() and (path <= X.max(axis=0) + 1e-9).all()


def test_random_rows_never_coincide():
    X = np.c_[[1.0] * 50 + [2, 3]]
    assert sorted(PlainKMeans(3, "random", max_iter=0, random_state=0).fit(X).cluster_centers_.ravel()) == [
        1,
        2,
        3,
    ]


@pytest.mark.parametrize("scale", ["standard", "minmax"])
def test_scaling_a_constant_column_gives_zeros(scale):
    assert not Dataset("constant", np.c_[[0.1, 0.1, 0.1]]).scaled(scale).X.any()


def test_affinity_propagation_reports_convergence():
    X = np.c_[[0, 1, 3, 20, 21, 23]]
    with pytest.warns(ConvergenceWarning):
        assert not PlainAffinityPropagation(-30, max_iter=3).fit(X).converged_
    assert PlainAffinityPropagation(-30, max_iter=200).fit(X).cluster_centers_.ravel().tolist() == [1, 21]
    with pytest.raises(ValueError, match="converged"):
        sl.FAAP(max_messages=3, max_iter=1).fit(X)
    assert sl.FAAP(random_state=0).fit(X).cluster_centers_.ravel().tolist() == [1, 21]


def test_a_fitness_of_nan_is_never_chosen():
    model = sl.FAAP(lambda labels: labels.max() if labels.max() < 3 else np.nan, max_iter=1, random_state=0)
    assert model.fit(sl.load("iris").X).objective_ == 1


def test_coinciding_rows_converge_to_one_answer():
    X = sl.load("zoo").scaled("minmax").X
    fits = [PlainAffinityPropagation(random_state=seed).fit(X) for seed in range(3)]
    assert all(fit.converged_ and (fit.labels_ == fits[0].labels_).all() for fit in fits)


def test_an_empty_search_box_is_no_obstacle_by_default():
    X = np.random.default_rng(0).normal(size=(6, 400))
    X = np.vstack([X, X.mean(axis=0)])  # a second exemplar serves only itself, and so gains little
    with pytest.raises(ValueError, match="empty"):
        sl.FAAP(box="paper").fit(X)
    assert sl.FAAP(random_state=0).fit(X).n_clusters_ >= 2


def test_large_data_gets_a_bound_on_the_lowest_preference(monkeypatch):
    messages = Messages(Points(sl.load("wine").X))
    exact = np.subtract(*messages.net_similarities())
    monkeypatch.setattr("swarmlib.cluster.core.affinity.EXACT_RANGE_ROWS", 100)
    assert 3 * exact < np.subtract(*messages.net_similarities()) < exact


def test_small_mixtures():
    X, model = np.c_[[0, 1, 2, 10, 11, 12, 30, 31, 32]], sl.MMPAGMM(3, random_state=0)
    assert (model.fit_predict(X) == model.predict(X)).all()
    assert_allclose(np.sort(model.cluster_centers_.ravel()), [1, 11, 31])
    assert np.isfinite(sl.MMPAGMM(1).fit([[0, 0], [1, 1], [2, 2]]).objective_)


def test_fuzzy_indices():
    u = [(1, 0), (0.5, 0.5), (0.2, 0.8)]
    assert (partition_coefficient(u), partition_entropy(u)) == approx((0.726667, 0.397850), abs=1e-6)
    with pytest.raises(ValueError, match="transposed"):
        partition_coefficient(np.transpose(u))


def test_s_dbw_by_hand():
    assert s_dbw(np.c_[[0, 2, 10, 12]], [0, 0, 1, 1]) == approx(1 / 26)
    for labels in ([0, 0, 0, 1], [7, 7, 7, 3], list("bbba")):
        assert s_dbw(np.c_[[0, 1, 2, 9]], labels) == approx(2 / 75)


def test_accuracy_and_f_measure_by_hand():
    assert (
        accuracy(list("aaabb"), [7, 7, -1, -1, -1]),
        f_measure(list("aaabb"), [7, 7, -1, -1, -1]),
    ) == approx((0.8, 0.8))
    assert (accuracy([0, 0, 1, 1], [0, 1, 2, 3]), purity([0, 0, 1, 1], [0, 1, 2, 3])) == (0.5, 1)


@given(st.integers(0, 999), st.permutations([-1, 1, "1", "b", None, 2.5, 10**20]))
def test_indices_ignore_the_labels_names_and_types(seed, names):
    rng = np.random.default_rng(seed)
    X, y, labels = rng.normal(size=(60, 2)), rng.integers(3, size=60), rng.integers(4, size=60)
    renamed = [names[label] for label in labels]
    for index, first in [(accuracy, y), (purity, y), (f_measure, y), (s_dbw, X), (squared_error, X)]:
        assert index(first, renamed) == index(first, labels)


def test_indices_stay_exact_for_a_million_points():
    y, labels = np.tile(np.int8([0, 0, 0, 1, 1]), 200_000), np.tile(np.int8([7, 7, -1, -1, -1]), 200_000)
    assert (accuracy(y, labels), f_measure(y, labels)) == approx((0.8, 0.8), abs=1e-14)
    X = np.tile(np.float32([0, 2, 10, 12]), 250_000)[:, None] + np.float32(1e6)
    assert s_dbw(X, np.tile([0, 0, 1, 1], 250_000)) == approx(1 / 26, abs=1e-12)


@pytest.mark.parametrize("index", [accuracy, f_measure, s_dbw, squared_error])
def test_labels_of_another_length_are_refused(index):
    with pytest.raises(ValueError, match="label"):
        index([1, 2, 3], [0, 1])


def test_it_runs_with_nowhere_to_keep_compiled_code(tmp_path):
    """Root can write anywhere, so we leave Numba one place to try, and put a file in its way."""
    (tmp_path / "file").touch()
    nowhere = {
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
        "NUMBA_CACHE_DIR": str(tmp_path / "file" / "x"),
    }
    code = "from swarmlib import optimize as o; print(o.minimize(sum, [(0, 1)], 'pso', walls='clip').fun, "
    code += "o.walls.confine.stats.cache_path)"
    assert (
        subprocess.check_output([sys.executable, "-c", code], env=os.environ | nowhere, text=True)
        == "0.0 None\n"
    )


@pytest.mark.slow
@pytest.mark.parametrize("model", ["FAAP()", "MemeticKMeans(50, patience=10**9)", "MMPAGMM(max_iter=10**9)"])
def test_a_long_fit_stops_at_ctrl_c(model):
    code = f"""import signal, threading, numpy, swarmlib
model, X = swarmlib.{model}, numpy.random.default_rng(0).random((3000, 5))
threading.Timer(2, signal.raise_signal, [signal.SIGINT]).start()
model.fit(X)"""
    assert (
        "KeyboardInterrupt"
        in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=90).stderr
    )
