"""How well the optimisers search on BBOB, and how long a study of them takes."""

import os
import subprocess
import sys
import time
from pathlib import Path

from harness import SCRATCH, peer, report, timed

import swarmlib as sl
from swarmlib.study import Comparison, compare

REFERENCES = {"CMAES": 0.61, "LSHADE": 0.35}  # of cma's own restarts, and of minionpy's L-SHADE


def default_budget(name):
    def solve(func, bounds, max_evals, seed):
        sl.minimize(func, bounds, name, batched=True, random_state=seed)

    return solve


def bbob(_):
    print("optimiser, share at 10,000 evaluations, the same when clipped, share at the default budget")
    for name in sl.optimize.OPTIMIZERS:
        studies = [(name, {}), (name, {"walls": "clip"}), (default_budget(name), {"max_evals": 10**6})]
        runs = [Comparison(compare(e, n_runs=2, rivals=[], n_jobs=1, **how)).runs for e, how in studies]
        shares = "  ".join(f"{own.share.mean():.3f}" for own in runs)
        note = f"; reference {REFERENCES[name.upper()]}" if name.upper() in REFERENCES else ""
        print(f"{name:<8}{shares}  {100 * runs[0].seconds.mean():.1f} µs each{note}", flush=True)


def study(_):
    names = ["pso", "gwo", "mfo", "mpa"]
    theirs = peer("mealpy_study", 1, optimizers=names, pop_size=30, max_evals=10_000)

    def work(seed):
        shown = Comparison(compare(names, n_runs=1, rivals=[], n_jobs=1, seed=seed))
        return shown.runs.share.mean(), shown.runs.n_evaluations.sum()

    mine = timed(work)
    note = f"share of targets {mine.value:.2f} against {theirs.value:.2f}"
    report("A study of four optimisers on BBOB, against mealpy", theirs.each / mine.each, 20, note)
    code = "import swarmlib as sl\nclass Mine(sl.optimize.MFO): pass\n"
    for what in ("The command, six optimisers and five runs", "  again, after an edit"):
        Path(SCRATCH.name, "mine.py").write_text(code := code + "\n")
        command = [sys.executable, "-m", "swarmlib", "compare", "mine.py:Mine", "--out", "study"]
        command += ["-p", "n_runs", "5"]
        start, environment = time.perf_counter(), os.environ | {"SWARMLIB_CACHE": SCRATCH.name}
        subprocess.run(command, cwd=SCRATCH.name, env=environment, check=True, capture_output=True)
        print(f"{what}: {time.perf_counter() - start:.0f} s")
