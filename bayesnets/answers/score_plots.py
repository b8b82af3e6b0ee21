"""Pictures of held-out scores: intervals, calibration, confusion matrices and learning curves."""

import itertools
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from bayesnets.answers import style
from bayesnets.answers.metrics import BASELINES, COIN, LOSSES, METRIC_NAMES, axis_title
from bayesnets.answers.text import shortened
from bayesnets.core.errors import TooLarge
from bayesnets.core.files import PathLike

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from bayesnets.answers.curve import LearningCurve
    from bayesnets.answers.evaluation import Evaluation

MOST_CLASSES = 60  # in a picture of a confusion matrix


def plot_scores(result: "Evaluation", path: PathLike | None) -> "Figure":
    names = list(result.scores.index)
    figure = style.new_figure(10, 1.35 + 0.34 * len(names))
    panels = figure.subplots(1, len(METRIC_NAMES), sharey=True)
    for axes, metric in zip(panels, METRIC_NAMES, strict=True):
        score, lower, upper = (x[metric] for x in (result.scores, result.lower, result.upper))
        for row, (name, look) in enumerate(zip(names, _looks(), strict=False)):
            color = style.MUTED if name in BASELINES else look["color"]
            axes.plot([lower.iloc[row], upper.iloc[row]], [row, row], color=color, linewidth=2)
            axes.plot(score.iloc[row], row, "o", color=color)
        baselines = score.iloc[-len(BASELINES) :]
        to_beat = baselines.min() if metric in LOSSES else baselines.max()
        axes.axvline(to_beat, color=style.MUTED, linestyle=":", linewidth=1)
        axes.set_xlabel(axis_title(metric).replace(" (", "\n("))
        axes.locator_params(axis="x", nbins=4)
        axes.margins(x=0.12)
        axes.grid(axis="y")
    panels[0].set_yticks(range(len(names)), [shortened(name) for name in names])
    panels[0].set_ylim(len(names) - 0.5, -0.5)
    intervals = f"with {result.level * 100:g}% intervals"
    style.title(figure, f"Predicting {shortened(result.target)}: {result.description}, {intervals}")
    return style.finished(figure, path)


def plot_calibration(result: "Evaluation", path: PathLike | None) -> "Figure":
    figure = style.new_figure(6.4, 4.8)
    axes = figure.subplots()
    lines = axes.plot([0, 1], [0, 1], ":", color=style.MUTED, linewidth=1)
    labels, most = ["perfect"], result.calibration["rows"].max()
    for name, look in zip(result.beats.index, _looks(), strict=False):
        points = result.calibration[[model == name for model in result.calibration["model"]]]
        if len(points):
            x, y = points["predicted"], points["observed"]
            lines += axes.plot(x, y, linewidth=0.8, markersize=3, alpha=0.7, **look)
            axes.scatter(x, y, 160 * points["rows"] / most, zorder=3, **look)
            labels.append(shortened(name))
    classes = result.confusion[COIN].index
    event = shortened(classes[1]) if len(classes) == 2 else "the chosen class"
    axes.set(xlabel=f"predicted probability of {event}", ylabel="how often it came true")
    axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), aspect="equal")
    axes.grid()
    style.legend(axes, lines, labels)
    style.title(figure, f"Calibration for {shortened(result.target)}; larger marks hold more rows")
    return style.finished(figure, path)


def plot_confusion(result: "Evaluation", path: PathLike | None) -> "Figure":
    from matplotlib.colors import LinearSegmentedColormap

    names, size = list(result.beats.index), len(result.confusion[COIN])
    if size > MOST_CLASSES:
        raise TooLarge(
            f"There are {size:,} classes, and a picture holds {MOST_CLASSES}. "
            "The matrices are in .confusion."
        )
    side = 1.9 + 0.5 * size
    across = max(1, min(len(names), int(12 // side)))
    down = math.ceil(len(names) / across)
    figure = style.new_figure((side + 0.4) * across, side * down)
    heat = LinearSegmentedColormap.from_list("heat", style.HEAT)
    for place, name in enumerate(names, 1):
        axes, matrix = figure.add_subplot(down, across, place), result.confusion[name]
        cells = matrix.to_numpy()
        shares = cells / np.maximum(cells.sum(axis=1, keepdims=True), 1e-300)
        axes.imshow(shares, cmap=heat, vmin=0, vmax=1, aspect="auto")
        for row, column in zip(*np.nonzero(cells), strict=True):
            color = "white" if shares[row, column] > 0.6 else style.INK
            text = f"{cells[row, column]:,.0f}"
            axes.text(column, row, text, ha="center", va="center", color=color, fontsize=9)
        slant: Any = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if size > 2 else {}
        axes.set_xticks(range(cells.shape[1]), [shortened(x, 14) for x in matrix.columns], **slant)
        axes.set_yticks(range(size), [shortened(x, 14) for x in matrix.index])
        axes.set(xlabel="predicted", ylabel="actual")
        axes.set_title(shortened(name), fontsize=10.5, color=style.INK)
    return style.finished(figure, path)


def plot_curve(curve: "LearningCurve", path: PathLike | None) -> "Figure":
    figure = style.new_figure(7.6, 4.4)
    axes = figure.subplots()
    sizes, lines = curve.scores.index.to_numpy(), []
    for (name, scores), look in zip(curve.scores.items(), _looks(), strict=False):
        if name in BASELINES:
            dashes = ":" if name == COIN else "--"
            lines += axes.plot(sizes, scores, dashes, color=style.MUTED, linewidth=1)
        else:
            lines += axes.plot(sizes, scores, markersize=4.5, **look)
            band = (curve.lower[name], curve.upper[name])
            axes.fill_between(sizes, *band, color=look["color"], alpha=0.16, linewidth=0)
    axes.margins(y=0.05 + 0.06 * len(curve.crossovers))
    for line, change in enumerate(curve.crossovers):
        axes.axvline(change.size, color=style.INK, linewidth=0.8)
        side = 1 if change.size**2 < sizes[0] * sizes[-1] else -1  # toward the middle
        axes.annotate(
            f"{shortened(change.after, 20)} leads from about {change.size:,} rows",
            (change.size, 1),
            (4 * side, -10 - 12 * line),
            xycoords=("data", "axes fraction"),
            textcoords="offset points",
            ha="left" if side > 0 else "right",
            fontsize=9,
            color=style.INK,
        )
    axes.set(xscale="log", xlabel="training rows", ylabel=axis_title(curve.metric))
    if len(sizes) <= 9 and (np.diff(np.log(sizes)) > np.log(sizes[-1] / sizes[0]) / 16).all():
        axes.set_xticks(sizes)
    axes.grid(axis="y")
    style.legend(axes, lines, [shortened(name) for name in curve.scores.columns])
    style.title(figure, f"Predicting {shortened(curve.target)} on held-out rows")
    return style.finished(figure, path)


def _looks() -> Iterator[dict[str, Any]]:
    """A colour and a marker for each model, so that neither has to tell them apart alone."""
    pairs = zip(itertools.cycle(style.PALETTE), itertools.cycle("osD^vPX"))
    return ({"color": color, "marker": marker} for color, marker in pairs)
