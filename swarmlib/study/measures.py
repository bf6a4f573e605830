"""Ready-made values for the `measure` of `repeat`. Each maps a fitted model and its data to columns."""

from typing import Any, get_args

import numpy as np
from sklearn.metrics import normalized_mutual_info_score, pair_confusion_matrix, rand_score

from .. import metrics
from ..cluster.problem import Error, centre_problem
from ..datasets import Dataset
from ..rounding import DIGITS
from .one_run import Measure
from .one_run import partition as partition


def agreement(model: Any, data: Dataset) -> dict[str, float]:
    """The Rand index `RI`, `purity`, `nmi` and `f_measure`, if the data has classes."""
    if data.y is None:
        return {}
    labels, indices = _labels(model, data), {"RI": rand_score, "purity": metrics.purity}
    indices |= {"nmi": normalized_mutual_info_score, "f_measure": metrics.f_measure}
    return {name: index(data.y, labels) for name, index in indices.items()}


def other_agreement(model: Any, data: Dataset) -> dict[str, float]:
    """The other forms of two of those: `nmi` by the geometric mean, and `f_measure` by pairs of points."""
    if data.y is None:
        return {}
    (_, joined), (split, kept) = pair_confusion_matrix(data.y, labels := _labels(model, data))
    nmi = normalized_mutual_info_score(data.y, labels, average_method="geometric")
    return {"nmi": nmi, "f_measure": 2 * kept / max(1, 2 * kept + joined + split)}


def _labels(model: Any, data: Dataset) -> np.ndarray:
    return model.labels_ if hasattr(model, "labels_") else model.predict(data.X)


def fuzziness(model: Any, data: Dataset) -> dict[str, float]:
    """The partition coefficient `PC` and entropy `PE`, if the model has memberships."""
    u = getattr(getattr(model, "best_", model), "membership_", None)
    return {} if u is None else {"PC": metrics.partition_coefficient(u), "PE": metrics.partition_entropy(u)}


def centre_errors(objective: str) -> Measure:
    """The three errors of `centre_problem`. The named one becomes every method's objective and curve."""

    def measure(model: Any, data: Dataset) -> dict[str, Any]:
        k, path = len(model.cluster_centers_), getattr(model, "path_", model.cluster_centers_[None])
        errors = {name: centre_problem(data.X, k, name) for name in get_args(Error)}
        row: dict[str, Any] = {name: error(model.cluster_centers_.ravel()) for name, error in errors.items()}
        history = current = errors[objective](path.reshape(len(path), -1))
        if (fitness := getattr(model, "fitness", None)) == objective:
            history = model.history_
        elif fitness:  # follow the centres that it holds to be the best
            improved = np.diff(model.history_, prepend=np.inf) < 0
            history = current[np.maximum.accumulate(np.where(improved, np.arange(len(path)), 0))]
        distances = getattr(model, "history_distances_", len(data.X) * k * np.arange(1, len(path) + 1))
        row |= curve_shape(current, history, final=row[objective])
        return row | {"objective": row[objective], "history": history, "history_distances": distances}

    return measure


def curve_shape(raw: np.ndarray, history: np.ndarray, final: float) -> dict[str, float]:
    """The iterations `needed` for `history` to stay within 0.1% of `final`, and two measures of the raw curve.

    `rise` is its total upward movement and `late_range` its range in the second half, both relative to `final`.
    """
    finite = raw[np.isfinite(raw)] / final if np.isfinite(raw).any() and final else np.zeros(1)
    unsettled = np.flatnonzero(~np.isclose(history, final, 1e-3, 0))
    return {
        "needed": min(len(history) - 1, 1 + int(unsettled.max(initial=-1))),
        "rise": round(float(np.diff(finite).clip(min=0).sum()), DIGITS),
        "late_range": round(float(np.ptp(finite[len(finite) // 2 :])), DIGITS),
    }
