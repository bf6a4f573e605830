"""How often each rule for k finds 2 to 9 plainly separated clusters, on generated data and good partitions."""

from collections import Counter
from itertools import product

import numpy as np

import swarmlib as sl
from swarmlib.cluster import choose_k
from swarmlib.cluster.points import Points


def plainly_separated(k, d, largest, in_a_row, rng):
    """Clusters of radius 1 whose centres are at least ten apart."""
    centres = np.outer(np.cumsum(rng.choice([10, 10, 40], k)), np.eye(d)[0]) if in_a_row else np.zeros((1, d))
    while len(centres) < k:
        step = rng.normal(size=d)
        candidate = centres[rng.integers(len(centres))] + 10.001 * step / np.linalg.norm(step)
        if np.linalg.norm(centres - candidate, axis=1).min() >= 10:
            centres = np.vstack([centres, candidate])
    members = np.repeat(np.arange(k), [largest, *rng.integers(20, 41, k - 1)])
    return centres[members] + rng.normal(size=(len(members), d)) / np.sqrt(d)


def rules_for_k(_):
    right, rng = Counter(), np.random.default_rng(2027)
    cases = list(product(range(2, 10), (1, 2, 20), (30, 500), (True, False)))
    for k, *shape in cases:
        X = plainly_separated(k, *shape, rng) * 10 ** rng.uniform(-2, 2)
        points, scores = Points(X), {}
        for tried in range(2, 11):
            fit = sl.MemeticKMeans(tried, pop_size=3, patience=20, random_state=0).fit(X)
            terms = choose_k.compactness_and_proximity(
                points, fit.labels_, points.frame.inward(fit.cluster_centers_)
            )
            scores[tried] = {
                rule: getattr(choose_k, rule)(points, fit.labels_)
                for rule in ("separation", "silhouette", "calinski")
            }
            scores[tried] |= {
                "printed": choose_k.paper_score(*terms),
                "corrected": choose_k.paper_score(*terms, corrected=True),
            }
        right.update(
            {
                rule: int(max(scores, key=lambda tried, rule=rule: scores[tried][rule]) == k)
                for rule in scores[2]
            }
        )
    print(
        f"The right k in {len(cases)} generated sets:",
        ", ".join(f"{rule} {count}" for rule, count in right.items()),
    )
