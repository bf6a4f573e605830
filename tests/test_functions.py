import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import rosen

from swarmlib.optimize import FUNCTIONS, function

TEXTBOOK = {
    "sphere": lambda x: np.sum(x**2),
    "step": lambda x: np.sum((x + 0.5) ** 2),
    "schwefel_1_2": lambda x: sum(x[: i + 1].sum() ** 2 for i in range(len(x))),
    "schwefel_2_22": lambda x: np.sum(abs(x)) + np.prod(abs(x)),
    "rosenbrock": rosen,
    "rastrigin": lambda x: np.sum(x**2 - 10 * np.cos(2 * np.pi * x) + 10),
    "griewank": lambda x: 1 + np.sum(x**2) / 4000 - np.prod(np.cos(x / np.sqrt(np.arange(1, len(x) + 1)))),
    "ackley": lambda x: (
        20 + np.e - 20 * np.exp(-0.2 * np.sqrt(np.mean(x**2))) - np.exp(np.mean(np.cos(2 * np.pi * x)))
    ),
    "schwefel": lambda x: 418.9828872724338 * len(x) - np.sum(x * np.sin(np.sqrt(np.abs(x)))),
}


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.parametrize("shrink", [1, 0.01])
def test_values_match_the_textbook(name, shrink):
    problem = function(name, 7)
    x = shrink * np.random.default_rng(0).uniform(*problem.bounds.T, (50, 7))
    assert_allclose(problem(x), [TEXTBOOK[name](row) for row in x], rtol=1e-12)


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.parametrize("seed", [None, 0, 1, 2])
def test_the_optimum_is_zero_inside_the_box_even_when_shifted(name, seed):
    centred = function(name)
    problem = centred if seed is None else centred.shifted(seed)
    low, high = problem.bounds.T
    assert ((low < problem.optimum) & (problem.optimum < high)).all()
    assert problem(problem.optimum) == pytest.approx(0, abs=1e-9)
    assert problem(np.random.default_rng(0).uniform(low, high, (1000, 30))).min() > 0
    if seed is not None:
        assert np.abs(problem.optimum - centred.optimum).mean() > 0.1 * centred.bounds[0, 1]
        assert (problem.bounds == centred.bounds).all() == (name != "schwefel")


def test_a_point_of_the_wrong_length_is_refused():
    with pytest.raises(ValueError, match="30 numbers"):
        function("sphere")(np.zeros((4, 3)))
