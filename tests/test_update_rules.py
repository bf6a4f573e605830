"""Each optimiser's step against one worked out by hand, with scripted random numbers."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from swarmlib import RMFOKMeans
from swarmlib import optimize as opt
from swarmlib.optimize.elementary import circle_sequence
from swarmlib.optimize.ikh import groups, logistic_orbit
from swarmlib.optimize.mfo import active_flames


class Scripted:
    """Each call draws one value for all its entries. The last value of a script repeats."""

    def __init__(self, uniform=(0.5,), normal=(1.0,), integers=(0,), cauchy=(1.0,)):
        self.scripts = {"uniform": list(uniform), "normal": list(normal), "integers": list(integers)}
        self.scripts["cauchy"] = list(cauchy)

    def _draw(self, kind, size):
        script = self.scripts[kind]
        value = script.pop(0) if len(script) > 1 else script[0]
        return value if size is None else np.broadcast_to(value, size).copy()

    def random(self, size=None):
        return self._draw("uniform", size)

    def standard_normal(self, size=None):
        return self._draw("normal", size)

    def standard_cauchy(self, size=None):
        return self._draw("cauchy", size)

    def integers(self, high, size=None):
        return self._draw("integers", size)

    def permutation(self, n):
        return np.arange(n)


def swarm_at(optimizer, x, func=None, box=(-100, 100), nit=0, max_iter=10, pop_size=None, **script):
    """A swarm placed at x, and the list of batches that it goes on to evaluate."""
    x, batches = np.array(x, dtype=float).reshape(len(x), -1), []

    def objective(batch):
        batches.append(batch.squeeze(axis=1) if batch.shape[1] == 1 else batch)
        return func(batch) if func else (batch**2).sum(axis=1)

    swarm = opt.Swarm(
        objective, [box] * x.shape[1], optimizer, pop_size or len(x), max_iter, init=x, walls="source"
    )
    swarm.rng, swarm.nit = Scripted(**script), nit
    batches.clear()
    return swarm, batches


def test_active_flames_follow_mirjalili():
    assert [active_flames(30, step / 100) for step in (1, 50, 100)] == [30, 16, 1]


def test_moths_measure_to_their_own_flame_and_circle_an_active_one():
    swarm, batches = swarm_at(opt.MFO(), [4, 1, 2], nit=4, uniform=[0.6])
    swarm.step()  # l / T = 1/2, so two flames of (1, 2, 4) are active, and t = 1 - 2.5 × 0.6 = -1/2
    assert_allclose(batches[0], np.array([1, 2, 2]) - np.array([3, 1, 2]) * math.exp(-0.5))


@pytest.mark.parametrize(("memory", "flames"), [(True, [1, 2, 3]), (False, [3, 7, 9])])
def test_flames_remember_earlier_moths(memory, flames):
    swarm, _ = swarm_at(mfo := opt.MFO(flame_memory=memory), [4, 1, 2])
    mfo.fly(swarm, 0.1)
    swarm.move_to([[9], [3], [7]])
    mfo.fly(swarm, 0.2)
    assert swarm.memory.ravel().tolist() == flames


def test_fireflies_visit_the_dimmest_attractor_first():
    swarm, batches = swarm_at(opt.FA(1, 0.9, 0.1), [0.9, 0.1, 0.5], box=(0, 1), uniform=[0.75])
    swarm.step()

    def towards(x, light):
        return x + math.exp(-0.9 * (light - x) ** 2) * (light - x) + 0.025

    assert_allclose(batches[0], [towards(towards(0.9, 0.5), 0.1), 0.125, towards(0.5, 0.1)])


def test_equally_bright_fireflies_only_wander():
    swarm, batches = swarm_at(opt.FA(), [-50, 50], uniform=[0.75])
    swarm.step()
    assert_allclose(batches[0], [-45, 55])


def test_particles_keep_inertia_and_a_capped_speed():
    swarm, batches = swarm_at(opt.PSO(inertia=0.5), [1, 9, 90], uniform=[0.25])
    swarm.step()
    swarm.step()
    assert_allclose(batches[0], [1, 5, 50])  # the pull of -44.5 is capped at a fifth of the box
    assert_allclose(batches[1], [1, 5 - 2 - 2, 50 - 40])


def test_a_particle_bounces_off_the_wall():
    swarm, batches = swarm_at(opt.PSO(inertia=1, c1=0, c2=0), [90])
    swarm.velocity[:] = 15
    swarm.step()
    swarm.step()
    assert_allclose(batches, [[95], [80]])


def test_lshade_by_hand():
    swarm, batches = swarm_at(opt.LSHADE(), [8, 1, 4, 2], uniform=[0.0], cauchy=[-9.0, 2.0])
    swarm.step()  # sorted 1, 2, 4, 8; p is the best, and a and b the first two others
    f = 0.5 + 0.1 * 2  # the first draw is below 0
    assert_allclose(
        batches[0], [1 + f * (2 - 4), 2 + f * (-1 + 1 - 4), 4 + f * (-3 + 1 - 2), 8 + f * (-7 + 1 - 2)]
    )
    assert sorted(swarm.archive.ravel()) == [1, 2, 4, 8]
    assert_allclose([swarm.mean_f[:2], swarm.mean_cr[:2]], [[f, 0.5], [0.6, 0.5]])


def test_lshade_weighs_its_successes_and_shrinks():
    swarm, _ = swarm_at(rule := opt.LSHADE(), np.arange(24))
    rule.learn(swarm, np.array([0.2, 0.8]), np.zeros(2), gain=np.array([3.0, 1.0]))
    assert_allclose(swarm.mean_f[0], (3 * 0.04 + 0.64) / (3 * 0.2 + 0.8))
    assert not rule.draw_settings(swarm)[1].any()
    result = opt.minimize(np.sum, [(0, 1)], rule, pop_size=24, max_iter=5)
    assert np.diff(result.history_nfev).tolist() == [24, 20, 16, 12, 8]


def test_wolves_follow_the_three_best_ever_seen():
    scores = iter([[4, 1, 6, 9], [3, 8, 7, 5], [9, 9, 9, 9]])
    swarm, batches = swarm_at(opt.GWO(), [10, 20, 30, 40], lambda _: next(scores), uniform=[0.75])
    swarm.step()  # a = 2, so each leader E proposes E - |1.5 E - x|
    assert_allclose(batches[0], [20 - 60 / 3, 20 - 40 / 3, 20 - 30 / 3, 20 - 40 / 3])
    swarm.step()
    assert swarm.memory_cost.tolist() == [1, 3, 4]
    assert (batches[1] != batches[0]).all()


LEVY = 0.05 * 0.6965745 * 8 / 8 ** (2 / 3)


@pytest.mark.parametrize("nit", [0, 15, 24])
def test_predators_move_by_their_phase(nit):
    swarm, batches = swarm_at(opt.MPA(), [1, 0.5], nit=nit, max_iter=30, normal=[8.0], box=(-1000, 1000))
    swarm.step()
    cf = (1 - nit / 30) ** (2 * nit / 30)
    expected = {
        0: [x + 0.25 * 8 * (0.5 - 8 * x) for x in (1, 0.5)],
        15: [1 + 0.25 * LEVY * (0.5 - LEVY), 0.5 + 0.5 * cf * 8 * (8 * 0.5 - 0.5)],
        24: [0.5 + 0.5 * cf * LEVY * (LEVY * 0.5 - x) for x in (1, 0.5)],
    }
    assert_allclose(batches[0], expected[nit])


def test_predators_undo_a_worse_move_and_then_jump():
    swarm, batches = swarm_at(opt.MPA(), [1, 2], normal=[8.0], uniform=[0.5, 0.1, 0.75, 0.1])
    swarm.step()
    assert_allclose(batches[1], [51, 52])
    assert swarm.x.ravel().tolist() == [1, 2]


def test_each_phase_takes_a_third():
    phases = []

    class Watched(opt.MPA):
        def phase(self, swarm):
            phases.append(super().phase(swarm))
            return phases[-1]

    opt.minimize(np.sum, [(0, 1)], Watched(), max_iter=30)
    assert phases == [1] * 10 + [2] * 10 + [3] * 10


def test_modified_predators_average_three_leaders():
    swarm, batches = swarm_at(opt.MMPA(chaotic_start=False), [1, 2, 6, 9], normal=[1.0, 2.0, 3.0])
    swarm.step()
    x = np.array([1, 2, 6, 9])
    assert_allclose(batches[0], x + 0.25 * ((1 - x) + 2 * (2 - 2 * x) + 3 * (6 - 3 * x)) / 3)


@pytest.mark.parametrize(("draw", "phase"), [(0.24, 1), (0.26, 2), (0.74, 2), (0.76, 3)])
def test_random_schedule_at_half_time(draw, phase):
    swarm, _ = swarm_at(opt.MMPA(), [1, 2], uniform=[draw])
    swarm.progress = 0.5
    assert swarm.optimizer.phase(swarm) == phase


def test_chaotic_start_tries_quasi_opposites():
    swarm, batches = swarm_at(opt.MMPA(), [1, 2, 3], box=(0, 10), uniform=[0.3, 0.5])
    swarm.optimizer.start(swarm)
    assert_allclose(batches[0], [5.82081, 6.01261, 6.66497], atol=1e-5)
    assert_allclose(batches[1], (5 + (10 - batches[0])) / 2)
    assert_allclose(swarm.x.ravel(), batches[1])


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("mpa", opt.MMPA(chaotic_start=False, random_schedule=False, hierarchy=False), True),
        ("ikh", opt.IKH(replacement="literal"), False),
        *(
            ("ikh", opt.IKH(**{name: False}), False)
            for name in ("chaotic_start", "split", "elite", "mutation")
        ),
    ],
)
def test_switches_turn_their_parts_off(one, other, same):
    bumps = opt.function("rastrigin", 5)
    a, b = (opt.minimize(bumps, bumps.bounds, o, max_iter=60, batched=True) for o in (one, other))
    assert (a.history == b.history).all() == same


@pytest.mark.parametrize(("elite", "expected"), [(True, [9, 18]), (False, [10, 18])])
def test_without_elite_guidance_krill_follow_the_best_of_the_moment(elite, expected):
    herd = opt.IKH(0.01, 0, 0, crossover=False, chaotic_start=False, split=False, elite=elite)
    swarm, batches = swarm_at(herd, [10, 20], lambda x: np.abs(x[:, 0]))
    swarm.evaluate([[0.0]])  # the best ever seen, where no krill is; each swims 100 × 2 × 0.01 × its level
    swarm.step()
    assert_allclose(batches[-1], expected)


def test_chaotic_maps():
    assert_allclose(circle_sequence(0.3, 3), [0.582081, 0.601261, 0.666497], atol=1e-6)
    assert_allclose(logistic_orbit(np.array([0.2]), 2, Scripted()).ravel(), [0.64, 0.9216])
    assert_allclose(logistic_orbit(np.array([0.5, 0.25, 0.0]), 1, Scripted([0.3])), [[0.3] * 3])  # reseeded


def test_krill_swim_by_neighbours_best_and_food():
    swarm, batches = swarm_at(opt.KH(), [1, 2, 50], lambda x: np.abs(x[:, 0]), uniform=[0.75])
    swarm.step()
    food, level = 3 / (1 + 1 / 2 + 1 / 50), 1 / 49  # S = 49, and the first two krill are neighbours
    induced = 0.01 * np.array([-level, -level - 2 * level, -2])
    foraging = 0.02 * 2 * np.array([0, -(2 - food) / 49, -(50 - food) / 49])
    assert_allclose(batches[0], [food])
    assert_allclose(batches[1], np.array([1, 2, 50]) + 100 * (induced + foraging + 0.005 * 0.5))


def test_krill_cross_over_and_return_from_outside():
    still = dict(induced_speed=0, foraging_speed=0)
    swarm, batches = swarm_at(opt.KH(**still, diffusion_speed=0), [1, 2, 50], uniform=[0.5, 0.9, 0.1])
    swarm.step()  # the worst krill copies nothing; the others copy from krill 2
    assert_allclose(batches[1], [50, 50, 50])
    swarm, batches = swarm_at(opt.KH(**still, diffusion_speed=1), [1, 90], uniform=[0.75])
    swarm.step()
    assert_allclose(batches[1], [51, 0.75 * 100 + 0.25 * 1])


def test_herd_splits_at_the_means_of_its_halves():
    elite, regular, degenerate = groups(np.array([1.0, 2, 6, 8, 13, 18]))  # means 8, then 4.25 and 15.5
    assert (elite.tolist(), regular.tolist(), degenerate.tolist()) == ([0, 1], [2, 3, 4], [5])


@pytest.mark.parametrize(
    ("rule", "orbit", "expected"),
    [
        (
            "repaired",
            0.2,
            [1, 2, 50, 28],
        ),  # the next chaotic point, 28, beats the degenerate krill's own best
        ("repaired", 0.49, [1, 2, 50, 90]),  # 99.92 does not
        ("literal", 0.49, [99.92, 2, 50, 90]),  # but the literal rule lets it replace a random krill
        (
            "literal",
            0.146,
            [1, 2, 50, -0.2528],
        ),  # and a point that beats the herd replaces the degenerate one
    ],
)
def test_replacement_rules(rule, orbit, expected):
    herd = opt.IKH(0, 0, 0, crossover=False, chaotic_start=False, replacement=rule)
    swarm, _ = swarm_at(herd, [1, 2, 50, 90], lambda x: np.abs(x[:, 0]))
    swarm.orbit[:] = orbit
    swarm.step()
    assert_allclose(swarm.x.ravel(), expected)


def test_mutation_scales_diffusion_by_cost():
    herd = opt.IKH(0, 0, 0.1, crossover=False, chaotic_start=False, split=False)
    swarm, batches = swarm_at(herd, [0, 10, 20], lambda x: np.abs(x[:, 0]), uniform=[1.0])
    swarm.step()
    assert_allclose(batches[1], [0, 15, 30])


def test_cooperative_particles_are_scored_inside_the_best_vector():
    swarm, batches = swarm_at(opt.CPSO(), [[1, 5], [6, 2]])
    swarm.step()
    assert_allclose(batches, [[[1, 5], [6, 5]], [[1, 5], [1, 2]]])
    assert_allclose(swarm.x, [[1, 5 - 0.745 * 3], [6 - 0.745 * 5, 2]])


def test_bees_try_a_coordinate_in_the_best_vector_then_move_one():
    swarm, batches = swarm_at(opt.CABC(), [[1, 5], [6, 2]], pop_size=4, uniform=[0.75])
    swarm.step()
    assert_allclose(batches[0], [[1, 5], [6, 5]])
    assert_allclose(batches[1], [[1, 5 + 1.5], [6, 2 - 1.5]])
    assert len(batches) == 8  # two coordinates, two phases, two trials


def test_a_tired_source_is_abandoned():
    swarm, batches = swarm_at(
        opt.CABC(limit=1), [1, 2], lambda x: np.ones(len(x)), pop_size=4, uniform=[0.75]
    )
    swarm.step()
    assert swarm.x.ravel().tolist() == [1, 50]


def test_genetic_algorithm_blends_winners_and_refines_its_elite():
    tournaments = np.array([[[0], [1]], [[1], [1]]])
    swarm, batches = swarm_at(
        opt.HGA(), [[30, 0], [70, 0]], uniform=[0.25, 0.25, 0.9], integers=[tournaments]
    )
    swarm.step()
    assert_allclose(batches[0], [[40, 0]])
    assert_allclose(batches[1], [[50, 0], [30, 20], [10, 0], [30, -20]])
    assert_allclose(swarm.x, [[10, 0], [40, 0]])


@pytest.mark.parametrize("kmeans_step", [True, False])
def test_moth_flame_kmeans_counts_its_distances(kmeans_step):
    X = np.c_[[0.0, 1, 2, 10, 11, 12, 13]]
    model = RMFOKMeans(2, [[0], [13]], kmeans_step=kmeans_step, pop_size=5, max_iter=3, random_state=0).fit(X)
    # A set of centres meets all 7 rows twice. The 5 moths, and later the 5 flames, meet each row once.
    sets = 1 + kmeans_step
    assert np.diff(model.history_distances_, prepend=0).tolist() == [
        14,
        35 + 14 * sets,
        *[70 + 14 * sets] * 2,
    ]
    assert np.diff(model.history_evaluations_, prepend=0).tolist() == [1, 10 + sets, *[20 + sets] * 2]
