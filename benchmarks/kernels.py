"""The building blocks against the fastest way that a user has without them."""

import warnings

import numpy as np
from harness import peer, report, shared, timed
from scipy.spatial.distance import cdist
from sklearn.cluster import affinity_propagation
from sklearn.datasets import make_blobs

import swarmlib as sl
from swarmlib.cluster.core.affinity import Messages
from swarmlib.cluster.core.points import Points
from swarmlib.cluster.problem import centre_problem


def blobs(n, d):
    return make_blobs(n, d, centers=10, cluster_std=3, random_state=2027)[0]


def kmeans_error(_):
    cases = [(sl.load("iris").X, 3), (sl.load("wdbc").X, 2), (sl.load("control_charts").X, 6)]
    for X, k in [*cases, (blobs(100_000, 16), 10), (blobs(20_000, 100), 8), (blobs(5000, 500), 10)]:
        problem, (n, d) = centre_problem(X, k), X.shape
        population = np.random.default_rng(0).uniform(*problem.bounds.T, (50, k * d))
        lengths = (X**2).sum()

        def loop(_, X=X, population=population, k=k):
            return sum(cdist(X, x.reshape(k, -1), "sqeuclidean").min(axis=1).sum() for x in population), 1

        def product(_, X=X, centres=population.reshape(-1, d), k=k, lengths=lengths):  # noqa: B008
            squared = (-2 * centres) @ X.T
            squared += (centres**2).sum(axis=1)[:, None]
            return (squared.reshape(50, k, -1).min(axis=1).sum(axis=1) + lengths).sum(), 1

        repeats = 5 if n > 1000 else 101
        mine = timed(
            lambda _, problem=problem, population=population: (problem(population).sum(), 1), repeats
        )
        for name, rival, target in [
            ("a cdist loop", loop, 4),
            ("one matrix product", product, round(1 / 1.5, 2)),
        ]:
            theirs = timed(rival, repeats)
            note = f"values differ by {abs(mine.value / theirs.value - 1):.0e}"
            report(f"k-means error, {n:,} x {d}, against {name}", theirs.seconds / mine.seconds, target, note)


def affinity(_):
    for n, iterations, target in [(150, 200, 4), (2000, 40, 2)]:
        messages = Messages(Points(blobs(n, 4)))

        def ours(_, messages=messages, iterations=iterations):
            messages.run(messages.median, 0.7, iterations, iterations + 1)
            return messages.is_exemplar.sum(), iterations

        def theirs(_, messages=messages, iterations=iterations):
            options = {
                "damping": 0.7,
                "max_iter": iterations,
                "convergence_iter": iterations + 1,
                "random_state": 0,
            }
            with warnings.catch_warnings(action="ignore"):
                return len(
                    affinity_propagation(messages.s, preference=messages.median, **options)[0]
                ), iterations

        mine, other = timed(ours, 5), timed(theirs, 5)
        note = f"{mine.value:.0f} exemplars against {other.value:.0f}"
        report(f"Affinity propagation, n = {n:,}, against scikit-learn", other.each / mine.each, target, note)


def fuzzy(_):
    for X, k, iterations, repeats in [(sl.load("iris").X, 3, 30, 51), (blobs(100_000, 16), 10, 20, 3)]:
        theirs = peer("skfuzzy", repeats, data=shared(X), k=k, iterations=iterations)

        def work(seed, X=X, k=k, iterations=iterations):
            model = sl.FuzzyCMeans(k, 2, "memberships", max_iter=iterations, tol=0, random_state=seed).fit(X)
            return model.objective_, model.n_iter_

        mine = timed(work, repeats)
        note = f"J {mine.value:.6g} against {theirs.value:.6g}"
        report(
            f"Fuzzy c-means, {len(X):,} x {X.shape[1]}, against scikit-fuzzy",
            theirs.each / mine.each,
            4,
            note,
        )


def s_dbw(_):
    for name in ("iris", "wdbc"):
        data = sl.load(name)
        labels, points = np.unique(data.y, return_inverse=True)[1], Points(data.X)
        theirs = peer("s_dbw", 51, data=shared(data.X), labels=labels.tolist())
        single = timed(lambda _, X=data.X, labels=labels: (sl.metrics.s_dbw(X, labels, spread="std"), 1), 51)
        note = f"{single.value:.6f} against {theirs.value:.6f}"
        report(f"S_Dbw of {name}, one call, against s-dbw", theirs.each / single.each, 10, note)
        # Centres on distinct rows leave no cluster empty, so every candidate is scored in full.
        rng = np.random.default_rng(0)
        swarm = np.array(
            [points.rows[points.distinct_rows(data.n_classes, rng.permutation(points.n))] for _ in range(50)]
        )
        within = timed(lambda _, points=points, swarm=swarm: (points.s_dbw(swarm).max(), 50), 51)
        report(f"S_Dbw of {name}, per candidate of a swarm", theirs.each / within.each, 200)
