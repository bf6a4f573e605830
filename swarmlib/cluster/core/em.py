"""Expectation-maximisation for a Gaussian mixture with full covariances.

    E   γ_ij ∝ w_j N(x_i | μ_j, Σ_j)
    M   w_j, μ_j and Σ_j are the share, the mean and the covariance of the points, weighted by γ_ij

It follows scikit-learn's `GaussianMixture` step for step. That spends most of its time in Python, once for each
component, which a fit with many starts cannot afford. `columns` is the data, shape (d, n).
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...compiler import compiled

BLOCK = 512  # points at a time, so that their posteriors stay in the processor's cache
NEGLIGIBLE = -40.0  # in the logarithm of a posterior, relative to the largest


class Mixture(NamedTuple):
    weights: np.ndarray
    means: np.ndarray
    covariances: np.ndarray

    @classmethod
    def of_partition(cls, columns: np.ndarray, labels: np.ndarray, ridge: float) -> "Mixture":
        """The clusters' proportions, means and covariances. `ridge` is added to each variance."""
        clusters = [columns[:, labels == j] for j in np.unique(labels)]
        means = np.array([cluster.mean(axis=1) for cluster in clusters])
        offsets = [cluster - mean[:, None] for cluster, mean in zip(clusters, means)]
        covariances = np.array([o @ o.T / o.shape[1] for o in offsets]) + ridge * np.eye(len(columns))
        return cls(np.array([o.shape[1] for o in offsets]) / len(labels), means, covariances)

    def posteriors(self, columns: np.ndarray) -> tuple[np.ndarray, float]:
        """γ, shape (k, n), and the mean log-likelihood."""
        gamma, total = _expect(np.ascontiguousarray(columns), self.means, *self._whitening())
        return gamma, total / columns.shape[1]

    def climb(self, columns: np.ndarray, ridge: float) -> Iterator[tuple["Mixture", float]]:
        """Yield this mixture and each one that EM makes of it, with its mean log-likelihood."""
        mixture = self
        while True:
            likelihood, *parts = _step(columns, mixture.means, *mixture._whitening(), ridge)
            yield mixture, likelihood
            mixture = Mixture(*parts)

    def _whitening(self) -> tuple[np.ndarray, np.ndarray]:
        """The matrices that make each component round, and the logarithm of its weighted density at its mean."""
        try:
            roots = np.linalg.cholesky(self.covariances)
        except np.linalg.LinAlgError:
            raise ValueError("A covariance is singular. Raise reg_covar, or leave it at None.") from None
        volume = np.log(np.sqrt(2 * np.pi) * roots.diagonal(axis1=1, axis2=2)).sum(axis=1)
        return np.linalg.inv(roots), np.log(self.weights) - volume


@compiled
def _offsets(block: np.ndarray, mean: np.ndarray, out: np.ndarray) -> np.ndarray:
    for q in range(len(block)):
        for i in range(block.shape[1]):
            out[q, i] = block[q, i] - mean[q]
    return out


@compiled
def _exp(x: float) -> float:
    """e^x for x from NEGLIGIBLE to 0, as (e^(x/64))^64. Unlike the system's, it can take several values at once."""
    value = 1.0
    for term in range(14, 0, -1):
        value = 1 + value * x * (1 / (64 * term))
    for _ in range(6):
        value *= value
    return value


@compiled
def _expect(
    block: np.ndarray, means: np.ndarray, whiten: np.ndarray, peak: np.ndarray
) -> tuple[np.ndarray, float]:
    k, count = len(means), block.shape[1]
    gamma, top, total = np.empty((k, count)), np.full(count, -np.inf), np.zeros(count)
    offsets, z = np.empty_like(block), np.empty_like(block)
    for j in range(k):
        np.dot(whiten[j], _offsets(block, means[j], offsets), z)
        row, highest = gamma[j], peak[j]
        for i in range(count):
            row[i] = highest
        for q in range(len(z)):
            for i in range(count):
                row[i] -= 0.5 * z[q, i] * z[q, i]
        for i in range(count):
            top[i] = max(top[i], row[i])
    for j in range(k):
        for i in range(count):
            below = gamma[j, i] - top[i]
            gamma[j, i] = value = _exp(max(below, NEGLIGIBLE)) * (below > NEGLIGIBLE)
            total[i] += value
    for j in range(k):
        for i in range(count):
            gamma[j, i] /= total[i]
    return gamma, top.sum() + np.log(total).sum()


@compiled
def _step(
    columns: np.ndarray, means: np.ndarray, whiten: np.ndarray, peak: np.ndarray, ridge: float
) -> tuple[float, np.ndarray, np.ndarray, np.ndarray]:
    """The mean log-likelihood, and the next weights, means and covariances."""
    (k, d), n, likelihood = means.shape, columns.shape[1], 0.0
    # Sums of γ (x - μ, 1)(x - μ, 1)ᵀ hold the mass, the shift of the mean and the scatter, all in one product.
    sums = np.zeros((k, d + 1, d + 1))
    for start in range(0, n, BLOCK):
        block = columns[:, start : start + BLOCK].copy()
        gamma, share = _expect(block, means, whiten, peak)
        likelihood += share / n
        offsets, weighted = np.ones((d + 1, block.shape[1])), np.empty((d + 1, block.shape[1]))
        for j in range(k):
            _offsets(block, means[j], offsets)
            for q in range(d + 1):
                for i in range(block.shape[1]):
                    weighted[q, i] = gamma[j, i] * offsets[q, i]
            product = np.dot(weighted, offsets.T)
            for q in range(d + 1):
                for p in range(d + 1):
                    sums[j, q, p] += product[q, p]
    mass = sums[:, d, d] + 1e-15
    moved, covariances = means.copy(), np.empty((k, d, d))
    for j in range(k):
        for q in range(d):
            shift = sums[j, q, d] / mass[j]
            moved[j, q] += shift
            for p in range(q + 1):
                scatter = (sums[j, q, p] - shift * sums[j, p, d]) / mass[j]
                covariances[j, q, p] = covariances[j, p, q] = scatter + ridge * (p == q)
    return likelihood, mass / n, moved, covariances
