"""Each default that is given k, against ten restarts of its ordinary rival, on that method's own objective."""

import time
import warnings

import numpy as np
import pandas as pd
from harness import HERE, geometric_mean, peer_runs, shared
from joblib import Memory, Parallel, delayed
from sklearn.cluster import KMeans
from sklearn.mixture import GaussianMixture

import swarmlib as sl
from swarmlib.protocol.sources import BUNDLED

SEEDS, RESTARTS, MOST_ROWS = range(10), 10, 5000
ESTIMATORS = (sl.MemeticKMeans, sl.RMFOKMeans, sl.IKHKMeans, sl.FuzzyCMeans, sl.FAFCM, sl.MMPAGMM)


def instances(folder):
    """Those of the folder's lists of k, and the labelled sets in its `shapes/`. With no folder, the bundled."""
    if not folder:
        yield from ((data.name, data.X, data.n_classes) for data in map(sl.load, BUNDLED))
        return
    lists = [folder / "best-known.csv", folder / "computed-sse.csv"]
    listed = pd.concat(pd.read_csv(path) for path in lists if path.exists())
    paths = [(folder / f"{row.instance}.csv", row.k) for row in listed.itertuples()]
    for path, k in paths + [(path, None) for path in sorted(folder.glob("shapes/*.csv"))]:
        if len(table := pd.read_csv(path)) <= MOST_ROWS:
            k = k or len(set(table.filter(like="label").iloc[:, 0]) - {0})  # 0 marks noise
            yield path.stem, table.filter(regex="^x").to_numpy(dtype=float), k


def best_mixture(X, k, seed):
    fits = [GaussianMixture(k, random_state=RESTARTS * seed + i).fit(X) for i in range(RESTARTS)]
    whole = [fit for fit in fits if np.bincount(fit.predict(X), minlength=k).min() > X.shape[1]]
    return min((-fit.score(X) for fit in whole), default=np.inf)


@Memory(HERE.parent / ".peers" / "cache", verbose=0).cache
def rival(family, X, k, m=None):
    """Its objective for each seed. They take long and never change, so they are kept."""
    if family == "fuzzy":
        runs = peer_runs("skfuzzy_restarts", len(SEEDS), data=shared(X), k=k, m=m, restarts=RESTARTS)
        return [run.value for run in runs]
    if family == "mixture":
        return [best_mixture(X, k, seed) for seed in SEEDS]
    return [KMeans(k, n_init=RESTARTS, random_state=seed).fit(X).inertia_ for seed in SEEDS]


def match(kind, name, X, k):
    warnings.simplefilter("ignore")
    if kind is sl.MMPAGMM:  # in these units both add the same to each variance
        X = sl.datasets.Dataset(name, X[:, np.ptp(X, axis=0) > 0]).scaled("standard").X
    start = time.perf_counter()
    fits = [kind(k, random_state=seed).fit(X) for seed in SEEDS]
    seconds = (time.perf_counter() - start) / len(fits)
    family = "mixture" if kind is sl.MMPAGMM else "fuzzy" if hasattr(fits[0], "m_") else "k-means"
    theirs = np.array(rival(family, X, k, getattr(fits[0], "m_", None)))
    ours = np.array([getattr(fit, "inertia_", fit.objective_) for fit in fits])
    behind = ours - theirs if family == "mixture" else ours / theirs - 1
    return f"{name}, k={k}", (behind <= 1e-6).sum(), behind.max(), seconds


def ten_restarts(folder):
    cases = list(instances(folder))
    peer_runs("skfuzzy", 0)  # installs it, before the workers all try to
    for kind in ESTIMATORS:
        rows = Parallel(-1)(delayed(match)(kind, *case) for case in cases)
        _, level, behind, seconds = zip(*rows)
        print(
            f"{kind.__name__:<14} at least level in nine seeds of ten on {sum(n >= 9 for n in level)} of {len(rows)}"
            f" ({sum(level)} of {len(rows) * len(SEEDS)} fits; at worst {max(behind):.2g} behind);"
            f" a fit takes {geometric_mean(seconds):.2f} s, and {max(seconds):.1f} s at most",
            *(
                f"\n  MISSED {name}: {n} of 10, at worst {gap:.2g} behind"
                for name, n, gap, _ in rows
                if n < 9
            ),
            flush=True,
        )
