"""The other readings of the papers' methods."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from sklearn.cluster import AffinityPropagation
from sklearn.metrics import pairwise_distances
from sklearn.mixture import GaussianMixture

import swarmlib as sl
from swarmlib import optimize as opt
from swarmlib.cluster import PlainAffinityPropagation, centre_problem
from swarmlib.cluster.core.points import Points
from swarmlib.cluster.core.scores import likeliest
from swarmlib.cluster.papers.faap import Trial
from swarmlib.cluster.papers.ikh_kmeans import chosen_k, compactness_and_proximity
from swarmlib.protocol.readings import choices
from swarmlib.study import measures

IRIS, GLASS = sl.load("iris"), sl.load("glass")


@pytest.mark.parametrize(
    ("kind", "paper", "names"),
    [
        (opt.MFO, "rmfo_kmeans", ["distance_to"]),
        (opt.IKH, "ikh_kmeans", ["split_by", "mutation_by", "pool"]),
        (opt.MMPA, "mmpa_gmm", ["circle_map", "curves", "per_agent", "follow"]),
    ],
)
def test_every_level_of_an_optimiser_gives_another_run(kind, paper, names):
    bumps = opt.function("rastrigin", 5)
    for name in names:
        levels = [{"true": True, "false": False, "2": 2, "10": 10}.get(x, x) for x in choices(paper)[name]]
        runs = [
            opt.minimize(bumps, bumps.bounds, kind(**{name: x}), max_iter=30, batched=True) for x in levels
        ]
        assert len({run.history.sum() for run in runs}) == len(levels)


def test_small_rules_by_hand():
    assert [group.tolist() for group in opt.ikh.ranked_groups(np.array([5.0, 1, 4, 2, 3]))] == [
        [1],
        [3, 4, 2],
        [0],
    ]
    assert opt.circle_sequence(0.25, 1, True) == approx(0.45 - 0.25 / np.pi)
    assert opt.MMPA.schedule(1 / 3, "cosine") == approx((9 / 16, 15 / 16))
    assert opt.MMPA.schedule(0.5, "sigmoid") == approx((0.25, 0.75))
    swarm = opt.Swarm(lambda x: x[:, 0], [(0, 9)], opt.MPA(), 4, init=[[4], [1], [8], [2]])
    assert opt.MMPA(follow="weighted").leaders(swarm)[1] == approx([1, 1 / 2, 1 / 4])
    assert opt.MMPA(follow="shared").leaders(swarm)[0].item() == approx(7 / 3)


@pytest.mark.parametrize("kmeans_step", [False, True, "converged"])
@pytest.mark.parametrize("fitness", ["mean_distance", "distance_sum"])
def test_joint_moths_keep_their_best_and_count_their_work(kmeans_step, fitness):
    settings = {"encoding": "joint", "kmeans_step": kmeans_step, "fitness": fitness, "max_iter": 10}
    model = sl.RMFOKMeans.as_stated(3, random_state=0, **settings).fit(IRIS.X)
    assert model.history_[-1] == approx(centre_problem(IRIS.X, 3, fitness)(model.cluster_centers_.ravel()))
    assert model.n_evaluations_ == 1 + 30 + 10 * (30 + bool(kmeans_step))
    points, last = Points(IRIS.X), model.path_[1]
    at_rest = np.allclose(points.frame.outward(points.kmeans_step(points.frame.inward(last))), last)
    assert at_rest == (kmeans_step == "converged")


def test_moths_bring_an_empty_cluster_back():
    model = sl.RMFOKMeans.as_stated(6, init="uniform", kmeans_step=False, max_iter=30, random_state=0)
    assert model.fit(GLASS.X).history_[0] == np.inf > model.objective_


def test_the_other_forms_of_the_krill_papers_score():
    points = Points(np.array([[0.0], [2], [4], [6]]))
    terms = compactness_and_proximity(points, np.array([0, 0, 1, 1]), points.frame.inward([[1], [5]]), 5, 2)
    assert terms == approx((1 / 5, np.exp(-16 / 5)))
    model = sl.IKHKMeans.as_stated(max_evals=20_000, random_state=0).fit(GLASS.X)
    assert model.n_clusters_ < chosen_k(model, GLASS.X) == max(model.k_scores_, key=model.k_scores_.get)


@pytest.mark.parametrize(("form", "expected"), [("kim", 0.797607081), ("tong", 0.933846479)])
def test_s_dbw_as_the_s_dbw_package_computes_it(form, expected):
    points = Points(IRIS.X[:, :2])
    assert points.s_dbw(points.rows[None, [0, 60, 120, 10]], form=form) == approx(expected)


def test_searched_variances_assign_as_a_diagonal_mixture_does():
    theirs = GaussianMixture(3, covariance_type="diag", random_state=0).fit(IRIS.X)
    theirs.weights_[:] = 1 / 3
    assert (likeliest(IRIS.X.T.copy(), theirs.means_, theirs.covariances_) == theirs.predict(IRIS.X)).all()


def test_em_from_the_swarms_centres_is_scikit_learns():
    class Fixed(opt.Optimizer):
        def start(self, swarm):
            swarm.move_to(swarm.uniform(1))

    start = IRIS.X[[0, 60, 120]]
    ours = sl.MMPAGMM.as_stated(3, em_start="identity", init=start, optimizer=Fixed(), max_iter=0).fit(IRIS.X)
    given = {"weights_init": [1 / 3] * 3, "means_init": start, "precisions_init": [np.eye(4)] * 3}
    assert_allclose(
        ours.cluster_centers_, GaussianMixture(3, tol=1e-6, **given).fit(IRIS.X).means_, atol=2e-3
    )


@pytest.mark.parametrize("em_start", choices("mmpa_gmm")["em_start"])
@pytest.mark.parametrize("init", ["uniform", "k-means++"])
def test_each_start_of_em_finds_plain_clusters(em_start, init):
    X = np.random.default_rng(0).normal(size=(90, 2)) + 30 * (y := np.arange(90) % 3)[:, None]
    model = sl.MMPAGMM(3, "balanced", init=init, em_start=em_start, max_iter=30, random_state=0)
    assert sl.metrics.accuracy(y, model.fit(X).labels_) == 1


def test_the_other_indices_by_hand():
    class Model:
        labels_ = np.array([0, 0, 0, 1])

    found = measures.other_agreement(Model, sl.datasets.Dataset("", np.zeros((4, 1)), np.array([0, 0, 1, 1])))
    assert found == approx(
        {"f_measure": 2 / (3 + 2), "nmi": 0.215762 / (0.693147 * 0.562335) ** 0.5}, abs=1e-5
    )


def test_plain_distances_give_scikit_learns_exemplars():
    X = 40 * np.random.default_rng(0).normal(size=(60, 3))
    ours = PlainAffinityPropagation(-200, damping=0.9, squared=False).fit(X)
    theirs = AffinityPropagation(damping=0.9, preference=-200, affinity="precomputed", convergence_iter=50)
    exemplars = (
        theirs.set_params(max_iter=5000, random_state=0).fit(-pairwise_distances(X)).cluster_centers_indices_
    )
    assert ours.cluster_centers_indices_.tolist() == exemplars.tolist()
    assert ours.objective_ == approx(pairwise_distances(X, X[exemplars]).min(axis=1).sum())


def test_the_fireflies_box_and_fitness():
    X = IRIS.scaled("minmax").X  # its median similarity is -0.388987, and the lowest preference -29.757291
    model = sl.FAAP.as_stated(top=1.0, spacing="log", fitness="sse", pop_size=60, max_iter=0, random_state=0)
    preferences = -Trial(*model.fit(X).trials_.T).preference
    assert 0.3889 < preferences.min() < 0.6 and 2 < np.median(preferences) < 7 and preferences.max() < 29.76
    assert model.objective_ == approx(sl.metrics.squared_error(X, model.labels_))


@pytest.mark.parametrize("scan", ["wang", "useful"])
@pytest.mark.parametrize("scale", ["minmax", "standard"])
def test_the_adaptive_scan_does_not_stall_on_glass(scan, scale):
    model = sl.AdaptiveAffinityPropagation("silhouette", scan, max_iter=5000)
    assert model.fit(X := GLASS.scaled(scale).X).converged_ and model.n_clusters_ < 10
    assert not model.set_params(max_iter=1000).fit(X).converged_
