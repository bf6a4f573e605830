"""Five published swarm-clustering methods, their optimisers, and the tools to compare them."""

from importlib import import_module
from typing import Any

# Names load on first use, so that the command line starts without any numerical library.
_HOMES = {
    "AdaptiveAffinityPropagation": "cluster.baselines.adaptive_ap",
    "AutoClustering": "cluster.auto.estimator",
    "CentreSearch": "cluster.centre_search",
    "FAAP": "cluster.papers.faap",
    "FAFCM": "cluster.papers.fafcm",
    "FuzzyCMeans": "cluster.baselines.fcm",
    "IKHKMeans": "cluster.papers.ikh_kmeans",
    "MMPAGMM": "cluster.papers.mmpa_gmm",
    "MemeticKMeans": "cluster.memetic.estimator",
    "RMFOKMeans": "cluster.papers.rmfo_kmeans",
    "load": "datasets",
    "minimize": "optimize",
}
_MODULES = ("cluster", "datasets", "metrics", "optimize", "study")
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f".{name}", __name__)
    if name in _HOMES:
        return getattr(import_module(f".{_HOMES[name]}", __name__), name)
    raise AttributeError(f"module 'swarmlib' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*_HOMES, *_MODULES])
