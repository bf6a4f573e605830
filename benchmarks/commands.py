"""What users start from a shell, and the use of a second core."""

import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from harness import SCRATCH, report, timed

import swarmlib as sl
from swarmlib.batch.executor import THREAD_LIMITS
from swarmlib.batch.grid import make_plan
from swarmlib.batch.sweep import sweep
from swarmlib.protocol.notebooks import Notebook

BIN = Path(sys.executable).parent
AS_A_USER = {name: value for name, value in os.environ.items() if name not in THREAD_LIMITS}


def seconds(*commands, repeats=1):
    def work(_):
        for command in commands:
            subprocess.run(list(map(str, command)), check=True, capture_output=True, env=AS_A_USER)
        return 0, 1

    return timed(work, repeats).seconds


def start_up(_):
    data = "import numpy; X = numpy.random.default_rng(0).random((150, 4)); "
    theirs = seconds(
        [sys.executable, "-c", data + "from sklearn.cluster import KMeans; KMeans(3).fit(X)"], repeats=7
    )
    for name in ("RMFOKMeans", "MemeticKMeans", "FAFCM"):
        mine = seconds(
            [sys.executable, "-c", data + f"import swarmlib; swarmlib.{name}(3).fit(X)"], repeats=7
        )
        report(
            f"Import and a first {name} fit, against KMeans",
            theirs / mine,
            round(1 / 1.5, 2),
            f"{mine:.2f} s",
        )
    print(f"swarmlib --help: {seconds([BIN / 'swarmlib', '--help'], repeats=5):.2f} s")


def two_cores(_):
    def work(n_jobs):
        runs = sl.study.repeat({"IKH": sl.IKHKMeans(6)}, [sl.load("glass")], n_runs=400, n_jobs=n_jobs)
        return runs.objective.mean(), 1

    sl.study.repeat({"IKH": sl.IKHKMeans(6)}, [sl.load("glass")], n_runs=1)  # imports and compiled code
    one, first, two = (timed(lambda _, n=n: work(n), 1) for n in (1, 2, 2))
    note = (
        f"{one.seconds / first.seconds:.2f}x with the workers' start; same results: {one.value == two.value}"
    )
    report("Repeated runs on two cores, against one", one.seconds / two.seconds, 1.8, note)


def sweeps(_):
    gammas, sizes, fixed = (
        [0.1, 0.3, 0.9, 2, 5, 10],
        [5, 10, 20, 40],
        "-p datasets iris -p n_runs 3 -p extras False",
    )
    with TemporaryDirectory() as folder:
        out, notebook = Path(folder), Notebook("fafcm").path
        points = [f"-p gamma {gamma} -p pop_size {size} {fixed}" for gamma in gammas for size in sizes]
        loop = seconds(
            *(
                [
                    BIN / "papermill",
                    notebook,
                    out / f"{i}.ipynb",
                    "-p",
                    "output_dir",
                    out / f"p{i}",
                    *p.split(),
                ]
                for i, p in enumerate(points)
            )
        )
        grid = [
            "--grid",
            f"gamma={','.join(map(str, gammas))}",
            "--grid",
            f"pop_size={','.join(map(str, sizes))}",
        ]
        command = [BIN / "swarmlib", "sweep", "fafcm", *grid, *fixed.split(), "--out", out / "sweep"]
        mine, again = seconds(command), seconds(command)
    report(
        "A 24-point sweep and its report, against a papermill loop",
        loop / mine,
        15,
        f"{mine:.0f} s; again {again:.0f} s",
    )


def resume(_):
    """One real point's folder stands in for each of a thousand."""
    fixed, values = {"datasets": "iris", "n_runs": 3, "extras": False}, [i / 10 for i in range(1, 41)]
    plan = make_plan("fafcm", {"gamma": values, "pop_size": list(range(5, 30))}, fixed)
    with TemporaryDirectory() as folder:
        out = Path(folder)
        sweep(replace(plan, points=plan.points[:1]), out, report=False)
        for point in plan.points[1:]:
            shutil.copytree(plan.points[0].folder(out), point.folder(out), copy_function=os.link)
        joined, reported = (
            timed(lambda _, r=r: (sweep(plan, out, report=r)[0], 1), 1) for r in (False, True)
        )
    print(f"Resuming 1,000 finished points: {joined.seconds:.1f} s; with the report {reported.seconds:.0f} s")


def reproduce(_):
    for options in ([], ["-p", "n_runs", 3]):
        with TemporaryDirectory() as out:
            taken = seconds([BIN / "swarmlib", "reproduce", "--out", out, *options])
        print(f"swarmlib reproduce {' '.join(map(str, options))}: {taken:.0f} s", flush=True)


def own_table(_):
    rng = np.random.default_rng(2027)
    for (n, d), target in {(1000, 4): 10, (1000, 20): 10, (100_000, 20): 30}.items():
        X = rng.normal(size=(n, d)) + rng.normal(scale=2, size=(6, d))[rng.integers(6, size=n)]
        with TemporaryDirectory() as folder:
            np.savetxt(file := Path(folder) / "table.csv", X, "%.5f", ",")
            taken = seconds([BIN / "swarmlib", "cluster", file, "--out", folder])
            labelled = seconds([BIN / "swarmlib", "assign", folder, file, "--out", Path(folder) / "new.csv"])
        print(f"swarmlib cluster, {n:,} x {d}: {taken:.1f} s (target {target}); assign {labelled:.1f} s")


READ = """
import sys, time, pandas, swarmlib as sl
def peak(): return 1024 * int(next(line for line in open("/proc/self/status") if "VmHWM" in line).split()[1])
sl.load("iris")
path, before, start = sys.argv[1], peak(), time.perf_counter()
{}
print(time.perf_counter() - start, peak() - before)
"""


def reading(_):
    def measured(code):
        outputs = [subprocess.check_output([sys.executable, "-c", READ.format(code), path]) for _ in range(5)]
        return np.median(np.loadtxt(outputs), axis=0)

    path = Path(SCRATCH.name, "large.csv")
    table = pd.DataFrame(np.random.default_rng(0).normal(50, 10, (630_000, 20))).add_prefix("x")
    short = table.round(4)
    named = short.assign(name=[f"s{i}" for i in range(len(table))], kind=np.resize(["a", "b"], len(table)))
    files = {"four decimals": (short, {}), "all digits": (table[:270_000], {})}
    files |= {"with text": (named[:590_000], {}), "decimal commas": (short, {"sep": ";", "decimal": ","})}
    for what, (content, dialect) in files.items():
        content.to_csv(path, index=False, **dialect)
        (theirs, _), (ours, memory) = (
            measured(f"pandas.read_csv(path, **{dialect})"),
            measured("sl.load(path)"),
        )
        note = f"{ours:.2f} s, and {memory / path.stat().st_size:.1f} times the file in memory"
        report(f"Reading 100 MB, {what}, against pandas", theirs / ours, 1 / 3, note)
