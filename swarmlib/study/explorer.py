"""Sliders for trying an optimiser, a landscape and settings by hand."""

import io
from typing import Any

import matplotlib.pyplot as plt
from IPython.display import display

from ..optimize import FUNCTIONS, OPTIMIZERS, function
from . import animate, plots
from .text import say
from .workers import someone_is_watching


def snapshot(optimizer: Any, name: str, shifted: bool, pop_size: int, seed: int, iteration: int) -> bytes:
    """A PNG of the swarm at one of its 60 iterations, beside its convergence curve."""
    problem = function(name, 2).shifted(1) if shifted else function(name, 2)
    frames = animate.trace(
        problem, problem.bounds, optimizer, pop_size=pop_size, max_iter=60, batched=True, random_state=seed
    )
    members, best, value = frames[iteration]
    titles = f"iteration {iteration}", f"best value {value:.3g}"
    figure, (field, curve) = plots.panels(titles, size=(4, 3.2))
    animate.landscape(field, problem, problem.bounds, batched=True)
    field.plot(*members.T, "o", markersize=4)
    field.plot(*best, "*", markersize=12, markeredgecolor="white")
    curve.semilogy([max(frame[2], 1e-16) for frame in frames])
    curve.axvline(iteration, color=plots.GREY, linewidth=0.8)
    curve.set(xlabel="iteration", ylabel="best value so far")
    figure.savefig(png := io.BytesIO(), format="png")
    plt.close(figure)
    return png.getvalue()


def explore() -> None:
    """Show the explorer in JupyterLab. A batch run gets a note, since live widgets can hang one."""
    if not someone_is_watching():
        return say("Run this cell in JupyterLab (make lab) to get the sliders.")
    import ipywidgets as ui

    look = {"style": {"description_width": "9em"}, "continuous_update": False}
    choice = ui.Dropdown(options=list(OPTIMIZERS), value="pso", description="optimiser", style=look["style"])
    controls = {
        "name": ui.Dropdown(
            options=list(FUNCTIONS), value="ackley", description="landscape", style=look["style"]
        ),
        "shifted": ui.Checkbox(True, description="shift the optimum"),
        "pop_size": ui.IntSlider(20, min=4, max=100, description="members", **look),
        "seed": ui.IntSlider(0, max=20, description="seed", **look),
        "iteration": ui.IntSlider(10, max=60, description="iteration", **look),
    }
    settings, picture = ui.VBox(), ui.Image(format="png", layout={"max_width": "800px"})

    def redraw(_: Any = None) -> None:
        optimizer = OPTIMIZERS[choice.value](**{c.description: c.value for c in settings.children})
        picture.value = snapshot(optimizer, **{name: control.value for name, control in controls.items()})

    def control_for(name: str, value: Any) -> Any:
        if isinstance(value, bool):
            return ui.Checkbox(value, description=name)
        value = value[0] if isinstance(value, tuple) else value
        top = {"fads": 1, "crossover_rate": 1, "gamma": 54}.get(name, 3 * value)
        return ui.FloatSlider(
            value, min=top / 60, max=top, step=top / 60, description=name, readout_format=".3g", **look
        )

    def offer_settings(_: Any = None) -> None:
        own = OPTIMIZERS[choice.value]().get_params()
        settings.children = [control_for(n, v) for n, v in own.items() if isinstance(v, bool | float | tuple)]
        for control in settings.children:
            control.observe(redraw, "value")
        redraw()

    choice.observe(offer_settings, "value")
    for control in controls.values():
        control.observe(redraw, "value")
    offer_settings()
    display(ui.VBox([ui.HBox([ui.VBox([choice, *controls.values()]), settings]), picture]))
