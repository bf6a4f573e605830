"""What a `TableReport` found, in plain words."""

import numpy as np
from sklearn.metrics import adjusted_mutual_info_score

from ..text import listed
from .table_report import TableReport

STABLE = 0.75  # Hennig's (2007) bar for a cluster's overlap with its resampled self
KINDS = {
    "round": "They are natural groups: the rows thin out between them.",
    "shaped": "They are natural groups, found by density, so they may have any shape: the rows thin out between them.",
    "overlapping": "No gap parts them, so they may not be separate kinds. The rows are lopsided in a way that "
    "overlapping groups would explain, but so would one bent cloud.",
    "imposed": "These divisions are not natural: they cut where the rows do not thin out, or part only a few rows.",
}
SCALES = {
    "standard": "Each column was scaled to the same standard deviation.",
    "minmax": "Each column was scaled to the same range.",
    "none": "The columns were used in their own units.",
    "within": "Each column was scaled to the same standard deviation, not counting its wide gaps.",
}


def answer(report: TableReport) -> list[str]:
    """Paragraphs: how many groups, how sure, which columns make them, and what to do next."""
    parts = _how_many(report), _how_sure(report), _which_columns(report), _what_next(report)
    return [" ".join(sentences) for sentences in parts if sentences]


def _how_many(report: TableReport) -> list[str]:
    k, found, name = report.k, report.auto.n_found_, report.data.name
    if k == 1:
        told = [
            f"The rows of {name} form one cluster (k = 1). They have no gap that chance or rounding would not explain."
        ]
    else:
        why = ", as you asked" * (k == report.asked)
        sizes = ", ".join(map(str, report.sizes[:30])) + ", ..." * int(k > 30)
        told = [f"The rows of {name} fall into {k} clusters (k = {k}){why}.", KINDS.get(report.kind, "")]
        told += [f"Cluster sizes by {report.method}: {sizes}."]
    if found != k:
        told += [f"Left to itself, the automatic choice finds {found if found > 1 else 'no'} groups."]
    if report.at_ceiling and not report.asked:
        told += ["That is at or near the most that were tried, so there may be more; -k sets the number."]
    if count := report.outliers.sum():
        told += [
            f"{count} row(s) lie far from every cluster. They are marked as outliers, and given the nearest."
        ]
    return told


def _how_sure(report: TableReport) -> list[str]:
    if report.k == 1:
        return ["Groups that overlap heavily, or hold only a handful of rows, cannot be ruled out."]
    if np.isnan(stability := report.stability).all():
        return ["There are too few rows to test how stable the clusters are."]
    weak = [str(j) for j in 1 + np.flatnonzero(~(stability >= STABLE))]
    span = listed(
        dict.fromkeys(f"{value:.2f}" for value in (np.nanmin(stability), np.nanmax(stability))), "to"
    )
    if len(weak) == report.k:
        return [
            f"Do not rely on them: all often change when the rows are resampled (stability {span}, of at most 1)."
        ]
    if not weak:
        return [f"Every cluster comes back when the rows are resampled (stability {span}, of at most 1)."]
    which = f"{len(weak)} clusters" if len(weak) > 8 else f"Cluster{'s' * (len(weak) > 1)} {listed(weak)}"
    return [
        f"{which} often change{'s' * (len(weak) == 1)} when the rows are resampled (stability {span}, of at most 1)."
    ]


def _which_columns(report: TableReport) -> list[str]:
    if report.k == 1:
        return []
    explained, told = report.explained, []
    alone = max(explained.index[:5], key=report.reproduced_by)
    enough = report.reproduced_by(alone) >= 0.9
    if len(explained) > 1 and enough and explained.drop(alone).max() < 0.2:
        told += [f"The column {alone} alone makes this result; the clusters hardly differ in the others."]
    elif len(explained) > 1:
        told += [
            f"They differ most in {listed(explained.index[:3][explained[:3] >= explained.iloc[0] / 2])}."
        ]
        told += [f"The column {alone} alone is enough to tell them apart."] if enough else []
    told += [
        f"In cluster {j}, {name} is always {value:g}. Is that a code?"
        for j, name, value in report.codes()[:3]
    ]
    links = {
        n: adjusted_mutual_info_score(c[report.sample], report.clusters[report.sample])
        for n, c in report.texts.items()
    }
    if linked := [name for name, link in links.items() if link > 0.2]:
        told += [f"They go with {listed(linked)}, which played no part in finding them."]
    return told


def _what_next(report: TableReport) -> list[str]:
    check = ["Check the outliers for mistakes."] * bool(report.outliers.any())
    if report.k == 1:
        return [
            "Next: treat the rows as one population. If you need segments anyway, ask for some with -k.",
            *check,
        ]
    if report.kind in ("round", "shaped") and not (report.stability < STABLE).all():
        which = "stable ones" if (report.stability < STABLE).any() else "clusters"
        return [
            f"Next: name the {which} by what marks them, and label new rows with swarmlib assign.",
            *check,
        ]
    return ["Next: use them as convenient segments, not as distinct kinds, unless you know more.", *check]
