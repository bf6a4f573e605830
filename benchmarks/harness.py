"""Timing, and the peers: each group lives in an environment of its own, since they need different NumPys."""

import json
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

HERE = Path(__file__).parent
SCRATCH = tempfile.TemporaryDirectory()  # also the peers' working folder: pyswarms writes a log there
ENVIRONMENTS = {
    "numpy1": ["mealpy==3.0.3", "metacluster==1.3.0", "plotly<6", "kaleido==0.2.1"],
    "numpy2": [
        "niapy==2.7.1",
        "pyswarms==1.3.0",
        "pygmo==2.20.0",
        "scikit-fuzzy==0.5.0",
        "s-dbw==0.4.0",
        "bkmeans",
        "faiss-cpu",
        "packaging",
    ],
}


class Timing(NamedTuple):
    seconds: float
    value: float
    count: float  # of evaluations or iterations

    @property
    def each(self):
        return self.seconds / self.count


@cache
def _server(environment):
    folder, uv = HERE.parent / ".peers" / environment, Path(sys.executable).with_name("uv")
    subprocess.run(
        [uv, "venv", "--quiet", "--allow-existing", "--python", sys.executable, folder], check=True
    )
    subprocess.run(
        [uv, "pip", "install", "--quiet", "--python", folder, *ENVIRONMENTS[environment]], check=True
    )
    # ioh asks for a newer NumPy than mealpy allows, but works without.
    subprocess.run(
        [uv, "pip", "install", "--quiet", "--python", folder, "--no-deps", "ioh==0.4.2"], check=True
    )
    command, pipe = [folder / "bin" / "python", "-W", "ignore", HERE / "peer_jobs.py"], subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, cwd=SCRATCH.name)


def peer_runs(job, repeats=3, **arguments):
    server, timings = _server("numpy1" if job.startswith(("mealpy", "metacluster")) else "numpy2"), []
    for seed in range(repeats):
        print(json.dumps({"job": job, "seed": seed, **arguments}), file=server.stdin, flush=True)
        timings.append(Timing(*json.loads(server.stdout.readline())))
    return timings


def peer(job, repeats=3, **arguments):
    """The median of a peer's runs."""
    return Timing(*np.median(peer_runs(job, repeats, **arguments), axis=0))


def timed(work, repeats=3):
    """The median of `work(seed)`, which returns a value and a count. With several runs, a warm-up never shows."""
    timings = []
    for seed in range(repeats):
        start = time.perf_counter()
        value, count = work(seed)
        timings.append((time.perf_counter() - start, value, count))
    return Timing(*np.median(timings, axis=0))


def shared(X):
    """A file from which a peer can load the array."""
    np.save(path := Path(SCRATCH.name) / f"{time.monotonic_ns()}.npy", X)
    return str(path)


def geometric_mean(ratios):
    return float(np.exp(np.mean(np.log(ratios))))


def report(what, ratio, target=None, note=""):
    verdict = "" if target is None else f"target {target:g}: {'met' if ratio >= target else 'MISSED'}"
    print(f"{what:<62} {ratio:8.2f}x  {verdict:<20} {note}", flush=True)
