"""How often each rule for k finds 2 to 9 plainly separated clusters, on generated data and good partitions."""

from collections import Counter
from itertools import product

import numpy as np
import pandas as pd

import swarmlib as sl
from swarmlib.cluster.papers.ikh_kmeans import scores_of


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
        fits = {
            tried: sl.MemeticKMeans(tried, pop_size=3, patience=20, random_state=0) for tried in range(2, 11)
        }
        scores = pd.DataFrame({tried: scores_of(X, model.fit_predict(X)) for tried, model in fits.items()})
        right.update((scores.idxmax(axis=1) == k).astype(int).to_dict())
    print(
        f"The right k in {len(cases)} generated sets:",
        ", ".join(f"{rule} {count}" for rule, count in right.items()),
    )
