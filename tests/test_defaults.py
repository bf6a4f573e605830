"""Inputs on which default settings must give the right result."""

import numpy as np
import pytest
from pytest import approx
from scipy.spatial.distance import pdist
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits, make_blobs
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

import swarmlib as sl

CONTESTED = [sl.RMFOKMeans, sl.IKHKMeans, sl.FAFCM, sl.FuzzyCMeans, sl.MMPAGMM]
FUZZY = [sl.FAFCM, sl.FuzzyCMeans]
WIDE = {
    "digits": load_digits(return_X_y=True),
    "blobs": make_blobs(600, 50, centers=6, cluster_std=12, random_state=0),
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", FUZZY)
@pytest.mark.parametrize(("name", "least"), [("digits", 0.62), ("blobs", 0.88)])
def test_fuzzy_centres_stay_apart_on_wide_data(kind, name, least):
    X, y = WIDE[name]
    model = kind(len(set(y)), random_state=0).fit(X)
    assert 1 < model.m_ < 2 and pdist(model.cluster_centers_).min() > X.std()
    assert adjusted_rand_score(y, model.labels_) > least


@pytest.mark.parametrize("kind", FUZZY)
def test_a_given_fuzzifier_is_kept_and_a_collapse_is_named(kind):
    with pytest.warns(ConvergenceWarning, match="m=2, some centres coincide"):
        assert kind(6, m=2, random_state=0).fit(WIDE["blobs"][0]).m_ == 2
    assert {kind(3).fit(sl.load(name).X).m_ for name in ("iris", "wine", "seeds")} == {2}


@pytest.mark.parametrize("kind", FUZZY)
def test_far_outliers_do_not_hold_a_fuzzy_centre(kind):
    """K-means gives them one, but under a soft m the lowest J does not."""
    X = np.vstack([make_blobs(600, 3, centers=3, random_state=1)[0], np.full((1, 3), 60)])
    restarts = [
        sl.FuzzyCMeans(3, 2.4, "memberships", random_state=seed).fit(X).objective_ for seed in range(10)
    ]
    assert kind(3, m=2.4, random_state=0).fit(X).objective_ <= min(restarts) * (1 + 1e-9)


@pytest.mark.parametrize("kind", [sl.FAAP, sl.AdaptiveAffinityPropagation, sl.IKHKMeans])
@pytest.mark.parametrize(
    ("seed", "deviation", "scale"), [(0, 0.5, "none"), (1, 0.3, "standard"), (2, 0.6, "minmax")]
)
def test_rounded_answers_fall_into_their_groups(kind, seed, deviation, scale):
    groups = [(1.5, 1.5, 4.5), (4.5, 1.5, 1.5), (3, 4.5, 4.5)]
    X = make_blobs(180, centers=groups, cluster_std=deviation, random_state=seed)[0].round().clip(1, 5)
    assert kind(random_state=seed).fit(sl.datasets.Dataset("survey", X).scaled(scale).X).n_clusters_ == 3


@pytest.mark.parametrize("kind", [sl.FAAP, sl.AdaptiveAffinityPropagation])
def test_repeated_rows_neither_multiply_nor_hide_clusters(kind):
    zoo = sl.load("zoo").scaled("minmax")
    assert adjusted_rand_score(zoo.y, kind(random_state=0).fit_predict(zoo.X)) > 0.8
    assert kind(random_state=0).fit(np.repeat([(0, 0), (1, 0), (0, 9)], 20, axis=0)).n_clusters_ == 3


@pytest.mark.slow
@pytest.mark.parametrize("kind", [*CONTESTED, sl.MemeticKMeans])
def test_forty_plain_clusters_of_very_unequal_sizes(kind):
    for seed in range(5):
        rng = np.random.default_rng(seed)
        y = np.repeat(np.arange(40), rng.permutation([100, 4] * 20))
        X = 10 * np.column_stack(np.divmod(y, 8)) + rng.normal(size=(len(y), 2)) / np.sqrt(2)
        assert adjusted_rand_score(y, kind(40, random_state=seed).fit_predict(X)) == 1


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", CONTESTED)
def test_never_behind_ten_restarts(kind, seed):
    X = make_blobs(400, 2 + seed, centers=14, cluster_std=1.5, random_state=seed)[0]
    X, k = (X - X.mean(axis=0)) / X.std(axis=0), 7 + 2 * seed
    model = kind(k, random_state=seed).fit(X)
    if kind is sl.MMPAGMM:
        assert model.score(X) >= GaussianMixture(k, n_init=10, random_state=seed).fit(X).score(X)
    elif kind in FUZZY:
        restarts = [sl.FuzzyCMeans(k, model.m_, "memberships", random_state=s).fit(X) for s in range(10)]
        assert model.objective_ <= min(fit.objective_ for fit in restarts) * (1 + 1e-9)
    else:
        assert model.inertia_ <= KMeans(k, n_init=10, random_state=seed).fit(X).inertia_ * (1 + 1e-9)


def test_a_fit_tells_which_start_won():
    iris, glass = sl.load("iris").X, sl.load("glass").X
    assert sl.FAFCM(3, random_state=0).fit(iris).best_start_ == "own"  # every start ties there
    blind = sl.IKHKMeans(30, max_evals=1, random_state=0).fit(glass)
    assert blind.best_start_ != "own" and blind.inertia_ == approx(63.2478, rel=0.02)


@pytest.mark.parametrize(
    "model",
    [
        *(kind.as_stated(n_clusters=3) for kind in CONTESTED if kind is not sl.FuzzyCMeans),
        *(kind(3, init="uniform") for kind in CONTESTED),
        sl.RMFOKMeans(polish=False),
        sl.IKHKMeans(3, polish=False),
    ],
    ids=repr,
)
def test_a_paper_as_stated_or_a_chosen_start_gets_no_other_start(model, monkeypatch):
    monkeypatch.setattr("swarmlib.cluster.contest.Contest", None)
    assert model.set_params(max_iter=2, random_state=0).fit(sl.load("iris").X).best_start_ == "own"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(8))
def test_fuzzy_centres_stay_apart_on_wide_skewed_data(seed):
    X = np.random.default_rng(seed).lognormal(0, 1.5, (200, 50))
    assert pdist(sl.FuzzyCMeans(4, random_state=0).fit(X).cluster_centers_).min() > 0.1


@pytest.mark.parametrize("reg_covar", [0.02, 0.1, 100])
def test_a_ridge_that_swamps_the_data_still_gives_a_mixture(reg_covar):
    X = sl.load("iris").scaled("minmax").X
    model = sl.MMPAGMM(3, reg_covar=reg_covar, max_iter=5, random_state=0).fit(X)
    assert len(model.weights_) == 3 and model.score(X) == approx(-model.objective_)


def test_faap_finds_a_small_cluster_in_a_large_table_by_few_runs():
    X, truth = make_blobs([3000, 900, 12], centers=[(0, 0), (40, 0), (0, 40)], random_state=0)
    model = sl.FAAP(random_state=0).fit(X)
    assert sl.metrics.accuracy(truth, model.labels_) == 1 and np.mean(model.trials_[:, 4] > 0) < 0.3
    members = np.flatnonzero(truth == 2)
    assert (
        members[np.square(X[members] - X[members].mean(axis=0)).sum(axis=1).argmin()]
        in model.cluster_centers_indices_
    )


def test_faap_as_stated_makes_every_run():
    assert sl.FAAP.as_stated(max_iter=5, random_state=0).fit(sl.load("zoo").X).trials_[:, 4].min() > 0
