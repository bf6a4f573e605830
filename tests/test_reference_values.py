"""Values that others published or computed: scikit-learn, scikit-fuzzy, s-dbw, or by hand."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from sklearn import metrics as sk
from sklearn.cluster import AffinityPropagation, KMeans
from sklearn.datasets import make_blobs
from sklearn.mixture import GaussianMixture

import swarmlib as sl
from swarmlib.cluster.baselines.kmeans import PlainKMeans
from swarmlib.cluster.baselines.plain_ap import PlainAffinityPropagation
from swarmlib.cluster.core.affinity import Messages
from swarmlib.cluster.core.points import Points
from swarmlib.cluster.papers.ikh_kmeans import compactness_and_proximity, paper_score
from swarmlib.cluster.problem import centre_problem
from swarmlib.cluster.starts import mmdp

IRIS = sl.load("iris")


def unit(name):
    return sl.load(name).scaled("minmax")


def uci_iris():
    X = IRIS.X.copy()
    X[[34, 37]] = 4.9, 3.1, 1.5, 0.1
    return X


@pytest.mark.parametrize(
    ("name", "shape", "sizes", "total", "distinct"),
    [
        ("iris", (150, 4), [50, 50, 50], 2078.7, 149),
        ("wine", (178, 13), [59, 71, 48], 159975.295999, 178),
        ("wdbc", (569, 30), [357, 212], 1056474.459636, 569),
        ("glass", (214, 9), [70, 76, 17, 13, 9, 29], 21698.0302, 213),
        ("zoo", (101, 16), [41, 20, 5, 13, 4, 8, 10], 947, 59),
        ("seeds", (210, 7), [70, 70, 70], 10137.3759, 210),
    ],
)
def test_bundled_data(name, shape, sizes, total, distinct):
    data = sl.load(name)
    assert (data.X.shape, len(data.feature_names)) == (shape, shape[1])
    assert np.unique(data.y, return_counts=True)[1].tolist() == sizes
    assert data.X.sum() == approx(total, abs=1e-6)
    assert len(np.unique(data.X, axis=0)) == distinct


def test_generated_control_charts_have_the_published_class_means():
    assert_allclose(
        sl.load("control_charts").X.reshape(6, -1).mean(axis=1), [30, 30.4, 40.3, 19.5, 37.2, 23.2], atol=0.6
    )


# K-means and the moth-flame paper


@pytest.mark.parametrize(
    ("name", "k", "sse", "correct"),
    [("iris", 3, 78.85144, 134), ("wine", 3, 2_370_689.69, 125), ("glass", 6, 336.0605, 116)],
)
def test_lowest_squared_errors(name, k, sse, correct):
    data = sl.load(name)
    # Glass has a second optimum 0.06% higher, so this is a multi-start like its source.
    fits = [sl.MemeticKMeans(k, random_state=seed).fit(data.X) for seed in range(10)]
    model = min(fits, key=lambda fit: fit.inertia_)
    assert model.inertia_ == approx(sse, rel=1e-6)
    assert max(fit.inertia_ for fit in fits) < 1.001 * sse
    assert sl.metrics.accuracy(data.y, model.labels_) == approx(correct / len(data.X))


def test_three_errors_at_the_optimum_of_iris():
    model = sl.RMFOKMeans(3, random_state=0).fit(IRIS.X)
    assert sorted(np.bincount(model.labels_)) == [38, 50, 62]
    assert (model.inertia_, model.objective_) == approx((78.85144, 1.93970), abs=1e-5)
    assert centre_problem(IRIS.X, 3, "distance_sum")(model.cluster_centers_.ravel()) == approx(
        97.2046, abs=1e-4
    )
    assert sk.calinski_harabasz_score(IRIS.X, model.labels_) == approx(561.6278, abs=1e-4)
    assert sl.MemeticKMeans(3, random_state=0).fit(uci_iris()).inertia_ == approx(78.94084, abs=1e-5)


@pytest.mark.parametrize(
    ("X", "lowest"), [(IRIS.X, 96.5403), (uci_iris(), 96.6555), (sl.load("wine").X, 16_292.18)]
)
def test_lowest_sums_of_distances(X, lowest):
    problem = centre_problem(X, 3, "distance_sum")
    runs = [
        sl.minimize(problem, problem.bounds, "mpa", 50, 4000, batched=True, random_state=s) for s in range(3)
    ]
    assert min(run.fun for run in runs) == approx(lowest, rel=1e-5)


def test_moths_alone_approach_the_geometric_medians():
    model = sl.RMFOKMeans(3, fitness="distance_sum", kmeans_step=False, polish=False, random_state=0).fit(
        IRIS.X
    )
    assert model.objective_ == approx(96.5403, rel=2e-3)


def test_max_min_distance_product():
    assert mmdp(IRIS.X, 3, 0) == [0, 118, 106]
    assert mmdp(sl.load("wine").X, 3, 0) == [0, 80, 18]


def test_plain_kmeans_follows_scikit_learn():
    X = sl.load("seeds").X
    ours, theirs = PlainKMeans(4, X[:4]).fit(X), KMeans(4, init=X[:4], tol=0).fit(X)
    assert_allclose(ours.cluster_centers_, theirs.cluster_centers_)


# Fuzzy c-means


@pytest.mark.parametrize(("name", "objective"), [("iris", 60.5057), ("wine", 1_796_082.8)])
def test_fuzzy_objective_on_raw_data(name, objective):
    assert sl.FuzzyCMeans(3, random_state=0).fit(sl.load(name).X).objective_ == approx(objective, rel=1e-6)


def indices(model):
    u = model.membership_
    return model.objective_, sl.metrics.partition_coefficient(u), sl.metrics.partition_entropy(u)


@pytest.mark.parametrize("mode", ["best", "all", "none"])
@pytest.mark.parametrize(
    ("X", "k", "expected"),
    [
        (unit("iris").X, 3, (5.220478, 0.742501, 0.467196)),
        (unit("glass").X, 6, (7.289677, 0.418555, 1.185027)),
        (sl.datasets.Dataset("uci", uci_iris()).scaled("minmax").X, 3, (5.233043, 0.742014, 0.468129)),
    ],
)
def test_fafcm_reaches_the_known_minima(X, k, expected, mode):
    assert indices(sl.FAFCM(k, fcm_step=mode, init="uniform", random_state=0).fit(X)) == approx(
        expected, abs=1e-5
    )


@pytest.mark.slow
def test_the_other_end_points_on_glass():
    X = unit("glass").X
    ends = [indices(sl.FuzzyCMeans(6, init="random", random_state=seed).fit(X)) for seed in range(150)]
    for expected in [(7.340140, 0.503917, 1.037866), (7.638353, 0.514059, 1.011489)]:
        assert any(end == approx(expected, abs=1e-5) for end in ends)


# Affinity propagation


def test_scikit_learns_documented_example():
    X, y = make_blobs(300, centers=[(1, 1), (-1, -1), (1, -1)], cluster_std=0.5, random_state=0)
    model = PlainAffinityPropagation(-50, convergence_iter=15).fit(X)
    assert (model.n_clusters_, sk.adjusted_rand_score(y, model.labels_)) == (3, approx(0.912, abs=5e-4))


def test_exemplars_of_raw_iris():
    model = PlainAffinityPropagation("median", 0.9, convergence_iter=100).fit(IRIS.X)
    assert model.cluster_centers_indices_.tolist() == [7, 54, 69, 105, 112, 138]
    assert model.objective_ == approx(45.96)


@pytest.mark.parametrize("seed", range(8))
def test_exemplars_and_iterations_match_scikit_learn(seed):
    X, damping = make_blobs(90 + 7 * seed, 1 + seed, centers=5, random_state=seed)[0], 0.6 + 0.04 * seed
    theirs = AffinityPropagation(
        preference=-60, damping=damping, convergence_iter=50, max_iter=5000, random_state=0
    ).fit(X)
    ours = PlainAffinityPropagation(-60, damping).fit(X)
    assert ours.cluster_centers_indices_.tolist() == theirs.cluster_centers_indices_.tolist()
    assert ours.n_iter_ == theirs.n_iter_


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("iris", (-0.388987, -42.331351, -12.574060)),
        ("glass", (-0.313956, -60.663972, -39.269657)),
        ("wine", (-1.029903, -123.009074, -76.796398)),
        ("zoo", (-6.25, -446.578125, -306.578125)),
    ],
)
def test_range_of_the_preference(name, expected):
    messages = Messages(points := Points(unit(name).X))
    assert points.in_squared_units([messages.median, *messages.net_similarities()]) == approx(
        expected, abs=1e-6
    )


@pytest.mark.parametrize(
    ("name", "k", "right"), [("iris", 2, 0.67), ("glass", 2, 0.44), ("wine", 2, 0.63), ("zoo", 5, 0.88)]
)
def test_adaptive_affinity_propagation(name, k, right):
    model = sl.AdaptiveAffinityPropagation("silhouette", "wang", max_iter=5000).fit((data := unit(name)).X)
    # Glass and Wine have several good partitions into two, and the way that ties are broken picks one.
    assert (model.n_clusters_, sl.metrics.accuracy(data.y, model.labels_)) == (k, approx(right, abs=0.03))


def test_setosa_against_the_rest():
    assert sl.metrics.accuracy(IRIS.y, IRIS.y == "setosa") == approx(2 / 3)
    assert sk.rand_score(IRIS.y, IRIS.y == "setosa") == approx(8675 / 11175)


# S_Dbw and mixtures


def test_s_dbw_of_iris():
    assert sl.metrics.s_dbw(IRIS.X, IRIS.y) == approx(0.347096, abs=1e-6)
    assert sl.metrics.s_dbw(unit("iris").X, IRIS.y) == approx(0.375723, abs=1e-6)
    assert sl.metrics.s_dbw(IRIS.X, IRIS.y, spread="std") == approx(0.628916, abs=1e-6)


def test_mixture_of_iris():
    model = sl.MMPAGMM(3, random_state=0).fit(IRIS.X)
    assert -150 * model.objective_ == approx(-180.1855, abs=1e-3)
    scores = [
        score(IRIS.y, model.labels_)
        for score in (sk.adjusted_rand_score, sk.normalized_mutual_info_score, sl.metrics.f_measure)
    ]
    assert scores == approx([0.903874, 0.899694, 0.966583], abs=1e-6)


def test_s_dbw_without_a_guard_isolates_single_points():
    model = sl.MMPAGMM.as_stated(random_state=0).fit((wine := unit("wine")).X)
    assert np.bincount(model.start_labels_).min() == 1
    assert sk.adjusted_rand_score(wine.y, model.labels_) < 0.5


@pytest.mark.slow
@pytest.mark.parametrize("scale", ["none", "minmax"])
@pytest.mark.parametrize("name", ["iris", "wine", "seeds", "wdbc"])
def test_default_mixture_is_as_likely_as_scikit_learns(name, scale):
    data = sl.load(name).scaled(scale)
    ours = [sl.MMPAGMM(data.n_classes, random_state=seed).fit(data.X) for seed in range(5)]
    theirs = [
        GaussianMixture(data.n_classes, random_state=seed).fit(data.X).score(data.X) for seed in range(10)
    ]
    assert np.mean([model.score(data.X) for model in ours]) >= np.mean(theirs)
    assert min(np.bincount(model.labels_).min() for model in ours) > data.X.shape[1]


# The krill herd paper's score


def score_terms(X, labels, centres):
    points = Points(X)
    return compactness_and_proximity(points, np.array(labels), points.frame.inward(centres))


def test_score_by_hand():
    terms = score_terms(np.array([[0.0], [2], [4], [6]]), [0, 0, 1, 1], [[1], [5]])
    assert terms == approx((5**-0.5, np.exp(-16)))
    assert paper_score(*terms) == approx(0.77639, abs=1e-5)
    assert paper_score(0.2, 0.1, corrected=True) == approx(0.85)


@pytest.mark.parametrize(
    ("k", "expected"),
    [
        (2, (152.3480, 0.4372, 0.0, 0.7814)),
        (3, (78.8514, 0.3354, 0.0132, 0.8125)),
        (4, (57.2285, 0.2919, 0.0663, 0.7545)),
    ],
)
def test_scores_of_iris(k, expected):
    model = sl.MemeticKMeans(k, random_state=0).fit(IRIS.X)
    terms = score_terms(IRIS.X, model.labels_, model.cluster_centers_)
    assert (model.inertia_, *terms, paper_score(*terms)) == approx(expected, abs=1e-4)


def test_printed_score_finds_three_on_iris_and_the_most_on_wine():
    model = sl.IKHKMeans(k_rule="printed", random_state=0)
    assert (model.fit(IRIS.X).n_clusters_, model.fit(sl.load("wine").X).n_clusters_) == (3, 10)
    assert list(model.k_scores_) == list(model.k_labels_) == list(range(2, 11))
