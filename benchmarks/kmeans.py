"""MemeticKMeans against scikit-learn's restarts and breathing k-means, and against proven optima."""

import time

import numpy as np
import pandas as pd
from harness import geometric_mean, peer_runs, report, shared, timed
from sklearn.cluster import KMeans

import swarmlib as sl

# Instances that are read from the outside folder, if it has them, and their k
OUTSIDE = {
    "glass": 40,
    "gr202": 25,
    "gr666": 50,
    "u1060": 100,
    "pcb3038": 100,
    "a2": 35,
    "a3": 50,
    "s3": 15,
    "s4": 15,
}
OUTSIDE |= {"d15112": 25, "page-blocks": 20, "image-segmentation": 30, "pendigits": 10, "letters": 26}
# rows, features, clusters in the data, k
GENERATED = [
    (3000, 2, 60, 60),
    (5000, 8, 20, 40),
    (20_000, 4, 100, 100),
    (50_000, 16, 40, 40),
    (200_000, 32, 25, 25),
]


def read(folder, name):
    return pd.read_csv(folder / f"{name}.csv").drop(columns="label", errors="ignore").to_numpy(dtype=float)


def generated(n, d, clusters, rng):
    """Overlapping Gaussian clusters of unequal sizes and widths."""
    members = rng.choice(clusters, n, p=rng.dirichlet(np.full(clusters, 2.0)))
    centres = rng.uniform(0, 4 * clusters ** (1 / d), (clusters, d))
    return centres[members] + rng.uniform(0.5, 1.5, clusters)[members, None] * rng.normal(size=(n, d))


def instances(folder, seed):
    for name, k in OUTSIDE.items():
        if folder and (folder / f"{name}.csv").is_file():
            yield f"{name}, k={k}", read(folder, name), k
    rng = np.random.default_rng(seed)
    for n, d, clusters, k in GENERATED:
        yield f"generated {n:,} x {d}, k={k}", generated(n, d, clusters, rng), k


def seconds_to_reach(X, k, targets, seeds=5):
    """The median time from calling `fit` until each target error is reached; inf if it never is."""
    seconds = []
    for seed in range(seeds):
        start = time.perf_counter()
        model = sl.MemeticKMeans(k, random_state=seed).fit(X)
        outside_search = (
            time.perf_counter() - start - model.history_seconds_[-1]
        )  # checks and labels count too
        reached = [model.history_seconds_[model.history_ <= target * (1 + 1e-9)] for target in targets]
        seconds.append([times[0] + outside_search if len(times) else np.inf for times in reached])
    return np.median(seconds, axis=0)


def races(folder):
    sl.MemeticKMeans(3).fit(sl.load("iris").X)
    ratios = {"KMeans(n_init=100)": {}, "bkmeans": {}}
    for name, X, k in instances(folder, seed=2027):
        restarts = timed(
            lambda seed, X=X, k=k: (KMeans(k, n_init=100, random_state=seed).fit(X).inertia_, 1), 1
        )
        breathing = np.mean(peer_runs("bkmeans", 4, data=shared(X), k=k)[1:], axis=0)
        ours = seconds_to_reach(X, k, [restarts.value, breathing[1]])
        for rival, theirs, mine in zip(ratios, (restarts, breathing), ours):
            ratios[rival][name] = theirs[0] / mine
            report(f"  {name}: {rival}", theirs[0] / mine, note=f"error {theirs[1]:.6g} in {theirs[0]:.3g} s")
    for (rival, own), target in zip(ratios.items(), (50, 20)):
        worst, reached = min(own, key=own.get), [ratio for ratio in own.values() if ratio]
        note = f"reached on {len(reached)} of {len(own)}; worst {own[worst]:.2g}x ({worst})"
        report(f"MemeticKMeans reaches the error of {rival}", geometric_mean(reached), target, note)


def optima(folder):
    if not folder or not (folder / "best-known.csv").is_file():
        return print("Proven optima: skipped, as no folder with best-known.csv was given.")
    found, worst, slowest, beaten = [], 0.0, 0.0, 0
    for row in pd.read_csv(folder / "best-known.csv").itertuples():
        X = read(folder, row.instance)
        fits = [sl.MemeticKMeans(row.k, random_state=seed).fit(X) for seed in range(100, 110)]
        gaps = np.array([fit.inertia_ / row.sse - 1 for fit in fits])
        restarts = [KMeans(row.k, n_init=10, random_state=seed).fit(X).inertia_ for seed in range(100, 110)]
        beaten += sum(fit.inertia_ > other * (1 + 1e-9) for fit, other in zip(fits, restarts))
        found.append((gaps <= 1e-5).sum() >= 9)
        worst, slowest = max(worst, gaps.max()), max(slowest, *(fit.history_seconds_[-1] for fit in fits))
        if gaps.max() > 1e-5:
            print(
                f"  {row.instance}, k={row.k}: optimal in {(gaps <= 1e-5).sum()} of 10, at worst {gaps.max():.3%} above"
            )
    print(f"Proven optima found in nine seeds of ten: {sum(found)} of {len(found)}; worst gap {worst:.3%}")
    print(
        f"Slowest fit {slowest:.1f} s; above KMeans(n_init=10) in {beaten} of {10 * len(found)} fits",
        flush=True,
    )
