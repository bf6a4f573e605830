"""Compile the usual kernels into Numba's cache, in two processes, so that no later fit or worker waits for them."""

import numpy as np
from joblib import Parallel, delayed

import swarmlib as sl


def estimators() -> None:
    X = np.random.default_rng(0).random((40_000, 2))
    sl.MemeticKMeans(2, patience=1).fit(X)
    for model in (sl.RMFOKMeans(max_iter=1), sl.FAFCM(max_iter=1), sl.FAAP.as_stated(max_iter=0)):
        model.fit(X[:60])


def optimisers() -> None:
    for name in sl.optimize.FUNCTIONS:
        problem = sl.optimize.function(name, 2)
        for optimizer in sl.optimize.OPTIMIZERS:
            sl.minimize(problem, problem.bounds, optimizer, max_iter=2, batched=True)
    sl.MMPAGMM.as_stated(max_iter=1).fit(sl.load("iris").X)


print("Compiling swarmlib's kernels, once.", flush=True)
Parallel(2)(delayed(work)() for work in (estimators, optimisers))
