"""The checks that students call, the handout, and the lesson's moving parts. nbval runs the right answers."""

import io
import sys
from types import SimpleNamespace

import nbformat
import numpy as np
import PIL.Image
import pytest
from commands import refused, run

import swarmlib as sl
from swarmlib.batch.executor import Executor
from swarmlib.protocol.notebooks import Notebook, papers, shipped, tagged
from swarmlib.study import animate, explorer, workers
from swarmlib.study.exercises import CHECKS, WrongAnswer, check

ALL = [(name, number + 1) for name, own in CHECKS.items() for number in range(len(own))]
LESSON, X = "swarms_by_example", sl.load("iris").X


@pytest.mark.parametrize(("name", "number"), ALL)
@pytest.mark.parametrize(
    "answer", [None, 7, "seven", [], lambda *_: None, lambda *_: 7, lambda first, *_: first]
)
def test_every_check_fails_a_wrong_answer(name, number, answer):
    with pytest.raises(WrongAnswer):
        check(name, number, answer)


def hoppers(
    size=lambda s: 0.2 * (1 - s.progress) * s.width, shape=lambda s: s.x.shape, move="move_if_better"
):
    class Hoppers(sl.optimize.Optimizer):
        def step(self, swarm):
            if move:
                getattr(swarm, move)(swarm.x + size(swarm) * swarm.rng.standard_normal(shape(swarm)))

    return Hoppers()


@pytest.mark.parametrize(
    ("name", "number", "answer", "hint"),
    [
        (LESSON, 1, [lambda p: int(np.log(0.01) / np.log(1 - p))], "Round up"),
        (LESSON, 2, [lambda k: 2], "mirror image"),
        (LESSON, 3, [[(3, 2), (3.01, 2)]], "1 of the four"),
        (LESSON, 3, [[(3, 2), (0, 0)]], "not a minimum"),
        (LESSON, 4, [lambda X, one, other: one], "Either may"),
        (LESSON, 5, [hoppers(move=None)], "no new points"),
        (LESSON, 5, [hoppers(size=lambda s: 0)], "Add a random step"),
        (LESSON, 5, [hoppers(move="move_to")], "worse point"),
        (LESSON, 5, [hoppers(size=lambda s: 0.2 * (1 - s.progress))], "swarm.width"),
        (LESSON, 5, [hoppers(size=lambda s: 0.2 * s.width)], "should shrink"),
        (LESSON, 5, [hoppers(shape=lambda s: (s.size, 1))], "own random number"),
        (LESSON, 6, [lambda optimizer: 1.0], "do not suffer"),
        (LESSON, 6, [{"gwo": 1e9, "pso": 3.0}.get], "Use `moved`"),
        (LESSON, 7, [SimpleNamespace(nfev=6030, fun=99.0), 99.0, X], "max_evals"),
        (LESSON, 7, [SimpleNamespace(nfev=300, fun=99.0), 99.0, X], "short runs"),
        ("rmfo_kmeans", 1, [lambda X, Z: abs(X - Z.T).min(axis=1).argmax()], "farthest pick"),
        ("rmfo_kmeans", 2, [lambda X, c: abs(X - c.T).min(axis=1).sum()], "That is J"),
        ("ikh_kmeans", 1, [lambda costs: (costs - costs.min()) / costs.max()], "difference"),
        ("ikh_kmeans", 2, [lambda c: np.exp(-((c - c.T) ** 2)).mean()], "itself"),
        ("fafcm", 1, [lambda d, m: d**-2 / sum(d**-2)], "depends on m"),
        ("fafcm", 2, [lambda D: np.log(2) / D], "D / 6"),
        ("faap", 1, [lambda X, e, p: ((X - X[e].T) ** 2).min(axis=1).sum() + p * len(e)], "minus p"),
        ("faap", 2, [sl.metrics.accuracy], "cluster by cluster"),
        ("mmpa_gmm", 1, [lambda X, labels: X[labels == 0].var() / X.var()], "Divide by k"),
        ("mmpa_gmm", 2, [lambda x, low, high, r: low + high - x], "That is the mirror"),
    ],
)
def test_a_likely_slip_gets_its_hint(name, number, answer, hint):
    with pytest.raises(WrongAnswer, match=hint):
        check(name, number, *answer)


def test_hoppers_may_shrink_in_another_way(capsys):
    check(LESSON, 5, hoppers(size=lambda s: 0.2 * 1e-4**s.progress * s.width))
    assert "is right" in capsys.readouterr().out


@pytest.mark.parametrize("name", [LESSON, *papers()])
def test_each_exercise_names_its_check_and_its_solution_shows_results(name):
    cells = nbformat.read(shipped()[name], 4).cells
    tasks = [cell.source for cell in cells if tagged(cell, "exercise")]
    solutions = [cell for cell in cells if tagged(cell, "solution") and ".check(" in cell.source]
    assert len(tasks) == len(solutions) == len(CHECKS[name]) >= 2
    for number, (task, solution) in enumerate(zip(tasks, solutions), 1):
        assert f".check({number}, " in task and f"exercise {number} is right" in str(solution.outputs[0])
        assert len(solution.outputs) > 1 and solution.metadata.jupyter.source_hidden


@pytest.mark.slow
def test_the_handout_runs_without_its_solutions_and_spares_a_students_work(tmp_path):
    run("swarmlib", "handout", tmp_path)
    path, teachers = sorted(tmp_path.glob("*.ipynb"))
    student, teacher = (nbformat.read(file, 4) for file in (path, teachers))
    nbformat.validate(student)
    assert ".ipynb)" not in str(student)
    under = [after for cell, after in zip(student.cells, student.cells[1:]) if tagged(cell, "exercise")]
    assert [(cell.cell_type, cell.source) for cell in under] == [("code", "")] * 7
    assert (
        "class Hoppers" in str(teacher)
        and "class Hoppers" not in str(student)
        and "Solution" not in str(student)
    )
    with Executor() as executor:
        executor.run(Notebook(path), {"n_runs": 3})
    path.write_text("my answers")
    assert "was changed" in refused("handout", tmp_path) and path.read_text() == "my answers"
    assert "no exercises" in refused("handout", tmp_path, "your_data")


def test_an_animation_moves_and_has_a_still():
    film = animate.swarms(lambda x: abs(x).sum(), [(-1, 1)] * 2, "pso", max_iter=5)
    assert PIL.Image.open(io.BytesIO(film.data)).n_frames == 6
    shown, _ = film._repr_mimebundle_()
    assert shown["image/png"] in shown["text/html"].partition("<script>")[0]


@pytest.mark.parametrize("name", sl.optimize.OPTIMIZERS)
def test_the_sliders_redraw_while_dragged_to_either_side(monkeypatch, name):
    shown = []
    monkeypatch.setattr(explorer, "someone_is_watching", lambda: True)
    monkeypatch.setattr(explorer, "display", shown.append)
    explorer.explore()
    controls, picture = shown[0].children
    before, (common, own) = bytes(picture.value), controls.children
    common.children[0].value = name
    assert (bytes(picture.value) == before) == (name == "pso")
    for slider in (c for c in common.children + own.children if hasattr(c, "continuous_update")):
        ends = [slider.base**end if hasattr(slider, "base") else end for end in (slider.min, slider.max)]
        assert slider.continuous_update and ends[0] < (start := slider.value) < ends[1]
        for value in (*ends, start):
            slider.value = value  # a setting that the optimiser refuses would raise


def test_in_jupyter_a_bar_keeps_off_the_pink_stream(monkeypatch):
    monkeypatch.setattr(workers, "someone_is_watching", lambda: True)
    monkeypatch.setitem(sys.modules, "ipykernel", SimpleNamespace())
    assert workers.with_bar([], "main", 0).fp == sys.stdout
