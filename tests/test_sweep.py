import io
import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import numpy as np
import pandas as pd
import psutil
import pytest
from commands import command, copy_of, refused, run

from swarmlib.batch import grid
from swarmlib.batch.scratch import scratch_folder
from swarmlib.batch.sweep import joined_curves, sweep
from swarmlib.batch.workers import run_point
from swarmlib.paths import ROOT
from swarmlib.protocol import fingerprints
from swarmlib.protocol.sources import DATA

SMALL = {"datasets": "iris", "n_runs": 2, "max_iter": 3, "extras": False, "methods": "FAFCM"}
OPTIONS = " ".join(f"-p {name} {value}" for name, value in SMALL.items())
QUIET = "--no-dashboard --dashboard-address 127.0.0.1:0"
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
        ("--grid gamma=0.01:10:log", "needs --sample"),
        ("--grid gamma=0:10:log --sample 4", "above 0 for log"),
        ("--grid gamma=10:1 --sample 4", "rising"),
        ("--grid gamma=1:2:lin --sample 4", "LOW:HIGH"),
        ("--grid gamma=1:2,3 --sample 4", "either one range"),
        ("--grid m=0.5:2 --sample 4", "m must be a number above 1"),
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
    assert (second / "fafcm.ipynb").exists() and not (out / "report" / "runs.csv").exists()
    curves = pd.read_csv(out / "curves.csv")
    assert curves.query("experiment == 'main'").groupby("pop_size").evaluations.min().to_dict() == {
        5: 5,
        8: 8,
    }
    page = (out / "report" / "report.html").read_text("utf-8")
    assert "cannot say whether a verdict flips" in page and "This example" not in page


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
def started(*arguments, stderr=subprocess.DEVNULL, **options):
    process = psutil.Popen(command(*arguments), stdout=subprocess.DEVNULL, stderr=stderr, **options)
    try:
        yield process
    finally:
        for leftover in [*process.children(recursive=True), process] if process.poll() is None else []:
            with suppress(psutil.NoSuchProcess):
                leftover.kill()
        process.wait()


def free_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"tcp://127.0.0.1:{probe.getsockname()[1]}"


def finished(out):
    return len(list(out.glob("points/*/run.json")))


@pytest.mark.slow
@pytest.mark.parametrize(
    "stop", ["kill", *["interrupt"] * (os.name == "posix")]
)  # Windows sends no Ctrl-C to one process
def test_an_interrupted_sweep_keeps_its_work_and_leaves_no_process_or_copy(tmp_path, stop):
    (temporary := tmp_path / "tmp").mkdir()
    options = (
        "sweep fafcm --jobs 1 -p datasets iris -p n_runs 2 -p extras no --grid max_iter=3,100000000 --out"
    )
    with started("swarmlib", options, tmp_path, env=os.environ | {"TMPDIR": str(temporary)}) as process:
        wait_until(lambda: finished(tmp_path) == 1)
        assert "Another sweep" in refused(options, tmp_path)
        children = process.children(recursive=True)
        assert list(temporary.glob("swarmlib*"))
        process.kill() if stop == "kill" else process.send_signal(signal.SIGINT)
        assert children and process.wait(30)
        wait_until(lambda: not alive(children), 20)
    assert not list(temporary.glob("swarmlib*"))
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
    address = free_address()
    worker = ("dask", f"worker {address} --host 127.0.0.1 --nthreads 1 --no-nanny {QUIET}")
    shutil.copy(DATA / "wine.csv", tmp_path / "own.csv")
    plan = grid.make_plan("fafcm", GRID, SMALL | {"datasets": ["iris", str(tmp_path / "own.csv")]})
    options = (
        "sweep fafcm --grid gamma=0.1,5 --grid pop_size=5,8",
        OPTIONS,
        ["-p", "datasets", f"[iris, {tmp_path}/own.csv]"],
    )
    with (
        started("dask", f"scheduler --host 127.0.0.1 --port {address.split(':')[-1]} {QUIET}"),
        started(*worker) as doomed,
        started(*worker) as survivor,
        started("swarmlib", *options, "--scheduler", address, "--out", tmp_path / "out") as client,
    ):
        wait_until(lambda: doomed.children())
        (tmp_path / "own.csv").unlink()
        kernels = doomed.children(recursive=True)
        doomed.kill()
        assert client.wait(300) == 0
        assert not alive(survivor.children(recursive=True))
        wait_until(lambda: not alive(kernels), 20)
    runs = joined(tmp_path / "out")
    assert (
        all(point.is_done(tmp_path / "out") for point in plan.points)
        and (runs.problem == "own.csv").sum() == len(runs) / 2
    )
    on_iris = runs[runs.problem == "iris"].reset_index(drop=True)
    assert on_iris.drop(columns="point").equals(joined(serial).drop(columns="point"))


@pytest.mark.slow
def test_dask_says_that_it_has_no_workers_and_that_its_scheduler_is_lost(tmp_path):
    address = free_address()
    options = ("swarmlib", "sweep fafcm --grid gamma=1,2 --scheduler", address, "--out", tmp_path / "out")
    with (
        open(log := tmp_path / "log", "wb") as file,
        started("dask", f"scheduler --host 127.0.0.1 --port {address.split(':')[-1]} {QUIET}") as scheduler,
        started(*options, stderr=file) as client,
    ):
        wait_until(lambda: b"Waiting for workers" in log.read_bytes())
        scheduler.kill()
        assert client.wait(90) == 1
    assert len(lines := log.read_text("utf-8").splitlines()) == 2 and "was lost" in lines[1]
    assert not (tmp_path / "out" / "points").exists()


def test_a_worker_with_another_numpy_fails_its_point_before_running_it(monkeypatch):
    plan = grid.make_plan("fafcm", {"gamma": [1]}, {})
    monkeypatch.setattr(
        fingerprints, "version", lambda name: "1.0" if name == "numpy" else plan.software[name]
    )
    assert "numpy 1.0, not 2." in run_point(None, plan, plan.points[0], 1, None, bool)
    assert grid.make_plan("fafcm", {"gamma": [1]}, {}).points[0].key != plan.points[0].key


def test_a_scratch_folder_is_removed_once_its_owner_is_gone(tmp_path):
    with scratch_folder(tmp_path) as used:
        (orphan := used.with_name(used.name + "x")).mkdir()
        (orphan / ".taken").touch()
        with scratch_folder(tmp_path):
            assert used.exists() and not orphan.exists()
    assert not list(tmp_path.iterdir())


def test_a_sample_fills_its_ranges_and_only_grows():
    options = ["gamma=0.01:100:log", "pop_size=5:8", "alpha=0:1", "walls=clip,reflect"]
    plan, more = (
        grid.read_request("fafcm", options, {}, None, 16),
        grid.read_request("fafcm", options[::-1], {}, None, 21),
    )
    values = pd.DataFrame([point.parameters for point in plan.points])
    assert (
        sorted(np.floor(4 * (np.log10(values.gamma) + 2)))
        == sorted(np.floor(16 * values.alpha))
        == [*range(16)]
    )
    assert (
        values.pop_size.value_counts().to_dict() == dict.fromkeys(range(5, 9), 4)
        and sum(values.walls == "clip") == 8
    )
    assert [p.key for p in more.points[:16]] == [p.key for p in plan.points] and len(more.points) == 21


@pytest.mark.parametrize("name", ["plain", "a, b", "two\nlines", 'a "quoted"\r\nname', "数据"])
def test_joined_curves_keep_every_row_whatever_its_names(tmp_path, name):
    points = grid.make_plan("fafcm", {"datasets": ["iris", ["iris", "wine"]]}, {}).points
    own = pd.DataFrame({"experiment": "main", "method": [name, "FCM"], "problem": name, "run": 0})
    own = own.assign(iteration=[0, 7], evaluations=[5, 40], objective=[0.1, np.inf])
    for point in points:
        point.folder(tmp_path).mkdir(parents=True)
        own.to_csv(point.folder(tmp_path) / "curves.csv", index=False)
    table = pd.read_csv(io.BytesIO(joined_curves(points, tmp_path, ["datasets"])))
    assert table.point.tolist() == [point.key for point in points for _ in range(2)]
    assert table.iloc[:, 2:].equals(pd.concat([own, own], ignore_index=True))
