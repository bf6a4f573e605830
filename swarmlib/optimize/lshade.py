"""L-SHADE: differential evolution that learns its own settings, while its population shrinks.

Tanabe and Fukunaga (2014), "Improving the search performance of SHADE using linear population size reduction".
Member x tries a point made from one of the best members p, another member a, and a member or former member b:

    v = x + F (p - x) + F (a - b)

It takes each coordinate from v with chance CR, and keeps the trial unless that is worse. F and CR are drawn
round one of `history` remembered pairs, and each generation's successes overwrite the oldest pair. The
population falls linearly from `pop_size` to 4. The paper starts it at 18 times the dimension, for budgets of
10,000 evaluations per dimension. As in the paper, a stray coordinate goes halfway from x to the wall.
"""

from dataclasses import dataclass

import numpy as np

from ..settings import Count, NonNegative, Share
from .swarm import Optimizer, Swarm


def lehmer_mean(values: np.ndarray, weights: np.ndarray) -> float:
    return (weights * values * values).sum() / (weights * values).sum()


@dataclass(repr=False, eq=False)
class LSHADE(Optimizer):
    """`best_share` of the members can be p. The archive of former members holds `archive_rate` per member."""

    history: Count = 6
    best_share: Share = 0.11
    archive_rate: NonNegative = 2.6
    min_pop_size = 4

    def start(self, swarm: Swarm) -> None:
        swarm.first_size, swarm.archive = swarm.size, np.empty((0, swarm.dim))
        swarm.mean_f, swarm.mean_cr = np.full((2, self.history), 0.5)
        swarm.oldest = 0
        super().start(swarm)

    def step(self, swarm: Swarm) -> None:
        swarm.shrink(
            round(swarm.first_size + (self.min_pop_size - swarm.first_size) * swarm.progress)
        )  # eq. 10
        parents, before = swarm.x.copy(), swarm.cost.copy()  # best first
        f, cr = self.draw_settings(swarm)
        swarm.move_if_better(self.trials(swarm, f[:, None], cr[:, None]))
        if (improved := swarm.cost < before).any():
            self.learn(swarm, f[improved], cr[improved], before[improved] / 2 - swarm.cost[improved] / 2)
            archive = np.concatenate([swarm.archive, parents[improved]])
            swarm.archive = archive[swarm.rng.permutation(len(archive))]
        swarm.archive = swarm.archive[: round(min(self.archive_rate * swarm.size, len(swarm.archive)))]

    def draw_settings(self, swarm: Swarm) -> tuple[np.ndarray, np.ndarray]:
        """Eqs. 1-2: F is Cauchy, drawn again until it is above 0, and CR is normal."""
        rng, pair = swarm.rng, swarm.rng.integers(self.history, size=swarm.size)
        f = np.zeros(swarm.size)
        while (again := f <= 0).any():
            f[again] = swarm.mean_f[pair[again]] + 0.1 * rng.standard_cauchy(again.sum())
        return np.minimum(f, 1), (swarm.mean_cr[pair] + 0.1 * rng.standard_normal(swarm.size)).clip(0, 1)

    def trials(self, swarm: Swarm, f: np.ndarray, cr: np.ndarray) -> np.ndarray:
        x, rng, n, own = swarm.x, swarm.rng, swarm.size, np.arange(swarm.size)
        pool, r = np.concatenate([x, swarm.archive]), rng.random((4, n))
        ranges = [[max(2, round(self.best_share * n))], [n - 1], [len(pool) - 2], [swarm.dim]]
        p, a, b, certain = (r * ranges).astype(np.intp)
        a += a >= own  # x, a and b all differ
        b += b >= np.minimum(own, a)
        b += b >= np.maximum(own, a)
        v = x + f * (x[p] - x + x[a] - pool[b])  # eq. 3
        wall = v.clip(swarm.low, swarm.high)
        v = np.where(v == wall, v, (wall + x) / 2)  # eq. 4
        taken = rng.random(x.shape) < cr  # eq. 5
        taken[own, certain] = True
        return np.where(taken, v, x)

    def learn(self, swarm: Swarm, f: np.ndarray, cr: np.ndarray, gain: np.ndarray) -> None:
        """Eqs. 7-9: Lehmer means of the successful settings, weighted by their gains."""
        weight = np.isinf(gain) if np.isinf(gain).any() else (gain + 1e-300) / (gain.max() + 1e-300)
        slot, swarm.oldest = swarm.oldest, (swarm.oldest + 1) % self.history
        swarm.mean_f[slot] = lehmer_mean(f, weight)
        # Once only CR = 0 has succeeded, this pair keeps it for good.
        ended = swarm.mean_cr[slot] == -np.inf or not (weight * cr).any()
        swarm.mean_cr[slot] = -np.inf if ended else lehmer_mean(cr, weight)
