"""What holds for every optimiser. A new entry of OPTIMIZERS joins by itself."""

from inspect import signature

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.optimize import Bounds
from sklearn.base import clone

import swarmlib as sl
from swarmlib.optimize import IKH, OPTIMIZERS, PSO, Optimizer, Swarm, get_optimizer
from swarmlib.settings import allows

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # the objectives here overflow on purpose


@pytest.fixture(params=[*OPTIMIZERS, IKH(replacement="literal")], ids=str, scope="module")
def optimizer(request):
    return get_optimizer(request.param)


OBJECTIVES = {
    "bowl": lambda x: ((x - 0.3) ** 2).sum(),
    "negative": lambda x: -np.abs(x).sum() - 5,
    "constant": lambda x: 7,
    "zero": lambda x: 0.0,
    "holes": lambda x: np.nan if int(abs(x[0]) * 1e3) % 3 == 1 else x.sum(),
    "walls": lambda x: np.inf if int(abs(x[0]) * 1e3) % 3 == 1 else x.sum(),
    "pits": lambda x: -np.inf if int(abs(x[0]) * 1e3) % 3 == 1 else x.sum(),
    "huge": lambda x: 1.7e308 * np.sin(x.sum()),
}
intervals = st.tuples(
    st.sampled_from([-5.0, 0.0, 1e9, -1e-9]), st.sampled_from([0.0, 1e-12, 1.0, 10.0, 1e100])
)
boxes = st.lists(intervals.map(lambda pair: (pair[0], pair[0] + pair[1])), min_size=1, max_size=4)


def with_any_settings(optimizer, data):
    candidates = [0, 1e-9, 1, 50, 1e200, True, False, None]
    fields = getattr(optimizer, "__dataclass_fields__", {}).values()
    options = {
        f.name: [getattr(optimizer, f.name), *(v for v in candidates if allows(f.type, v))] for f in fields
    }
    return clone(optimizer).set_params(
        **{name: data.draw(st.sampled_from(values)) for name, values in options.items()}
    )


@given(boxes, st.sampled_from(list(OBJECTIVES)), st.integers(0, 6), st.integers(1, 400), st.data())
def test_points_counts_and_best(optimizer, bounds, name, more_members, max_evals, data):
    seen, (low, high) = [], np.array(bounds).T

    def vandal(x):
        seen.append((x.copy(), value := OBJECTIVES[name](x)))
        x[:] = np.nan
        return value

    walls = data.draw(st.sampled_from(["reflect", "clip"]))
    try:
        pop_size = optimizer.min_pop_size + more_members
        result = sl.minimize(
            vandal, bounds, with_any_settings(optimizer, data), pop_size, max_evals=max_evals, walls=walls
        )
    except ValueError as error:
        assert "NaN or infinite" in str(error) and not any(value < np.inf for _, value in seen)
    else:
        assert result.fun == OBJECTIVES[name](result.x) == np.nanmin([value for _, value in seen])
        assert result.nfev == result.history_nfev[-1] == max_evals
        assert len(result.history) == result.nit + 1 and (result.history[1:] <= result.history[:-1]).all()
    assert len(seen) == max_evals
    assert all(((low <= x) & (x <= high)).all() for x, _ in seen)


@given(st.integers(0, 99), st.integers(0, 12))
def test_scalar_and_batched_objectives_give_the_same_run(optimizer, seed, max_iter):
    buffer, box = np.empty(1000), [(-2, 3)] * 3

    def batched(x):  # reuses its output array, as a thrifty user might
        buffer[: len(x)] = [OBJECTIVES["bowl"](row) for row in x]
        return buffer[: len(x)]

    a = sl.minimize(OBJECTIVES["bowl"], box, optimizer, 7, max_iter, random_state=seed)
    b = sl.minimize(batched, box, optimizer, 7, max_iter, batched=True, random_state=seed)
    assert a.nit == b.nit == max_iter and (a.history == b.history).all() and (a.x == b.x).all()


def test_a_long_run_stays_finite(optimizer):
    def bowl(x):
        assert (np.abs(x) <= 1).all()
        return (x**2).sum(axis=1)

    assert sl.minimize(bowl, [(-1, 1)] * 2, optimizer, 5, 3000, batched=True).fun < 1e-3


def test_the_global_generator_is_left_alone(optimizer):
    np.random.seed(5)  # noqa: NPY002
    sl.minimize(np.sum, [(0, 1)] * 2, optimizer, max_iter=5, random_state=None)
    assert np.random.rand() == approx(0.221993, abs=1e-6)  # noqa: NPY002


def test_an_early_best_is_kept(optimizer):
    seen = []
    result = sl.minimize(
        lambda x: seen.append(x) or (1 if len(seen) == 1 else 9), [(0, 1)] * 2, optimizer, 5, 10
    )
    assert (result.x == seen[0]).all() and set(result.history) == {1}


def test_seven_agents_and_23_evaluations(optimizer):
    calls = []
    assert (
        sl.minimize(lambda x: calls.append(x) or 1, [(0, 1)], optimizer, 7, max_evals=23).nfev
        == len(calls)
        == 23
    )


def test_nan_is_never_the_best(optimizer):
    result = sl.minimize(lambda x: np.sqrt(x[0]), [(-1, 1)], optimizer, max_iter=20)
    assert result.x[0] >= 0 and result.fun < 0.3
    with pytest.raises(ValueError, match="NaN"):
        sl.minimize(lambda x: np.nan, [(-1, 1)], optimizer, max_iter=5)


def test_negative_costs(optimizer):
    assert sl.minimize(lambda x: (x[0] - 1) ** 2 - 5, [(-3, 3)], optimizer).fun == approx(-5, abs=1e-4)


def test_too_small_a_population_is_refused(optimizer):
    with pytest.raises(ValueError, match="pop_size"):
        sl.minimize(np.sum, [(0, 1)], optimizer, optimizer.min_pop_size - 1)


def test_it_works_inside_the_hybrids(optimizer):
    X = sl.load("iris").X
    for mode in ("best", "all"):
        model = sl.FAFCM(3, fcm_step=mode, optimizer=optimizer, max_evals=333, random_state=0).fit(X)
        assert (model.objective_, model.n_evaluations_) == (approx(60.5057, abs=1e-4), 333)


@pytest.mark.parametrize(
    ("func", "batched"),
    [(np.sum, True), (lambda x: x, True), (lambda x: x[:, :1].T, True), (lambda x: x[1:, 0], True)]
    + [(lambda x: x, False), (lambda x: None, False), (lambda x: 1j, False), (lambda x: "1", False)],
)
def test_a_wrong_shape_is_an_error(func, batched):
    with pytest.raises(ValueError, match="one real number per point"):
        sl.minimize(func, [(0, 1)] * 2, batched=batched)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("bounds", [(1, 0)]),
        ("bounds", [(0, np.inf)]),
        ("bounds", [(0, np.nan)]),
        ("bounds", (0, 1)),
        ("bounds", []),
    ]
    + [("optimizer", "pos"), ("optimizer", PSO), ("max_iter", -1), ("max_iter", 2.5), ("max_evals", 0)]
    + [("pop_size", 10**9), ("walls", "wrap"), ("max_evals", 10.5), ("init", [[0.5, 0.5]])],
)
def test_bad_arguments_are_named(name, value):
    with pytest.raises(ValueError, match=name):
        sl.minimize(**{"func": np.sum, "bounds": [(0, 1)], name: value})


def test_bad_settings_are_named():
    with pytest.raises(ValueError, match="inertia must be a number"):
        sl.minimize(np.sum, [(0, 1)], PSO(inertia=np.nan))


def test_default_budget_and_callback():
    assert sl.minimize(np.sum, [(0, 1)]).nit == 200
    assert sl.minimize(np.sum, [(0, 1)], callback=lambda swarm: swarm.nit == 3).nit == 3


def test_progress_follows_the_larger_share():
    class Noting(Optimizer):
        def step(self, swarm):
            shares.append(swarm.progress)
            swarm.move_to(swarm.x)

    shares = []
    sl.minimize(np.sum, [(0, 1)], Noting(), 10, max_iter=100, max_evals=40)
    assert shares == [0.25, 0.5, 0.75]


def test_a_step_that_evaluates_nothing_cannot_loop_forever():
    class Idle(Optimizer):
        def step(self, swarm):
            pass

    with pytest.raises(ValueError, match="evaluated nothing"):
        sl.minimize(np.sum, [(0, 1)], Idle(), max_evals=100)


@pytest.mark.parametrize(
    ("name", "walls", "inside"),
    [
        ("mfo", "reflect", [2, 7, 4, 5, 0]),
        ("mfo", "clip", [0, 10, 4, 10, 0]),
        ("mfo", "source", [0, 10, 4, 10, 0]),
        ("pso", "source", [2, 7, 4, 5, 0]),
    ],
)
def test_the_walls_bring_back_the_members_that_are_scored(name, walls, inside):
    swarm = Swarm(lambda x: x[:, 0], [(0, 10)], get_optimizer(name), 5, walls=walls)
    swarm.x = np.c_[[-2, 13, 4, 25, np.nan]]  # 25 is mirrored twice
    swarm.rescore()
    assert swarm.x.ravel().tolist() == swarm.cost.tolist() == inside


@pytest.mark.slow
@pytest.mark.parametrize(("dim", "optimum"), [(5, 4.8), (10, 3.3)])
def test_nothing_sticks_to_a_wall(optimizer, dim, optimum):
    def bowl(x):
        return ((x - optimum) ** 2).sum(axis=1)

    default = repr(optimizer) == repr(get_optimizer(signature(sl.minimize).parameters["optimizer"].default))
    for seed in range(30 if default or isinstance(optimizer, PSO) else 3):
        result = sl.minimize(bowl, [(-5, 5)] * dim, optimizer, batched=True, random_state=seed)
        assert np.abs(result.x).max() < 5 and (result.fun < 1e-3 or not default)


def test_particles_solve_the_shifted_sphere():
    bowl = sl.optimize.function("sphere", 30).shifted(0)
    for seed in range(10):
        assert (
            sl.minimize(bowl, bowl.bounds, "pso", 40, max_evals=1e5, batched=True, random_state=seed).fun
            < 1e-6
        )


@pytest.mark.parametrize("name", ["cmaes", "lshade", "pso", "mfo"])
def test_a_minimum_in_a_corner_is_still_reached(name):
    assert sl.minimize(np.sum, [(0, 1)] * 3, name).fun < 1e-5


@pytest.mark.parametrize("unit", [1e-30, 1, 1e30])
@pytest.mark.parametrize("name", ["cmaes", "lshade"])
def test_the_strong_optimisers_follow_rosenbrocks_valley_in_any_units(name, unit):
    valley = sl.optimize.function("rosenbrock", 3)  # from four dimensions on it has a second minimum
    result = sl.minimize(lambda x: unit * valley(x), valley.bounds, name, max_evals=12_000, batched=True)
    assert result.x == approx(np.ones(3), abs=1e-3)


def test_cmaes_restarts_with_twice_the_points_and_leaves_no_trace(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    sizes = []
    sl.minimize(lambda x: 1 + x @ x, [(-1, 1)] * 2, callback=lambda swarm: sizes.append(len(swarm.asked)))
    assert list(dict.fromkeys(sizes))[:4] == [0, 6, 12, 24]
    assert not list(tmp_path.iterdir()) and capsys.readouterr() == ("", "")


@pytest.mark.parametrize("dim", [1, 1000])
def test_the_default_copes_with_few_and_many_dimensions(dim):
    bowl = sl.optimize.function("sphere", dim).shifted(0)
    result, moths = (sl.minimize(bowl, bowl.bounds, *named, batched=True) for named in ([], ["mfo"]))
    assert result.fun <= max(1e-12, moths.fun / 2) and result.nfev == moths.nfev


@pytest.mark.parametrize(("half_width", "walls"), [(5, "clip"), (1e12, "reflect")])
def test_the_default_copes_with_clipping_and_with_a_vast_box(half_width, walls):
    box = [(-half_width, half_width)] * 3
    assert sl.minimize(lambda x: ((x - 4.8) ** 2).sum(), box, walls=walls).fun < 1e-9


def test_scipys_bounds_and_an_array_of_one_value():
    result = sl.minimize(lambda x: (x[:1] - 0.3) ** 2, Bounds([0, 2], [1, 2]), max_evals=1e3)
    assert result.x == approx([0.3, 2], abs=1e-6) and result.nfev == 1000


@pytest.mark.parametrize("part", ["x", "cost"])
def test_a_swarm_that_a_callback_has_resized_is_refused(optimizer, part):
    def shrink(swarm):
        setattr(swarm, part, getattr(swarm, part)[:2])

    with pytest.raises(ValueError, match="keep their shapes"):
        sl.minimize(np.sum, [(0, 1)] * 3, optimizer, callback=shrink)
