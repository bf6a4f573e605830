"""The one precision below which a difference is rounding noise, and decides nothing."""

from typing import Any

import numpy as np

DIGITS = 9


def denoised(values: Any) -> Any:
    """A number or an array, to `DIGITS` significant digits."""
    rounded = [float(f"{value:.{DIGITS}g}") for value in np.ravel(values)]
    return np.reshape(rounded, np.shape(values)) if np.ndim(values) else rounded[0]
