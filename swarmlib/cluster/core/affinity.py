"""Affinity propagation (Frey and Dueck 2007) as a run that can be steered and restarted.

With similarities s(i, j) = -‖x_i - x_j‖² (or unsquared) and the preference p on the diagonal:

    r(i, j) = s(i, j) - max over l ≠ j of [a(i, l) + s(i, l)]
    a(i, j) = min(0, r(j, j) + Σ over l ∉ {i, j} of max(0, r(l, j))),   a(j, j) = Σ over l ≠ j of max(0, r(l, j))

Each is damped: λ old + (1 - λ) new. The exemplars are the points with a(j, j) + r(j, j) > 0.
"""

import numpy as np
from scipy.spatial.distance import cdist, pdist

from ...compiler import compiled
from .points import Points

MAX_ROWS = 10_000  # three n × n arrays of this size take 2.4 GB
EXACT_RANGE_ROWS = 500  # the exact lower limit of the preference is cubic in the rows


def check_size(points: Points) -> None:
    if points.n > MAX_ROWS:
        raise ValueError(f"Affinity propagation is limited to {MAX_ROWS:,} rows; got {points.n:,}.")


class Messages:
    """The similarities of one data set, and the messages of the current run: three n × n arrays.

    Coinciding rows make the messages oscillate between equally good exemplars, so only the first copy of a
    row may stand. Other ties are broken by a fixed trace of noise, so no result depends on a seed.
    A row of weight w stands for w rows, so its similarities count w times.
    """

    def __init__(self, points: Points, squared: bool = True) -> None:
        check_size(points)
        metric = "sqeuclidean" if squared else "euclidean"
        self.median = -float(np.median(pdist(points.rows, metric))) if points.n > 1 else 0.0
        _, first, kinds = np.unique(points.rows, axis=0, return_index=True, return_inverse=True)
        self.first_copy, self.n, self.n_distinct = first[kinds], points.n, len(first)
        self.handicap = np.where(self.first_copy == np.arange(self.n), 0.0, -1e30)
        self.s, rng = cdist(points.rows, points.rows, metric), np.random.default_rng(0)
        for row, weight in zip(self.s, points.weights):
            row *= weight * (-1 - 1e-12 * rng.random(len(row)))
        self.mass = round(points.weights.sum())
        self.r, self.a = np.empty_like(self.s), np.empty_like(self.s)
        self.restart()

    def restart(self) -> None:
        self.r[:], self.a[:], self.support = 0, 0, np.zeros(self.n)
        self.is_exemplar, self.stable_for, self.iterations = np.zeros(self.n, dtype=bool), 0, 0
        self.rivals = np.tile(np.arange(2) % self.n, (self.n, 1))

    def advance(
        self,
        preference: float | np.ndarray,
        damping: float,
        iterations: int = 1,
        until_stable: float = np.inf,
    ) -> None:
        """Pass messages, stopping early once there are exemplars that have stood for `until_stable`."""
        np.fill_diagonal(self.s, preference + self.handicap)
        while iterations > 0 and self.stable_for < until_stable:
            burst = min(iterations, 1 + 10**8 // self.n**2)  # Ctrl-C is noticed between bursts
            state = self.s, self.r, self.a, self.support, self.rivals, self.is_exemplar
            done, self.stable_for = _pass_messages(
                *state, float(damping), burst, self.stable_for, float(until_stable)
            )
            iterations, self.iterations = iterations - done, self.iterations + done

    def run(self, preference: float, damping: float, max_iter: int, convergence_iter: int) -> bool:
        """Make a whole run from zero messages, and tell whether it converged."""
        self.restart()
        self.advance(preference, damping, max_iter, convergence_iter)
        return self.stable_for >= convergence_iter

    def exemplars(self) -> np.ndarray:
        """The exemplars' row numbers, after each has given way to the most central member of its cluster."""
        np.fill_diagonal(self.s, 0)
        chosen = np.flatnonzero(self.is_exemplar) if self.is_exemplar.any() else np.zeros(1, dtype=np.intp)
        return np.unique(self.first_copy[_most_central(self.s, chosen)])

    def net_similarities(self) -> tuple[float, float]:
        """The best sums of similarities to one exemplar and to two. On large data the second is a bound."""
        np.fill_diagonal(self.s, 0)
        one = float(self.s.sum(axis=0).max())
        return one, _best_pair(self.s) if 2 <= self.n <= EXACT_RANGE_ROWS else 0.0

    def greedy_gains(self, count: int) -> list[float]:
        """What the second, third, ... exemplar adds to the net similarity when each is chosen greedily."""
        np.fill_diagonal(self.s, 0)
        best, gains = self.s[:, self.s.sum(axis=0).argmax()].copy(), []
        for _ in range(count - 1):
            gain = np.maximum(np.subtract(self.s, best[:, None], out=self.r), 0, out=self.r).sum(axis=0)
            best = np.maximum(best, self.s[:, gain.argmax()])
            gains.append(float(gain.max()))
        self.restart()  # r served as scratch space
        return gains


@compiled
def _pass_messages(
    s: np.ndarray,
    r: np.ndarray,
    a: np.ndarray,
    support: np.ndarray,
    rivals: np.ndarray,
    is_exemplar: np.ndarray,
    damping: float,
    iterations: int,
    stable_for: int,
    until_stable: float,
) -> tuple[int, int]:
    """One sweep of the rows per iteration: each row's availabilities are brought up to date as it is reached.

    support[j] is r(j, j) plus the positive responsibilities of column j, all that the availabilities need.
    """
    n, rest = len(s), 1 - damping
    offers, new_support = np.empty(n), np.empty(n)
    for iteration in range(iterations):
        new_support[:] = 0
        for i in range(n):
            s_i, r_i, a_i = s[i], r[i], a[i]
            own = damping * a_i[i] + rest * (support[i] - r_i[i])
            for j in range(n):
                a_i[j] = value = damping * a_i[j] + rest * min(support[j] - max(r_i[j], 0.0), 0.0)
                offers[j] = value + s_i[j]
            a_i[i], offers[i] = own, own + s_i[i]

            best, second = _two_best(offers, rivals[i])
            at_best, top = damping * r_i[best] + rest * (s_i[best] - second), offers[best]
            for j in range(n):
                r_i[j] = damping * r_i[j] + rest * (s_i[j] - top)
            r_i[best] = at_best
            for j in range(n):
                new_support[j] += max(r_i[j], 0.0)
            new_support[i] += min(r_i[i], 0.0)

        unchanged, any_exemplar = True, False
        for j in range(n):
            support[j] = new_support[j]
            chosen = damping * a[j, j] + rest * (support[j] - r[j, j]) + r[j, j] > 0
            unchanged, any_exemplar = unchanged and chosen == is_exemplar[j], any_exemplar or chosen
            is_exemplar[j] = chosen
        stable_for = 0 if not any_exemplar else stable_for + 1 if unchanged else 1
        if stable_for >= until_stable:
            return iteration + 1, stable_for
    return iterations, stable_for


@compiled
def _two_best(offers: np.ndarray, rivals: np.ndarray) -> tuple[int, float]:
    """The place of the best offer and the value of the second. `rivals` remembers both places.

    They seldom change between iterations, and counting the offers above them is far quicker than a search.
    """
    best, second = rivals[0], rivals[1]
    if offers[second] > offers[best]:
        best, second = second, best
    bar, above = offers[second], 0
    for j in range(len(offers)):
        above += offers[j] > bar
    if above > (offers[best] > bar):
        for j in range(len(offers)):
            if offers[j] > bar and j != best:
                best, second = (j, best) if offers[j] > offers[best] else (best, j)
                bar = offers[second]
    rivals[0], rivals[1] = best, second
    return best, bar


@compiled
def _most_central(s: np.ndarray, exemplars: np.ndarray) -> np.ndarray:
    labels = np.array([s[i][exemplars].argmax() for i in range(len(s))])
    central = exemplars.copy()
    for cluster in range(len(exemplars)):
        members, highest = np.flatnonzero(labels == cluster), -np.inf
        for j in members:
            total = 0.0
            for i in members:
                total += s[i, j]
            if total > highest:
                central[cluster], highest = j, total
    return central


@compiled
def _best_pair(s: np.ndarray) -> float:
    best, totals = -np.inf, np.empty(len(s))
    for j in range(len(s)):
        totals[:] = 0
        for i in range(len(s)):
            row, own = s[i], s[i, j]
            for other in range(j):
                totals[other] += max(own, row[other])
        best = max(best, totals[:j].max()) if j else best
    return best
