"""Cosines, exponentials and sums that give the same bits on every platform.

A krill herd magnifies a change in the last bit of a cost into a different run, and platforms' own cosines and
exponentials differ in that bit. These series use only + and ×. That also lets the compiler work on several
values at once, which makes the cosine about ten times as fast as NumPy's.
"""

import math

import numpy as np

from ..compiler import compiled

_SINE_TERMS = tuple((-1) ** n / math.factorial(2 * n + 1) for n in reversed(range(11)))
_EXP_TERMS = tuple(1 / math.factorial(n) for n in reversed(range(15)))
_LN2 = 0.6931471805599453


@compiled
def cos_turn(x: float) -> float:
    """cos(2π x), as the sine of an angle within ±π/2."""
    angle = 2 * np.pi * (0.25 - abs(x - np.rint(x)))
    total = 0.0
    for term in _SINE_TERMS:
        total = total * (angle * angle) + term
    return min(angle * total, 1.0)


@compiled
def cos_turns(x: np.ndarray) -> np.ndarray:
    flat = x.ravel()
    values = np.empty(len(flat))
    for i in range(len(flat)):
        values[i] = cos_turn(flat[i])
    return values.reshape(x.shape)


@compiled
def circle_sequence(z: float, length: int, classic: bool = False) -> np.ndarray:
    """The values that follow z under the Circle map, z ← (a z + b - c / (w π) sin(w π z)) mod 1."""
    a, b, c, w = (1.0, 0.2, 0.5, 2.0) if classic else (3.85, 0.4, 0.7, 3.85)
    values = np.empty(length)
    for i in range(length):
        values[i] = z = (a * z + b - c / (w * np.pi) * cos_turn(w * z / 2 - 0.25)) % 1
    return values


@compiled
def one_minus_exp(x: np.ndarray) -> np.ndarray:
    """1 - exp(x) for a flat array of x <= 0."""
    values = np.empty(len(x))
    for i in range(len(x)):
        halvings = np.rint(max(x[i], -50.0) / _LN2)
        rest, total = max(x[i], -50.0) - halvings * _LN2, 0.0
        for term in _EXP_TERMS:
            total = total * rest + term
        values[i] = 1 - math.ldexp(total, int(halvings))
    return values


@compiled
def row_sums(x: np.ndarray, squared: bool) -> np.ndarray:
    """Each row's sum, or sum of squares. Four rows are added side by side."""
    total, last = np.empty(len(x) + 3), len(x) - 1
    for i in range(0, len(x), 4):
        a = b = c = d = 0.0
        for q in range(x.shape[1]):
            e, f, g, h = x[i, q], x[min(i + 1, last), q], x[min(i + 2, last), q], x[min(i + 3, last), q]
            a, b, c, d = (
                (a + e * e, b + f * f, c + g * g, d + h * h) if squared else (a + e, b + f, c + g, d + h)
            )
        total[i], total[i + 1], total[i + 2], total[i + 3] = a, b, c, d
    return total[: len(x)]
