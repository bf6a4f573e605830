"""For a user's own table: choosing k, choosing what to run, and describing the result."""

import csv
import io
from dataclasses import replace
from itertools import chain, combinations
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from ...cluster.choose_k import separation, silhouette
from ...cluster.core.points import Points
from ...cluster.memetic import MemeticKMeans
from ...datasets import Dataset
from ...metrics import squared_error
from ...protocol.results import guarded
from ...rounding import denoised

MOST_CLUSTERS = 10
MOST_NAMED = 200  # columns, in a summary
SAMPLE_ROWS = 10_000  # enough to choose k
AFFORDABLE = 1e11  # steps for one fit, of which a core does some ten thousand million a second


def what_was_read(data: Dataset) -> list[str]:
    lines = [f"{data.name}: {len(data.kept)} rows and {data.X.shape[1]} features read.", *data.notes]
    more = f" and {len(data.feature_names) - MOST_NAMED} more" * (len(data.feature_names) > MOST_NAMED)
    lines.append(f"Used: {', '.join(data.feature_names[:MOST_NAMED])}{more}.")
    aside = ", ".join(f"{name} ({reason})" for name, reason in data.set_aside.items())
    return [*lines, f"Set aside: {aside}."] if aside else lines


def check_cluster_count(data: Dataset, k: int) -> None:
    if (distinct := Points(data.X).distinct(k)) < k:
        raise ValueError(f"{k} clusters were asked for, but {data.name} has only {distinct} distinct rows.")
    if k < 2:
        raise ValueError(f"The class column of {data.name} has only one value. Set n_clusters.")


def prepared(data: Dataset, scale: Any, n_clusters: int | None, seed: int, before: list[Dataset]) -> Dataset:
    """Scaled, and with the number of clusters to seek: that given, or of its classes, or that scores best."""
    if any(data.name == other.name for other in before):
        raise ValueError(f"Two data sets are named {data.name}. Rename one of the files.")
    data = data.scaled(scale)
    k = n_clusters or data.n_clusters or data.n_classes or int(scores_by_k(data.X, seed)["score"].idxmax())
    check_cluster_count(data, k)
    return replace(data, n_clusters=k)


def scores_by_k(X: np.ndarray, seed: int) -> pd.DataFrame:
    """For each k, the silhouette of a good k-means partition, and its score by the separation rule."""
    sample = X[np.sort(np.random.default_rng(seed).permutation(len(X))[:SAMPLE_ROWS])]
    points, rows = Points(sample), {}
    if (distinct := points.distinct(MOST_CLUSTERS)) < 2:
        raise ValueError("The rows are all alike, so there is nothing to cluster.")
    for k in range(2, distinct + 1):
        labels = MemeticKMeans(k, pop_size=3, patience=20, random_state=seed).fit(sample).labels_
        rows[k] = {"silhouette": silhouette(points, labels), "score": separation(points, labels)}
    return pd.DataFrame.from_dict(rows, orient="index")


def contenders(n: int, d: int, k: int) -> tuple[dict[str, Any], list[str]]:
    """Every method with its defaults, and the names of those too costly for a table of this size."""
    from sklearn.cluster import KMeans
    from sklearn.mixture import GaussianMixture

    from ... import FAAP, FAFCM, MMPAGMM, IKHKMeans, RMFOKMeans

    one_score = n * k * (d + 4)
    steps = {
        MemeticKMeans(k): 0,
        RMFOKMeans(k): 12_000 * n * (d + 30),
        IKHKMeans(k): 10_000 * one_score,
        FAFCM(k): 5000 * one_score,
        FAAP(): 150_000 * n * n,
        MMPAGMM(k): 600_000 * one_score + 3000 * one_score * d,
        KMeans(k, n_init=10): 0,
        GaussianMixture(k): 300 * one_score * (d + 20),
    }
    methods = {type(model).__name__: model for model in steps}
    return methods, [name for name, model in methods.items() if steps[model] > AFFORDABLE]


def measure(model: Any, data: Dataset) -> dict[str, float]:
    labels = model.predict(data.X)
    return {"error": squared_error(data.X, labels), "silhouette": silhouette(Points(data.X), labels)}


def best_runs(runs: pd.DataFrame) -> pd.DataFrame:
    """Each method's run with the lowest objective."""
    lowest = runs["objective"].map(denoised).groupby(runs["method"], sort=False).idxmin()
    return runs.loc[lowest].set_index("method")


def stability(runs: pd.DataFrame) -> pd.Series:
    """For each method, the mean adjusted Rand index between the partitions of its runs."""

    def agreement(partitions: pd.Series) -> float:
        scores = [adjusted_rand_score(a, b) for a, b in combinations(partitions[:10], 2)]
        return float(np.mean(scores)) if scores else np.nan

    return runs.groupby("method", sort=False)["labels"].apply(agreement)


def numbered_by_size(labels: np.ndarray) -> np.ndarray:
    """Clusters renamed 1, 2, ... from the largest down, and by first appearance among equals."""
    codes = pd.factorize(labels)[0]
    return np.argsort(-np.bincount(codes), kind="stable").argsort()[codes] + 1


def labelled_csv(data: Dataset, clusters: np.ndarray) -> bytes:
    """Every row of the file, in order, with its cluster. A row that was left out has none."""
    column = np.array([""] * len(data.kept), dtype=object)
    column[data.kept] = clusters.astype(str)
    assert data.table, "Only a data set from `load` has its file."
    names, earlier = data.table.given if data.table.layout.given else data.table.names, "cluster"
    while earlier in names:
        earlier += "_input"
    header = [earlier if name == "cluster" else name for name in names]
    file = io.TextIOWrapper(content := io.BytesIO(), "utf-8", newline="")
    rows = chain(
        [[*header, "cluster"]], ([*row, own] for row, own in zip(data.table.rows(), column, strict=True))
    )
    csv.writer(file, lineterminator="\n").writerows(map(guarded, row) for row in rows)
    file.flush()
    text = content.getvalue()
    return text if text.isascii() else b"\xef\xbb\xbf" + text  # Excel needs the mark to read UTF-8
