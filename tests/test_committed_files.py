"""What nbval cannot see in the committed notebooks, and that the docs and settings agree with the code."""

import ast
import html
import json
import re
import runpy
import shutil
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from importlib.metadata import packages_distributions
from importlib.util import resolve_name

import nbformat
import numpy as np
import pytest
import yaml
from commands import run

import swarmlib as sl
from swarmlib.paths import PACKAGE, ROOT
from swarmlib.protocol.notebooks import Notebook, papers, shipped
from swarmlib.protocol.parameters import SHARED
from swarmlib.protocol.published import published
from swarmlib.protocol.readings import standings
from swarmlib.protocol.sources import BUNDLED

NAMES, PAPERS = list(shipped()), papers()
DOCS = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
REFRESH = runpy.run_path(str(ROOT / "tools" / "refresh.py"))


def read(name):
    return nbformat.read(shipped()[name], 4)


def python_blocks(text):
    return re.findall(r"```python\n(.*?)```", text, re.DOTALL)


@pytest.mark.parametrize("name", NAMES)
def test_every_cell_is_executed_and_only_timings_films_and_comparisons_go_unchecked(name):
    cells = [cell for cell in read(name).cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    for cell in cells:
        assert not any(
            output.output_type == "error" or output.get("name") == "stderr" for output in cell.outputs
        )
        if "nbval" in f"{cell.metadata}{cell.source}".lower():
            single = re.search("seconds|animate", cell.source) and len(cell.outputs) == 2  # with its caption
            assert single or "comparison" in cell.source
        if re.match(r"(paper|lesson|report)\.(table|figure|image)", cell.source.splitlines()[-1]):
            assert cell.outputs


@pytest.mark.parametrize("name", NAMES)
def test_parameters_are_valid_and_explained(name):
    parameters = Notebook(name).parameters
    defaults, documented = parameters.defaults, (ROOT / "docs" / "commands.md").read_text("utf-8")
    assert (
        parameters.resolve(defaults) == defaults and defaults["output_dir"] is defaults.get("n_runs") is None
    )
    assert all(re.search(rf"^{key} = (.*#|\[$)", Notebook(name).code[0], re.MULTILINE) for key in defaults)
    assert [key for key in defaults if key in SHARED and f"`{key}`" not in documented] == []


@pytest.mark.parametrize("name", NAMES)
def test_notebooks_import_only_public_names(name):
    nodes = [node for code in Notebook(name).code for node in ast.walk(ast.parse(code))]
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    ours = {module.removeprefix("swarmlib") for module in modules if module.startswith("swarmlib")}
    assert all(re.fullmatch(r"(\.(study|optimize|datasets|cluster(\.papers(\.\w+)?)?))?", m) for m in ours)
    assert "_" not in {node.name for node in nodes if isinstance(node, ast.FunctionDef)}


@pytest.mark.parametrize(
    ("name", "kind"),
    [("rmfo_kmeans", "RMFOKMeans"), ("fafcm", "FAFCM"), ("faap", "FAAP"), ("mmpa_gmm", "MMPAGMM")],
)
def test_a_notebooks_defaults_are_the_paper_as_stated(name, kind):
    stated, defaults = getattr(sl, kind).as_stated(), Notebook(name).parameters.defaults
    settings = (
        sl.optimize.get_optimizer(getattr(stated, "optimizer", "gwo")).get_params() | stated.get_params()
    )
    shared = (defaults.keys() & settings.keys()) - {"n_clusters", "max_iter", "optimizer"}
    assert len(shared) >= 3 and {key: defaults[key] for key in shared} == {
        key: settings[key] for key in shared
    }


@pytest.mark.parametrize("name", PAPERS)
def test_quoted_verdicts_are_those_of_the_ledger(name):
    notebook, claims = read(name), REFRESH["committed_claims"](name)
    ledger = next(cell for cell in notebook.cells if "paper.finish(" in cell.source).outputs[-1].data
    verdicts = [
        f"{c['claim']}: {' | '.join(filter(None, (c['verdict'], c['alternative_verdict'])))}" for c in claims
    ]
    assert ledger["text/plain"].splitlines() == verdicts and "not run" not in ledger["text/plain"]
    shown = html.unescape(ledger["text/html"])
    assert all(line in shown for claim in claims for line in claim["estimate"].splitlines()[1:])
    assert REFRESH["head_tables"](name) in notebook.cells[0].source
    assert all(str(standing) in shown for standing in standings(name).values())


def test_the_published_protocols_are_those_of_the_notebooks():
    assert json.loads(REFRESH["protocols"]()) == published()


@pytest.mark.parametrize("name", NAMES)
def test_a_notebook_is_small_enough_to_open_on_github(name):
    assert shipped()[name].stat().st_size < (3e6 if name == "swarms_by_example" else 1.5e6)


def test_the_docs_show_the_computed_scoreboards():
    assert all(block() in page.read_text("utf-8") for page, _, block in REFRESH["BLOCKS"])


@pytest.mark.slow
def test_nbval_notices_one_changed_number(tmp_path):
    notebook = read("your_data")
    table = next(
        o.data for c in notebook.cells for o in c.get("outputs", []) if "10.59" in o.data.get("text/html", "")
    )
    table["text/html"] = table["text/html"].replace("10.59", "10.58")
    nbformat.write(notebook, tmp_path / "changed.ipynb")
    assert "1 failed" in run("pytest", "--nbval --nbval-current-env changed.ipynb", cwd=tmp_path, ok=False)


@pytest.mark.slow
def test_the_comparisons_that_nbval_skips_agree_with_fresh_runs():
    code, whale = Notebook("your_optimiser").code, {"sl": sl, "np": np, "dataclass": dataclass}
    exec(next(cell for cell in code if "class Whale" in cell), whale)
    runs = sl.study.compare(whale["Whale"](), n_runs=2, rivals=list(sl.optimize.OPTIMIZERS), seed=1)
    fresh = sl.study.Comparison(runs).runs.groupby("method").share.mean()
    for name, count in {"your_optimiser": 6, "head_to_head": 14}.items():
        texts = [o.data["text/plain"] for c in read(name).cells for o in c.get("outputs", []) if "data" in o]
        table = next(text for text in texts if "share of targets" in text)
        committed = {
            m: float(share) for m, share in re.findall(r"(?m)^(\w+) +[\d.]+ +(0\.\d+)", table) if m != "DE"
        }
        assert len(committed) == count and committed == pytest.approx(dict(fresh[list(committed)]), abs=0.05)


@pytest.mark.parametrize("page", DOCS, ids=lambda page: page.name)
def test_the_docs_examples_run_and_their_links_exist(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "data" / "iris.csv", "flowers.csv")
    exec("\n".join(python_blocks(page.read_text("utf-8"))), {"__name__": "__main__"})
    links = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_citation_and_the_datas_licence_are_in_order():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert yaml.safe_load((ROOT / "CITATION.cff").read_bytes())["version"] == project["version"]
    credits = (ROOT / "data" / "README.md").read_text("utf-8")
    assert "CC-BY-4.0" in project["license"] and "creativecommons.org/licenses/by/4.0" in credits
    assert [name for name in BUNDLED if f"[`{name}`](https://" not in credits] == ["control_charts"]


def test_conda_and_the_pins_follow_pyproject():
    from packaging.requirements import Requirement

    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    conda = yaml.safe_load((ROOT / "environment.yml").read_text("utf-8"))["dependencies"]
    assert conda == [
        f"python{project['requires-python']},<3.14",
        "pip",
        {"pip": ["-r requirements.txt", "-e ."]},
    ]
    pins = [Requirement(line) for line in (ROOT / "requirements.txt").read_text("utf-8").splitlines()]
    for needed in map(Requirement, sum(project["optional-dependencies"].values(), project["dependencies"])):
        versions = [next(iter(pin.specifier)).version for pin in pins if pin.name == needed.name]
        assert versions and all(version in needed.specifier for version in versions), needed


def test_every_imported_package_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    needs = sum(project["optional-dependencies"].values(), project["dependencies"])
    declared = {re.match(r"[\w-]+", need)[0] for need in needs} | {project["name"]}
    files = [*PACKAGE.rglob("*.py"), *ROOT.glob("tests/*.py"), *ROOT.glob("tools/*.py")]
    code = [path.read_text("utf-8") for path in files]
    code += [cell.source for name in NAMES for cell in read(name).cells if cell.cell_type == "code"]
    nodes = [node for text in code for node in ast.walk(ast.parse(text))]
    used = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    used |= {node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level}
    outside = {name.split(".")[0] for name in used} - {
        *sys.stdlib_module_names,
        "swarmlib",
        *(f.stem for f in files),
    }
    homes = packages_distributions()
    assert {homes[name][0].lower().replace("_", "-") for name in outside} <= declared


@pytest.mark.parametrize(
    ("room", "banned"),
    [
        ("optimize", "cluster datasets protocol study batch"),
        ("cluster", "datasets protocol study batch"),
        ("cluster/core", "cluster.papers cluster.baselines cluster.memetic"),
        ("cluster/baselines", "cluster.papers"),
        ("datasets", "optimize cluster study batch"),
        ("protocol", "optimize cluster datasets study batch"),
        ("study", "batch"),
        ("batch", "optimize cluster datasets study"),
    ],
)
def test_imports_run_one_way(room, banned):
    for path in (PACKAGE / room).rglob("*.py"):
        home = ".".join(path.relative_to(PACKAGE.parent).parts[:-1])
        nodes = [n for n in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(n, ast.ImportFrom)]
        used = [resolve_name("." * node.level + (node.module or ""), home) for node in nodes]
        assert not any(name.startswith(f"swarmlib.{other}") for name in used for other in banned.split()), (
            path
        )


def test_the_estimators_load_no_plotting_jupyter_or_dask():
    code = "import sys, swarmlib; [getattr(swarmlib, name) for name in swarmlib.__all__]; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"matplotlib", "IPython", "papermill", "distributed"} & set(loaded)
