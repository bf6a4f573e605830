"""Are the rows one cloud, even if groups in it overlap too much to show a gap?

Replace each column by the normal scores of its ranks, which undoes any skew or heavy tail of its own. One cloud
is then symmetric about its middle. Groups that differ in size, spread or place seldom are.
"""

import numpy as np
from scipy.stats import norm, rankdata

DIRECTIONS = 5  # the leading principal components are enough
LOPSIDED = 0.4  # in Mardia's skewness; with thousands of rows, any real table has some


def is_one_cloud(X: np.ndarray, rng: np.random.Generator) -> bool:
    scores = norm.ppf((rankdata(X, axis=0) - 0.5) / len(X))
    axes, spread, _ = np.linalg.svd(scores - scores.mean(axis=0), full_matrices=False)
    white = axes[:, spread > 1e-6][:, :DIRECTIONS] * np.sqrt(len(X))
    cubes = np.einsum("ni,nj,nk->nijk", white, white, white).reshape(len(X), -1) / len(X)
    # Mirroring rows at random shows what chance would give, once the centring is allowed for.
    mirrored = rng.choice([-1.0, 1.0], (1000, len(X))) @ (cubes - white @ (white.T @ cubes) / len(X))
    return bool(
        (cubes.sum(axis=0) ** 2).sum() <= max(LOPSIDED, np.quantile((mirrored**2).sum(axis=1), 0.995))
    )
