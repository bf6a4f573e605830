"""Moving pictures of a search. A notebook or page plays them, and a viewer without scripts shows a still."""

import base64
import io
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import PIL.Image
from IPython.display import Image
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from scipy.stats import rankdata

from ..cluster.problem import centre_problem
from ..optimize import Swarm, minimize
from ..optimize.walls import read_bounds
from ..protocol.markup import render
from . import plots

CLEAR = 52 + 3 * len(plots.PALETTE)  # the last colour of a film's palette, which no figure uses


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
        parts.append((trace(func, bounds, optimizer, **settings), dots, best, label(ax)))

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
    tried, caption = ax.plot([], [], ".", color="black", markersize=3)[0], label(ax)

    def draw(i: int) -> list[Any]:
        members, winner, error = frames[i]
        nearest = cdist(X, winner.reshape(-1, 2)).argmin(axis=1)
        points.set_facecolor([plots.PALETTE[j % len(plots.PALETTE)] for j in nearest])
        tried.set_data(*members.reshape(-1, 2).T)
        best.set_offsets(winner.reshape(-1, 2))
        caption.set_text(f"iteration {i}, error {error:.4g}")
        return [points, tried, best, caption]

    return _film(figure, draw, len(frames))


def label(ax: Axes) -> Any:
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 1.5}
    return ax.text(0.02, 0.02, "", transform=ax.transAxes, fontsize=8.5, bbox=backing, in_layout=False)


def painter(figure: Figure, moving: list[Any]) -> Callable[[list[Any]], PIL.Image.Image]:
    """Render the still parts once. The function that is returned draws some of the `moving` ones over them."""
    plt.close(figure)
    figure.set_dpi(84)
    canvas = FigureCanvasAgg(figure)
    for artist in moving:
        artist.set_animated(True)
    canvas.draw()
    background = canvas.copy_from_bbox(figure.bbox)

    def paint(artists: list[Any]) -> PIL.Image.Image:
        canvas.restore_region(background)
        for artist in artists:
            figure.draw_artist(artist)
        return PIL.Image.fromarray(np.array(canvas.buffer_rgba())[..., :3])

    return paint


def as_png(picture: PIL.Image.Image, **options: Any) -> bytes:
    picture.save(png := io.BytesIO(), "PNG", **options)
    return png.getvalue()


class Film(Image):
    """Its `data` is an animated PNG. It shows itself with buttons to pause and step."""

    def __init__(self, background: PIL.Image.Image, frames: list[PIL.Image.Image], alt: str) -> None:
        durations = [250] * (len(frames) - 1) + [1500]
        super().__init__(
            as_png(frames[0], save_all=True, append_images=frames[1:], duration=durations), alt=alt
        )
        self.background, self.frames = background, frames

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> Any:
        def address(picture: PIL.Image.Image, **options: Any) -> str:
            return f"data:image/png;base64,{base64.b64encode(as_png(picture, optimize=True, **options)).decode()}"

        def over_background(frame: PIL.Image.Image) -> str:
            (changes := frame.copy()).paste(
                CLEAR, mask=PIL.Image.fromarray(np.array(frame) == np.array(self.background))
            )
            return address(changes, transparency=CLEAR)

        still, frames = address(self.frames[len(self.frames) // 4]), [*map(over_background, self.frames)]
        player = render(
            "player", still=still, background=address(self.background), frames=frames, alt=self.alt
        )
        return {"text/html": player, "image/png": still.partition(",")[2]}, {"image/png": {"alt": self.alt}}


def _film(figure: Figure, draw: Callable[[int], list[Any]], count: int) -> Film:
    """At most 60 frames, which share one small palette to keep the files small."""
    paint, steps = painter(figure, draw(0)), np.linspace(0, count - 1, min(count, 60)).round().astype(int)
    tints = [1 - share * (1 - np.array(to_rgb(c))) for c in plots.PALETTE for share in (1, 0.75, 0.5)]
    greys = np.linspace([0, 0, 0], [1, 1, 1], 52)
    palette = PIL.Image.new("P", (1, 1))
    palette.putpalette((255 * np.vstack([greys, tints, [0, 1, 0]])).round().astype(np.uint8).tobytes())
    pictures = [paint([]), *(paint(draw(i)) for i in steps)]
    background, *frames = (p.quantize(palette=palette, dither=PIL.Image.Dither.NONE) for p in pictures)
    return Film(background, frames, f"An animation of a search. {plots.described(figure)}")
