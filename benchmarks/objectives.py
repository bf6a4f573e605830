"""Objectives as a user would write them, shared by both sides of the benchmark."""

import numpy as np
from scipy.spatial.distance import cdist


def plain_rastrigin(x):
    return float(np.sum(x * x - 10 * np.cos(2 * np.pi * x) + 10))


def plain_ackley(x):
    return float(
        20 + np.e - 20 * np.exp(-0.2 * np.sqrt(np.mean(x * x))) - np.exp(np.mean(np.cos(2 * np.pi * x)))
    )


def kmeans_error(X, k, batched=False):
    def of_one(x):
        return float(cdist(x.reshape(k, -1), X, "sqeuclidean").min(axis=0).sum())

    def of_many(x):
        return (
            cdist(x.reshape(-1, X.shape[1]), X, "sqeuclidean").reshape(len(x), k, -1).min(axis=1).sum(axis=1)
        )

    return of_many if batched else of_one
