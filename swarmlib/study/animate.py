"""Moving pictures of a search. They are animated PNGs, so a viewer that cannot play them shows the first frame."""

import io
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import PIL.Image
from IPython.display import Image
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from scipy.stats import rankdata

from ..cluster.problem import centre_problem
from ..optimize import Swarm, minimize
from ..optimize.walls import read_bounds
from . import plots


def landscape(ax: Axes, func: Callable[..., Any], bounds: ArrayLike, batched: bool = False) -> None:
    """Shade a function of two variables, lighter being lower. Shades go by rank, so any scale will do."""
    box = np.column_stack(read_bounds(bounds))
    if box.shape != (2, 2):
        raise ValueError(f"Only a function of two variables can be drawn; got bounds of shape {box.shape}.")
    x, y = np.meshgrid(*(np.linspace(low, high, 120) for low, high in box))
    points = np.column_stack([x.ravel(), y.ravel()])
    values = np.nan_to_num(func(points) if batched else [func(point) for point in points], nan=np.inf)
    ax.contourf(x, y, np.sqrt(rankdata(values) / x.size).reshape(x.shape), levels=12, cmap="Greys", vmax=1.8)
    ax.set(xlabel="first coordinate", ylabel="second coordinate")


def trace(
    func: Callable[..., Any], bounds: ArrayLike, optimizer: Any, **settings: Any
) -> list[tuple[Any, ...]]:
    """The members, the best point and its value, at the start and after each iteration."""
    frames = []

    def keep(swarm: Swarm) -> None:
        frames.append((swarm.x.copy(), swarm.best_x.copy(), swarm.best_cost))

    minimize(func, bounds, optimizer, callback=keep, **settings)
    return frames


def swarms(
    func: Callable[..., Any],
    bounds: ArrayLike,
    optimizers: Sequence[Any] | Mapping[str, Any] = ("mfo",),
    pop_size: int = 20,
    max_iter: int = 30,
    batched: bool = False,
    random_state: int = 0,
) -> Image:
    """Animate optimisers (names, objects, or titles mapped to either) on a function of two variables."""
    if not isinstance(optimizers, Mapping):
        listed = optimizers if isinstance(optimizers, list | tuple) else [optimizers]
        optimizers = {o.upper() if isinstance(o, str) else type(o).__name__: o for o in listed}
    figure, axes = plots.panels(optimizers, size=(2.9, 2.6), sharex=True, sharey=True)
    settings = {"pop_size": pop_size, "max_iter": max_iter, "batched": batched, "random_state": random_state}
    parts = []
    for ax, (name, optimizer) in zip(axes, optimizers.items()):
        landscape(ax, func, bounds, batched)
        ax.label_outer()
        dots = ax.plot([], [], "o", markersize=4, color=plots.colour(name.split(":")[0]))[0]
        best = ax.plot([], [], "*", markersize=16, color=plots.RED, markeredgecolor="white")[0]
        parts.append((trace(func, bounds, optimizer, **settings), dots, best, _caption(ax)))

    def draw(i: int) -> list[Any]:
        for frames, dots, best, caption in parts:
            dots.set_data(*frames[i][0].T)
            best.set_data(*frames[i][1][:, None])
            caption.set_text(f"iteration {i}, best {frames[i][2]:.3g}")
        return [artist for part in parts for artist in part[1:]]

    return _film(figure, draw, max_iter + 1)


def centres(
    X: np.ndarray, n_clusters: int, optimizer: Any = "pso", max_iter: int = 40, random_state: int = 0
) -> Image:
    """Animate a swarm that minimises the k-means error of two-dimensional data."""
    X = np.asarray(X, dtype=float)
    if X.ndim != 2 or X.shape[1] != 2:
        raise ValueError(f"Only data with two features can be drawn; got shape {X.shape}.")
    problem = centre_problem(X, n_clusters)
    settings = {"pop_size": 20, "max_iter": max_iter, "batched": True, "random_state": random_state}
    frames = trace(problem, problem.bounds, optimizer, **settings)
    figure, (ax,) = plots.panels(["Every member's centres (dots), and the best set (crosses)"], size=(5, 3.6))
    plots.clusters(ax, X, centres=X[:1])
    points, best = ax.collections
    tried, caption = ax.plot([], [], ".", color="black", markersize=3)[0], _caption(ax)

    def draw(i: int) -> list[Any]:
        members, winner, error = frames[i]
        nearest = cdist(X, winner.reshape(-1, 2)).argmin(axis=1)
        points.set_facecolor([plots.PALETTE[j % len(plots.PALETTE)] for j in nearest])
        tried.set_data(*members.reshape(-1, 2).T)
        best.set_offsets(winner.reshape(-1, 2))
        caption.set_text(f"iteration {i}, error {error:.4g}")
        return [points, tried, best, caption]

    return _film(figure, draw, len(frames))


def _caption(ax: Axes) -> Any:
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 1.5}
    return ax.text(0.02, 0.02, "", transform=ax.transAxes, fontsize=8.5, bbox=backing, in_layout=False)


def _film(figure: Figure, draw: Callable[[int], list[Any]], count: int) -> Image:
    """Render the still parts once, and at most 60 frames of the moving ones over them."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    plt.close(figure)
    figure.set_dpi(84)
    canvas, frames = FigureCanvasAgg(figure), []
    for artist in draw(0):
        artist.set_animated(True)
    canvas.draw()
    background = canvas.copy_from_bbox(figure.bbox)
    for i in np.linspace(0, count - 1, min(count, 60)).round().astype(int):
        canvas.restore_region(background)
        for artist in draw(i):
            figure.draw_artist(artist)
        frames.append(PIL.Image.fromarray(np.array(canvas.buffer_rgba())[..., :3]))
    tints = [1 - share * (1 - np.array(to_rgb(c))) for c in plots.PALETTE for share in (1, 0.75, 0.5)]
    greys = np.linspace([0, 0, 0], [1, 1, 1], 52)
    palette = PIL.Image.new("P", (1, 1))  # one small palette for all frames keeps the file small
    palette.putpalette((255 * np.vstack([greys, tints])).round().astype(np.uint8).tobytes())
    first, *rest = (frame.quantize(palette=palette, dither=PIL.Image.Dither.NONE) for frame in frames)
    film, durations = io.BytesIO(), [250] * len(rest) + [1500]
    first.save(film, "PNG", save_all=True, append_images=rest, duration=durations)
    return Image(film.getvalue())
