"""Our own k-means."""

from .search import MemeticKMeans
