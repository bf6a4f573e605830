"""Sliders for trying an optimiser, a landscape and settings by hand."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from IPython.display import display

from ..optimize import FUNCTIONS, OPTIMIZERS, function
from ..watching import someone_is_watching
from . import animate, plots
from .text import say

ITERATIONS, FLOOR = 60, 1e-10
SHARES = ("fads", "crossover_rate", "best_share")  # settings that end at 1


@lru_cache(4)
def stage(name: str, shifted: bool) -> Callable[[Any, int, int, int], bytes]:
    """A function that draws a swarm beside its curve. The axes are drawn once, so that it keeps up with a slider."""
    problem = function(name, 2).shifted(1) if shifted else function(name, 2)
    figure, (field, curve) = plots.panels(["The swarm", "Its best value so far"], size=(4.6, 3.6))
    animate.landscape(field, problem, problem.bounds, batched=True)
    highest = problem(np.linspace(problem.bounds[:, 0], problem.bounds[:, 1], 100)).max()
    curve.set(xlabel="iteration", yscale="log", xlim=(0, ITERATIONS), ylim=(FLOOR / 2, highest))
    dots, best = field.plot([], [], "o", markersize=4)[0], field.plot([], [], "*", markersize=14)[0]
    line, now, words = curve.plot([], [])[0], curve.axvline(0, color=plots.GREY), animate.label(field)
    paint = animate.painter(figure, moving := [dots, best, line, now, words])

    def snapshot(optimizer: Any, pop_size: int, seed: int, iteration: int) -> bytes:
        search = {"pop_size": pop_size, "max_iter": ITERATIONS, "batched": True, "random_state": seed}
        frames = animate.trace(problem, problem.bounds, optimizer, **search)
        members, winner, value = frames[iteration]
        dots.set_data(*members.T)
        best.set_data(*winner[:, None])
        line.set_data(range(len(frames)), [max(frame[2], FLOOR) for frame in frames])
        now.set_xdata([iteration] * 2)
        words.set_text(f"iteration {iteration}, best {value:.3g}")
        return animate.as_png(paint(moving), compress_level=1)

    return snapshot


def explore() -> None:
    """Show the explorer in JupyterLab. A batch run gets a note, since live widgets can hang one."""
    if not someone_is_watching():
        return say("Run this cell in JupyterLab (make lab) to get the sliders.")
    import ipywidgets as ui

    look = {"style": {"description_width": "9em"}}
    choice = ui.Dropdown(options=list(OPTIMIZERS), value="pso", description="optimiser", **look)
    landscape = ui.Dropdown(options=list(FUNCTIONS), value="ackley", description="landscape", **look)
    shifted = ui.Checkbox(True, description="shift the optimum")
    sliders = [
        ui.IntSlider(20, min=4, max=100, description="members", **look),
        ui.IntSlider(10, max=20, description="seed", **look),
        ui.IntSlider(10, max=ITERATIONS, description="iteration", **look),
    ]
    settings, picture = ui.VBox(), ui.Image(format="png", layout={"max_width": "800px"})

    def redraw(_: Any = None) -> None:
        optimizer = OPTIMIZERS[choice.value](**{c.description: c.value for c in settings.children})
        picture.value = stage(landscape.value, shifted.value)(
            optimizer, *(slider.value for slider in sliders)
        )

    def control_for(name: str, value: Any) -> Any:
        if isinstance(value, bool):
            return ui.Checkbox(value, description=name)
        value, own = value[0] if isinstance(value, tuple) else value, {"readout_format": ".3g"} | look
        if name == "gamma":  # it acts through an exponential
            return ui.FloatLogSlider(value, min=-2, max=2, step=0.05, description=name, **own)
        top, step = 1 if name in SHARES else 3 * value, value / 20
        return ui.FloatSlider(value, min=step, max=top, step=step, description=name, **own)

    def offer_settings(_: Any = None) -> None:
        own = OPTIMIZERS[choice.value]().get_params()
        settings.children = [control_for(n, v) for n, v in own.items() if isinstance(v, bool | float | tuple)]
        for control in settings.children:
            control.observe(redraw, "value")
        redraw()

    choice.observe(offer_settings, "value")
    for control in (landscape, shifted, *sliders):
        control.observe(redraw, "value")
    offer_settings()
    display(ui.VBox([ui.HBox([ui.VBox([choice, landscape, shifted, *sliders]), settings]), picture]))
