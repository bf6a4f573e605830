"""Runs inside a peer's own environment: one JSON request per line in, one reply per line out.

Each job prepares its work and returns a function that does it. Only that function is timed.
"""

import json
import logging
import sys
import time
from itertools import product

import numpy as np
from objectives import kmeans_error, plain_ackley, plain_rastrigin


def problem(name, data):
    """A scalar objective and its box."""
    if name == "kmeans":
        X = np.load(data)
        return kmeans_error(X, 3), np.tile(X.min(axis=0), 3), np.tile(X.max(axis=0), 3)
    func, half, dim = {"rastrigin": (plain_rastrigin, 5.12, 30), "ackley": (plain_ackley, 32.768, 200)}[name]
    return func, np.full(dim, -half), np.full(dim, half)


def counted(func):
    def wrapper(x):
        wrapper.calls += 1
        return func(x)

    wrapper.calls = 0
    return wrapper


def mealpy_solve(optimizer, func, low, high, pop_size, iterations, seed):
    import mealpy as m

    kinds = {
        "mfo": m.MFO.OriginalMFO,
        "fa": m.FFA.OriginalFFA,
        "mpa": m.MPA.OriginalMPA,
        "gwo": m.GWO.OriginalGWO,
    }
    kinds |= {"pso": m.PSO.OriginalPSO, "abc": m.ABC.OriginalABC, "ga": m.GA.BaseGA}
    task = {"obj_func": func, "bounds": m.FloatVar(low, high), "minmax": "min", "log_to": None}
    return kinds[optimizer](iterations, pop_size).solve(task, seed=seed).target.fitness


def mealpy(optimizer, name, data, pop_size, iterations, seed):
    import mealpy  # noqa: F401  (before the clock starts)

    func, low, high = problem(name, data)
    func = counted(func)
    return lambda: (mealpy_solve(optimizer, func, low, high, pop_size, iterations, seed), func.calls)


def mealpy_study(optimizers, pop_size, max_evals, seed):
    import ioh
    import mealpy  # noqa: F401

    def run():
        errors, calls = [], 0
        for optimizer, number in product(optimizers, range(1, 25)):
            f = ioh.get_problem(number, 1, 10)
            lowest = mealpy_solve(
                optimizer, f, f.bounds.lb, f.bounds.ub, pop_size, max_evals // pop_size - 1, seed
            )
            errors, calls = [*errors, lowest - f.optimum.y], calls + f.state.evaluations
        return (np.array(errors)[:, None] <= np.logspace(2, -8, 51)).mean(), calls

    return run


def niapy(optimizer, name, data, pop_size, iterations, seed):
    from niapy.algorithms import basic
    from niapy.problems import Problem
    from niapy.task import Task

    kinds = {"mfo": basic.MothFlameOptimizer, "fa": basic.FireflyAlgorithm, "kh": basic.KrillHerd}
    kinds |= {"gwo": basic.GreyWolfOptimizer, "pso": basic.ParticleSwarmOptimization}
    kinds |= {"abc": basic.ArtificialBeeColonyAlgorithm, "ga": basic.GeneticAlgorithm}
    func, low, high = problem(name, data)

    class Wrapped(Problem):
        def _evaluate(self, x):
            return func(x)

    task = Task(Wrapped(len(low), low, high), max_iters=iterations)
    return lambda: (kinds[optimizer](population_size=pop_size, seed=seed).run(task)[1], task.evals)


def pyswarms(optimizer, name, data, pop_size, iterations, seed):
    from pyswarms.single import GlobalBestPSO
    from pyswarms.utils.functions.single_obj import rastrigin

    _, low, high = problem(name, data)
    func = rastrigin if name == "rastrigin" else kmeans_error(np.load(data), 3, batched=True)
    np.random.seed(seed)  # noqa: NPY002  (pyswarms has no other way)
    swarm = GlobalBestPSO(pop_size, len(low), {"c1": 1.49, "c2": 1.49, "w": 0.72}, bounds=(low, high))
    return lambda: (swarm.optimize(func, iterations, verbose=False)[0], pop_size * iterations)


def pygmo(optimizer, name, data, pop_size, iterations, seed):
    import pygmo as pg

    func, low, high = problem(name, data)

    class Wrapped:
        def fitness(self, x):
            return [func(x)]

        def get_bounds(self):
            return low, high

    def run():
        population = pg.population(
            pg.rastrigin(30) if name == "rastrigin" else Wrapped(), pop_size, seed=seed
        )
        population = pg.algorithm(getattr(pg, optimizer)(gen=iterations, seed=seed)).evolve(population)
        return population.champion_f[0], population.problem.get_fevals()

    return run


def metacluster(data, pop_size, iterations, seed):
    from metacluster import Data, MhaKCentersClustering

    X, model = (
        np.load(data),
        MhaKCentersClustering("OriginalPSO", {"epoch": iterations, "pop_size": pop_size}, seed),
    )
    three_classes = Data(X, np.arange(len(X)) % 3)  # it takes k from the number of classes

    def run():
        model.fit(three_classes, obj="SSEI", verbose=False)
        return model.convergence[-1], pop_size * (iterations + 1)

    return run


def skfuzzy(data, k, iterations, seed):
    from skfuzzy import cmeans

    X = np.load(data)
    return lambda: (cmeans(X.T, k, 2.0, error=0, maxiter=iterations + 1, seed=seed)[4][-1], iterations)


def skfuzzy_restarts(data, k, m, restarts, seed):
    from skfuzzy import cmeans

    X, seeds = np.load(data), range(restarts * seed, restarts * (seed + 1))
    return lambda: (min(cmeans(X.T, k, m, error=0.005, maxiter=1000, seed=s)[4][-1] for s in seeds), restarts)


def s_dbw(data, labels, seed):
    from s_dbw import S_Dbw

    X, y = np.load(data), np.array(labels)
    return lambda: (S_Dbw(X, y, method="Halkidi", nearest_centr=False), 1)


def faiss(data, k, seed):
    """Its default k-means, and then every row's cluster. The conversion to single precision is not timed."""
    import faiss

    X = np.load(data).astype(np.float32)

    def work():
        (model := faiss.Kmeans(X.shape[1], k, seed=seed)).train(X)
        return model.assign(X)[0].sum(dtype=float), 1

    return work


def bkmeans(data, k, seed):
    from bkmeans import BKMeans

    X = np.load(data)
    return lambda: (BKMeans(n_clusters=k, random_state=seed).fit(X).inertia_, 1)


if __name__ == "__main__":
    logging.disable()
    replies, sys.stdout = sys.stdout, sys.stderr
    for line in sys.stdin:
        request = json.loads(line)
        work = globals()[request.pop("job")](**request)
        start = time.perf_counter()
        value, count = work()
        print(json.dumps([time.perf_counter() - start, float(value), int(count)]), file=replies, flush=True)
