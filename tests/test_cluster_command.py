import base64
import re

import numpy as np
import pandas as pd
import pytest
from commands import refused, run

from swarmlib.metrics import accuracy
from swarmlib.paths import ROOT
from swarmlib.study.reports.own_table import contenders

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
    for fact in ("90 rows and 2 features", "id (an identifier)", "k = 3", "45, 29, 15", "ARI 1.00"):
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
    (drawing,) = re.findall(r'src="data:image/svg\+xml;base64,([^"]+)', report)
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
