"""The clusters of a user's table: found, put to the test, and shown in the user's own terms."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.cluster import contingency_matrix
from sklearn.tree import DecisionTreeClassifier

from ...assignment import MODEL, saved
from ...cluster.auto import AutoClustering, Groups, is_natural, scalings
from ...cluster.auto.estimator import SAMPLE
from ...datasets import Dataset, labelled_csv
from ...rounding import denoised
from .. import plots
from ..workers import run_all
from . import own_table

RESAMPLES, RESAMPLED = 10, 0.7  # how often, and what share of the rows
MOST_SHOWN = 40  # clusters, in a table or a picture


class TableReport:
    """`clusters` numbers every row from 1, the largest first. `kind` is as for `AutoClustering`."""

    def __init__(self, data: Dataset, method: str, k: int | None, scale: str, seed: int, n_jobs: int) -> None:
        self.data, self.method, self.asked, self.seed, self.n_jobs = data, method, k, seed, n_jobs
        self.sample = np.sort(np.random.default_rng(seed).permutation(len(data.X))[:SAMPLE])
        if k:
            own_table.check_cluster_count(data, k)
        self.auto = auto = AutoClustering(k, scale, random_state=seed).fit(data.X)  # type: ignore[arg-type]
        self.groups, self.kind, self.scale, self.at_ceiling = (
            auto.groups_,
            auto.kind_,
            auto.scale_,
            auto.at_ceiling_,
        )
        self.regroup: Callable = auto.regroup
        if method != "AutoClustering":
            self._use(method, "standard" if scale == "auto" else scale)
        labels, self.outliers = self.groups.assign(data.X)
        self.clusters, self.sizes, self.k = labels + 1, np.bincount(labels), int(labels.max()) + 1
        self.ordinary = self.sample[~self.outliers[self.sample]]

    def _use(self, method: str, scale: str) -> None:
        """Let another method make the clusters. They are natural if they are the automatic ones, or lie apart."""
        X, self.scale = self.data.X, scale
        origin, weights = np.median(X, axis=0), 1 / scalings(X, scale)[scale]
        Z = (X - origin) * weights
        k = self.asked or int(own_table.scores_by_k(Z, self.seed)["score"].idxmax())
        model = (
            own_table.contenders(len(Z), Z.shape[1], k)[0][method].set_params(random_state=self.seed).fit(Z)
        )
        centres = model.means_ if hasattr(model, "means_") else model.cluster_centers_
        mixture = (model.covariances_, model.weights_) if hasattr(model, "covariances_") else ()
        self.groups = Groups(origin, weights, centres, np.arange(len(centres)), *mixture).completed(X, X)
        labels = np.unique(self.groups.nearest(X[self.sample])[0], return_inverse=True)[1]
        found = self.auto.labels_[self.sample]
        if adjusted_rand_score(labels, found) < 0.85:
            self.kind = "round" if is_natural(Z[self.sample], labels, self.kind, found) else "imposed"
        self.at_ceiling = k == own_table.MOST_CLUSTERS and method != "FAAP"
        self.regroup = partial(_refitted, model, self.groups)

    @property
    def scaled(self) -> Dataset:
        return replace(self.data, X=self.groups.scaled(self.data.X), n_clusters=max(2, self.k))

    @cached_property
    def stability(self) -> np.ndarray:
        """For each cluster, its mean overlap (Jaccard) with the closest one found in a part of the rows."""
        rng, rows = np.random.default_rng(self.seed), self.ordinary
        size = min(
            int(np.ceil(RESAMPLED * len(rows))), 400 if self.method == "FAAP" else SAMPLE
        )  # it is quadratic
        if not 1 < self.k <= size / 2:
            return np.full(self.k, np.nan)
        parts = [np.sort(rng.choice(rows, size, replace=False)) for _ in range(RESAMPLES)]
        found = run_all(
            self.regroup, [(self.data.X[part], seed) for seed, part in enumerate(parts)], self.n_jobs
        )
        overlaps = []
        for part, again in zip(parts, found):
            both = contingency_matrix(self.clusters[part], again)
            jaccard = both / (both.sum(axis=1)[:, None] + both.sum(axis=0) - both)
            overlaps.append(pd.Series(jaccard.max(axis=1), np.unique(self.clusters[part])))
        return pd.concat(overlaps, axis=1).mean(axis=1).reindex(range(1, self.k + 1)).to_numpy()

    @cached_property
    def deviations(self) -> pd.DataFrame:
        """Each cluster's means (rows) as standard deviations from the overall ones, without the outliers."""
        inside = Dataset("", self.data.X[~self.outliers]).scaled("standard").X
        return (
            pd.DataFrame(inside, columns=self.data.feature_names)
            .groupby(self.clusters[~self.outliers])
            .mean()
        )

    @cached_property
    def explained(self) -> pd.Series:
        """The share of each column's variance that lies between the clusters, the largest first."""
        sizes = pd.Series(self.clusters[~self.outliers]).value_counts(normalize=True).sort_index()
        return (sizes @ self.deviations**2).map(denoised).sort_values(ascending=False, kind="stable")

    def reproduced_by(self, *columns: str) -> float:
        """How well a few cuts in these columns give the clusters back, as an adjusted Rand index."""
        X = self.data.X[np.ix_(self.ordinary, list(map(self.data.feature_names.index, columns)))]
        X, labels = pd.DataFrame(X).rank(), self.clusters[self.ordinary]
        tree = DecisionTreeClassifier(max_leaf_nodes=max(2, self.k) * len(columns), random_state=0).fit(
            X, labels
        )
        return adjusted_rand_score(labels, tree.predict(X))

    @cached_property
    def texts(self) -> pd.DataFrame:
        """The columns that were not clustered and have few different values."""
        assert (table := self.data.table)
        few = max(2, min(30, len(table.head[0]) // 3))
        aside = [j for j, name in enumerate(table.names) if name in self.data.set_aside]
        wanted = [j for j in aside if 1 < len(set(table.head[j])) <= few][:12]
        rows = [[row[j].strip() or "(empty)" for j in wanted] for row in table.rows()] if wanted else []
        frame = pd.DataFrame(rows, columns=[table.names[j] for j in wanted])
        return frame[self.data.kept].reset_index(drop=True) if wanted else frame

    def codes(self) -> list[tuple[int, str, float]]:
        """Each cluster that is one extreme value, such as -999, of a column that otherwise varies."""
        rows = pd.DataFrame(self.data.X[self.ordinary], columns=self.data.feature_names)[
            self.explained.index[:5]
        ]
        low, high = (rows.groupby(self.clusters[self.ordinary]).agg(end) for end in ("min", "max"))
        single = (low == high) & ((low == rows.min()) | (low == rows.max())) & (rows.nunique() > 20)
        return [(j, name, low.at[j, name]) for j, name in single.stack().loc[lambda cells: cells].index]

    def overview(self) -> pd.DataFrame:
        """A row for each cluster: its size, its stability, and what marks it."""
        table = pd.DataFrame({"rows": self.sizes, "stability": self.stability.round(2)}, range(1, self.k + 1))
        table["outliers"] = np.bincount(self.clusters[self.outliers], minlength=self.k + 1)[1:]
        table["stands out by"] = self.deviations.apply(_standing_out, axis=1)
        for name, column in self.texts.items():
            shares = pd.crosstab(self.clusters, column, normalize="index")
            table[f"commonest {name}"] = shares.idxmax(axis=1).str[:40] + shares.max(axis=1).map(
                " ({:.0%})".format
            )
        return table.dropna(axis=1, how="all").rename(index="cluster {}".format).head(200)

    def profiles(self) -> pd.DataFrame:
        inside = pd.DataFrame(self.data.X[~self.outliers], columns=self.data.feature_names)
        means = inside.groupby(self.clusters[~self.outliers]).mean().head(MOST_SHOWN).T.add_prefix("cluster ")
        return means.loc[self.explained.index[:100]]

    def scatter(self) -> Figure:
        """The rows in the two columns that best show the clusters; or a histogram of the only one."""
        names, X = list(self.explained.index[:5]), pd.DataFrame(self.data.X, columns=self.data.feature_names)
        likeness = X[names].corr().abs()  # two columns that lie on one line show no more than one
        pairs = [two for two in combinations(names, 2) if likeness.loc[two] < 0.95] or combinations(names, 2)
        pair = max(pairs, key=lambda two: round(self.reproduced_by(*two), 2), default=names)
        pair = sorted(pair, key=self.data.feature_names.index)
        figure, (ax,) = plots.panels([self.data.name], size=(6.5, 4.4))
        # A few far rows would squeeze the rest into a corner.
        low, high = X.loc[~self.outliers, pair].min(), X.loc[~self.outliers, pair].max()
        shown = ((X[pair] - (low + high) / 2).abs() <= high - low).all(axis=1).to_numpy()
        if len(pair) == 1:
            parts = [X.loc[shown & (self.clusters == j), pair[0]] for j in range(1, self.k + 1)]
            ax.hist(
                parts,
                40,
                stacked=True,
                color=np.resize(plots.PALETTE, self.k).tolist(),
                label=[*map(str, range(1, self.k + 1))],
            )
        else:
            inside = shown & ~self.outliers
            plots.clusters(ax, X.loc[inside, pair].to_numpy(), self.clusters[inside], numbered=self.k > 1)
            if (far := shown & self.outliers).any():
                ax.plot(*X.loc[far, pair].to_numpy().T, "kx", markersize=5, label="outlier")
        beyond = f"\n{np.sum(~shown)} outlier(s) lie beyond these axes" * (not shown.all())
        ax.set(xlabel=plots.plain(pair[0][:60]) + beyond, ylabel=plots.plain([*pair, "rows"][1][:60]))
        return plots.legend(figure) if self.k > 1 or len(pair) > 1 else figure

    def heat_map(self) -> Figure:
        telling = (
            self.deviations.head(MOST_SHOWN).T.loc[self.explained.index[:14]].rename(index=lambda n: n[:40])
        )
        figure, (ax,) = plots.panels(["What sets each cluster apart"], size=(6.5, 1.2 + 0.3 * len(telling)))
        reach = telling.abs().max(axis=None)
        plots.heat_map(ax, telling, "standard deviations", fmt="z.1f", cmap="RdBu_r", vmin=-reach, vmax=reach)
        ax.set(xlabel="cluster")
        return figure

    def files(self) -> dict[str, bytes]:
        outliers = self.outliers if self.outliers.any() else None
        return {
            "clusters.csv": labelled_csv(self.data, self.clusters, outliers),
            MODEL: saved(self.data, self.groups),
        }


def _refitted(model: Any, groups: Groups, X: np.ndarray, seed: int) -> np.ndarray:
    return clone(model).set_params(random_state=seed).fit_predict(groups.scaled(X))


def _standing_out(deviations: pd.Series) -> str:
    marked = deviations[deviations.abs().map(denoised).nlargest(3).index]
    return ", ".join(
        f"{'high' if z > 0 else 'low'} {name[:40]}" for name, z in marked[marked.abs() > 0.5].items()
    )
