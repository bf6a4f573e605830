"""Default fits of middling tables, and the first fit after installing."""

import os
import subprocess
import sys
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from harness import report, timed
from kmeans import generated
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

import swarmlib as sl

FIRST = """
import time, numpy, swarmlib
model, X, start = swarmlib.{}(), numpy.random.default_rng(0).random((150, 4)), time.perf_counter()
model.fit(X)
print(time.perf_counter() - start)
"""


def first_fit(_):
    for name in ("MemeticKMeans", "FAAP", "MMPAGMM"):
        with TemporaryDirectory() as cache:
            options = {"env": os.environ | {"NUMBA_CACHE_DIR": cache}, "stderr": subprocess.DEVNULL}
            seconds = float(subprocess.check_output([sys.executable, "-c", FIRST.format(name)], **options))
        print(f"The first {name} fit, which compiles: {seconds:.1f} s (target 4)", flush=True)
    X = sl.load("iris").X
    seconds = timed(lambda seed: (sl.MemeticKMeans(3, random_state=seed).fit(X).inertia_, 1), 15).seconds
    print(f"MemeticKMeans on Iris: {1000 * seconds:.0f} ms (target 20)")


def labelled(folder, *names):
    """Standardised tables from the folder's `shapes/`, with their classes."""
    for path in (folder / "shapes" / f"{name}.csv" for name in names if folder):
        table = pd.read_csv(path)
        X = sl.datasets.Dataset(path.stem, table.filter(regex="^x").to_numpy(float)).scaled("standard").X
        yield path.stem, X, table.filter(like="label").iloc[:, 0].to_numpy()


def default_mixture(folder):
    made = [
        (f"generated, {d} features", generated(1500, d, k, np.random.default_rng(d)), k)
        for d, k in ((3, 25), (6, 10))
    ]
    public = [(name, X, len(set(y))) for name, X, y in labelled(folder, "sipu-a1", "sipu-s3", "sipu-d31")]
    for name, X, k in public + made:
        ours, ten, hundred = (
            timed(lambda seed, m=model, X=X: (m.set_params(random_state=seed).fit(X).score(X), 1))
            for model in (sl.MMPAGMM(k), GaussianMixture(k, n_init=10), GaussianMixture(k, n_init=100))
        )
        report(f"{name}, k={k}: against n_init=10", ten.seconds / ours.seconds, 0.5, f"{ours.seconds:.2f} s")
        note = f"log-likelihood {ours.value - hundred.value:+.4f}"
        report("  against n_init=100", hundred.seconds / ours.seconds, 5, note)


def default_faap(folder):
    for n, target in ((1500, 3), (10_000, 60)):
        X = generated(n, 4, 12, np.random.default_rng(n))
        ours = timed(lambda seed, X=X: (sl.FAAP(random_state=seed).fit(X).n_clusters_, 1))
        print(f"FAAP on {n:,} rows: {ours.seconds:.1f} s (target {target})", flush=True)
    names = "sipu-a1 sipu-s3 sipu-aggregation sipu-r15 sipu-unbalance fcps-lsun uci-ecoli"
    names += " uci-wdbc uci-yeast uci-statlog"
    scores = []
    for name, X, y in labelled(folder, *names.split()):
        X, y = (values[:: 1 + len(y) // 1000] for values in (X, y))  # the whole search is slow
        fits = [sl.FAAP(shortcuts=shortcuts, random_state=0).fit(X) for shortcuts in (True, False)]
        scores.append([adjusted_rand_score(y, fit.labels_) for fit in fits])
        print(
            f"  {name}: fitness",
            *(f"{-fit.objective_:.3f}" for fit in fits),
            "ARI",
            *np.round(scores[-1], 3),
            flush=True,
        )
    if scores:
        print("Mean ARI with the shortcuts and without:", *np.mean(scores, axis=0).round(3))
