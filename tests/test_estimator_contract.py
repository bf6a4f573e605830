"""What holds for every estimator. A new one at the top level of the package joins by itself."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pytest import approx
from scipy.spatial.distance import cdist
from scipy.special import logsumexp
from scipy.stats import multivariate_normal
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import swarmlib as sl

ESTIMATORS = [getattr(sl, name) for name in sl.__all__ if name[0].isupper() and name != "AutoClustering"]
WITH_K = [kind for kind in ESTIMATORS if "n_clusters" in kind().get_params()]
SWARMS = [kind for kind in ESTIMATORS if "max_evals" in kind().get_params()]
every = pytest.mark.parametrize("kind", ESTIMATORS)
# CentreSearch has only its optimiser, so it promises no good result.
HELPED = [kind for kind in ESTIMATORS if kind is not sl.CentreSearch]
every_default = pytest.mark.parametrize("kind", HELPED)
IRIS = sl.load("iris")


def make(kind, k=3, seed=0, **changes):
    own = kind().get_params()
    return kind(random_state=seed).set_params(
        **{n: v for n, v in ({"n_clusters": k} | changes).items() if n in own}
    )


def brief(kind, k=3, **changes):
    limit = {"max_iter": 4 if kind in HELPED else 25} if kind in SWARMS else {"patience": 5}
    return make(kind, k, **limit | changes)


def separated(sizes, d, seed):
    """Clusters of root-mean-square radius 1, each ten from its nearest neighbour."""
    rng, centres = np.random.default_rng(seed), np.zeros((1, d))
    while len(centres) < len(sizes):
        step = rng.normal(size=d)
        candidate = centres[rng.integers(len(centres))] + 10.001 * step / np.linalg.norm(step)
        if cdist([candidate], centres).min() >= 10:
            centres = np.vstack([centres, candidate])
    y = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    return centres[y] + rng.normal(size=(len(y), d)) / np.sqrt(d), y


FORMS = {
    "plain": lambda X: X,
    "tiny": lambda X: X * 1e-200,
    "huge": lambda X: X * 1e200,
    "far": lambda X: X + 1e10,
    "float32": lambda X: (X + 1000).astype(np.float32),
    "integer": lambda X: (100 * X).astype(int),
    "frame": lambda X: pd.DataFrame(X).add_prefix("x"),
    "constant columns": lambda X: np.column_stack([np.full(len(X), 0.1), X, np.full(len(X), 1e12)]),
    "fortran": np.asfortranarray,
}


@every_default
@settings(max_examples=12)
@given(
    st.sampled_from([(12, 12), (100, 10, 4), (15,) * 5, (8,) * 9]),
    st.sampled_from([1, 2, 5, 70]),
    st.sampled_from(list(FORMS)),
    st.booleans(),
    st.integers(0, 999),
)
def test_defaults_find_plainly_separated_clusters(kind, sizes, d, form, duplicates, seed):
    X, y = separated(sizes, d, seed)
    if duplicates:
        X, y = np.vstack([X, X[::2]]), np.concatenate([y, y[::2]])
    model = make(kind, len(sizes), seed).fit(X := FORMS[form](X))
    assert adjusted_rand_score(y, model.labels_) == 1
    assert (model.predict(X) == model.labels_).all()


@pytest.mark.slow
@every_default
def test_500_50_and_20_points_on_twenty_seeds(kind):
    for seed, form in zip(range(20), [*FORMS] * 3):
        X, y = separated((500, 50, 20), (1, 2, 3, 10)[seed % 4], seed)
        assert adjusted_rand_score(y, make(kind, 3, seed).fit_predict(FORMS[form](X))) == 1, seed


@every_default
def test_eight_tiny_clusters_beside_a_large_one(kind):
    X, y = separated((125,) + (5,) * 8, 2, seed=1)
    assert adjusted_rand_score(y, make(kind, 9, seed=1).fit_predict(X)) == 1


@pytest.mark.parametrize("k", range(2, 10))
def test_krill_choose_the_number_of_plain_clusters(k):
    X, y = separated([200] + [10] * (k - 1), 1 + k % 3, k)
    assert adjusted_rand_score(y, sl.IKHKMeans(random_state=0).fit_predict(X * 10.0 ** (k - 5))) == 1


def recomputed_objective(model, X):
    distances = cdist(X, model.cluster_centers_)
    if hasattr(model, "membership_"):
        return (model.membership_**model.m * distances**2).sum()
    if hasattr(model, "covariances_"):
        parts = zip(model.weights_, model.cluster_centers_, model.covariances_)
        return -logsumexp(
            [np.log(w) + multivariate_normal(mu, c).logpdf(X) for w, mu, c in parts], axis=0
        ).mean()
    if hasattr(model, "preference_"):
        return -silhouette_score(X, model.labels_)
    if isinstance(model, sl.CentreSearch):
        return distances.min(axis=1).sum()
    if isinstance(model, sl.RMFOKMeans):
        return sum(distances[model.labels_ == j, j].mean() for j in range(len(model.cluster_centers_)))
    return (distances.min(axis=1) ** 2).sum()


@every
@settings(max_examples=5)
@given(st.integers(0, 999), st.integers(2, 4), st.sampled_from([1e-3, 1, 1e4]))
def test_results_agree_with_one_another(kind, seed, k, unit):
    X = unit * (np.random.default_rng(seed).normal(size=(90, 3)) * [1, 2, 3] + 50)
    X.flags.writeable = False
    model = brief(kind, k, random_state=seed, m=1.7).fit(X)
    assert model.objective_ == approx(recomputed_objective(model, X), rel=1e-7)
    if hasattr(model, "inertia_"):
        assert model.inertia_ == approx(((X - model.cluster_centers_[model.labels_]) ** 2).sum())
    if hasattr(model, "predict_proba"):
        assert (model.predict_proba(X).argmax(axis=1) == model.labels_).all()
    assert (model.history_[1:] <= model.history_[:-1] + 1e-9 * np.abs(model.history_[:-1])).all()
    assert (pickle.loads(pickle.dumps(model)).predict(X) == model.labels_).all()
    again = clone(model).fit(X, np.arange(90) % 2)  # labels must make no difference
    assert (again.cluster_centers_ == model.cluster_centers_).all()


@every
def test_transform_gives_the_distances_to_the_centres(kind):
    table = pd.DataFrame(IRIS.X, index=range(7, 157)).add_prefix("x")
    distances = (model := brief(kind).set_output(transform="pandas")).fit_transform(table)
    assert_allclose(distances, cdist(IRIS.X, model.cluster_centers_), atol=1e-12)
    assert distances.index.equals(table.index) and distances.columns[0] == f"{kind.__name__.lower()}0"


@every
def test_scikit_learns_checks(kind):
    check_estimator(brief(kind, 2), on_skip=None)


@every
def test_pipeline_and_grid_search(kind):
    name, values = ("n_clusters", [2, 3]) if kind in WITH_K else ("fitness", ["silhouette", "calinski"])
    grid = {f"{kind.__name__.lower()}__{name}": values}
    for scoring in (None, "adjusted_rand_score"):
        pipeline, folds = make_pipeline(StandardScaler(), brief(kind)), KFold(2, shuffle=True, random_state=0)
        search = GridSearchCV(pipeline, grid, scoring=scoring, cv=folds, error_score="raise").fit(
            IRIS.X, IRIS.y
        )
        assert adjusted_rand_score(IRIS.y, search.predict(IRIS.X)) > 0.4


def test_an_optimiser_given_by_name_has_settings():
    assert sl.FAFCM().set_params(optimizer__gamma=0.2).get_params()["optimizer__gamma"] == 0.2


@pytest.mark.parametrize("kind", SWARMS)
@pytest.mark.parametrize("max_evals", [12, 75, 6e2])
def test_max_evals_limits_the_whole_fit(kind, max_evals):
    model = make(kind, "auto" if kind is sl.IKHKMeans else 3, max_evals=max_evals).fit(IRIS.X[::3])
    assert 0 < model.n_evaluations_ <= max_evals


@every
def test_the_global_generator_is_left_alone(kind):
    np.random.seed(5)  # noqa: NPY002
    brief(kind, random_state=None).fit(IRIS.X)
    assert np.random.rand() == approx(0.221993, abs=1e-6)  # noqa: NPY002


@every
def test_bad_input_is_named(kind):
    for X, cause in [
        ([[1.0], [np.nan], [3], [4]], "NaN"),
        ([[1.0], [np.inf], [3], [4]], "infinity"),
        ([[1.0], [2]], "n_samples=2"),
    ]:
        with pytest.raises(ValueError, match=cause):
            brief(kind).fit(X)
    for name in set(kind().get_params()) - {"random_state"}:
        with pytest.raises(ValueError, match=name):
            brief(kind).set_params(**{name: -1}).fit(IRIS.X)


@every
def test_no_public_call_reaches_a_kernel_with_the_wrong_shape(kind):
    model = brief(kind).fit(IRIS.X)
    with pytest.raises(ValueError, match="features"):
        model.predict(IRIS.X[:, :2])
    if kind in WITH_K:
        with pytest.raises(ValueError, match="init"):
            brief(kind, init=np.zeros((3, 2))).fit(IRIS.X)
    if kind is not sl.MMPAGMM:  # scikit-learn does its predicting
        model.cluster_centers_ = np.zeros((3, 9))
        with pytest.raises(ValueError, match="features"):
            model.predict(IRIS.X)


@every
def test_input_past_the_limit_is_refused_before_it_is_copied(kind):
    with pytest.raises(ValueError, match="limit"):
        make(kind).fit(np.broadcast_to(np.float32(1), (10**8, 1000)))


@pytest.mark.parametrize("kind", [sl.FAAP, sl.AdaptiveAffinityPropagation])
def test_affinity_propagation_refuses_100_000_rows(kind):
    with pytest.raises(ValueError, match="10,000 rows"):
        kind().fit(np.random.default_rng(0).random((100_000, 2)))


@every
def test_a_fit_can_show_progress(kind, capsys):
    brief(kind, verbose=True).fit(IRIS.X)
    assert kind.__name__ in capsys.readouterr().err


@pytest.mark.parametrize("kind", [kind for kind in WITH_K if kind in HELPED])
def test_fewer_distinct_rows_than_clusters(kind):
    with pytest.warns(ConvergenceWarning, match="2 distinct rows"):
        model = make(kind, 3).fit(np.c_[[4, 4, 4, 9, 9]])
    assert sorted(np.bincount(model.labels_)) == [2, 3] and getattr(model, "inertia_", 0) == 0
    assert_allclose(np.sort(model.cluster_centers_.ravel()), [4, 9])


@pytest.mark.parametrize("kind", [kind for kind in WITH_K if kind in HELPED])
def test_one_cluster_and_identical_rows(kind):
    assert_allclose(brief(kind, 1).fit(IRIS.X).cluster_centers_, [IRIS.X.mean(axis=0)])
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        assert_allclose(brief(kind, 2).fit(np.full((6, 2), 0.1)).cluster_centers_, [[0.1, 0.1]])


@pytest.mark.parametrize("kind", [kind for kind in SWARMS if kind in HELPED])
def test_a_paper_as_stated_differs_from_the_default_and_takes_changes(kind):
    assert repr(kind.as_stated()) != repr(kind())
    assert kind.as_stated(pop_size=7, max_iter=2, random_state=0).fit(IRIS.X).get_params()["pop_size"] == 7
    with pytest.raises(ValueError, match="pop_szie"):
        kind.as_stated(pop_szie=7)
