"""`AutoClustering` finds the groups that are there, and none that are not."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, make_circles, make_moons
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.utils.estimator_checks import check_estimator
from test_estimator_contract import FORMS, separated

import swarmlib as sl
from swarmlib.cluster.auto import Groups, rounds


def fit(X, **settings):
    return sl.AutoClustering(random_state=0, **settings).fit(X)


def on_a_grid(k, rows, spacing, seed=0):
    y = np.repeat(np.arange(k), rows)
    return spacing * np.c_[divmod(y, int(k**0.5))] + np.random.default_rng(seed).normal(size=(len(y), 2)), y


CLOUDS = {
    "normal": lambda rng, n, d: rng.normal(170, 9, (n, d)),
    "correlated": lambda rng, n, d: rng.normal(size=(n, d)) @ rng.normal(size=(d, d)),
    "uniform": lambda rng, n, d: rng.random((n, d)),
    "log-normal": lambda rng, n, d: rng.lognormal(size=(n, d)),
    "heavy-tailed": lambda rng, n, d: rng.standard_t(3, (n, d)),
    "repeated": lambda rng, n, d: rng.normal(size=(n // 2, d))[rng.integers(n // 2, size=n)],
    "ratings": lambda rng, n, d: rng.binomial(4, 0.6, (n, d)),
}


@pytest.mark.parametrize("cloud", CLOUDS)
def test_one_cloud_is_one_cluster(cloud):
    rng = np.random.default_rng(1)
    counts = [fit(CLOUDS[cloud](rng, n, d)).n_clusters_ for n in (100, 300) for d in (1, 2, 3, 8, 20)]
    assert counts.count(1) >= 9


def test_the_tables_on_which_k_means_is_confidently_wrong():
    rng, kinds = np.random.default_rng(0), np.repeat([0, 1, 2], 50)
    assert not fit(rng.normal(170, 9, (200, 1))).labels_.any()
    assert fit(rng.lognormal(3, 1, (200, 3))).n_clusters_ == 1
    in_one_column = np.c_[15 * kinds + rng.normal(size=150), rng.normal(size=(150, 4))]
    tables = [
        (in_one_column[:, :2], kinds),
        (in_one_column, kinds),
        (in_one_column * [0.001, 1, 9, 80, 700], kinds),
    ]
    tables += [on_a_grid(15, 60, 8), make_moons(400, noise=0.05, random_state=0)]
    for X, y in [*tables, make_circles(500, noise=0.04, factor=0.5, random_state=0)]:
        assert adjusted_rand_score(y, fit(X).labels_) > 0.99


@pytest.mark.parametrize(
    ("name", "least"), {"iris": 0.55, "wine": 0.85, "seeds": 0.45, "cancer": 0.75}.items()
)
def test_it_finds_groups_in_real_tables(name, least):
    data = sl.load(name)
    assert adjusted_rand_score(data.y, fit(data.X).labels_) > least


@pytest.mark.slow
def test_the_digits_and_many_groups_in_many_rows():
    assert adjusted_rand_score(load_digits().target, fit(load_digits().data).labels_) > 0.5
    X, y = on_a_grid(100, 200, 9)
    assert (model := fit(X)).n_clusters_ == 100 and adjusted_rand_score(y, model.labels_) > 0.99


def test_many_columns_open_no_valleys():
    rng, y = np.random.default_rng(0), np.repeat([0, 1, 2], 60)
    noise = rng.normal(size=(180, 500))
    assert (
        fit(noise).n_clusters_ == 1
        and adjusted_rand_score(y, fit(noise + rng.normal(size=(3, 500))[y]).labels_) == 1
    )


def test_a_ceiling_is_named():
    X, _ = on_a_grid(30, 12, 30)
    with pytest.warns(ConvergenceWarning, match="max_clusters=10"):
        sl.IKHKMeans(max_iter=2, random_state=0).fit(X[:132])
    with pytest.warns(ConvergenceWarning, match="max_clusters=20"):
        fit(np.c_[np.repeat(np.arange(20), 30) + np.linspace(0, 0.05, 600) % 0.01], max_clusters=20)


@settings(max_examples=20)
@given(
    st.sampled_from([(12, 12), (100, 10, 4), (15,) * 5, (8,) * 9, (500, 50, 20)]),
    st.sampled_from([1, 2, 5, 70]),
    st.sampled_from(list(FORMS)),
    st.integers(0, 999),
)
def test_plainly_separated_groups_in_any_units(sizes, d, form, seed):
    X, y = separated(sizes, d, seed)
    model = fit(X := FORMS[form](X))
    assert adjusted_rand_score(y, model.groups_.assign(np.asarray(X, float))[0]) == 1
    assert (model.predict(X) == model.labels_).all() and (model.labels_ < 0).mean() < 0.05


@given(st.integers(0, 999), st.integers(1, 5), st.sampled_from([40, 1e4, 1e12]), st.sampled_from([None, 3]))
def test_a_few_far_rows_are_outliers(seed, count, distance, k):
    X, y = separated((60, 60, 60), 3, seed)
    X[:count], y[:count] = X[:count] + distance * (1 + np.random.default_rng(seed).random((count, 3))), -1
    model = fit(X, n_clusters=k)
    assert model.n_clusters_ == 3 and (model.labels_[:count] == -1).all()
    assert adjusted_rand_score(y, model.labels_) > 0.98


def test_a_far_group_hides_no_near_ones_and_a_narrow_column_no_mistake():
    y = np.repeat([0, 1, 2, 3], 80)
    X = np.c_[np.array([0, 8, 100, 108])[y], 0 * y] + np.random.default_rng(0).normal(size=(320, 2))
    assert adjusted_rand_score(y, fit(X).labels_) > 0.98 and fit(X, n_clusters=3).kind_ == "round"
    X[0, 1] = 600
    assert fit(X * [1, 0.001], scale="none").labels_[0] == -1


def test_a_given_k_divides_any_table_and_says_whether_that_is_natural():
    X, _ = on_a_grid(4, 50, 9)
    assert [fit(X, n_clusters=k).kind_ for k in (4, 7)] == ["round", "imposed"]
    model = fit(X[:50], n_clusters=3)
    assert (model.n_clusters_, model.n_found_, model.kind_) == (3, 1, "imposed")
    assert (np.diff(np.bincount(model.labels_)) <= 0).all()


@pytest.mark.parametrize("X", [[[1.0]], [[1, 2]] * 9, [[0], [5]], [[0, 1], [1, 0], [5, 5]]])
def test_tables_too_small_for_groups(X):
    assert fit(X).labels_.tolist() == [0] * len(X)


@pytest.mark.parametrize(
    "X", [sl.load("wine").X, sl.load("iris").X, make_moons(200, noise=0.05, random_state=0)[0]]
)
def test_the_model_is_plain_data(X):
    model = fit(X)
    groups = Groups.from_lists(json.loads(json.dumps(model.groups_.as_lists(), allow_nan=False)))
    assert (groups.assign(X)[0] == model.labels_).all() and groups.assign(X + 9 * X.std(axis=0))[1].all()


def test_the_quick_silhouette_is_scikit_learns():
    X, labels = sl.load("iris").X, np.arange(150) % 7 + (np.arange(150) == 6)
    assert rounds.silhouette(cdist(X, X), labels) == approx(silhouette_score(X, labels))


def test_scikit_learns_checks():
    check_estimator(sl.AutoClustering(), on_skip=None)
