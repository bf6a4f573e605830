import json
import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pandas as pd
import psutil
import pytest
from commands import command, copy_of, refused, run

from swarmlib.batch import grid
from swarmlib.batch.pages import parse_claims
from swarmlib.batch.sweep import sweep
from swarmlib.paths import ROOT
from swarmlib.protocol.results import read_record
from swarmlib.protocol.sources import DATA
from swarmlib.study import SweepReport

SMALL = {"datasets": "iris", "n_runs": 2, "max_iter": 3, "extras": False, "methods": "FAFCM"}
OPTIONS = " ".join(f"-p {name} {value}" for name, value in SMALL.items())
GRID = {"gamma": [0.1, 5], "pop_size": [5, 8]}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--grid gama=1,2", "Did you mean 'gamma'"),
        ("--grid m=2,1", "m must be a number above 1"),
        ("--grid gamma", "NAME=A,B,C"),
        ("--grid gamma=1 -p gamma 2", "either swept"),
        ("--grid datasets=absent.csv", "neither a file"),
        ("", "nothing to sweep"),
        (
            " ".join(
                f"--grid {name}={','.join(map(str, range(50)))}" for name in ("gamma", "alpha", "beta0")
            ),
            "125,000 points",
        ),
    ],
)
def test_a_bad_grid_is_refused_before_anything_runs(tmp_path, arguments, cause):
    assert cause in refused("sweep fafcm", arguments, "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("config", sorted(ROOT.glob("sweeps/*.yaml")), ids=lambda path: path.stem)
def test_dry_run_of_each_example(tmp_path, config):
    lines = run("swarmlib", "sweep --dry-run --config", config, "--out", tmp_path / "out").splitlines()
    assert len(lines) >= 6 and all("to do" in line for line in lines) and not (tmp_path / "out").exists()


def test_yaml_and_options_mean_the_same(tmp_path):
    (tmp_path / "s.yaml").write_text(
        "grid: {gamma: [1e-4, 2.0], datasets: [[iris, wine], glass]}\nparameters: {extras: no}"
    )
    from_file = grid.read_request("fafcm", [], {}, tmp_path / "s.yaml")
    typed = grid.read_request(
        "fafcm", ["gamma=0.0001,2,2.0", "datasets=[iris,wine],glass"], {"extras": "False"}, None
    )
    assert [p.key for p in from_file.points] == [p.key for p in typed.points] and len(typed.points) == 4


def test_a_point_is_tied_to_its_parameters_notebook_code_and_data(tmp_path, monkeypatch):
    def key(notebook="fafcm", **fixed):
        return (
            grid.make_plan(notebook, {"gamma": [1]}, {"datasets": str(tmp_path / "t.csv")} | fixed)
            .points[0]
            .key
        )

    (tmp_path / "t.csv").write_text("1")
    keys = [key(), key(seed=1)]
    assert key(seed=0) == keys[0]
    (tmp_path / "t.csv").write_text("2")
    keys.append(key())
    copy = str(
        copy_of("fafcm", tmp_path / "n.ipynb", lambda code: code.replace("import numpy", "import own, numpy"))
    )
    for code in ("a = 1", "a = 2"):
        (tmp_path / "own.py").write_text(code)
        keys.append(key(copy))
    (tmp_path / "own.py").unlink()
    keys.append(key(copy))
    monkeypatch.setattr("swarmlib.protocol.fingerprints.PACKAGE", tmp_path)
    assert len({*keys, key()}) == 7


def test_two_files_of_one_name_are_refused(tmp_path):
    for site in "ab":
        (tmp_path / site).mkdir()
        (tmp_path / site / "data.csv").write_text(site)
    with pytest.raises(ValueError, match="Two files are named data.csv"):
        grid.make_plan("fafcm", {"datasets": [str(path) for path in tmp_path.glob("*/data.csv")]}, {})


def joined(folder):
    return pd.read_csv(folder / "runs.csv", dtype=str).drop(columns="seconds")


@pytest.fixture(scope="module")
def serial(tmp_path_factory):
    out = tmp_path_factory.mktemp("serial")
    assert sweep(grid.make_plan("fafcm", GRID, SMALL), out, jobs=1, report=False) == (4, {})
    return out


@pytest.mark.slow
def test_parallel_widened_and_mended_sweeps_equal_the_serial_one(serial, tmp_path):
    out = tmp_path / "{a} 'b'"
    assert "0 done before, 2 run now" in run(
        "swarmlib", "sweep fafcm --grid gamma=0.1 --grid pop_size=5,8", OPTIONS, "--out", out
    )
    first, second = sorted((out / "points").iterdir())
    (first / "mine.txt").write_text("mine")
    (first / "runs.csv").write_text("cut short")
    untouched = (second / "runs.csv").stat().st_mtime_ns
    assert "1 done before, 3 run now" in run(
        "swarmlib", "sweep fafcm --grid gamma=0.1,5 --grid pop_size=5,8", OPTIONS, "--out", out
    )
    assert joined(out).equals(joined(serial)) and joined(out).before_final_run.nunique() > 8
    assert (first / "runs.csv").read_text() == "cut short"
    assert (first / "mine.txt").exists() and (second / "runs.csv").stat().st_mtime_ns == untouched
    assert len(pd.read_csv(out / "claims.csv").groupby(["gamma", "pop_size"])) == 4
    assert (second / "fafcm.ipynb").exists() and (out / "report" / "figures" / "heat_map.png").exists()


@pytest.mark.slow
def test_failures_are_recorded_and_the_rest_goes_on(tmp_path):
    table, awkward = tmp_path / "it's {a}.csv", "{b}'\"/<i>$_$"
    table.write_text((DATA / "iris.csv").read_text("utf-8").replace("species", '"{b}\'""/<i>$_$"'))
    arguments = [
        "--grid",
        f"label={awkward},absent",
        "--grid",
        "max_iter=3,100000000",
        "-p",
        "datasets",
        table,
    ]
    output = run(
        "swarmlib",
        "sweep fafcm -p n_runs 2 -p extras no --time-limit 25 --out",
        tmp_path / "out",
        arguments,
        ok=False,
    )
    points = pd.read_csv(tmp_path / "out" / "points.csv")
    assert points.status.tolist() == ["done", "failed", "failed", "failed"] and "3 failed" in output
    assert "time limit of 25 s" in points.error[1] and "no single column 'absent'" in points.error[2]
    assert set(joined(tmp_path / "out").label) == {awkward}
    assert "<i>$_$" not in (tmp_path / "out" / "report" / "report.html").read_text("utf-8")


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)


def alive(processes):
    found = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            found += [process] if process.status() != psutil.STATUS_ZOMBIE else []
    return found


@contextmanager
def started(*arguments):
    process = psutil.Popen(command(*arguments), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        yield process
    finally:
        for leftover in [*process.children(recursive=True), process] if process.poll() is None else []:
            with suppress(psutil.NoSuchProcess):
                leftover.kill()
        process.wait()


def finished(out):
    return len(list(out.glob("points/*/run.json")))


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_sweep_keeps_its_work_and_leaves_no_process(tmp_path, stop):
    options = (
        "sweep fafcm --jobs 1 -p datasets iris -p n_runs 2 -p extras no --grid max_iter=3,100000000 --out"
    )
    with started("swarmlib", options, tmp_path) as process:
        wait_until(lambda: finished(tmp_path) == 1)
        assert "Another sweep" in refused(options, tmp_path)
        children = process.children(recursive=True)
        process.send_signal(stop)
        assert children and process.wait(30)
        wait_until(lambda: not alive(children), 20)
    assert [line.split()[1] for line in run("swarmlib", options, tmp_path, "--dry-run").splitlines()] == [
        "done",
        "to",
    ]


@pytest.mark.slow
def test_busy_workers_end_with_a_killed_notebook(tmp_path):
    with started("swarmlib", "reproduce fafcm -p n_jobs 2 -p max_iter 30000 --out", tmp_path) as process:
        wait_until(
            lambda: (
                sum("LokyProcess" in " ".join(p.cmdline()) for p in alive(process.children(recursive=True)))
                == 2
            )
        )
        children = process.children(recursive=True)
        process.kill()
        wait_until(lambda: not alive(children), 30)


@pytest.mark.slow
def test_dask_with_no_shared_input_and_a_worker_killed_midway(serial, tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{probe.getsockname()[1]}"
    quiet = "--no-dashboard --dashboard-address 127.0.0.1:0"
    worker = ("dask", f"worker {address} --host 127.0.0.1 --nthreads 1 --no-nanny {quiet}")
    shutil.copy(DATA / "wine.csv", tmp_path / "own.csv")
    plan = grid.make_plan("fafcm", GRID, SMALL | {"datasets": ["iris", str(tmp_path / "own.csv")]})
    options = (
        "sweep fafcm --grid gamma=0.1,5 --grid pop_size=5,8",
        OPTIONS,
        ["-p", "datasets", f"[iris, {tmp_path}/own.csv]"],
    )
    with (
        started("dask", f"scheduler --host 127.0.0.1 --port {address.split(':')[-1]} {quiet}"),
        started(*worker) as doomed,
        started(*worker) as survivor,
        started("swarmlib", *options, "--scheduler", address, "--out", tmp_path / "out") as client,
    ):
        wait_until(lambda: doomed.children())
        (tmp_path / "own.csv").unlink()
        kernels = doomed.children(recursive=True)
        doomed.kill()
        assert client.wait(300) == 0
        assert not alive(kernels) and not alive(survivor.children(recursive=True))
    runs = joined(tmp_path / "out")
    assert (
        all(point.is_done(tmp_path / "out") for point in plan.points)
        and (runs.problem == "own.csv").sum() == len(runs) / 2
    )
    on_iris = runs[runs.problem == "iris"].reset_index(drop=True)
    assert on_iris.drop(columns="point").equals(joined(serial).drop(columns="point"))


def test_a_stored_sweep_of_format_1_opens_and_is_never_ranked_across_m():
    stored = SweepReport(Path(__file__).parent / "stored" / "format_1")
    assert (len(stored.points), len(stored.runs), len(stored.claims)) == (4, 16, 32)
    point = next((Path(__file__).parent / "stored" / "format_1" / "points").iterdir())
    assert (
        read_record(point)["parameters"]["n_runs"],
        len(parse_claims((point / "claims.csv").read_bytes())),
    ) == (2, 8)
    assert stored.best_settings().sort_index().loc["iris, main", "FAFCM"].index.tolist() == ["m=1.5", "m=3"]
    assert stored.sensitivity("m")[0].axes[0].get_ylabel() == "mean ARI"
    titles = {ax.get_title() for ax in stored.sensitivity("gamma")[0].axes}
    assert titles == {
        f"iris, {experiment}, m={m}" for experiment in ("main", "swarm alone") for m in (1.5, 3)
    }


def test_the_report_finds_the_best_setting_and_the_flips(tmp_path):
    (tmp_path / "sweep.json").write_text(
        json.dumps({"format_version": 1, "notebook": "fafcm", "swept": ["gamma"], "fixed": {}})
    )
    values = {"10": [5, 6, 7], "2": [1, 2, 3], "3": [2, 1, 4]}
    runs = [
        ("main", "A", "p", gamma, seed, value)
        for gamma, own in values.items()
        for seed, value in enumerate(own)
    ]
    pd.DataFrame(runs, columns=["experiment", "method", "problem", "gamma", "run_seed", "objective"]).to_csv(
        tmp_path / "runs.csv"
    )
    pd.DataFrame({"gamma": list(values)}).to_csv(tmp_path / "points.csv")
    verdicts = ["partly", "partly", "reproduced", "partly", "not run", "partly"]
    pd.DataFrame({"gamma": [*values] * 2, "claim": list("AAABBB"), "verdict": verdicts}).to_csv(
        tmp_path / "claims.csv"
    )
    report = SweepReport(tmp_path)
    assert report.best_settings().iloc[0].tolist() == ["gamma=2", 2, pytest.approx(2.484, abs=1e-3), "1 of 2"]
    assert report.flips().points.to_dict() == {("A", "partly"): 2, ("A", "reproduced"): 1}
    assert report.sensitivity("gamma")[1].columns.tolist() == ["2", "3", "10"]
