"""The papers' notebooks, run from outside."""

import io
import json
import os
import re
import shutil
import subprocess
import sys
from importlib.metadata import version
from urllib.parse import unquote

import pandas as pd
import pytest
from commands import refused, run

import swarmlib as sl
from swarmlib.batch.executor import Executor, NotebookError
from swarmlib.paths import ROOT
from swarmlib.protocol.fingerprints import library_digest
from swarmlib.protocol.notebooks import Notebook, papers
from swarmlib.settings import choices

PAPERS = papers()
# How many figures, tables and claims each of the first five papers has
INVENTORY = {
    "rmfo_kmeans": (5, 4, 10),
    "ikh_kmeans": (0, 3, 9),
    "fafcm": (2, 1, 8),
    "faap": (0, 5, 8),
    "mmpa_gmm": (6, 7, 9),
}
BRIEF = {"n_runs": 2, "max_iter": 3, "max_evals": 400, "evals_per_k": 100, "n_jobs": 1}


def test_help_loads_no_numerical_library():
    code = (
        "import sys, swarmlib.cli; swarmlib.cli.main(['--help'], standalone_mode=False); print(*sys.modules)"
    )
    assert not {"numpy", "numba", "pandas", "scipy"} & set(
        subprocess.check_output([sys.executable, "-c", code], text=True).split()
    )


def test_bad_requests_are_refused_before_any_work(tmp_path):
    assert "'pop_szie'. Did you mean 'pop_size'?" in refused("reproduce -p pop_szie 40 --out", tmp_path)
    assert "n_runs must be" in refused("reproduce -p n_runs 0 --out", tmp_path)
    assert "fafcm" in refused("reproduce fafmc --out", tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.fixture(scope="module")
def reproduced(tmp_path_factory):
    out = tmp_path_factory.mktemp("results {of} it's")
    run("swarmlib", "reproduce", *(f"-p {name} {value}" for name, value in BRIEF.items()), "--out", out)
    return out


@pytest.mark.slow
@pytest.mark.parametrize("name", INVENTORY)
def test_every_figure_table_and_claim_is_written(reproduced, name):
    folder, (figures, tables, claims) = reproduced / name, INVENTORY[name]
    expected = [f"figures/figure_{i + 1}.{kind}" for i in range(figures) for kind in ("png", "pdf")]
    expected += [f"tables/table_{i + 1}.{kind}" for i in range(tables) for kind in ("csv", "tex")]
    assert [
        file for file in [*expected, f"{name}.ipynb", f"{name}.html"] if not (folder / file).is_file()
    ] == []
    verdicts, runs = pd.read_csv(folder / "claims.csv").verdict, pd.read_csv(folder / "runs.csv")
    assert (
        len(verdicts) == claims and (verdicts == "untestable").sum() >= claims - 2
    )  # two runs decide little
    assert set(runs.run) == {0, 1} and runs.objective_name.notna().all()
    assert set(json.loads((folder / "run.json").read_bytes())["report"]["aside"]) < set(runs.experiment)
    assert len(pd.read_csv(folder / "curves.csv")) > len(runs)
    assert json.loads((folder / "run.json").read_text("utf-8"))["parameters"]["n_runs"] == 2


@pytest.mark.slow
def test_a_failure_shows_its_error_and_keeps_earlier_results(reproduced, tmp_path):
    before = {path: path.read_bytes() for path in reproduced.rglob("*") if path.is_file()}
    (tmp_path / "bad.csv").write_text("a,b\n1,2\n3,x\n5,7\n8,1\n")
    output = run(
        "swarmlib", "reproduce fafcm -p datasets", tmp_path / "bad.csv", "--out", reproduced, ok=False
    )
    assert "Row 3, column 'b'" in output
    assert before == {path: path.read_bytes() for path in reproduced.rglob("*") if path.is_file()}


@pytest.mark.slow
def test_the_pages_link_to_files_that_exist_and_show_no_local_path(reproduced):
    links = re.findall(r'(?:href|src)="(?!data:)([^"#]+)', (reproduced / "index.html").read_text("utf-8"))
    assert len(links) > 100 and all((reproduced / unquote(link)).is_file() for link in links)
    assert not any(str(ROOT) in page.read_text("utf-8") for page in reproduced.rglob("*.html"))


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs TeX")
@pytest.mark.parametrize("name", PAPERS)
def test_a_papers_tables_compile(reproduced, name, tmp_path):
    latex = ["pdflatex", "-halt-on-error", "-output-directory", tmp_path, "tables.tex"]
    subprocess.run(latex, cwd=reproduced / name, stdin=subprocess.DEVNULL, check=True)


@pytest.mark.slow
def test_a_run_records_its_code_and_every_package(reproduced):
    record = json.loads((reproduced / "fafcm" / "run.json").read_bytes())
    assert record["code"] == library_digest() and record["versions"]["swarm-clustering"] == version(
        "swarm-clustering"
    )
    assert all(record["packages"][name] == version(name) for name in ("llvmlite", "pyzmq", "numpy"))


@pytest.mark.slow
def test_a_relative_file_a_long_temporary_folder_and_a_narrow_code_page(tmp_path):
    (temporary := tmp_path / ("scratch" * 20)).mkdir()
    (tmp_path / "some").mkdir()
    shutil.copy(ROOT / "data" / "iris.csv", tmp_path / "some" / "鸢尾.csv")
    where = {"cwd": tmp_path, "env": os.environ | {"TMPDIR": str(temporary), "PYTHONIOENCODING": "cp1252"}}
    assert "结果" in run("swarmlib", "reproduce your_data -p file some/鸢尾.csv --out 结果", **where)
    assert len(pd.read_csv(tmp_path / "结果" / "your_data" / "clusters.csv")) == 150
    assert not list(temporary.glob("swarmlib*"))


@pytest.mark.slow
@pytest.mark.parametrize("damaged", ["*.nbi", "*.nbc"])
def test_an_emptied_numba_cache_is_compiled_again(tmp_path, damaged):
    code = "import swarmlib as sl; print(sl.optimize.function('rastrigin', 2)([1, 1]))"
    options = {"env": os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}}
    subprocess.check_output([sys.executable, "-c", code], **options)
    for path in (files := list(tmp_path.rglob(damaged))):
        path.write_bytes(b"")
    assert float(subprocess.check_output([sys.executable, "-c", code], **options)) == pytest.approx(2)
    assert files and all(path.stat().st_size for path in files)


@pytest.mark.slow
def test_a_first_fit_says_that_it_is_compiling(tmp_path):
    fit = ["python", ["-c", "import swarmlib as sl; sl.MemeticKMeans(2).fit([[0], [1], [5]])"]]
    outputs = [run(*fit, env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}) for _ in range(2)]
    assert [output.count("is compiling") for output in outputs] == [1, 0]


@pytest.mark.slow
def test_plain_papermill(tmp_path):
    notebook, out = Notebook("fafcm").path, tmp_path / "out.ipynb"
    output = run("papermill", notebook, out, "-p pop_szie 40", ok=False)
    assert "'pop_szie'. Did you mean 'pop_size'?" in output
    run(
        "papermill",
        notebook,
        out,
        "-p datasets wine -p n_runs 3.0 -p extras false -p m 3 -p output_dir here",
        cwd=tmp_path,
    )
    runs = pd.read_csv(tmp_path / "here" / "runs.csv")
    assert (
        set(runs.problem) == {"wine"}
        and set(runs.run) == {0, 1, 2}
        and "restarts" not in set(runs.experiment)
    )
    assert runs.objective.min() == pytest.approx(
        sl.FuzzyCMeans(3, m=3).fit(sl.load("wine").scaled("minmax").X).objective_
    )


@pytest.fixture(scope="module")
def executor():
    with Executor(one_thread=True) as executor:
        yield executor


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "method"),
    [("ikh_kmeans", "IKH"), ("fafcm", "FAFCM"), ("faap", "FAAP"), ("mmpa_gmm", "MMPA-GMM")],
)
def test_another_optimiser_goes_into_the_papers_estimator(executor, name, method):
    brief = BRIEF | {"datasets": ["iris"], "functions": [], "methods": [method], "extras": False}
    settings = {key: value for key, value in brief.items() if key in Notebook(name).parameters.defaults}
    own = b"import swarmlib as sl\nclass Mine(sl.optimize.Optimizer):\n    def step(self, s): raise KeyError('mine')"
    with pytest.raises(NotebookError, match="mine"):
        executor.run(Notebook(name), settings | {"optimizer": "own.py:Mine"}, {"own.py": own})


@pytest.mark.slow
@pytest.mark.parametrize("name", PAPERS)
@pytest.mark.parametrize(
    "case", ["file with classes", "file without", "no data", "no methods", "last method", "first method"]
)
def test_a_notebook_runs_in_part(executor, name, case):
    parameters = Notebook(name).parameters
    defaults, offered = parameters.defaults, choices(parameters.rules["methods"])
    table = "".join(
        f"{a},{b},{c},{y}\n" for (a, b, c, _), y in zip(sl.load("iris").X[::3], sl.load("iris").y[::3])
    )
    file = {"datasets": ["$_^iris_$.csv"], "functions": []}
    changes = {
        "file with classes": file | {"label": "4"},
        "file without": file,
        "no data": {"datasets": [], "functions": ["sphere"]},
        "no methods": {"methods": []},
        "last method": {"methods": offered[-1:], "datasets": ["iris"], "functions": ["sphere"]},
        "first method": {
            "methods": offered[:1],
            "datasets": ["iris"],
            "functions": ["sphere"],
            "extras": False,
        },
    }[case]
    settings = {key: value for key, value in (BRIEF | changes).items() if key in defaults}
    notebook, files = executor.run(Notebook(name), settings, {"$_^iris_$.csv": table.encode()})
    claims = pd.read_csv(io.BytesIO(files["claims.csv"])).set_index("claim").verdict
    assert set(claims.drop("MMPA-8", errors="ignore")) == {"not run"}  # that one needs no runs
    assert (b"iris_$.csv" in files["runs.csv"]) == case.startswith("file")
    assert [
        o.text for cell in notebook.cells for o in cell.get("outputs", []) if o.get("name") == "stderr"
    ] == []
