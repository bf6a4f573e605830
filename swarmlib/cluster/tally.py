"""The bookkeeping of a method that has several swarms, so that no one driver sees all its work."""

from collections.abc import Callable

import numpy as np

from .core.points import Points


class Tally:
    """Scores centres by the named error of `Points`, counts the work, and keeps the best."""

    def __init__(self, points: Points, error: str, start: np.ndarray) -> None:
        self.points, self.error = points, getattr(points, error)
        self.best, self.lowest, self.evaluations, self.distances = start, np.inf, 0, 0
        self.records: list[tuple] = []
        self.score(start)
        self.record(start)

    def score(self, centres: np.ndarray) -> np.ndarray:
        """Of one set of centres, or of many. That also assigns the points, so assignments cost nothing more."""
        values = self.error(population := centres.reshape(-1, *centres.shape[-2:]))
        self.evaluations += len(values)
        self.distances += self.points.n * centres.shape[-2] * len(values)
        if values.min() < self.lowest:
            self.best, self.lowest = population[values.argmin()], values.min()
        return values

    def mean_distance_to(self, members: Points) -> Callable[[np.ndarray], np.ndarray]:
        """The objective for the centre of one cluster."""

        def objective(batch: np.ndarray) -> np.ndarray:
            self.evaluations += len(batch)
            self.distances += len(batch) * members.n
            return members.distance_sum(batch[:, None]) / members.n

        return objective

    def record(self, centres: np.ndarray) -> None:
        self.records.append((centres, self.lowest, self.evaluations, self.distances))

    def curves(self) -> tuple[np.ndarray, ...]:
        """By iteration: the centres and the lowest error in the data's units, the evaluations, the distances."""
        path, lowest, evaluations, distances = map(np.array, zip(*self.records))
        return self.points.frame.outward(path), lowest * self.points.frame.unit, evaluations, distances
