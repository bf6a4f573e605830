"""MemeticKMeans on large data, against scikit-learn and faiss. Every time is that of a whole `fit`."""

import os
import subprocess
import sys

import numpy as np
from harness import HERE, peer, report, shared, timed
from sklearn.cluster import KMeans
from sklearn.datasets import load_sample_image

import swarmlib as sl


def embeddings(n, d, clusters, seed=0):
    """Overlapping normal clusters in 24 dimensions, mapped by a random matrix, with unit noise."""
    rng = np.random.default_rng(seed)
    hidden = rng.normal(0, 0.6, (clusters, 24))[rng.integers(clusters, size=n)] + rng.normal(size=(n, 24))
    return hidden @ rng.normal(size=(24, d)) + rng.normal(size=(n, d))


def instances():
    yield "flower.jpg", load_sample_image("flower.jpg").reshape(-1, 3).astype(float), 64
    yield "embeddings", embeddings(200_000, 16, 100), 50
    yield "embeddings", embeddings(20_000, 384, 300), 100


def others():
    """These had no part in choosing the search's constants."""
    yield "china.jpg", load_sample_image("china.jpg").reshape(-1, 3).astype(float), 100
    yield "embeddings", embeddings(100_000, 64, 40, seed=1), 80


def fitted(kind, X, k, repeats=3, **settings):
    return timed(lambda seed: (kind(k, random_state=seed, **settings).fit(X).inertia_, 1), repeats)


def seconds_to_reach(X, k, targets, most):
    """For each error, the time of the first `max_time` whose median fit reaches it; and the worst overrun."""
    found, limit, overrun = {}, 0.01, 0
    floor = fitted(sl.MemeticKMeans, X, k, max_time=1e-6).seconds
    while len(found) < len(targets) and limit < most:
        ours = fitted(sl.MemeticKMeans, X, k, max_time=limit)
        found = {target: ours.seconds for target in targets if ours.value <= target} | found
        overrun, limit = max(overrun, ours.seconds / limit * (limit > floor)), limit * 1.4
    return [found.get(target, np.inf) for target in targets], floor, overrun


def race(name, X, k):
    name, ours = f"{name} {len(X):,} x {X.shape[1]}", fitted(sl.MemeticKMeans, X, k)
    ten, one = fitted(KMeans, X, k, 1, n_init=10), fitted(KMeans, X, k)
    faiss = peer("faiss", data=shared(X), k=k)
    note = f"{ours.seconds:.2f} s; error {ours.value / ten.value - 1:+.3%}"
    report(f"{name}: default fit against KMeans(n_init=10)", ten.seconds / ours.seconds, 2, note)
    seconds, floor, overrun = seconds_to_reach(X, k, [one.value, faiss.value], 2 * ours.seconds)
    for rival, theirs, mine, target in zip(("one KMeans run", "faiss"), (one, faiss), seconds, (8, 1)):
        report(f"  to the error of {rival}", theirs.seconds / mine, target, f"{mine:.3f} s")
    print(f"  the shortest fit takes {floor:.3f} s; a longer max_time is used {overrun:.2f} times at most")


def large_data(_):
    for instance in instances():
        race(*instance)


def other_large_data(_):
    for instance in others():
        race(*instance)


GROW = """
import time, large, swarmlib as sl
def peak(): return int(next(line for line in open("/proc/self/status") if "VmHWM" in line).split()[1]) / 1000
X = large.np.tile(large.embeddings(50_000, 16, 100), ({n} // 50_000, 1))
for part in large.np.split(X, 40): part += large.np.random.default_rng(int(abs(part.sum()))).normal(size=part.shape)
sl.MemeticKMeans(50, max_time=0.1).fit(X[:40_000])
before, start = peak(), time.perf_counter()
sl.MemeticKMeans(50, random_state=0).fit(X)
print(time.perf_counter() - start, peak() - before)
"""


def two_million(_):
    def measured(n, threads):
        environment = os.environ | {"NUMBA_NUM_THREADS": str(threads)}
        output = subprocess.check_output([sys.executable, "-c", GROW.format(n=n)], cwd=HERE, env=environment)
        seconds, megabytes = map(float, output.split())
        print(f"  {n:,} x 16 on {threads} thread(s): {seconds:.1f} s, {megabytes:.0f} MB more", flush=True)
        return seconds

    measured(500_000, 1)
    report("2,000,000 rows on two cores, against one", measured(2_000_000, 1) / measured(2_000_000, 2), 1.7)
