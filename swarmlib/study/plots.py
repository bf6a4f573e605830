"""One plot style. A method keeps its colour in every figure, and its variants differ by line style."""

import re
import textwrap
import warnings
from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import LogLocator, MaxNLocator

from .curves import kept_entries

# Okabe and Ito's colours, then four of Paul Tol's; all stay distinct under the common colour blindnesses.
PALETTE = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#444444"]
PALETTE += ["#332288", "#882255", "#999933", "#44AA99"]
BLUE, RED, GREEN, PINK, ORANGE, SKY, GREY, INDIGO, WINE, OLIVE, TEAL = PALETTE
_FAMILIES = {
    RED: ["RMFO-KMC", "CMAES"],
    BLUE: ["RMFO", "PSO", "PSOFCM", "PSO-GMM"],
    SKY: ["KH", "AAP"],
    GREEN: ["FCM", "GWO", "GWO-GMM", "CABC"],
    ORANGE: ["MFO", "FA", "FAFCM", "FAAP", "HGA", "LSHADE"],
    PINK: ["MMDP + KMC", "CPSO", "AP", "MPA", "MPA-GMM"],
    WINE: ["MMPA", "MMPA-GMM"],
    INDIGO: ["IKH", "IKH K-means"],
    GREY: ["KMC", "K-means", "Random"],
    OLIVE: ["GMM", "DE", "Grid", "K-medians"],
    TEAL: ["Memetic"],
}
_COLOURS = {method: colour for colour, methods in _FAMILIES.items() for method in methods}
SPARE = ["#D81B8C", "#8C510A", "#7B3FE4", "#000000", "#B5BD00", "#00A6A6"]  # no method of ours has these
CLOSE_UP = ", close up"
PLANE = ("first coordinate", "second coordinate")
_FALLBACKS = ["Noto Sans CJK SC", "Noto Sans CJK JP", "Microsoft YaHei", "PingFang SC", "WenQuanYi Zen Hei"]


def use_style() -> None:
    installed = set(font_manager.get_font_names())
    # Such figures are shown as SVG, whose text the reader's browser draws.
    warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
    plt.rcParams.update(
        {
            "axes.prop_cycle": plt.cycler(color=PALETTE),
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.titlesize": 10.5,
            "axes.formatter.useoffset": False,
            "figure.constrained_layout.use": True,
            "figure.figsize": (6, 3.6),
            "font.family": ["DejaVu Sans", *(name for name in _FALLBACKS if name in installed)],
            "font.size": 9.5,
            "legend.frameon": False,
            "savefig.dpi": 100,
            "svg.fonttype": "none",
            "svg.hashsalt": "swarmlib",  # or each run would draw new ids
        }
    )


def needs_other_fonts(figure: Figure) -> bool:
    """Whether some text has a character that Matplotlib's own font lacks."""
    known = font_manager.get_font(font_manager.findfont("DejaVu Sans")).get_charmap()
    shown = "".join(text.get_text() for text in figure.findobj(Text))
    return any(ord(character) not in known for character in shown if character.isprintable())


def described(figure: Figure) -> str:
    """What a figure shows, for a reader who cannot see it."""
    axes, entries = figure.axes, [text for legend in figure.legends for text in legend.get_texts()]
    rows = (
        []
        if any(ax.get_ylabel() for ax in axes)
        else [t for ax in axes if ax.axison for t in ax.get_yticklabels()]
    )
    parts = {
        "Panels": [ax.get_title() for ax in axes],
        "Across": [ax.get_xlabel() for ax in axes],
        "Up": [ax.get_ylabel() for ax in axes],
        "Shown": [text.get_text() for text in entries or rows if "mathdefault" not in text.get_text()],
        "Steps": [text.get_text() for ax in axes if not ax.axison for text in ax.texts],
    }
    words = {part: [*filter(None, dict.fromkeys(texts))][:16] for part, texts in parts.items()}
    text = " ".join(f"{part}: {'; '.join(own)}." for part, own in words.items() if own)
    return re.sub(r"\\(\$)|\$", r"\1", " ".join(text.split()))


def colour(family: str) -> str:
    return _COLOURS.get(family, SPARE[0])


def styles(runs: pd.DataFrame) -> dict[str, dict[str, Any]]:
    """How each method is drawn: in its family's colour, with other dashes than the rest in that colour.

    A family that has no colour, or finds it taken, gets a spare one.
    """
    found: dict[str, dict[str, Any]] = {}
    colours, spare = dict[str, str](), cycle(SPARE)
    for method, family in dict(zip(runs["method"], runs["family"])).items():
        if family not in colours:
            own = _COLOURS.get(family)
            colours[family] = own if own and own not in colours.values() else next(spare)
        taken = sum(style["color"] == colours[family] for style in found.values())
        dashes = ["-", "--", ":", "-."][taken % 4]
        found[method] = {"color": colours[family], "linestyle": dashes, "label": plain(method)}
    return found


def plain(text: object) -> str:
    """Text that Matplotlib will not read as mathematics."""
    return re.sub("^_", "\u200b_", str(text).replace("$", r"\$"))  # a legend would leave out a name like _x


def panels(
    titles: Iterable[object],
    size: tuple[float, float] = (3.3, 2.9),
    labels: Sequence[str] = ("", ""),
    **options: Any,
) -> tuple[Figure, list[Axes]]:
    """A titled panel for each entry, in rows of three (four make two rows of two). `labels` name the axes."""
    titles = list(titles)
    columns = options.pop("columns", 2 if len(titles) == 4 else min(3, len(titles))) or 1
    rows = max(1, -(-len(titles) // columns))
    shape = (max(size[0] * columns, 7.5 if columns > 1 else 6), size[1] * rows + 0.35)
    if not titles:
        return Figure(), []
    figure, axes = plt.subplots(rows, columns, figsize=shape, squeeze=False, layout="constrained", **options)
    for ax, title in zip(axes.flat, titles):
        ax.set_title(plain(textwrap.fill(str(title), int(11 * shape[0] / columns))), fontsize=10.5)
        ax.set(xlabel=labels[0], ylabel=labels[1])
    for ax in axes.flat[len(titles) :]:
        ax.remove()
    return figure, list(axes.flat[: len(titles)])


def by_problem(runs: pd.DataFrame, **options: Any) -> tuple[Figure, list[tuple[Axes, pd.DataFrame]]]:
    """A panel for each problem, paired with its runs."""
    groups = dict(list(runs.groupby("problem", sort=False)))
    figure, axes = panels(groups, **options)
    return figure, list(zip(axes, groups.values()))


def legend(figure: Figure, columns: int = 6) -> Figure:
    """One legend under all panels."""
    entries = {label: line for ax in figure.axes for line, label in zip(*ax.get_legend_handles_labels())}
    if entries:
        columns = min(columns, max(1, int(figure.get_figwidth() / (0.7 + 0.075 * max(map(len, entries))))))
        figure.legend(entries.values(), entries.keys(), loc="outside lower center", ncols=columns)
    return figure


def convergence(
    runs: pd.DataFrame,
    ylabel: str,
    against: str = "iteration",
    xlog: bool = False,
    ylog: bool = False,
    since: int = 0,
    close_up: bool = False,
    **layout: Any,
) -> Figure:
    """The median curve of each method, in a band from the lower to the upper quartile.

    `against` is "iteration", or the X of a column `history_X`. A run that has stopped keeps its last value.
    `close_up` adds a row of panels that magnify where the curves end.
    """
    if close_up:
        layout |= {"columns": min(3, runs["problem"].nunique()), "size": (3.3, 2.5)}
        runs = pd.concat(
            [runs, runs.assign(problem=runs["problem"].astype(str) + CLOSE_UP)], ignore_index=True
        )
    (figure, cells), style = by_problem(runs, labels=(against, ylabel), **layout), styles(runs)
    if len(style) <= 4:  # each line is thinner than the last, so that one cannot hide another
        for place, look in enumerate(reversed(style.values())):
            look["linewidth"] = 1.2 + 0.6 * place
    for ax, rows in cells:
        rows = rows[rows["history"].map(len) > 0]
        ticks = (
            rows["history"].map(lambda h: np.arange(len(h)))
            if against == "iteration"
            else rows[f"history_{against}"]
        )
        end = max((t[-1] for t in ticks), default=0)
        for method, own in rows.groupby("method", sort=False):
            start = max(since, *(t[0] for t in ticks[own.index]))
            x = np.geomspace(max(start, 1), max(end, 1), 300) if xlog else np.linspace(start, end, 300)
            x = np.unique(x.round())
            curves = (
                (np.asarray(h), np.asarray(t), kept_entries(h))
                for h, t in zip(own["history"], ticks[own.index])
            )
            values = [h[i][np.searchsorted(t[i], x, side="right") - 1] for h, t, i in curves]
            low, median, high = np.quantile(values, [0.25, 0.5, 0.75], axis=0, method="nearest")
            ax.plot(x, median, **style[method])
            ax.fill_between(x, low, high, color=style[method]["color"], alpha=0.15, linewidth=0)
        if np.isfinite(ax.dataLim.bounds).all():  # not so where every run failed
            ax.set(xscale="log" if xlog else "linear", yscale="log" if ylog else "linear")
        ends = [end for line in ax.lines if np.isfinite(end := np.ravel(line.get_ydata())[-1])]
        if ends and close_up and rows["problem"].iloc[0].endswith(CLOSE_UP):
            span = max(np.ptp(ends), 0.02 * abs(min(ends))) or 1
            ax.set_ylim(min(ends) - 0.25 * span, max(ends) + 0.75 * span)
        ax.tick_params(axis="x", which="minor", labelbottom=False)  # on a short log axis they overprint
        if not xlog:
            ax.xaxis.set_major_locator(MaxNLocator(4, integer=True, steps=[1, 2, 2.5, 5, 10]))
    vars(figure)["curves_of"] = set(runs.get("experiment", []))  # a study keeps those in curves.csv
    return legend(figure)


def dots(runs: pd.DataFrame, column: str, xlabel: str, log: bool = False) -> Figure:
    """Every run as a dot, with a bar at each method's median."""
    runs = runs.dropna(subset=column) if column in runs else runs[:0]
    methods, jitter = list(style := styles(runs)), np.random.default_rng(0)
    figure, cells = by_problem(runs, size=(3.3, 0.9 + 0.24 * len(methods)), sharey=True)
    for ax, rows in cells:
        for method, own in rows.groupby("method", sort=False):
            y, values = methods.index(method), own[column].to_numpy(dtype=float)
            heights, shade = y + jitter.uniform(-0.22, 0.22, len(own)), style[method]["color"]
            ax.scatter(values, heights, s=11, color=shade, alpha=0.6, lw=0)
            ax.plot([np.median(values)] * 2, [y - 0.38, y + 0.38], color="black", linewidth=1, zorder=0)
        ax.set_yticks(range(len(methods)), list(map(plain, methods)))
        ax.set(xlabel=xlabel, ylim=(len(methods) - 0.4, -0.6), xscale="log" if log else "linear")
        low, high = ax.get_xlim()
        if not log or high < 4 * low:
            ax.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10]))
        elif high < 50 * low:
            ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        if log and high < 50 * low:
            ax.xaxis.set_major_formatter("{x:g}")
        ax.minorticks_off()
    return figure


def scatter(
    runs: pd.DataFrame, x: str, y: str, labels: Sequence[str], joined: bool = False, **axes: Any
) -> Figure:
    """A mark for each run at two of its columns. Methods differ in shape, so that none is hidden."""
    runs = runs.dropna(subset=[x, y]) if {x, y} <= set(runs) else runs[:0]
    (figure, cells), style = by_problem(runs, size=(3.3, 2.5), labels=labels, subplot_kw=axes), styles(runs)
    markers = dict(zip(style, cycle("ox+.^vsD")))
    for ax, rows in cells:
        for method, own in rows.groupby("method", sort=False):
            look: dict[str, Any] = style[method] | ({} if joined else {"linestyle": "none"})
            ax.plot(own[x], own[y], marker=markers[method], fillstyle="none", **look)
        ax.locator_params(axis="x", nbins=5)
    return legend(figure)


def bars(table: pd.DataFrame, runs: pd.DataFrame) -> Figure:
    """A row for each method and a panel for each column, on a logarithmic axis, with the values written in."""
    figure, axes = panels(table.columns, size=(4.2, 0.7 + 0.27 * len(table)), sharey=True)
    shades = [styles(runs)[method]["color"] for method in table.index]
    for ax, (_, values) in zip(axes, table.items()):
        if len(table):
            drawn = ax.barh(list(map(plain, table.index)), values, color=shades, log=True)
            ax.bar_label(
                drawn, [f"{value:,.0f}" if value >= 10 else f"{value:.2g}" for value in values], padding=3
            )
            ax.set(xlim=(values.min() / 2, values.max() * 3), ylim=(len(table) - 0.4, -0.6))
            ax.xaxis.set_major_formatter("{x:,g}")
    return figure


def paths(ax: Axes, x: np.ndarray, y: np.ndarray) -> None:
    """A line for each column, from a dot to a cross."""
    ax.plot(x, y, color=RED, linewidth=0.6)
    ax.plot(x[0], y[0], "o", color=RED, markersize=4)
    ax.plot(x[-1], y[-1], "kx")


def fits(X: np.ndarray, models: Mapping[str, Any], **options: Any) -> Figure:
    """A panel for each fitted model: its clusters, its centres and, if it kept them, their paths."""
    figure, axes = panels(models, **options)
    for ax, model in zip(axes, models.values()):
        clusters(ax, X, model.labels_, model.cluster_centers_)
        if hasattr(model, "path_"):
            ax.plot(model.path_[:, :, 0], model.path_[:, :, 1], ".-", color="black", linewidth=0.8)
    return figure


def clusters(
    ax: Axes, X: np.ndarray, labels: Any = None, centres: np.ndarray | None = None, numbered: bool = False
) -> None:
    """Points coloured by cluster, with centres as crosses and lone points ringed.

    Wider data is shown by two principal components."""
    names = ("first feature", "second feature")
    if X.shape[1] > 2:
        from sklearn.decomposition import PCA

        view = PCA(2, random_state=0).fit(X)
        names = ("first principal component", "second principal component")
        X, centres = view.transform(X), None if centres is None else view.transform(centres)
    codes = None if labels is None else np.unique(labels, return_inverse=True)[1]
    colours = "#999999" if codes is None else np.array(PALETTE)[codes % len(PALETTE)]
    ax.scatter(X[:, 0], X[:, -1], s=11, c=colours, alpha=0.75, linewidth=0, rasterized=len(X) > 2000)
    if codes is not None and (lone := np.bincount(codes)[codes] <= 2).any():  # or they would be overlooked
        ax.scatter(X[lone, 0], X[lone, -1], s=110, facecolor="none", edgecolor="black")
    if centres is not None:
        ax.scatter(centres[:, 0], centres[:, -1], s=80, marker="X", c="black", edgecolor="white", zorder=3)
    for label in np.unique(labels)[:50] if numbered else ():
        middle, disc = np.median(X[labels == label], axis=0), {"boxstyle": "circle", "facecolor": "white"}
        ax.text(middle[0], middle[-1], label, ha="center", va="center", bbox=disc)
    ax.set(xlabel=names[0], ylabel=names[X.shape[1] > 1])


def flowchart(*steps: str, loop_to: int) -> Figure:
    """Steps from top to bottom. The one that ends in "?" returns to step `loop_to` on a no."""
    figure, ax = plt.subplots(figsize=(6, 0.62 * len(steps)))
    ax.set(xlim=(-1, 1.25), ylim=(len(steps) - 0.5, -0.5))
    ax.axis("off")
    boxes, arrow = [], {"arrowstyle": "-|>", "color": GREY, "shrinkA": 0, "shrinkB": 0}
    for y, step in enumerate(steps):
        shade = "#fbe7a6" if step.endswith("?") else "#dddddd" if y in (0, len(steps) - 1) else "#d6e9f5"
        style = {"boxstyle": "round,pad=0.45", "facecolor": shade, "edgecolor": GREY}
        boxes.append(ax.text(0, y, textwrap.fill(step, 62), ha="center", va="center", bbox=style, zorder=3))
    for y, step in enumerate(steps[:-1]):
        ends = {"patchA": boxes[y].get_bbox_patch(), "patchB": boxes[y + 1].get_bbox_patch()}
        ax.annotate("", (0, y + 1), (0, y), arrowprops=arrow | ends, zorder=4)
        if step.endswith("?"):
            ax.plot([0, 1.1, 1.1], [y, y, loop_to], color=GREY, linewidth=1)
            target = {"patchB": boxes[loop_to].get_bbox_patch()}
            ax.annotate("", (0, loop_to), (1.1, loop_to), arrowprops=arrow | target, zorder=4)
            ax.text(0.04, y + 0.55, "yes")
            ax.text(0.9, y - 0.1, "no")
    return figure


def heat_map(ax: Axes, table: pd.DataFrame, label: str, **options: Any) -> None:
    """A table as coloured cells, with its numbers written in if there is room."""
    import seaborn  # a slow import, which few notebooks need

    named = table.rename(index=plain, columns=plain).astype(float)
    usual = {"annot": max(table.shape) <= 14, "fmt": ".3g", "cmap": "viridis", "annot_kws": {"size": 8}}
    seaborn.heatmap(named, ax=ax, cbar_kws={"label": plain(label)}, **usual | options)
    ax.tick_params(axis="y", labelrotation=0)


def critical_difference(ranks: pd.Series, critical: float, runs: pd.DataFrame) -> Figure:
    """The mean ranks from `friedman`. A bar joins methods that lie closer than the critical difference."""
    import scikit_posthocs

    figure, ax = plt.subplots(figsize=(9, 1.6 + 0.17 * len(ranks)), layout="constrained")
    if np.isnan(critical):
        return figure
    colours = {plain(method): style["color"] for method, style in styles(runs).items()}
    ranks = ranks.rename(plain)
    close = pd.DataFrame(
        abs(np.subtract.outer(*[ranks.to_numpy()] * 2)) <= critical, ranks.index, ranks.index
    )
    formats = {"label_fmt_left": "{label} ({rank:.1f})  ", "label_fmt_right": "  ({rank:.1f}) {label}"}
    palette = {method: colours[method] for method in ranks.index}
    scikit_posthocs.critical_difference_diagram(
        ranks, close.astype(float), ax=ax, color_palette=palette, **formats
    )
    ax.set_xticks(range(1, len(ranks) + 1))
    top, start = ax.get_xaxis_transform(), ranks.iloc[0]
    ax.plot([start, start + critical], [1.22] * 2, "k|-", transform=top, clip_on=False)
    words = f"Mean ranks; the critical difference is {critical:.2f}"
    ax.annotate(words, (start, 1.22), (0, 8), top, "offset points")
    ax.spines["top"].set_visible(True)
    return figure
