"""Our own k-means."""

from .estimator import MemeticKMeans
