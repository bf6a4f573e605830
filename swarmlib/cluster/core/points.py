"""Data in the form that the kernels need, and the checked way to call them."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from . import scores, screen

LARGE = 8192  # rows; narrow data needs more to count as large
SMALLEST, BIGGEST = 2**18, 2**20  # values in one thread's task


@dataclass(frozen=True)
class Frame:
    """A shift and a common unit that bring data near the origin and near size 1.

    Squares then neither overflow nor underflow, and an offset costs no digits. The unit is a power of two,
    so dividing by it is exact.
    """

    origin: np.ndarray
    unit: float

    @classmethod
    def around(cls, X: np.ndarray) -> "Frame":
        sample = np.sort(X[:: 1 + len(X) // 64], axis=0)
        origin = sample[len(sample) // 2].astype(float)  # a rough median, which an outlier cannot drag away
        reach, rows = 0.0, 1 + 2**16 // X.shape[1]
        with np.errstate(over="ignore"):
            for start in range(0, len(X), rows):  # in slices that stay in the cache
                reach = max(reach, np.abs(X[start : start + rows] - origin).max())
        if reach > 1e300:
            raise ValueError("The data's values span more than 1e300. Rescale them.")
        return cls(origin, 2.0 ** math.frexp(reach)[1])

    def inward(self, x: ArrayLike) -> np.ndarray:
        x = np.asarray(x)
        if x.shape[-1:] != self.origin.shape:
            raise ValueError(f"Expected points with {len(self.origin)} features; got shape {x.shape}.")
        inside = np.subtract(x, self.origin, order="C", dtype=float)
        inside /= self.unit
        return inside

    def outward(self, z: np.ndarray) -> np.ndarray:
        return z * self.unit + self.origin


class Points:
    """Finite data, shape (n, d), inside a frame. Centres and distances here are in that frame's units.

    Only k-means (`kmeans_step`, `settle`, the starts) heeds the `weights`, which must be positive.
    """

    def __init__(self, X: np.ndarray, frame: Frame | None = None, weights: np.ndarray | None = None) -> None:
        self.frame = frame or Frame.around(X)
        # Sums are in double precision, which has the digits and the range to take single precision as it is.
        if X.dtype == np.float32 and frame is None and 2.0**-20 < self.frame.unit < 2.0**20:
            self.frame, self.rows = Frame(np.zeros(X.shape[1]), 1.0), np.ascontiguousarray(X)
        else:
            self.rows = self.frame.inward(X)
        self.n, self.d = self.rows.shape
        # Passes over large data are screened in single precision, and shared among threads.
        self.large = self.n > max(LARGE, 200_000 / (self.d + 4))
        self.weights = np.ones(self.n) if weights is None else weights

    @cached_property
    def columns(self) -> np.ndarray:
        """A copy, which the kernels read faster; but who brings single precision wants to save memory."""
        return self.rows.T if self.rows.dtype == np.float32 else np.ascontiguousarray(self.rows.T)

    @cached_property
    def chunks(self) -> list[slice]:
        """The tasks of a pass. They depend on the data alone, so no result depends on the number of threads."""
        fewest, most = max(LARGE // 2, SMALLEST // (self.d + 12)), max(BIGGEST // self.d, 256)
        count = math.ceil(self.n / min(max(fewest, self.n / 16), most)) if self.large else 1
        size = math.ceil(self.n / (count + count % 2 * self.large))  # an even number, for two cores
        return [slice(start, min(start + size, self.n)) for start in range(0, self.n, size)]

    @cached_property
    def box(self) -> tuple[np.ndarray, np.ndarray]:
        """Each feature's lowest value and its range."""
        low = self.columns.min(axis=1).astype(float)
        return low, self.columns.max(axis=1) - low

    @cached_property
    def deviations(self) -> np.ndarray:
        """Each feature's standard deviation. A constant one gets the largest, so that all can be divided by."""
        deviation = self.columns.std(axis=1)
        return np.where(deviation > 0, deviation, deviation.max() or 1.0)

    @cached_property
    def resolution(self) -> float:
        """The usual step between distinct rows if some are repeated, as rounded answers are; otherwise 0.

        A handful of distinct rows are taken to be groups, and not a grid.
        """
        distinct = np.unique(self.rows + 0.0, axis=0)
        if not 4 < len(distinct) < self.n:
            return 0.0
        return float(np.median(KDTree(distinct).query(distinct[:: 1 + len(distinct) // 200], [2])[0]))

    def subset(self, which: np.ndarray) -> "Points":
        return Points(self.rows[which], Frame(np.zeros(self.d), 1.0), self.weights[which])

    def distinct_rows(self, enough: int, order: Iterable[int] | None = None) -> list[int]:
        """The numbers of the first `enough` rows that differ from one another, or of as many as there are."""
        seen: dict[bytes, int] = {}
        for i in range(self.n) if order is None else order:
            seen.setdefault((self.rows[i] + 0.0).tobytes(), i)  # adding zero turns -0.0 into 0.0
            if len(seen) == enough:
                break
        return list(seen.values())

    def distinct(self, enough: int) -> int:
        return len(self.distinct_rows(enough))

    def in_squared_units(self, value: ArrayLike) -> np.ndarray:
        """A squared distance of this frame, in the data's own units."""
        with np.errstate(over="ignore"):
            return np.multiply(value, self.frame.unit) * self.frame.unit

    # A swarm searches the unit cube. One of its points stands for k centres in the data's bounding box.

    def decode(self, positions: np.ndarray) -> np.ndarray:
        low, width = self.box
        return low + width * positions.reshape(*positions.shape[:-1], -1, self.d)

    def encode(self, centres: np.ndarray) -> np.ndarray:
        low, width = self.box
        return ((centres - low) / np.where(width > 0, width, 1)).reshape(*centres.shape[:-2], -1)

    def summarise(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The means, sizes and root-mean-square radii of the occupied clusters of a partition."""
        names, labels = np.unique(labels, return_inverse=True)
        if labels.shape != (self.n,):
            raise ValueError(f"Expected {self.n} labels; got shape {labels.shape}.")
        centres, sizes, variances = scores.moments(self.rows, labels, np.zeros((len(names), self.d)))
        return centres, sizes, np.sqrt(variances.sum(axis=1))

    def partition_error(self, labels: np.ndarray) -> float:
        """The summed squared distances to the means of a partition's clusters."""
        _, sizes, radii = self.summarise(labels)
        return float(sizes @ radii**2)

    # One set of centres, shape (k, d)

    def nearest(self, centres: np.ndarray, spread: Callable = map) -> tuple[np.ndarray, np.ndarray]:
        """Each point's nearest centre, and the squared distance. `spread` is a `map` that may use threads."""
        centres = self.checked(centres, 2)
        if not self.large:
            return scores.nearest(self.columns, centres)
        parts = spread(
            lambda part: screen.nearest(self.rows, np.arange(part.start, part.stop), centres), self.chunks
        )
        labels, squared = map(np.concatenate, zip(*parts))
        return labels, squared

    def nearest_other(self, which: np.ndarray, centres: np.ndarray, labels: np.ndarray) -> tuple:
        """For some points: the squared distance to their own centre, their nearest other, and the one to that."""
        if not self.large and self.d <= scores.WIDE:
            return scores.nearest_other(scores.gathered(self.rows, which), centres, labels)
        return screen.nearest_other(self.rows, which, centres, labels)

    def moments(self, labels: np.ndarray, fallback: np.ndarray, spread: Callable = map) -> tuple:
        """The clusters' weighted means and sizes, and their error. An empty one keeps its row of `fallback`."""
        if not self.large:
            means, sizes, variances = scores.moments(self.rows, labels, fallback, self.weights)
            return means, sizes, float((sizes * variances.sum(axis=1)).sum())
        means, sizes, error = fallback.copy(), np.zeros(len(fallback)), 0.0
        for own, mass, variances in spread(
            lambda part: scores.moments(self.rows[part], labels[part], fallback, self.weights[part]),
            self.chunks,
        ):  # joined after Chan, Golub and LeVeque (1979)
            share = np.divide(mass, sizes + mass, out=np.zeros_like(mass), where=mass > 0)
            error += mass @ variances.sum(axis=1) + (sizes * share) @ np.square(own - means).sum(axis=1)
            means, sizes = np.where(sizes[:, None], means + share[:, None] * (own - means), own), sizes + mass
        return means, sizes, float(error)

    def kmeans_step(self, centres: np.ndarray) -> np.ndarray:
        """Assign, then take means. An empty cluster keeps its centre."""
        centres = self.checked(centres, 2)
        return scores.moments(self.rows, self.nearest(centres)[0], centres, self.weights)[0]

    def median_step(self, centres: np.ndarray) -> np.ndarray:
        """Assign, then move each centre towards its cluster's geometric median, by Weiszfeld's step."""
        labels, squared = self.nearest(centres := self.checked(centres, 2))
        return scores.moments(self.rows, labels, centres, 1 / np.sqrt(squared + 1e-24))[0]

    def memberships(self, centres: np.ndarray, m: float) -> np.ndarray:
        return scores.memberships(self.columns, self.checked(centres, 2), float(m))

    # A population of sets of centres, shape (members, k, d)

    def sse(self, population: np.ndarray) -> np.ndarray:
        """The sum of squared distances to the nearest centre."""
        return scores.squared_errors(self.columns, self.checked(population, 3))

    def distance_sum(self, population: np.ndarray) -> np.ndarray:
        """J: the sum of distances to the nearest centre."""
        return scores.distance_sums(self.columns, self.checked(population, 3))[0].sum(axis=1)

    def mean_distance(self, population: np.ndarray) -> np.ndarray:
        """Φ: the sum over clusters of the mean distance to the centre; inf if a cluster is empty."""
        sums, sizes = scores.distance_sums(self.columns, self.checked(population, 3))
        return np.divide(sums, sizes, out=np.full_like(sums, np.inf), where=sizes > 0).sum(axis=1)

    def fuzzy_objective(self, population: np.ndarray, m: float) -> np.ndarray:
        return scores.fuzzy(self.columns, self.checked(population, 3), float(m), False)[0]

    def fuzzy_step(self, population: np.ndarray, m: float) -> tuple[np.ndarray, np.ndarray]:
        """Each member's objective before the step, and its centres after it."""
        return scores.fuzzy(self.columns, self.checked(population, 3), float(m), True)

    def davies_bouldin(self, population: np.ndarray) -> np.ndarray:
        return scores.davies_bouldin(self.rows, self.columns, self.checked(population, 3))

    def s_dbw(
        self, population: np.ndarray, smallest: int = 1, form: str = "halkidi", variances: Any = None
    ) -> np.ndarray:
        """With `variances`, shaped as the population, each point joins its most probable centre."""
        population, tong = self.checked(population, 3), {"halkidi": None, "kim": False, "tong": True}[form]
        variances = None if variances is None else self.checked(variances.reshape(population.shape), 3)
        whole, floor = self.spread if tong is None else self.radius, max(1, int(smallest))
        return scores.s_dbw_scores(self.rows, self.columns, population, variances, whole, floor, tong)

    @cached_property
    def radius(self) -> float:
        """The length of the vector of the features' standard deviations."""
        return math.sqrt(self.columns.var(axis=1).sum())

    @cached_property
    def spread(self) -> float:
        """The length of the vector of the features' variances."""
        return math.hypot(*self.columns.var(axis=1))

    def checked(self, centres: np.ndarray, ndim: int) -> np.ndarray:
        centres = np.ascontiguousarray(centres, dtype=float)
        if centres.ndim != ndim or centres.shape[-1] != self.d or not centres.shape[-2]:
            raise ValueError(f"Expected centres with {self.d} features; got shape {centres.shape}.")
        return centres
