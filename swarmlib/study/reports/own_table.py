"""For a user's own table: what was read, and for the methods that must be told k, which to seek and to run."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score

from ...cluster.choose_k import separation, silhouette
from ...cluster.core.points import Points
from ...cluster.memetic import MemeticKMeans
from ...datasets import Dataset
from ...rounding import denoised
from ..text import say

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
        raise ValueError(
            f"{data.name} has one class, or one cluster was asked for. Set n_clusters to 2 or more."
        )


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
    return {"silhouette": silhouette(Points(data.X), model.predict(data.X))}


def compare_methods(report: Any, data: Dataset, clusters: np.ndarray) -> str:
    """Run every method that the table's size allows, show how they agree with `clusters`, and sum that up."""
    (methods, costly), rows, failed = contenders(len(data.X), data.X.shape[1], data.n_clusters or 2), {}, []
    for name in (name for name in methods if name not in costly):
        try:
            runs = report.run(
                name, {name: lambda _, name=name: clone(methods[name])}, [data], 1, measure=measure
            )
        except ValueError as error:  # one method's trouble must not cost the answer
            failed.append(f"{name} failed: {error}")
            continue
        best = runs.loc[runs["objective"].map(denoised).idxmin()]
        rows[name] = {"clusters": best["k"], "squared error": best["sse"], "silhouette": best["silhouette"]}
        rows[name] |= {"ARI with the answer": adjusted_rand_score(clusters, best["labels"])}
        rows[name] |= {"ARI with the classes": best["ari"]} if "ari" in best else {}
    agreeing = sum(row["ARI with the answer"] > 0.8 for row in rows.values())
    skipped = [f"Skipped as too costly for a table of this size: {', '.join(costly)}."] if costly else []
    told = [
        f"Of {len(rows)} other methods, {agreeing} find much the same clusters (ARI above 0.8).",
        *skipped,
        *failed,
    ]
    say(
        *told,
        "Each but FAAP was told their number. A lower error is tighter, and a higher silhouette more distinct.",
    )
    report.table(
        "methods", pd.DataFrame.from_dict(rows, orient="index"), 3, "The other methods beside the answer."
    )
    return " ".join(told)
