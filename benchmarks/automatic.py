"""`AutoClustering`: on a labelled suite, beside mclust, and on tables that have no groups."""

import shutil
import subprocess
import time
from itertools import product

import numpy as np
import pandas as pd
from harness import report
from sklearn.metrics import adjusted_rand_score

import swarmlib as sl

MCLUST = """
suppressMessages(library(mclust))
for (file in commandArgs(TRUE)) {
    table <- read.csv(file)
    X <- table[grepl("^x", names(table))]
    X <- scale(X[sapply(X, sd) > 0])
    seconds <- system.time(fit <- Mclust(X, verbose = FALSE))[["elapsed"]]
    cat(seconds, fit$classification, "\\n")
}
"""
CLOUDS = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "correlated": lambda rng, shape: rng.normal(size=shape) @ rng.normal(size=(shape[1], shape[1])),
    "uniform": lambda rng, shape: rng.random(shape),
    "log-normal": lambda rng, shape: rng.lognormal(size=shape),
    "heavy-tailed": lambda rng, shape: rng.standard_t(3, shape),
}


def agreement(table, labels):
    """The best ARI over the set's label columns, on the rows that are not noise."""
    return max(adjusted_rand_score(y[y > 0], labels[y > 0]) for y in table.filter(like="label").to_numpy().T)


def suite(instances):
    if not instances:
        return print("It needs --instances DIR, with labelled sets in DIR/shapes/.")
    files, rows = sorted((instances / "shapes").glob("*.csv")), {}
    sl.AutoClustering().fit(sl.load("wine").X)
    for file in files:
        table, start = pd.read_csv(file), time.perf_counter()
        model = sl.AutoClustering(random_state=0).fit(table.filter(regex="^x"))
        rows[file.stem] = {
            "seconds": time.perf_counter() - start,
            "k": model.n_clusters_,
            "kind": model.kind_,
        }
        rows[file.stem] |= {"true k": table.label1.max(), "ari": agreement(table, model.labels_)}
    ours = pd.DataFrame.from_dict(rows, orient="index")
    print(ours.round(2).to_string())
    print(
        f"Mean ARI {ours.ari.mean():.3f} (target 0.72); on UCI {ours.filter(like='uci', axis=0).ari.mean():.3f} (0.42)"
    )
    if not shutil.which("Rscript"):
        return print(
            f"{ours.seconds.sum():.0f} s in all. For mclust's, put an Rscript that has it on the path."
        )
    lines = subprocess.check_output(["Rscript", "-e", MCLUST, *files], text=True).splitlines()
    theirs = [np.array(line.split(), float) for line in lines]
    ari = np.mean([agreement(pd.read_csv(file), own[1:]) for file, own in zip(files, theirs)])
    seconds = np.array([own[0] for own in theirs])
    note = f"{ours.seconds.sum():.0f} s; its mean ARI {ari:.2f}; median ratio {np.median(seconds / ours.seconds):.1f}"
    report("The whole suite, against mclust", seconds.sum() / ours.seconds.sum(), 5, note)


def no_groups(_):
    rng = np.random.default_rng(2027)
    for name, cloud in CLOUDS.items():
        shapes = list(product((100, 200, 500, 1000, 5000), (1, 2, 3, 5, 10, 20)))
        split = [s for s in shapes if sl.AutoClustering(random_state=0).fit(cloud(rng, s)).n_clusters_ > 1]
        print(
            f"{name}: one cluster in {len(shapes) - len(split)} of {len(shapes)} (target 90%); not in {split}"
        )
