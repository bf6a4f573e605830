"""The partitions that the rows bear out, and the choice among them."""

from collections.abc import Iterator
from typing import Literal, NamedTuple, get_args

import numpy as np
from sklearn.metrics.cluster import contingency_matrix

from ..choose_k import is_plain
from ..core.points import Points
from . import views
from .rounds import partitions, silhouette, valleys
from .shapes import dense_groups, is_line

Kind = Literal["one", "imposed", "overlapping", "shaped", "round"]  # of equally fine ones, the later wins
FEW_COLUMNS = 3  # in more, real gaps are hard to see
FEW_GROUPS = 10


class Candidate(NamedTuple):
    kind: Kind
    scaling: str
    labels: np.ndarray  # -1 for the rows of a cluster that is too small to be a group
    score: float = 0.0  # the silhouette
    firm: bool = True

    @property
    def k(self) -> int:
        return int(self.labels.max()) + 1


def finest(found: list[Candidate], columns: int) -> Candidate:
    firm = [c for c in found if c.k > 1 and (c.firm or columns > FEW_COLUMNS)]
    return max(firm or found, key=lambda c: (c.k, get_args(Kind).index(c.kind), c.score))


def is_natural(Z: np.ndarray, labels: np.ndarray, kind: str, found: np.ndarray) -> bool:
    """Of a given partition: it joins, but does not cut, groups that were `found`; or its own clusters lie apart."""
    if not labels.any() or np.bincount(labels).min() < views.smallest_group(len(Z)):
        return False
    whole = contingency_matrix(found, labels)[int(found.min() < 0) :]
    uncut = kind in ("round", "shaped") and (whole.max(axis=1) >= 0.9 * whole.sum(axis=1)).all()
    return uncut or valleys(Z, labels).are_deep(one_of_many=True)


def candidates(
    X: np.ndarray, scales: dict[str, np.ndarray], one_cloud: bool, most: int, rng: np.random.Generator
) -> Iterator[Candidate]:
    usual = next(iter(scales))
    yield Candidate("one", usual, np.zeros(len(X), int))
    for scaling, scale in scales.items() if len(X) > 3 and np.ptp(X, axis=0).any() else ():
        distances = views.distances(Z := (X - X[0]) / scale)
        path = list(_round(Z, distances.astype(np.float32), scaling, most, rng))
        yield from _borne_out(Z, path)
        # Scaling would bend the shapes in a map, so columns that may share a unit are left as they are.
        for_shapes = "none" if "none" in scales and views.share_a_unit(X) else usual
        if scaling == for_shapes and not is_line(Z) and (labels := dense_groups(distances)).any():
            yield Candidate("shaped", scaling, labels)
        sizeable = [c for c in path[: FEW_GROUPS - 1] if np.bincount(c.labels).min() >= max(5, len(X) / 50)]
        if scaling == usual and not one_cloud and sizeable:
            yield max(sizeable, key=lambda c: c.score)._replace(kind="overlapping", firm=False)


def _round(
    Z: np.ndarray, distances: np.ndarray, scaling: str, most: int, rng: np.random.Generator
) -> Iterator[Candidate]:
    scores: dict[int, float] = {}
    for k, labels in enumerate(partitions(Points(Z), min(most, max(2, len(Z) // 3)), rng), 2):
        scores[k] = silhouette(distances, labels)
        yield Candidate("round", scaling, labels, scores[k])
        # In many columns each further group raises the score. On a map, it can lie flat for long.
        stalled = k >= 30 and max(list(scores.values())[k // 2 :]) < scores[k // 2] + 0.01
        if stalled and Z.shape[1] > 2 * FEW_COLUMNS:
            return


def _borne_out(Z: np.ndarray, path: list[Candidate]) -> Iterator[Candidate]:
    """The plainly separated ones; that with the best silhouette, and small ones, if the rows thin out between."""
    best, points, smallest = max(path, key=lambda c: c.score), Points(Z), views.smallest_group(len(Z))
    for c in path:
        large = np.bincount(c.labels) >= smallest
        if large.all() and is_plain(points, c.labels):
            yield c
        elif c is best and (between := valleys(Z, c.labels)).are_shallow():
            labels = np.where(large, np.cumsum(large) - 1, -1)[c.labels]
            yield c._replace(labels=labels, firm=between.are_deep())
        elif (
            c.k <= FEW_GROUPS and large.all() and (between := valleys(Z, c.labels)).are_deep(one_of_many=True)
        ):
            yield c._replace(firm=between.ratio < 0.2)
