import base64
import re

import numpy as np
import pandas as pd
import pytest
from commands import refused, run
from sklearn.datasets import make_moons

import swarmlib as sl
from swarmlib.assignment import assign
from swarmlib.metrics import accuracy
from swarmlib.paths import ROOT
from swarmlib.study import answer
from swarmlib.study.reports.own_table import contenders
from swarmlib.study.reports.table_report import TableReport

pytestmark = pytest.mark.slow


def test_an_awkward_table_from_file_to_report(tmp_path):
    rng, kinds = np.random.default_rng(0), np.tile([0, 0, 0, 1, 1, 2], 15)
    X = np.array([[0, 0], [9, 0], [0, 9]])[kinds] + 0.5 * rng.normal(size=(90, 2))
    table = pd.DataFrame({"id": [f"{i:03}" for i in range(90)], "<b>$\\x$": X[:, 0], "=长度": X[:, 1] * 1000})
    table = table.assign(cluster="=SUM(A1)", Kind=kinds)
    table.iloc[4, 1] = np.nan
    (file := tmp_path / "{my} table.csv").write_text(
        "Title\n" + table.to_csv(sep=";", decimal=",", index=False), "utf-8"
    )
    before = file.read_bytes()
    assert "Row 7, column '<b>$" in refused("cluster", file, "--out", tmp_path)
    output = run("swarmlib", "cluster", file, "--label kind --missing skip --out", tmp_path)
    for fact in (
        "90 rows and 2 features",
        "id (an identifier)",
        "k = 3",
        "45, 29, 15",
        "natural groups",
        "ARI 1.00",
    ):
        assert fact in output
    written = pd.read_csv(tmp_path / "clusters.csv", dtype={"id": str})
    assert written.columns.tolist() == ["id", "<b>$\\x$", "'=长度", "cluster_input", "Kind", "cluster"]
    assert (
        written.id.equals(table.id)
        and np.allclose(written["'=长度"], table["=长度"])
        and set(written.cluster_input) == {"'=SUM(A1)"}
    )
    assert written.cluster.isna().tolist() == [i == 4 for i in range(90)]
    assert accuracy(np.delete(kinds, 4), written.cluster.dropna()) == 1
    report = (tmp_path / "report.html").read_text("utf-8")
    assert "&lt;b&gt;$" in report and "<b>$" not in report and "Warning" not in report.split("<body")[1]
    assert str(tmp_path) not in report and str(ROOT) not in report
    drawing, _ = re.findall(r'src="data:image/svg\+xml;base64,([^"]+)', report)
    assert (
        ">=长度</text>" in base64.b64decode(drawing).decode()
    )  # as text, so no font of this machine matters
    assert file.read_bytes() == before
    assert "overwrite the input" in refused("cluster", tmp_path / "clusters.csv", "--out", tmp_path)


def test_reading_options_and_an_annotated_result(tmp_path):
    (tmp_path / "t.txt").write_bytes("é:y\n0:3\n1:1\n10:4\n12:1\n".encode("mac-roman"))
    command = "cluster t.txt -k 2 --separator : --encoding mac-roman --ignore y --out out"
    assert "Used: é.\nSet aside: y (ignored)" in run("swarmlib", command, cwd=tmp_path)
    (labels := tmp_path / "out/clusters.csv").write_bytes(
        annotated := labels.read_bytes().replace(b",2\n", b",3\n")
    )
    assert "clusters.csv was changed" in run("swarmlib", command, cwd=tmp_path, ok=False)
    assert labels.read_bytes() == annotated


def test_a_paper_and_its_sweep_take_the_reading_options(tmp_path):
    (tmp_path / "t.csv").write_text(
        "a,b,c\n" + "".join(f"{i % 5}.5,{i * i % 7},?\n" for i in range(20)) + "?,1,\n"
    )
    given = "-p datasets t.csv -p n_clusters 2 -p n_runs 1 -p methods FCM -p extras false -p ignore b"
    run("swarmlib", "sweep fafcm --grid missing=skip,median --out swept", given, cwd=tmp_path)
    books = "".join(path.read_text("utf-8") for path in tmp_path.glob("swept/points/*/fafcm.ipynb"))
    assert all(fact in books for fact in ("Left 1 row(s)", "Filled 1 cell(s)", "b (ignored)"))
    assert "missing must be" in refused("reproduce rmfo_kmeans -p missing drop --out", tmp_path / "out")


def test_a_tiny_table_and_another_method(tmp_path):
    (tmp_path / "t.csv").write_text("x\n0\n1\n10\n11\n")
    assert "Cluster sizes by FAFCM: 2, 2" in run(
        "swarmlib", "cluster t.csv -k 2 --method fafcm --scale none --out out", cwd=tmp_path
    )
    assert (tmp_path / "out" / "clusters.csv").read_text("utf-8") == "x,cluster\n0,1\n1,1\n10,2\n11,2\n"


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (None, "", "no file"),
        ("", "", "is empty"),
        ("a,b\nx,y\n", "", "no column of numbers"),
        ("a\n4\n4\n9\n", "--label kind", "no single column 'kind'"),
        ("a\n4\n4\n9\n", "-k 3", "only 2 distinct rows"),
        ("a\n4\n4\n9\n", "--method best", "method must be"),
    ],
)
def test_bad_input_gets_one_line(tmp_path, content, options, cause):
    if content is not None:
        (tmp_path / "t.csv").write_text(content)
    assert cause in refused("cluster", tmp_path / "t.csv", options, "--out", tmp_path / "out")


def test_costly_methods_are_skipped_only_on_large_tables():
    assert contenders(200, 10, 3)[1] == []
    assert {"FAAP", "MMPAGMM"} <= set(contenders(100_000, 20, 5)[1]) and "KMeans" not in contenders(
        10**7, 20, 5
    )[1]


def cluster(folder, table, options=""):
    table.to_csv(folder / "t.csv", index=False)
    return run("swarmlib", "cluster t.csv --out out", options, cwd=folder)


def test_the_answer_comes_first_and_next_months_rows_get_the_same_clusters(tmp_path):
    rng, kinds = np.random.default_rng(0), np.repeat([0, 1, 2], [40, 70, 55])
    table = pd.DataFrame({"depth": 15 * kinds + rng.normal(size=165), "noise": rng.normal(size=165)})
    table = table.assign(site=np.array(["north", "east", "west"])[kinds])
    table.loc[0, "noise"] = 900
    output = cluster(tmp_path, table, "--jobs 1")
    for fact in (
        "fall into 3 clusters",
        "depth alone",
        "go with site",
        "1 row(s) lie far",
        "Every cluster comes back",
    ):
        assert fact in output.partition("\n\n")[0]
    page, written = (
        (tmp_path / "out/report.html").read_text("utf-8"),
        pd.read_csv(tmp_path / "out/clusters.csv"),
    )
    assert 'href="clusters.csv"' in page and "east (100%)" in page and "<code" not in page.split("<body")[1]
    assert written.cluster.tolist() == np.array([3, 1, 2])[kinds].tolist() and written.outlier.sum() == 1

    (tmp_path / "new.csv").write_text("Noise;id;DEPTH\n0,3;a;29,5\n-1;b;0,2\n0;c;80\n")
    assert "3 row(s), 1 of them" in run("swarmlib", "assign out new.csv --out labelled.csv", cwd=tmp_path)
    lines = ["Noise,id,DEPTH,cluster,outlier", "0.3,a,29.5,2,FALSE", "-1,b,0.2,3,FALSE", "0,c,80,2,TRUE"]
    assert (tmp_path / "labelled.csv").read_text().splitlines() == lines
    (tmp_path / "one.csv").write_text("depth\n14\n")
    command = ("assign", tmp_path / "out")
    assert "'noise'" in refused(*command, tmp_path / "one.csv", "--out", tmp_path / "other.csv")
    assert "exists" in refused(*command, tmp_path / "new.csv", "--out", tmp_path / "new.csv")
    assert "no model.json" in refused(
        "assign", tmp_path, tmp_path / "new.csv", "--out", tmp_path / "other.csv"
    )


def test_one_cloud_is_one_cluster_and_its_divisions_are_not_natural(tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)), columns=["a", "b"])
    assert "form one cluster" in cluster(tmp_path, table)
    output = cluster(tmp_path, table, "-k 5 --compare")
    assert all(
        fact in output for fact in ("not natural", "finds no groups", "often change", "Of 8 other methods")
    )
    assert pd.read_csv(tmp_path / "out/clusters.csv").cluster.nunique() == 5


@pytest.mark.parametrize("method", ["AutoClustering", "MemeticKMeans", "MMPAGMM", "GaussianMixture"])
def test_assign_gives_the_table_its_own_clusters(method, tmp_path):
    data = sl.load(pd.DataFrame(make_moons(200, noise=0.05, random_state=0)[0]).add_prefix("x"))
    result = TableReport(data, method, 2, "auto", 0, 1)
    for name, content in result.files().items():
        (tmp_path / name).write_bytes(content)
    assign(tmp_path, tmp_path / "clusters.csv", tmp_path / "again.csv")
    again = pd.read_csv(tmp_path / "again.csv")
    assert again.cluster.equals(again.cluster_input) and (result.kind == "shaped") == (
        method == "AutoClustering"
    )
    if method != "AutoClustering":
        Z = result.groups.scaled(data.X)
        own = contenders(200, 2, 2)[0][method].set_params(random_state=0).fit_predict(Z)
        assert accuracy(own, again.cluster) == 1


def test_a_code_for_no_value_is_pointed_out():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)), columns=["a", "b"])
    table.loc[::10, "b"] = -999
    assert "In cluster 2, b is always -999" in str(
        answer(TableReport(sl.load(table), "AutoClustering", None, "auto", 0, 1))
    )
