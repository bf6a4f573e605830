"""The optimisers against the usual swarm libraries, per evaluation."""

import numpy as np
import objectives
from harness import geometric_mean, peer, report, shared, timed

import swarmlib as sl
from swarmlib.cluster.problem import centre_problem

WINE = sl.load("wine").X
# name: our batched objective, and the plain one that the peers get
PROBLEMS = {
    "rastrigin": (sl.optimize.function("rastrigin", 30), objectives.plain_rastrigin),
    "ackley": (sl.optimize.function("ackley", 200), objectives.plain_ackley),
    "kmeans": (centre_problem(WINE, 3), objectives.kmeans_error(WINE, 3)),
}
# ours: its nearest relative in mealpy and in niapy. Neither has the modified or cooperative forms.
# Random search is left out: mealpy has none, and niapy's is quadratic in its budget, which would flatter us.
RELATIVES = {
    **{name: (name, name) for name in ("mfo", "fa", "gwo", "pso")},
    **{"kh": (None, "kh"), "ikh": (None, "kh"), "mpa": ("mpa", None), "mmpa": ("mpa", None)},
    **{"cpso": ("pso", "pso"), "cabc": ("abc", "abc"), "hga": ("ga", "ga")},
}


def ours(optimizer, name, pop_size, evaluations, batched=True):
    problem, plain = PROBLEMS[name]

    def work(seed):
        func = problem if batched else plain
        result = sl.minimize(func, problem.bounds, optimizer, pop_size, None, evaluations, batched, seed)
        return result.fun, result.nfev

    return timed(work, 5)


def usual_libraries(_):
    data, ratios = shared(WINE), {"batched": {}, "plain": {}}
    for optimizer, relatives in RELATIVES.items():
        for name in PROBLEMS:
            for pop_size in (30, 200):
                # The peers' fireflies and krill are so slow that a few generations must do, on both sides.
                iterations = (600 if optimizer in ("fa", "kh", "ikh") else 3000) // pop_size
                work = {"name": name, "data": data, "pop_size": pop_size, "iterations": iterations}
                runs = [
                    peer(library, optimizer=r, **work)
                    for library, r in zip(("mealpy", "niapy"), relatives)
                    if r
                ]
                if optimizer == "fa":  # per generation: the peers evaluate after every move
                    runs = [run._replace(count=pop_size * (iterations + 1)) for run in runs]
                theirs, case = min(runs, key=lambda run: run.each), f"{optimizer}, {name}, {pop_size}"
                for kind, own in ratios.items():
                    mine = ours(optimizer, name, pop_size, int(theirs.count), kind == "batched")
                    own[case] = theirs.each / mine.each
                note = (
                    f"plain {ratios['plain'][case]:.1f}x; reached {mine.value:.3g} against {theirs.value:.3g}"
                )
                report(f"  {case}", ratios["batched"][case], note=note)
        for kind, own in ratios.items():
            report(
                f"{optimizer}, {kind}",
                geometric_mean([r for c, r in own.items() if c.startswith(f"{optimizer},")]),
            )
    batched, plain = ratios.values()
    report(
        "Batched objective, against the faster of mealpy and niapy",
        geometric_mean(list(batched.values())),
        30,
    )
    report("  the worst case", min(batched.values()), 8, min(batched, key=batched.get))
    report("The same plain objective on both sides", geometric_mean(list(plain.values())), 5)


def fast_libraries(_):
    data = shared(WINE)
    races = [
        ("pyswarms", "pso", 2, 2),
        ("pygmo", "pso", 1, 4),
        ("pygmo", "gwo", 1, 4),
        ("niapy", "kh", 150, 150),
    ]
    for library, optimizer, *targets in races:
        for name, target in zip(("rastrigin", "kmeans"), targets):
            iterations = 20 if optimizer == "kh" else 200
            theirs = peer(
                library, 5, optimizer=optimizer, name=name, data=data, pop_size=50, iterations=iterations
            )
            mine = ours(optimizer, name, 50, int(theirs.count))
            note = f"reached {mine.value:.4g} against {theirs.value:.4g}"
            report(f"{optimizer} on {name}, against {library}", theirs.each / mine.each, target, note)


def swarm_kmeans(_):
    for name in ("iris", "wine"):
        X = sl.load(name).X
        theirs = peer("metacluster", data=shared(X), pop_size=50, iterations=200)

        def work(seed, X=X):
            model = sl.IKHKMeans(3, optimizer="pso", init="uniform", polish=False, pop_size=50, max_iter=200)
            return model.set_params(random_state=seed).fit(X).inertia_, model.n_evaluations_

        mine = timed(work, 5)
        note = f"error {np.round(mine.value, 2)} against {np.round(theirs.value, 2)}"
        report(f"A swarm k-means fit of {name}, against metacluster", theirs.each / mine.each, 100, note)
