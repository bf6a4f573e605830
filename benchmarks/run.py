"""Time swarmlib beside its peers. A ratio above 1 means that swarmlib is faster."""

import os

os.environ |= dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"), "1"
)

import argparse  # noqa: E402  (the thread limits must come before NumPy)
from importlib import import_module  # noqa: E402
from pathlib import Path  # noqa: E402

PARTS = {
    "optimisers": ["usual_libraries", "fast_libraries", "swarm_kmeans"],
    "kernels": ["kmeans_error", "affinity", "fuzzy", "s_dbw"],
    "kmeans": ["races", "optima"],
    "large": ["large_data", "other_large_data", "two_million"],
    "fits": ["first_fit", "default_mixture", "default_faap"],
    "commands": ["start_up", "two_cores", "sweeps", "resume", "reproduce", "own_table", "reading"],
    "search_quality": ["bbob", "study"],
    "defaults": ["ten_restarts"],
    "automatic": ["suite", "no_groups"],
    "growth": ["growth"],
    "rules_for_k": ["rules_for_k"],
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"Groups and parts: {PARTS}")
    parser.add_argument("only", nargs="*", help="groups or parts to run (default: all)")
    parser.add_argument(
        "--instances", type=Path, help="a folder of k-means instances, NAME.csv and best-known.csv"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.only) - {name for group, parts in PARTS.items() for name in (group, *parts)}:
        parser.error(f"unknown: {', '.join(unknown)}")
    for group, parts in PARTS.items():
        for part in parts:
            if not arguments.only or {group, part} & set(arguments.only):
                print(f"\n== {part}", flush=True)
                getattr(import_module(group), part)(arguments.instances)
