"""Each estimator's time and peak memory at a usual size and at ten times that, with default settings."""

import time
import tracemalloc

from sklearn.base import clone
from sklearn.datasets import make_blobs

import swarmlib as sl

USUAL_ROWS = {sl.FAAP(): 150, sl.AdaptiveAffinityPropagation(): 150, sl.MMPAGMM(5): 500}
USUAL_ROWS |= {
    kind(5): 5000 for kind in (sl.RMFOKMeans, sl.IKHKMeans, sl.FAFCM, sl.FuzzyCMeans, sl.MemeticKMeans)
}


def measured(model, n):
    X, model = (
        make_blobs(n, 10, centers=5, cluster_std=3, random_state=0)[0],
        clone(model).set_params(random_state=0),
    )
    start = time.perf_counter()
    model.fit(X)
    seconds = time.perf_counter() - start
    tracemalloc.start()  # it sees NumPy's arrays and Numba's, but slows the fit, so that is timed apart
    model.fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{n:>7,} rows: {seconds:6.2f} s, {peak / 1e6:5.1f} MB"


def growth(_):
    for model, n in USUAL_ROWS.items():
        measured(model, 50)
        print(f"{type(model).__name__:<28} {measured(model, n)}   {measured(model, 10 * n)}", flush=True)
