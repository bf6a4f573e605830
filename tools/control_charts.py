"""Generate data/control_charts.csv from the equations of Alcock and Manolopoulos (1999)."""

import numpy as np
import pandas as pd

from swarmlib.protocol.sources import DATA

rng, t = np.random.default_rng(0), np.arange(60)


def per_series(low: float, high: float) -> np.ndarray:
    return rng.uniform(low, high, (100, 1))


patterns = {
    "normal": np.zeros((100, 60)),
    "cyclic": per_series(10, 15) * np.sin(2 * np.pi * t / per_series(10, 15)),
    "rising trend": per_series(0.2, 0.5) * t,
    "falling trend": -per_series(0.2, 0.5) * t,
    "upward shift": per_series(7.5, 20) * (t >= per_series(20, 40)),
    "downward shift": -per_series(7.5, 20) * (t >= per_series(20, 40)),
}
series = 30 + 2 * rng.uniform(-3, 3, (600, 60)) + np.concatenate(list(patterns.values()))
table = pd.DataFrame(series.round(3), columns=[f"t{step}" for step in t])
table.assign(pattern=np.repeat(list(patterns), 100)).to_csv(DATA / "control_charts.csv", index=False)
