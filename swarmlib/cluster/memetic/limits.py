"""When a search must stop: at its deadline, or once it has spent its work. Only a deadline reads the clock."""

import math
from dataclasses import dataclass, field
from time import perf_counter

import numpy as np

from ..core import screen
from ..core.points import Points


@dataclass
class Limits:
    seconds: float = math.inf
    work: float = math.inf  # that is left, in the unit of `Solution.work`
    start: float = field(default_factory=lambda: perf_counter())
    per_row: float = 0.0  # the seconds that labelling takes

    def elapsed(self) -> float:
        return perf_counter() - self.start

    def late(self, rows: int = 0) -> bool:
        """Whether time is up, or would be after labelling so many rows."""
        return self.seconds < math.inf and self.elapsed() + rows * self.per_row > self.seconds

    def reserve_labelling(self, points: Points, k: int) -> None:
        """Keep back the time that the final labels will take."""
        if self.seconds < math.inf and points.large:
            centres = points.rows[:: points.n // k][:k].astype(float)
            for count in (1, min(points.n // 16, 16384)):  # the first only loads the kernel
                before = self.elapsed()
                screen.nearest(points.rows, np.arange(count), centres)
            self.per_row = 1.1 * (self.elapsed() - before) / count
            self.seconds -= points.n * self.per_row
