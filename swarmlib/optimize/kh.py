"""The krill herd.

Gandomi and Alavi (2012), doi:10.1016/j.cnsns.2012.05.010, with the details of Gandomi's code. K is a cost,
* marks the best so far, P a krill's own best, and u(Y) the unit vector towards Y. With S = max K - K*,
h(q) = max(K_i - q, 0) / S, w = 0.1 + 0.8 (1 - τ) and r ~ U(0, 1):

    induced    N ← w N + N_max [ Σ_j (K_i - K_j) / S u(X_j) + 2 (1 + r τ) h(K*) u(X*) ]
    foraging   F ← w F + V_f [ 2 (1 - τ) h(K_food) u(X_food) + h(K_P) u(P) ]
    diffusion  D = D_max (1 - τ) δ,   δ ~ U(-1, 1)
    move       X ← crossover(X) + Δt (N + F + D)

The sum covers the first four krill within a fifth of krill i's mean distance to the herd. Gandomi's code
never adds D and never finds a neighbour; we do both, and we move the whole herd at once. Its rule for the
walls is part of the move, so the driver finds nothing outside them.
"""

from dataclasses import dataclass

import numpy as np

from ..compiler import compiled
from ..settings import NonNegative
from .swarm import Optimizer, Swarm

MAX_HERD = 10_000  # every pair of krill is measured in each iteration


@dataclass(repr=False, eq=False)
class KH(Optimizer):
    """The speeds N_max, V_f and D_max, and whether krill copy coordinates from one another."""

    induced_speed: NonNegative = 0.01
    foraging_speed: NonNegative = 0.02
    diffusion_speed: NonNegative = 0.005
    crossover: bool = True

    def start(self, swarm: Swarm) -> None:
        if swarm.size > MAX_HERD:
            raise ValueError(f"pop_size must be at most {MAX_HERD:,} for a krill herd.")
        swarm.drift = np.zeros((swarm.size, swarm.dim))  # N + F: both decay by w, so one array holds them
        swarm.food, swarm.food_cost = swarm.best_x, np.inf
        swarm.time_step = swarm.width.mean() / 2
        self.place(swarm)

    def place(self, swarm: Swarm) -> None:
        swarm.move_to(swarm.uniform())

    def step(self, swarm: Swarm) -> None:
        swarm.remember_own_best()
        swarm.move_to(self.swim(swarm))

    def swim(self, swarm: Swarm) -> np.ndarray:
        """Return the herd's next positions."""
        x, rng, tau = swarm.x, swarm.rng, swarm.progress
        food = _centre_of_food(x, swarm.cost)
        if (food_cost := swarm.evaluate(food)[0]) <= swarm.food_cost:
            swarm.food, swarm.food_cost = food[0], food_cost
        best, best_cost = self.guide(swarm)
        # Each cost on a scale from 0, the best so far, to 1, the worst krill: h(q) is then a difference.
        level, own_level, food_level = _levels(swarm.cost, swarm.memory_cost, swarm.food_cost, best_cost)

        swarm.drift *= 0.1 + 0.8 * (1 - tau)  # w N + w F
        # N: towards better neighbours, and towards the best
        _follow_neighbours(swarm.drift, x, level, float(self.induced_speed))
        _pull(swarm.drift, x, best[None], 2 * self.induced_speed * (1 + tau * rng.random(len(x))) * level)
        # F: towards the food, and towards the krill's own best
        _pull(swarm.drift, x, swarm.food[None], 2 * self.foraging_speed * (1 - tau) * (level - food_level))
        _pull(swarm.drift, x, swarm.memory, self.foraging_speed * (level - own_level))
        # X ← crossover(X) + Δt (N + F + D)
        diffusion = self.diffusion_speed * (1 - tau) * self.restlessness(level, swarm.cost)
        copy_chance = (0.2 if self.crossover else 0.0) * (1 - level)
        partners, r = (rng.random(len(x)) * len(x)).astype(np.intp), rng.random((2, *x.shape))
        moved = _move(x, swarm.drift, diffusion, copy_chance, partners, swarm.time_step, r)
        strays = _count_outside(moved, swarm.low, swarm.high)
        _return_inside(moved, swarm.low, swarm.high, best, rng.random(strays))
        return moved

    def guide(self, swarm: Swarm) -> tuple[np.ndarray, float]:
        """X* and K*."""
        return swarm.best_x, swarm.best_cost

    def restlessness(self, level: np.ndarray, cost: np.ndarray) -> np.ndarray:
        """Each krill's share of the full diffusion."""
        return np.ones(len(level))


@compiled
def _centre_of_food(x: np.ndarray, cost: np.ndarray) -> np.ndarray:
    """Σ (X / K) / Σ (1 / K). That needs positive costs, so others are first raised to 1 and above."""
    lowest = cost.min()
    weights = lowest / cost if lowest > 0 else 1 / (1 + cost - lowest)
    if not np.isfinite(lowest):
        weights = (cost == lowest) * 1.0
    food = np.zeros((1, x.shape[1]))
    for i in range(len(x)):
        for q in range(x.shape[1]):
            food[0, q] += weights[i] * x[i, q]
    return food / weights.sum()


@compiled
def _levels(
    cost: np.ndarray, own: np.ndarray, food: float, best: float
) -> tuple[np.ndarray, np.ndarray, float]:
    worst = best
    for value in cost:
        worst = value if worst < value < np.inf else worst
    level = np.concatenate((cost, own, np.array([food])))
    for i, value in enumerate(level):
        between = -np.inf < best < value < worst
        level[i] = (value - best) / (worst - best) if between else 0.0 if value <= best else 1.0
    return level[: len(cost)], level[len(cost) : -1], level[-1]


@compiled
def _pull(drift: np.ndarray, x: np.ndarray, targets: np.ndarray, strength: np.ndarray) -> None:
    """Add max(strength, 0) u(target), for one target or for one per krill."""
    for i in range(len(x)):
        if strength[i] > 0:
            _add_towards(drift[i], x[i], targets[i if len(targets) > 1 else 0], strength[i])


@compiled
def _add_towards(drift: np.ndarray, x: np.ndarray, target: np.ndarray, strength: float) -> None:
    squared = 0.0
    for q in range(len(x)):
        squared += (target[q] - x[q]) ** 2
    scale = strength / np.sqrt(squared) if squared > 0 else 0.0
    for q in range(len(x)):
        drift[q] += scale * (target[q] - x[q])


@compiled
def _follow_neighbours(drift: np.ndarray, x: np.ndarray, level: np.ndarray, speed: float) -> None:
    columns, distance = x.T.copy(), np.empty(len(x))
    for i in range(len(x)):
        distance[:] = 0
        for q in range(x.shape[1]):
            column, own = columns[q], x[i, q]
            for j in range(len(x)):
                distance[j] += (column[j] - own) ** 2
        for j in range(len(x)):
            distance[j] = np.sqrt(distance[j])
        reach, found = distance.mean() / 5, 0
        for j in range(len(x)):
            if distance[j] < reach and j != i and found < 4:
                _add_towards(drift[i], x[i], x[j], speed * (level[i] - level[j]))
                found += 1


@compiled
def _move(
    x: np.ndarray,
    drift: np.ndarray,
    diffusion: np.ndarray,
    copy_chance: np.ndarray,
    partners: np.ndarray,
    time_step: float,
    r: np.ndarray,
) -> np.ndarray:
    moved = np.empty_like(x)
    for i in range(len(x)):
        partner, chance, spread = x[partners[i]], copy_chance[i], diffusion[i]
        for q in range(x.shape[1]):
            own, copied = x[i, q], partner[q]
            start = copied if r[0, i, q] < chance else own
            moved[i, q] = start + time_step * (drift[i, q] + spread * (2 * r[1, i, q] - 1))
    return moved


@compiled
def _count_outside(x: np.ndarray, low: np.ndarray, high: np.ndarray) -> int:
    count = 0
    for i in range(len(x)):
        for q in range(len(low)):
            count += (x[i, q] < low[q]) | (x[i, q] > high[q])
    return count


@compiled
def _return_inside(x: np.ndarray, low: np.ndarray, high: np.ndarray, best: np.ndarray, r: np.ndarray) -> None:
    """Put each stray coordinate at a random place between its bound and the best krill."""
    used = 0
    for i in range(len(x) if len(r) else 0):
        for q in range(len(low)):
            if x[i, q] < low[q] or x[i, q] > high[q]:
                x[i, q] = r[used] * (low[q] if x[i, q] < low[q] else high[q]) + (1 - r[used]) * best[q]
                used += 1
