"""How well the optimisers search: the share of targets reached on BBOB."""

import time

import ioh
import numpy as np

import swarmlib as sl

TARGETS = np.logspace(2, -8, 51)  # above the optimum
REFERENCES = {"cmaes": 0.61, "lshade": 0.35}  # of cma's own restarts, and of minionpy's L-SHADE


def share_reached(optimizer, **settings):
    """Over the 24 functions in ten dimensions, two instances of each."""
    errors = []
    for function in range(1, 25):
        for instance in (1, 2):
            problem = ioh.get_problem(function, instance, 10)
            bounds = np.column_stack([problem.bounds.lb, problem.bounds.ub])
            found = sl.minimize(
                problem, bounds, optimizer, batched=True, random_state=len(errors), **settings
            )
            errors.append(found.fun - problem.optimum.y)
    return (np.array(errors)[:, None] <= TARGETS).mean()


def bbob(_):
    print("optimiser, share at 10,000 evaluations, the same when clipped, share at the default budget")
    for name in sl.optimize.OPTIMIZERS:
        start, share = time.perf_counter(), share_reached(name, max_evals=10_000)
        each = (time.perf_counter() - start) / 0.48
        others = share_reached(name, max_evals=10_000, walls="clip"), share_reached(name)
        note = f"; reference {REFERENCES[name]}" if name in REFERENCES else ""
        print(f"{name:<8}{share:.3f}  {others[0]:.3f}  {others[1]:.3f}  {each:.1f} µs each{note}", flush=True)
